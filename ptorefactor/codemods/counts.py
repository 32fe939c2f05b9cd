"""Keeps the stated numbers of entries right while a codemod adds and deletes some."""

from collections import defaultdict

from ptorefactor.base.edits import spliced
from ptorefactor.inventory import counts
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import replacing
from ptorefactor.tree.draft import Draft


def recounted(before: Inventory, draft: Draft) -> Draft:
    """Each number changes by as much as what it counts, so one that leaves out a sentinel stays right too."""
    after, edits = before.of(draft), defaultdict(list)
    for surface in before.rules.surfaces:
        earlier = {(each.path, each.group): each.actual for each in counts.stated(before, surface)}
        for count in counts.stated(after, surface):
            if step := count.actual - earlier.get((count.path, count.group), count.actual):
                edits[count.path].append(replacing(count.written, str(max(int(count.written.text) + step, 0))))
    return Draft(draft, {path: spliced(draft.read(path), each) for path, each in edits.items()})
