"""The baseline against today's findings: what it accepts, and which of its entries are dead."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property

from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.seen import Seen
from ptorefactor.inventory.core import Inventory
from ptorefactor.state import baseline
from ptorefactor.state.baseline import Known
from ptorefactor.syntax.base import Lines
from ptorefactor.tree import committed
from ptorefactor.tree.snapshot import Snapshot

STALE = "baseline-stale"


def entries_of(owner: Inventory, entries: Sequence[Known] | None = None) -> Seen:
    """The baseline of one tree, or other entries in its place."""
    git = owner.snapshot.git

    @cache
    def tree_with(path: str) -> Snapshot | None:
        commit = git and git.last_commit_with(path)
        return committed.of_commit(git, commit) if git and commit else None

    if entries is None:
        entries = baseline.read(owner.snapshot, owner.facts.cache)
    return Seen(entries, owner.original(), tree_with)


class Accepted:
    """`findings` are all that the rules in `judged` give."""

    def __init__(self, inventory: Inventory, findings: Sequence[Finding], judged: Collection[str]) -> None:
        self._inventory = inventory
        self._findings = findings
        self._judged = judged
        self._seen = entries_of(inventory)

    @cached_property
    def _positions(self) -> dict[int, int]:
        return self._seen.match(self._findings, self._inventory)

    @cached_property
    def entries(self) -> dict[int, Known]:
        """The entry of each finding that is accepted, by the finding's position."""
        return {index: self._seen.entries[position] for index, position in self._positions.items()}

    @cached_property
    def _tightened(self) -> dict[int, Known | None]:
        """What each stale entry should become, by its position. None is for one that should go."""
        new = [finding for index, finding in enumerate(self._findings) if index not in self._positions]
        if any(finding.is_unread for finding in new):
            return {}  # findings are held back, so their entries only look dead
        outgrown = set(self._seen.match(new, self._inventory, may_grow=True).values())
        live = {position: self._findings[index] for index, position in self._positions.items()}
        found: dict[int, Known | None] = {}
        for position, entry in enumerate(self._seen.entries):
            if finding := live.get(position):
                if finding.count < entry.count or len(set(finding.members)) < len(set(entry.members)):
                    found[position] = baseline.known(finding, entry.renewed)
            elif position not in outgrown and self._was_judged(entry.rule):
                found[position] = None
        return found

    def _was_judged(self, rule: str) -> bool:
        loaded = self._inventory.loaded
        return rule not in loaded.catalog or (rule in self._judged and loaded.severity(rule) != "off")

    def pruned(self) -> bytes | None:
        """The baseline without what is dead, if anything is. It accepts nothing that it did not accept before."""
        if not self._tightened:
            return None
        entries = [self._tightened.get(position, entry) for position, entry in enumerate(self._seen.entries)]
        return baseline.dump(filter(None, entries))

    def stale_findings(self) -> list[Finding]:
        if not self._tightened:
            return []
        tree, severity = self._inventory.snapshot, self._inventory.loaded.severity(STALE)
        offsets, lines = baseline.offsets(tree), Lines(tree.read(baseline.PATH))
        found = []
        for position, tighter in self._tightened.items():
            entry = self._seen.entries[position]
            message = (
                f"The accepted {entry.rule} ({entry.subject}) in {entry.path} is "
                f"{'partly mended' if tighter else 'gone'}, and could come back unseen. Prune the entry."
            )
            place = Place(baseline.PATH, offsets[position], *lines.at(offsets[position]))
            subject = f"{entry.rule} {entry.subject} {entry.path}"
            found.append(Finding(STALE, place, subject, message, fix=Fix(), severity=severity))
        return found
