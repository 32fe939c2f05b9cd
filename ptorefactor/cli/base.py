"""The command group, and what its commands share: opening the project, printing, and exit statuses."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ptorefactor import __version__

if TYPE_CHECKING:
    from ptorefactor.api import Plan, Project

FOUND, REFUSED, FAILED, INTERRUPTED, PIPE_CLOSED = 1, 2, 3, 130, 141
_WRITING = "ptorefactor.writing"  # in the context: the project that is about to change
_WRITTEN = "ptorefactor.written"  # in the context, once the user's files have changed

text_or_json = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", help="Output format."
)
dry_run = click.option("--dry-run", is_flag=True, help="Validate the plan and print it as a patch; change nothing.")
verbose = click.option("-v", "--verbose", is_flag=True, help="List every identifier, move and undecided use.")
all_namespaces = click.option("--all-namespaces", is_flag=True, help="Take every instruction of that name.")


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from ptorefactor import api

        try:
            api.show_progress()
            return super().invoke(ctx)
        except BrokenPipeError:
            _drop_output()
            ctx.exit(PIPE_CLOSED)
        except KeyboardInterrupt:
            if _WRITING in ctx.meta and _WRITTEN not in ctx.meta:
                api.note_interruption(ctx.meta[_WRITING])
            ctx.exit(INTERRUPTED)
        except api.Unfinished as error:
            complain(str(error))
            ctx.exit(FAILED)
        except (api.Refusal, OSError) as error:
            is_written = _WRITTEN in ctx.meta
            complain(f"the files were changed, but then: {error}" if is_written else str(error))
            _drop_output()
            ctx.exit(FAILED if is_written else REFUSED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="ptorefactor")
@click.option(
    "-C", "folder", type=click.Path(path_type=Path), default=".", metavar="DIR", help="Run as if started in DIR."
)
@click.option("--rules", type=click.Path(path_type=Path), metavar="FILE", help="Use these rules.")
def cli(folder: Path, rules: Path | None) -> None:
    """Find drift between the places where an instruction is registered, and change all of them at once.

    Exit status: 0 done or clean; 1 findings; 2 refused, with nothing changed; 3 failed.
    """


def complain(message: str) -> None:
    from ptorefactor import api

    lines = "\n".join(map(api.plain, message.split("\n")))
    with suppress(OSError):
        say(f"{click.style('ptorefactor:', fg='red')} {lines}", err=True)


def _drop_output() -> None:
    """Output that cannot be written would fail once more when Python exits, and change the exit status."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note_written() -> None:
    click.get_current_context().meta[_WRITTEN] = True


def given_path(path: Path) -> Path:
    """A path from the command line, which is relative to the folder of `-C`."""
    folder: Path = click.get_current_context().find_root().params["folder"]
    return folder / path


def in_repository(opened: "Project", path: str) -> str:
    """A path from the command line, relative to the root. A symlink at its end is itself meant."""
    given = Path(os.path.abspath(given_path(Path(path))))
    return Path(os.path.relpath(given.parent.resolve() / given.name, opened.root)).as_posix()


def project(writes: bool = False) -> "Project":
    from ptorefactor import api

    context = click.get_current_context().find_root()
    found = api.Project(context.params["folder"], context.params["rules"])
    if writes:
        context.meta[_WRITING] = found
    return found


def say(text: str, err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    text = text.encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def carry_out(project: "Project", plan: "Plan", only_show: bool) -> None:
    """Apply a plan, or put it through the same validation without writing."""
    from ptorefactor import api

    if only_show:
        api.validate(project, plan)
    else:
        api.apply(project, plan)
        note_written()


def terminal_width() -> int:
    """0 where the output goes to a program or a file."""
    return min(shutil.get_terminal_size().columns, 120) if sys.stdout.isatty() else 0


def report(plan: "Plan", only_show: bool, output: str, verbose: bool = False) -> None:
    from ptorefactor import api

    with_patch = only_show and output != "json"
    if with_patch:
        _say_patch(api.as_patch(plan))
    say(api.formats.plan(plan, not only_show, output, verbose=verbose), err=with_patch)


def _say_patch(patch: bytes) -> None:
    """A program gets the exact bytes. A terminal would obey the escape codes among them."""
    from ptorefactor import api

    if not sys.stdout.isatty():
        click.echo(patch, nl=False)
    elif patch:
        say("\n".join(api.plain(line.decode(errors="replace")) for line in patch.splitlines()))


def finish(project: "Project", plan: "Plan", only_show: bool, output: str, verbose: bool = False) -> None:
    carry_out(project, plan, only_show)
    report(plan, only_show, output, verbose)


def complete_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from ptorefactor import api

    options = context.find_root().params
    try:
        names = api.names(api.Project(options["folder"] or ".", options["rules"]))
    except api.Refusal:
        return []
    return [api.plain(name) for name in names if name.upper().startswith(typed.upper())]
