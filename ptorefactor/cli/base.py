"""The command group, and what its commands share: opening the project, printing, and exit statuses."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ptorefactor import __version__

if TYPE_CHECKING:
    from ptorefactor.api import Plan, Project

FOUND, REFUSED, INTERRUPTED = 1, 2, 130

text_or_json = click.option(
    "--format", "output", type=click.Choice(["text", "json"]), default="text", help="Output format."
)
dry_run = click.option("--dry-run", is_flag=True, help="Validate the plan and print it as a patch; change nothing.")
all_namespaces = click.option("--all-namespaces", is_flag=True, help="Take every instruction of that name.")


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            from ptorefactor import api

            api.show_progress()
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (api.Refusal, OSError) as error:
            lines = "\n".join(map(api.plain, str(error).split("\n")))
            say(f"{click.style('ptorefactor:', fg='red')} {lines}", err=True)
            ctx.exit(REFUSED)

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


def project() -> "Project":
    from ptorefactor import api

    options = click.get_current_context().find_root().params
    return api.Project(options["folder"], options["rules"])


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


def report(plan: "Plan", only_show: bool, output: str) -> None:
    from ptorefactor import api

    with_patch = only_show and output != "json"
    if with_patch:
        click.echo(api.as_patch(plan), nl=False)
    say(api.formats.plan(plan, not only_show, output), err=with_patch)


def finish(project: "Project", plan: "Plan", only_show: bool, output: str) -> None:
    carry_out(project, plan, only_show)
    report(plan, only_show, output)


def complete_names(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from ptorefactor import api

    options = context.find_root().params
    try:
        names = api.names(api.Project(options["folder"] or ".", options["rules"]))
    except api.Refusal:
        return []
    return [api.plain(name) for name in names if name.upper().startswith(typed.upper())]
