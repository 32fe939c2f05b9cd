"""Which findings a `check` reports: those of one tree, less those already known."""

import os
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base import findings
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding, Memory
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine import run
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.rules.schema import Loaded
from ptorefactor.state import baseline
from ptorefactor.tree.snapshot import Snapshot


class Scope(Struct, kw_only=True):
    staged: bool = False
    rev: str | None = None
    since: Sequence[str] = ()  # a finding that any of these commits has is not new
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    use_baseline: bool = True
    base: str | None = None  # as `since`, with the merge base of this revision
    hook: bool = False  # judge what is being committed


class Outcome(Struct):
    findings: list[Finding]
    known: int  # left out, because the baseline or an earlier commit has them
    loaded: Loaded

    def fails(self, strict: bool) -> bool:
        return any(strict or finding.severity == "error" for finding in self.findings)


def settled(project: Project, scope: Scope) -> Scope:
    """The same scope, with `hook` and `base` turned into a tree and the commits to compare it with."""
    found = _of_this_commit(project, scope) if scope.hook else scope
    if scope.base:
        ancestor = project.require_git("--base").merge_base(scope.base, scope.rev or "HEAD")
        found = replace(found, since=[*found.since, ancestor])
    return replace(found, hook=False, base=None)


def _of_this_commit(project: Project, scope: Scope) -> Scope:
    """What a hook should judge: the range that pre-commit names, or else what is being committed."""
    git = project.require_git("The hook")
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        return replace(scope, rev=end, since=[git.merge_base(start, end), *scope.since])
    parents = ["HEAD", *git.merge_heads()] if git.commit("HEAD") else []
    return replace(scope, staged=True, since=[*parents, *scope.since])


def selected_rules(loaded: Loaded, scope: Scope) -> list[str]:
    def named(patterns: Sequence[str]) -> set[str]:
        found = set()
        for pattern in (each.strip() for group in patterns for each in group.split(",")):
            matched = {rule for rule in loaded.catalog if pattern in (rule, rule.partition("-")[0])}
            if not matched:
                raise Refusal(
                    f"there is no rule {pattern}.{suggest(pattern, loaded.catalog)} `ptorefactor explain` lists them."
                )
            found |= matched
        return found

    return sorted((named(scope.select) or set(loaded.catalog)) - named(scope.ignore))


def tree_of(project: Project, scope: Scope) -> Snapshot:
    if scope.staged and scope.rev:
        raise Refusal("give --staged or --rev, not both.")
    return project.commit(scope.rev) if scope.rev else project.index() if scope.staged else project.work_tree


def check(project: Project, scope: Scope) -> Outcome:
    return of_inventory(project, project.inventory(tree_of(project, scope)), scope)


def of_inventory(project: Project, inventory: Inventory, scope: Scope) -> Outcome:
    rules = selected_rules(inventory.loaded, scope)
    found = everything = run.run(inventory, rules)

    def unknown_to(memory: Memory) -> list[Finding]:
        new = {id(each) for each in memory.new(everything, inventory.original(), inventory.snapshot.exists)}
        return [each for each in found if id(each) in new]

    if scope.use_baseline:
        found = unknown_to(Memory(baseline.read(inventory.snapshot, project.cache), inventory.original()))
    for revision in scope.since:
        if found:  # most commits add nothing, and then no earlier tree need be read
            earlier = inventory.of(project.commit(revision))
            found = unknown_to(Memory(map(findings.known, run.run(earlier, rules)), earlier.original()))
        else:
            project.require_git("Reading a commit").require_commit(revision)
    return Outcome(found, len(everything) - len(found), inventory.loaded)
