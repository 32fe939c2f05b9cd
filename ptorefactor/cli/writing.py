"""The commands that change files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from ptorefactor.base.errors import Refusal
from ptorefactor.cli import base

if TYPE_CHECKING:
    from ptorefactor.codemods.rename.command import Options
    from ptorefactor.write.plan import Plan

F = TypeVar("F", bound=Callable[..., None])


def _settling(command: F) -> F:
    command = click.option("-i", "--interactive", is_flag=True, help="Ask about each undecided identifier.")(command)
    command = click.option("--exclude", metavar="TOKEN[@PATH]", multiple=True, help="Leave this identifier.")(command)
    return click.option("--include", metavar="TOKEN[@PATH]", multiple=True, help="Change this identifier.")(command)


def _planned(make: Callable[["Options"], "Plan"], options: "Options", interactive: bool) -> "Plan":
    from ptorefactor.base.wording import plain

    plan = make(options)
    if not interactive or not plan.undecided:
        return plan
    for token in dict.fromkeys(each.token for each in plan.undecided):
        places = [each for each in plan.undecided if each.token == token]
        context = [plain(f"  {each.path}:{each.line}: {each.context}") for each in places[:5]]
        base.say([f"{click.style(token, bold=True)}: {plain(places[0].reason)}", *context], err=True)
        try:
            answer = click.confirm("Change it?", err=True)
        except click.Abort:
            raise Refusal("no answer was given. Nothing has changed.") from None
        if answer:
            options.include = [*options.include, token]
        else:
            options.exclude = [*options.exclude, token]
    return make(options)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="OLD NEW [OLD NEW]...", shell_complete=base.complete_names)
@click.option("--camel", metavar="OLD=Spelling", multiple=True, help="The CamelCase of the new name.")
@click.option("--symbol", is_flag=True, help="OLD is an identifier that is no instruction.")
@base.all_namespaces
@_settling
@base.dry_run
@base.text_or_json
def rename(
    names: tuple[str, ...],
    camel: tuple[str, ...],
    symbol: bool,
    all_namespaces: bool,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    interactive: bool,
    dry_run: bool,
    output: str,
) -> None:
    """Rename OLD to NEW, in every spelling and every place."""
    from ptorefactor.codemods.rename import command as renaming

    if len(names) % 2:
        raise Refusal(f"names come in pairs, OLD NEW: {names[-1]} has no new name.")
    pairs = list(zip(names[::2], names[1::2], strict=True))
    spellings = dict(each.rpartition("=")[::2] for each in camel)
    options = renaming.Options(
        camel=spellings, symbol=symbol, all_namespaces=all_namespaces, include=include, exclude=exclude
    )
    with base.opened() as project:
        inventory = project.inventory(any_repository=symbol)
        base.finish(
            project,
            _planned(lambda each: renaming.rename(inventory, pairs, each), options, interactive),
            dry_run,
            output,
        )


@click.command()
@click.argument("name", required=False, shell_complete=base.complete_names)
@_settling
@base.dry_run
@base.text_or_json
def revert(
    name: str | None, include: tuple[str, ...], exclude: tuple[str, ...], interactive: bool, dry_run: bool, output: str
) -> None:
    """Take back a recorded rename, keeping later work."""
    from ptorefactor.codemods.rename import command as renaming

    with base.opened() as project:
        inventory, options = project.inventory(any_repository=True), renaming.Options(include=include, exclude=exclude)
        base.finish(
            project,
            _planned(lambda each: renaming.revert(inventory, name, each), options, interactive),
            dry_run,
            output,
        )


@click.command()
@base.dry_run
@base.text_or_json
def undo(dry_run: bool, output: str) -> None:
    """Restore the bytes from before the last writing command."""
    from ptorefactor.write import transaction

    with base.opened(warn=False) as project:
        base.report(transaction.undo(project, dry_run), dry_run, output)


@click.command()
@click.option("--from", "source", metavar="UPSTREAM", help="A checkout of upstream, or a revision of this repository.")
@click.option("--check", "only_check", is_flag=True, help="Change nothing; exit 1 if anything is stale.")
@base.dry_run
@base.text_or_json
def migrate(source: str | None, only_check: bool, dry_run: bool, output: str) -> None:
    """Apply recorded renames to code that still uses the old names."""
    from ptorefactor.codemods.migrate import migrate as plan_migration
    from ptorefactor.inventory import project as projects

    with base.opened() as project:
        if source and Path(source).is_dir():
            upstream = projects.Project(source, project.rules_file).inventory()
        elif source:
            if not (project.git and project.git.commit(source)):
                raise Refusal(f"{source} is neither a folder nor a revision. Clone upstream, and give that folder.")
            upstream = project.inventory(project.commit(source))
        elif project.is_described(project.work_tree):
            upstream = project.inventory()
        else:
            raise Refusal("this repository is not upstream. Say where the renames are recorded, with --from UPSTREAM.")
        plan = plan_migration(upstream, project.work_tree, project.cache)
        base.finish(project, plan, dry_run or only_check, output)
    if only_check and (plan.changes or any("of its own" not in each.reason for each in plan.undecided)):
        raise click.exceptions.Exit(base.FOUND)


@click.command()
@click.argument("name")
@click.option(
    "--like", metavar="OTHER", required=True, shell_complete=base.complete_names, help="The instruction to copy."
)
@click.option("--camel", metavar="Spelling", help="The CamelCase of NAME.")
@base.dry_run
@base.text_or_json
def add(name: str, like: str, camel: str | None, dry_run: bool, output: str) -> None:
    """Register NAME wherever OTHER is, and copy OTHER's own files."""
    from ptorefactor.codemods.add import add as plan_addition

    with base.opened() as project:
        base.finish(project, plan_addition(project.inventory(), name, like, camel), dry_run, output)


@click.command()
@click.argument("name", shell_complete=base.complete_names)
@base.all_namespaces
@base.dry_run
@base.text_or_json
def remove(name: str, all_namespaces: bool, dry_run: bool, output: str) -> None:
    """Delete NAME's entries and own files, and record it as retired."""
    from ptorefactor.codemods.remove import remove as plan_removal

    with base.opened() as project:
        base.finish(project, plan_removal(project.inventory(), name, all_namespaces), dry_run, output)


@click.command()
@click.option(
    "--repo", metavar="URL", help="Where pre-commit is to fetch ptorefactor. Default: where it was installed from."
)
@click.option("--rev", metavar="REV", help="The tag or commit to pin there.")
@base.dry_run
@base.text_or_json
def init(repo: str | None, rev: str | None, dry_run: bool, output: str) -> None:
    """Add the pre-commit hook, and accept today's drift."""
    from ptorefactor.checks.engine import run
    from ptorefactor.codemods import init as adoption

    if bool(repo) != bool(rev):
        raise Refusal("give --repo and --rev together.")
    with base.opened() as project:
        source = (repo, rev) if repo and rev else adoption.installed_from()
        base.finish(project, adoption.init(project.work_tree, run.run(project.inventory()), source), dry_run, output)


COMMANDS = [rename, revert, undo, migrate, add, remove, init]
