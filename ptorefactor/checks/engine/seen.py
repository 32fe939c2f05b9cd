"""Pairs today's findings with those that a baseline or an earlier commit has."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence

from ptorefactor.base.findings import Finding
from ptorefactor.base.names import fold
from ptorefactor.base.paths import portable
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.baseline import ANY_COUNT, Known
from ptorefactor.tree.snapshot import Snapshot

Original = Callable[[str], str]  # writes a text as it read before every rename
TreeWith = Callable[[str], Snapshot | None]  # an earlier tree that has a path


class Seen:
    """Findings from before. Each accounts for one of today's at most: the same one, wherever renames have taken it."""

    def __init__(self, entries: Sequence[Known], original: Original, tree_with: TreeWith) -> None:
        self.entries = entries
        self._original = original
        self._tree_with = tree_with

    def match(self, findings: Sequence[Finding], today: Inventory, may_grow: bool = False) -> dict[int, int]:
        """For each finding that is not new, its position, with that of its entry.

        One that has more members or uses than its entry is new, unless it `may_grow`.
        """
        if not self.entries:
            return {}
        original = today.original()
        free = defaultdict(list)
        for position, entry in enumerate(self.entries):
            free[entry.rule, fold(self._original(entry.subject))].append(position)

        def is_in_place(entry: Known, finding: Finding) -> bool:
            return self._is_same(entry.path, finding.path, original)

        def has_moved(entry: Known, finding: Finding) -> bool:
            return finding.roaming or self._has_moved(entry.path, finding.path, today.snapshot)

        found: dict[int, int] = {}
        for is_there in (is_in_place, has_moved):
            for index, finding in enumerate(findings):
                candidates = [] if index in found else free[finding.rule, fold(original(finding.subject))]
                for position in candidates:
                    entry = self.entries[position]
                    fits = may_grow or self._covers(entry, finding, original)
                    if fits and self._has_detail(entry, finding, original) and is_there(entry, finding):
                        candidates.remove(position)
                        found[index] = position
                        break
        return found

    def _is_same(self, then: str, now: str, original: Original) -> bool:
        """To the letter, unless a rename lies between them: the ledger knows no letter case."""
        then, now = portable(then), portable(now)
        first, second = self._original(then), original(now)
        if first == then.lower() and second == now.lower():
            return then == now
        return fold(first) == fold(second)

    def _has_detail(self, entry: Known, finding: Finding, original: Original) -> bool:
        return not entry.detail or self._is_same(entry.detail, finding.detail, original)

    def _covers(self, entry: Known, finding: Finding, original: Original) -> bool:
        if entry.count != ANY_COUNT and finding.count > entry.count:
            return False
        had = {fold(self._original(member)) for member in entry.members}
        return all(fold(original(member)) in had for member in finding.members)

    def _has_moved(self, old: str, new: str, today: Snapshot) -> bool:
        """As git tells it: one file went, and another came with at least half of its lines."""
        if today.exists(old):
            return False
        earlier = self._tree_with(old)
        if earlier and earlier.exists(new):
            return False
        if not earlier or not earlier.is_file(old) or not today.is_file(new):
            return posixpath.basename(old).lower() == posixpath.basename(new).lower()
        before, after = set(earlier.read(old).splitlines()), set(today.read(new).splitlines())
        return 2 * len(before & after) >= max(len(before), len(after))
