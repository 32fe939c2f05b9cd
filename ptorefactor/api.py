"""Every command, as a function. docs/api.md shows them in use.

A function imports its codemod when it is called, so that a check starts quickly.
"""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from msgspec.structs import replace

from ptorefactor.base.errors import Refusal, SavedMeanwhile, Unfinished
from ptorefactor.base.findings import Finding
from ptorefactor.base.progress import enable as show_progress
from ptorefactor.base.wording import plain, suggest
from ptorefactor.checks.engine import drift
from ptorefactor.checks.engine.drift import Outcome, Scope
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.reports import formats
from ptorefactor.rules.schema import RuleText
from ptorefactor.usages.options import Options
from ptorefactor.write import transaction
from ptorefactor.write.plan import Plan

if TYPE_CHECKING:
    from ptorefactor.inventory.survey import Survey
    from ptorefactor.usages.refs import Refs

__all__ = [
    "Finding",
    "Options",
    "Outcome",
    "Plan",
    "Project",
    "Refusal",
    "Scope",
    "Unfinished",
    "apply",
    "as_patch",
    "check",
    "explain",
    "formats",
    "names",
    "note_interruption",
    "plain",
    "plan_add",
    "plan_baseline",
    "plan_fixes",
    "plan_init",
    "plan_migrate",
    "plan_move",
    "plan_remove",
    "plan_rename",
    "plan_revert",
    "refs",
    "report",
    "review",
    "show_progress",
    "surfaces",
    "undo",
    "validate",
]

P = ParamSpec("P")
T = TypeVar("T")
_MORE_LOOKS = 2


def _reads(command: Callable[Concatenate[Project, P], T]) -> Callable[Concatenate[Project, P], T]:
    """Give a command one look at the tree, and another if a file is saved under it."""

    def look(project: Project, *arguments: P.args, **options: P.kwargs) -> T:
        if project.git:
            transaction.require_whole(project.git)
        try:
            return command(project, *arguments, **options)
        finally:
            project.refresh()

    @wraps(command)
    def patiently(project: Project, *arguments: P.args, **options: P.kwargs) -> T:
        for _ in range(_MORE_LOOKS):
            with suppress(SavedMeanwhile):
                return look(project, *arguments, **options)
        return look(project, *arguments, **options)

    return patiently  # type: ignore[return-value]  # `project` may be given by name too


def _for_renaming(project: Project, options: Options | None) -> tuple[Inventory, Options]:
    """Where no rules describe the repository, every name is a symbol."""
    tree, options = project.tracked_tree, options or Options()
    is_symbol = options.symbol or not project.is_described(tree)
    return project.inventory(tree, any_repository=True), replace(options, symbol=is_symbol)


@_reads
def review(project: Project, scope: Scope | None = None) -> Outcome:
    """What `ptorefactor check` would report, with the number of known findings that it leaves out."""
    return drift.check(project, drift.settled(project, scope or Scope()))


def check(project: Project, scope: Scope | None = None) -> list[Finding]:
    return review(project, scope).findings


@_reads
def names(project: Project) -> list[str]:
    return sorted(project.inventory().known_names())


@_reads
def refs(project: Project, name: str, options: Options | None = None, kept: bool = False) -> "Refs":
    """With `kept`, also the uses that a rename would leave."""
    from ptorefactor.usages.refs import refs

    inventory, options = _for_renaming(project, options)
    return refs(inventory, name, options, kept)


@_reads
def surfaces(project: Project, name: str | None = None) -> list["Survey"]:
    """What each surface matches. With `name`, that one alone, with its entries."""
    from ptorefactor.inventory.survey import surveys

    return surveys(project.inventory(), name)


@_reads
def report(project: Project, file: str | os.PathLike[str]) -> dict[str, int]:
    """Write the HTML page. Returns how many instructions and findings it shows."""
    from ptorefactor.reports import html
    from ptorefactor.write.output import write_report

    inventory = project.inventory()
    new, accepted = drift.new_and_accepted(project, inventory)
    commit = project.git and project.git.commit("HEAD")
    state = (
        f"{commit[:10]}{', with uncommitted changes' if project.git and project.git.uncommitted() else ''}"
        if commit
        else ""
    )
    write_report(
        project.root, Path(file), html.render(inventory, new, accepted, project.root.name, state).encode(), html.MARK
    )
    return {"instructions": len(inventory.instructions()), "findings": len(new) + len(accepted)}


