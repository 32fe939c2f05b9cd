"""The command group, and what its commands share: opening the project, printing, and exit statuses."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ptorefactor import __version__
from ptorefactor.base import progress
from ptorefactor.base.errors import Refusal

if TYPE_CHECKING:
    from ptorefactor.inventory.project import Project
    from ptorefactor.write.plan import Plan

FOUND, REFUSED, INTERRUPTED = 1, 2, 130

text_or_json = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", help="Output format."
)
dry_run = click.option("--dry-run", is_flag=True, help="Validate the plan and print it as a patch; change nothing.")
all_namespaces = click.option("--all-namespaces", is_flag=True, help="Take every instruction of that name.")


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (Refusal, OSError) as error:
            from ptorefactor.base.wording import plain

            say([f"{click.style('ptorefactor:', fg='red')} " + "\n".join(map(plain, str(error).split("\n")))], err=True)
            ctx.exit(REFUSED)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)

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

    Exit status: 0 done or clean; 1 findings; 2 refused, with nothing changed.
    """
    progress.enable()


@contextmanager
def opened(warn: bool = True) -> Iterator["Project"]:
    from ptorefactor.inventory import project

    options = click.get_current_context().find_root().params
    with project.opened(options["folder"], options["rules"]) as found:
        if warn and found.was_interrupted():
            raise Refusal(project.INTERRUPTED)
        yield found


def say(lines: Iterable[str], err: bool = False) -> None:
    stream = sys.stderr if err else sys.stdout
    text = "\n".join(lines).encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def say_json(value: object) -> None:
    import json

    click.echo(json.dumps(value))


def carry_out(project: "Project", plan: "Plan", only_show: bool) -> None:
    """Apply a plan, or put it through the same validation without writing."""
    from ptorefactor.write import transaction

    if not only_show:
        transaction.apply(project, plan)
    elif project.git and plan.changes:
        transaction.prepare(project, plan)


def report(plan: "Plan", only_show: bool, output: str) -> None:
    from ptorefactor.reports import structured, text

    if output == "json":
        say_json(
            structured.plan(plan, not only_show)
            | ({"patch": _patch(plan).decode(errors="surrogateescape")} if only_show else {})
        )
        return
    if only_show:
        click.echo(_patch(plan), nl=False)
    say(text.plan(plan, not only_show), err=only_show)


def _patch(plan: "Plan") -> bytes:
    from ptorefactor.write import patch

    return patch.render(plan)


def finish(project: "Project", plan: "Plan", only_show: bool, output: str) -> None:
    carry_out(project, plan, only_show)
    report(plan, only_show, output)


def complete_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from ptorefactor.inventory import project

    options = context.find_root().params
    try:
        with project.opened(options["folder"] or ".", options["rules"]) as found:
            return sorted(name for name in found.inventory().known_names() if name.upper().startswith(typed.upper()))
    except Refusal:
        return []
