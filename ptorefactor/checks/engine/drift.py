"""Which findings a `check` reports: those of one tree, less those already known."""

import os
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base import findings
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine import about, causes, run, sides
from ptorefactor.checks.engine.accepted import STALE, Accepted, entries_of
from ptorefactor.checks.engine.seen import Seen
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.rules.schema import Loaded
from ptorefactor.state import baseline
from ptorefactor.state.baseline import Known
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
    paths: Sequence[str] = ()  # report only what lies in these files or folders, or cites them
    names: Sequence[str] = ()  # report only what is about these instructions
    unsafe_fixes: bool = False  # let a fix overwrite what a person wrote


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
        found = replace(found, since=[*found.since, ancestor], base=None)
    return found


def _of_this_commit(project: Project, scope: Scope) -> Scope:
    """What a hook should judge: the range that pre-commit names, or else what is being committed.

    Where that is empty, a comparison would pass anything, so the baseline alone is the measure.
    """
    git = project.require_git("The hook")
    start, end = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    if start and end:
        ancestor = git.merge_base(start, end)
        return replace(scope, rev=end, since=[*scope.since, ancestor] if ancestor != git.commit(end) else scope.since)
    if git.commit("HEAD") and (git.merge_heads() or git.has_staged_changes()):
        return replace(scope, staged=True, since=["HEAD", *git.merge_heads(), *scope.since])
    # `pre-commit run --all-files` means the files on disk. Before a commit, pre-commit makes those equal the index.
    return replace(scope, staged="PRE_COMMIT" not in os.environ or not git.commit("HEAD"))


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
    if scope.rev:
        return project.commit(scope.rev)
    if scope.staged:
        return project.index()
    return project.tracked_tree if scope.hook else project.work_tree


def check(project: Project, scope: Scope) -> Outcome:
    inventory = project.inventory(tree_of(project, scope), as_committed=scope.staged or scope.hook)
    return shortened(inventory, of_inventory(project, inventory, scope), scope)


def new_and_accepted(project: Project, inventory: Inventory) -> tuple[list[Finding], list[Finding]]:
    """What a plain check reports, and what it leaves out."""
    plain, everything = (of_inventory(project, inventory, Scope(use_baseline=each)) for each in (True, False))
    reported = {finding.fingerprint for finding in plain.findings}
    everything.findings = [finding for finding in everything.findings if finding.fingerprint not in reported]
    return shortened(inventory, plain, Scope()).findings, shortened(inventory, everything, Scope()).findings


def shortened(inventory: Inventory, outcome: Outcome, scope: Scope) -> Outcome:
    """The outcome as it is reported, with one finding for each cause."""
    found = causes.grouped(outcome.findings)
    if causes.RULE in selected_rules(inventory.loaded, scope) and inventory.loaded.severity(causes.RULE) != "off":
        has_past = bool(scope.since or scope.staged or scope.hook) or inventory.snapshot.is_file(baseline.PATH)
        found = causes.collapsed(inventory, found, has_past)
    findings.stamp([finding for finding in found if not finding.fingerprint], inventory.original())
    about.annotate(inventory, found)
    return replace(outcome, findings=found)


def of_inventory(project: Project, inventory: Inventory, scope: Scope) -> Outcome:
    rules = selected_rules(inventory.loaded, scope)
    is_plain = scope.use_baseline and not (scope.since or scope.staged or scope.rev or scope.hook)
    shows_stale = is_plain and STALE in rules and inventory.loaded.severity(STALE) != "off"
    judged = list(inventory.loaded.catalog) if shows_stale else rules
    everything = run.run(inventory, judged)
    accepted = Accepted(inventory, everything, judged) if scope.use_baseline else None
    if scope.since:
        old = _old_since(project, inventory, everything, accepted, scope)
    else:
        old = set(accepted.entries if accepted else ())
    wanted = [(index, finding) for index, finding in enumerate(everything) if finding.rule in rules]
    found = [finding for index, finding in wanted if index not in old]
    known = len(wanted) - len(found)
    if scope.paths or scope.names:
        about.annotate(inventory, found)
        found, shows_stale = about.narrowed(inventory, found, scope.paths, scope.names), False
    _judge_fixes(project, inventory, found, scope)
    stale = accepted.stale_findings() if accepted and shows_stale else []
    findings.stamp(stale, inventory.original())
    return Outcome(stale + found, known, inventory.loaded)


def _judge_fixes(project: Project, inventory: Inventory, found: list[Finding], scope: Scope) -> None:
    """Add to each fix what only git can tell."""
    git = project.git
    has_links = any(each.rule == "link-broken" for each in found)
    is_doubtful = has_links or any(each.fix and each.fix.is_unsafe for each in found)
    if git and is_doubtful and (base := git.commit(scope.since[0] if scope.since else scope.rev or "HEAD")):
        if scope.since or not scope.rev:
            sides.settle(project, inventory, base, found)
        if has_links:
            from ptorefactor.checks.engine import moved

            moves = git.renames(base, scope.rev, scope.staged)
            moved.follow(inventory, git, base, found, moves)
    if not (scope.rev or scope.staged or scope.hook):
        for finding in found:
            if finding.fix and finding.path in project.work_tree.uncommittable:
                finding.fix = None  # no writer touches it


def _old_since(
    project: Project, inventory: Inventory, found: list[Finding], accepted: Accepted | None, scope: Scope
) -> set[int]:
    """The findings that an earlier commit had, or that this very change accepts."""
    if not found:
        for revision in scope.since:
            project.require_git("Reading a commit").require_commit(revision)
        return set()
    commits = [inventory.of(project.commit(revision)) for revision in scope.since]
    old: set[int] = set()
    for earlier in commits:
        old |= findings_of(earlier, selected_rules(inventory.loaded, scope)).match(found, inventory).keys()
    if not accepted or len(old) == len(found):
        return old
    # An entry that a commit had already excuses nothing: its drift may have been mended since.
    newly_accepted = accepted.entries.keys() - old
    for earlier in commits if newly_accepted else ():
        for index, entry in accepted_then(earlier, found, inventory).items():
            if index in newly_accepted and accepted.entries[index].renewed <= entry.renewed:
                newly_accepted.remove(index)
    return old | newly_accepted


def findings_of(earlier: Inventory, rules: Sequence[str] | None = None) -> Seen:
    entries = [baseline.known(finding) for finding in run.run(earlier, rules)]
    return Seen(entries, earlier.original(), lambda path: earlier.snapshot)


def new_since(seen: Seen, today: Inventory) -> list[Finding]:
    found = run.run(today)
    old = seen.match(found, today)
    return [finding for index, finding in enumerate(found) if index not in old]


def accepted_then(earlier: Inventory, found: list[Finding], today: Inventory) -> dict[int, Known]:
    """The entry that an earlier baseline had for each of today's findings. One that cannot be read had none."""
    try:
        seen = entries_of(earlier)
    except Refusal:
        return {}
    return {index: seen.entries[position] for index, position in seen.match(found, today).items()}