@_reads
def explain(project: Project, rule: str | None = None) -> dict[str, RuleText]:
    """One rule's text, or every rule's, with the severity that it has in this repository."""
    loaded = project.rules()
    if rule and rule not in loaded.catalog:
        raise Refusal(f"there is no rule {rule}.{suggest(rule, loaded.catalog)}")
    chosen = [rule] if rule else loaded.catalog
    return {name: replace(loaded.catalog[name], severity=loaded.severity(name)) for name in chosen}


@_reads
def plan_rename(project: Project, pairs: Sequence[tuple[str, str]], options: Options | None = None) -> Plan:
    """A verified plan. Nothing is written until `apply`."""
    from ptorefactor.codemods.rename.command import rename

    inventory, options = _for_renaming(project, options)
    return rename(inventory, pairs, options)


@_reads
def plan_revert(project: Project, name: str | None = None, options: Options | None = None) -> Plan:
    from ptorefactor.codemods.rename.revert import revert

    return revert(project.inventory(project.tracked_tree, any_repository=True), name, options or Options())


@_reads
def plan_migrate(project: Project, source: str | None = None) -> Plan:
    from ptorefactor.codemods.migrate import migrate, upstream_of

    return migrate(upstream_of(project, source), project.tracked_tree, project.cache)


@_reads
def plan_add(
    project: Project, name: str, like: str | None = None, camel: str | None = None, backends: Sequence[str] = ()
) -> Plan:
    """With `backends`, only what those need. `name` may then exist already, and `like` be left out."""
    from ptorefactor.codemods.add.command import add

    return add(project.inventory(project.tracked_tree), name, like, camel, backends)


@_reads
def plan_remove(project: Project, name: str | Sequence[str], all_namespaces: bool = False, force: bool = False) -> Plan:
    """One name or several. With `force`, callers are listed in the notes and do not stop it."""
    from ptorefactor.codemods.remove import remove

    names = [name] if isinstance(name, str) else name
    return remove(project.inventory(project.tracked_tree), names, all_namespaces, force)


@_reads
def plan_move(project: Project, old: str, new: str) -> Plan:
    """The paths are relative to the repository's root."""
    from ptorefactor.codemods.move import move

    tree = project.tracked_tree
    return move(project.inventory(tree, any_repository=True), posixpath.normpath(old), new, project.is_described(tree))


@_reads
def plan_init(project: Project, source: tuple[str, str] | None = None, like: Sequence[str] = ()) -> Plan:
    """`source` is the URL and revision from which pre-commit is to fetch ptorefactor. `like` drafts the rules."""
    from ptorefactor.codemods.init import command, origin

    return command.init(project, source or origin.installed_from(), like)


@_reads
def plan_fixes(project: Project, scope: Scope | None = None) -> tuple[Plan, Outcome]:
    """The plan of `check --fix`, and the findings that it would leave."""
    from ptorefactor.codemods.fix import fix

    return fix(project, drift.settled(project, scope or Scope()))


@_reads
def plan_baseline(project: Project, scope: Scope | None = None) -> Plan:
    """Accept today's findings. Entries of rules that are not selected stay."""
    from ptorefactor.codemods.accept import accept

    return accept(project, drift.settled(project, scope or Scope()))


def as_patch(plan: Plan) -> bytes:
    from ptorefactor.write import patch

    return patch.render(plan)


def validate(project: Project, plan: Plan) -> None:
    """Refuse a plan that `apply` would refuse, and write nothing."""
    from ptorefactor.write.steps import prepare

    if project.git and plan.changes:
        prepare(project.git, plan)


def apply(project: Project, plan: Plan) -> None:
    """Write a plan to the work tree and the index, or leave both as they were."""
    if plan.changes:
        transaction.apply(project.require_git("Changing files"), plan)
    if plan.private_hook:
        from ptorefactor.write import private_hook

        private_hook.install(Path(plan.private_hook))


def note_interruption(project: Project) -> None:
    """The user stopped a write before it began. If they then ask to undo it, no earlier write is taken back."""
    if project.git:
        transaction.journal_of(project.git).note_failure()


def undo(project: Project, dry_run: bool = False, forget: bool = False) -> Plan:
    """Restore the bytes from before the last write, or only `forget` it. Returns what that changes."""
    from ptorefactor.write.undo import undo

    return undo(project.require_git("Undo"), dry_run, forget)
