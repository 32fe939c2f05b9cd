"""Parses arguments and calls the library. Each command imports what it needs, so that start-up stays quick."""

import gc

from ptorefactor.cli import reading, writing
from ptorefactor.cli.base import cli

for _command in (*reading.COMMANDS, *writing.COMMANDS):
    cli.add_command(_command)


def main() -> None:
    gc.disable()  # a short run that makes almost no cycles
    try:
        cli(prog_name="ptorefactor")
    finally:
        gc.freeze()  # spares the interpreter's last collection
