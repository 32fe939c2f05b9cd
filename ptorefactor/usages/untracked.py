"""Files that no writer touches, because git could not give them back."""

import os
from collections.abc import Iterable

from ptorefactor.base import names
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.work_tree import WorkTree


def holding(snapshot: Snapshot, wanted: Iterable[str]) -> list[str]:
    """The untracked files that have one of the names as whole words, in their path or their text."""
    tree = snapshot.real if isinstance(snapshot, Draft) else snapshot
    if not isinstance(tree, WorkTree):
        return []
    spelled = ["_".join(names.words(name)) for name in wanted]
    found = []
    for path in sorted(tree.uncommittable):
        content = tree.read_uncommittable(path)
        text = os.fsencode(path) + b"\n" + (b"" if b"\0" in content else content)
        if any(_holds(text, name) for name in spelled):
            found.append(path)
    return found


def _holds(text: bytes, name: str) -> bool:
    matches = names.finder(name).finditer(text.lower())
    return any(names.is_whole(text, *match.span()) for match in matches)
