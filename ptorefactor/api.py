"""The Python API. docs/api.md shows it in use."""

from collections.abc import Sequence

from msgspec.structs import replace

from ptorefactor.base import findings
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding, Memory
from ptorefactor.checks.engine import drift, run
from ptorefactor.checks.engine.drift import Outcome, Scope
from ptorefactor.codemods import fix, init
from ptorefactor.codemods.rename import command as rename
from ptorefactor.codemods.rename.command import Options
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.state import baseline
from ptorefactor.tree.draft import Draft
from ptorefactor.write.patch import render as as_patch
from ptorefactor.write.plan import Plan
from ptorefactor.write.transaction import apply, undo

__all__ = [
    "Finding",
    "Options",
    "Plan",
    "Project",
    "Refusal",
    "Scope",
    "apply",
    "as_patch",
    "check",
    "plan_baseline",
    "plan_fixes",
    "plan_rename",
    "undo",
]


def check(project: Project, scope: Scope | None = None) -> list[Finding]:
    """What `ptorefactor check` would report."""
    with project.reading():
        return drift.check(project, scope or Scope()).findings


def plan_rename(project: Project, pairs: Sequence[tuple[str, str]], options: Options | None = None) -> Plan:
    """A verified plan. Nothing is written until `apply`."""
    options = options or Options()
    with project.reading():
        return rename.rename(project.inventory(any_repository=options.symbol), pairs, options)


def plan_fixes(project: Project, scope: Scope | None = None) -> tuple[Plan, Outcome]:
    """The plan of `check --fix`, and the findings that it would leave."""
    scope = scope or Scope()
    with project.reading():
        start = project.inventory()
        before = Memory(map(findings.known, run.run(start)), start.original())

        def added(inventory: Inventory) -> list[Finding]:
            return before.new(run.run(inventory), inventory.original(), inventory.snapshot.exists)

        mended = fix.fix(start, lambda each: drift.of_inventory(project, each, scope).findings, added)
        return Plan("check --fix", Draft(mended.snapshot, {}).changes()), drift.of_inventory(project, mended, scope)


def plan_baseline(project: Project, scope: Scope | None = None) -> Plan:
    """Accept today's findings. Entries of rules that are not selected stay."""
    scope = replace(scope or Scope(), since=(), use_baseline=False)
    with project.reading():
        outcome = drift.check(project, scope)
        selected = drift.selected_rules(outcome.loaded, scope)
        old = baseline.read(project.work_tree, project.cache) if scope.select or scope.ignore else []
        return init.accept(project.work_tree, outcome.findings, [each for each in old if each.rule not in selected])
