"""Parses arguments and calls the library. Each command imports what it needs, so that start-up stays quick."""

import gc
import sys

from ptorefactor.cli import reading, writing
from ptorefactor.cli.base import FAILED, cli, complain

for _command in (*reading.COMMANDS, *writing.COMMANDS):
    cli.add_command(_command)


def _origin(error: Exception) -> str:
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"{frame.filename}:{frame.lineno}"


def main() -> None:
    gc.disable()  # a short run that makes almost no cycles
    try:
        cli(prog_name="ptorefactor")
    except Exception as error:  # Python's own exit status for this is 1, which here means findings
        complain(f"internal error: {error!r}, at {_origin(error)}. Please report it.")
        sys.exit(FAILED)
    finally:
        gc.freeze()  # spares the interpreter's last collection
