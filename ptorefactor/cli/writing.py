"""The commands that change files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from ptorefactor.cli import base

if TYPE_CHECKING:
    from ptorefactor.api import Options, Plan

F = TypeVar("F", bound=Callable[..., None])


def _settling(command: F) -> F:
    command = click.option("-i", "--interactive", is_flag=True, help="Ask about each undecided identifier.")(command)
    command = click.option("--exclude", metavar="TOKEN[@PATH]", multiple=True, help="Leave this identifier.")(command)
    return click.option("--include", metavar="TOKEN[@PATH]", multiple=True, help="Change this identifier.")(command)


def _planned(make: Callable[["Options"], "Plan"], options: "Options", interactive: bool) -> "Plan":
    from ptorefactor import api

    plan = make(options)
    if not interactive or not plan.undecided:
        return plan
    for token in dict.fromkeys(each.token for each in plan.undecided):
        places = [each for each in plan.undecided if each.token == token]
        context = [api.plain(f"  {each.path}:{each.line}: {each.context}") for each in places[:5]]
        base.say(
            "\n".join([f"{click.style(api.plain(token), bold=True)}: {api.plain(places[0].reason)}", *context]),
            err=True,
        )
        try:
            answer = click.confirm("Change it?", err=True)
        except click.Abort:
            raise api.Refusal("no answer was given. Nothing has changed.") from None
        if answer:
            options.include = [*options.include, token]
        else:
            options.exclude = [*options.exclude, token]
    return make(options)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="OLD NEW [OLD NEW]...", shell_complete=base.complete_names)
@click.option("--camel", metavar="OLD=Spelling", multiple=True, help="The CamelCase of the new name.")
@click.option("--symbol", is_flag=True, help="OLD is an identifier that is no instruction.")
@click.option("--allow-existing", is_flag=True, help="Let a symbol take a name that is already written somewhere.")
@base.all_namespaces
@_settling
@base.verbose
@base.dry_run
@base.text_or_json
def rename(
    names: tuple[str, ...],
    camel: tuple[str, ...],
    symbol: bool,
    allow_existing: bool,
    all_namespaces: bool,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    interactive: bool,
    verbose: bool,
    dry_run: bool,
    output: str,
) -> None:
    """Rename OLD to NEW, in every spelling and every place."""
    from ptorefactor import api

    if len(names) % 2:
        raise api.Refusal(f"names come in pairs, OLD NEW: {names[-1]} has no new name.")
    pairs = list(zip(names[::2], names[1::2], strict=True))
    spellings = dict(each.rpartition("=")[::2] for each in camel)
    options = api.Options(
        camel=spellings,
        symbol=symbol,
        allow_existing=allow_existing,
        all_namespaces=all_namespaces,
        include=include,
        exclude=exclude,
    )
    project = base.project(writes=not dry_run)
    base.finish(
        project, _planned(partial(api.plan_rename, project, pairs), options, interactive), dry_run, output, verbose
    )


@click.command()
@click.argument("name", required=False, shell_complete=base.complete_names)
@_settling
@base.verbose
@base.dry_run
@base.text_or_json
def revert(
    name: str | None,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    interactive: bool,
    verbose: bool,
    dry_run: bool,
    output: str,
) -> None:
    """Take back a recorded rename, keeping later work."""
    from ptorefactor import api

    project, options = base.project(writes=not dry_run), api.Options(include=include, exclude=exclude)
    base.finish(
        project, _planned(partial(api.plan_revert, project, name), options, interactive), dry_run, output, verbose
    )


@click.command()
@click.option("--forget", is_flag=True, help="Drop the record of the last write, and change no file.")
@base.dry_run
@base.text_or_json
def undo(forget: bool, dry_run: bool, output: str) -> None:
    """Take back the last writing command. Run it again for the one before."""
    from ptorefactor import api

    plan = api.undo(base.project(), dry_run, forget)
    if not dry_run:
        base.note_written()
    base.report(plan, dry_run, output)


@click.command()
@click.option("--from", "source", metavar="UPSTREAM", help="A checkout of upstream, or a revision of this repository.")
@click.option("--check", "only_check", is_flag=True, help="Change nothing; exit 1 if anything is stale.")
@base.dry_run
@base.text_or_json
def migrate(source: str | None, only_check: bool, dry_run: bool, output: str) -> None:
    """Apply recorded renames to code that still uses the old names."""
    from ptorefactor import api

    project = base.project(writes=not (dry_run or only_check))
    folder = base.given_path(Path(source)) if source else None
    plan = api.plan_migrate(project, str(folder) if folder and folder.is_dir() else source)
    base.finish(project, plan, dry_run or only_check, output)
    if only_check and plan.stale:
        raise click.exceptions.Exit(base.FOUND)


@click.command()
@click.argument("name")
@click.option("--like", metavar="OTHER", shell_complete=base.complete_names, help="The instruction to copy.")
@click.option("--backend", "backends", metavar="B", multiple=True, help="Copy only what this backend needs.")
@click.option("--camel", metavar="Spelling", help="The CamelCase of NAME.")
@base.dry_run
@base.text_or_json
def add(name: str, like: str | None, backends: tuple[str, ...], camel: str | None, dry_run: bool, output: str) -> None:
    """Register NAME wherever OTHER is, or give an existing NAME to a backend."""
    from ptorefactor import api

    project = base.project(writes=not dry_run)
    base.finish(project, api.plan_add(project, name, like, camel, backends), dry_run, output)


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...", shell_complete=base.complete_names)
@click.option("--force", is_flag=True, help="Go ahead although other code uses it, and list that code.")
@base.all_namespaces
@base.dry_run
@base.text_or_json
def remove(names: tuple[str, ...], force: bool, all_namespaces: bool, dry_run: bool, output: str) -> None:
    """Delete each NAME's entries and own files, and record it as retired."""
    from ptorefactor import api

    project = base.project(writes=not dry_run)
    base.finish(project, api.plan_remove(project, names, all_namespaces, force), dry_run, output)


@click.command()
@click.argument("old", type=click.Path())
@click.argument("new", type=click.Path())
@base.verbose
@base.dry_run
@base.text_or_json
def move(old: str, new: str, verbose: bool, dry_run: bool, output: str) -> None:
    """Move a file or folder, and mend the includes, links and paths that name it."""
    from ptorefactor import api

    project = base.project(writes=not dry_run)
    paths = base.in_repository(project, old), base.in_repository(project, new) + ("/" if new.endswith("/") else "")
    base.finish(project, api.plan_move(project, *paths), dry_run, output, verbose)


@click.command()
@click.option(
    "--repo", metavar="URL", help="Where pre-commit is to fetch ptorefactor. Default: where it was installed from."
)
@click.option("--like", metavar="NAME", multiple=True, help="Draft the rules from two or three typical names.")
@click.option("--rev", metavar="REV", help="The tag or commit to pin there.")
@base.dry_run
@base.text_or_json
def init(like: tuple[str, ...], repo: str | None, rev: str | None, dry_run: bool, output: str) -> None:
    """Add the pre-commit hook, and accept today's drift."""
    from ptorefactor import api

    if bool(repo) != bool(rev):
        raise api.Refusal("give --repo and --rev together.")
    project = base.project(writes=not dry_run)
    base.finish(project, api.plan_init(project, (repo, rev) if repo and rev else None, like), dry_run, output)


COMMANDS = [rename, revert, undo, migrate, add, remove, move, init]
