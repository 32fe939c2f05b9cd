"""Writes the baseline anew, from today's findings."""

from collections.abc import Iterable

from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding
from ptorefactor.base.wording import count
from ptorefactor.checks.engine import drift, run
from ptorefactor.checks.engine.accepted import entries_of
from ptorefactor.checks.engine.drift import Scope
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.state import baseline
from ptorefactor.state.baseline import Known
from ptorefactor.syntax.base import has_conflict, sides_of_conflict
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.write.plan import Plan


def accept(project: Project, scope: Scope) -> Plan:
    """Entries of rules that are not selected stay."""
    inventory = project.inventory()
    selected = drift.selected_rules(inventory.loaded, scope)
    found = run.run(inventory, selected)
    for path in [finding.path for finding in found if finding.is_unread]:
        if inventory.snapshot.is_file(path) and has_conflict(inventory.snapshot.read(path)):
            raise Refusal(f"{path} has a merge conflict, which hides findings. Resolve it first.")
    is_partial = bool(scope.select or scope.ignore)
    old = _entries(inventory.snapshot, needed=is_partial)
    renewals = _renewals(project, inventory, found, old, scope)
    accepted = [baseline.known(finding, renewals.get(index, 0)) for index, finding in enumerate(found)]
    kept = [entry for entry in old if is_partial and entry.rule not in selected]
    return plan_of(inventory.snapshot, [*accepted, *kept])


def plan_of(snapshot: Snapshot, entries: Iterable[Known]) -> Plan:
    accepted = list(entries)
    changes = Draft(snapshot, {baseline.PATH: baseline.dump(accepted)}).changes()
    note = f"{baseline.PATH} accepts {count(len(accepted), 'finding')}."
    return Plan("check --update-baseline", changes, notes=[note], settles_merge=True)


def _entries(snapshot: Snapshot, needed: bool) -> list[Known]:
    """Today's entries, from both sides of a conflict. Unless they are `needed`, a damaged file is just replaced."""
    if not snapshot.is_file(baseline.PATH):
        return []
    try:
        ours, theirs = map(baseline.parse, sides_of_conflict(snapshot.read(baseline.PATH)))
    except Refusal:
        if needed:
            raise
        return []
    return ours + [entry for entry in theirs if entry not in ours]


def _renewals(
    project: Project, inventory: Inventory, found: list[Finding], old: list[Known], scope: Scope
) -> dict[int, int]:
    """Drift that was mended and has come back still has its dead entry. To accept it again, that entry must change."""
    renewals = {index: old[at].renewed for index, at in entries_of(inventory, old).match(found, inventory).items()}
    git = project.git
    parents = ["HEAD", *git.merge_heads()] if git and git.commit("HEAD") else []
    commits = [inventory.of(project.commit(revision)) for revision in scope.since or parents]
    had = {index for earlier in commits for index in drift.findings_of(earlier).match(found, inventory)}
    for earlier in commits:
        for index, entry in drift.accepted_then(earlier, found, inventory).items():
            if index not in had:
                renewals[index] = max(renewals.get(index, 0), entry.renewed + 1)
    return renewals
