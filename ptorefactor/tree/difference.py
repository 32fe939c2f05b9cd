"""How today's tree differs from one that was checked before."""

import os
from collections.abc import Iterable

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.base.paths import lineage
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.trace import ROOT, Search, last_name


class Listing(Struct, array_like=True):
    """A tree's sorted paths, with their modes and ids. Each list is joined, which is quick to store and to compare."""

    paths: bytes
    modes: bytes
    ids: bytes  # empty for a file that has not been read

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Listing":
        paths, modes, ids = snapshot.paths, snapshot.modes, snapshot.ids
        return cls(_joined(paths), _joined(map(modes.__getitem__, paths)), _joined([ids.get(p, "") for p in paths]))


def _joined(texts: Iterable[str]) -> bytes:
    return os.fsencode("\0".join(texts))


def _split(data: bytes) -> list[str]:
    return os.fsdecode(data).split("\0")


class Difference:
    """`now` is the listing of `snapshot`."""

    def __init__(self, then: Listing, now: Listing, snapshot: Snapshot) -> None:
        self.placed: list[str] = []  # the paths that came, went, or became another kind of thing
        self.changed: set[str] = set()  # those, and the files whose bytes differ
        self.names: set[str] = set()  # the last names of those paths, and of folders that came or went with them
        self.folders: set[str] = set()  # all that hold one of those paths
        self._found: dict[Search, bool] = {}
        if then == now:
            return
        paths = _split(then.paths)
        if (then.paths, then.modes) != (now.paths, now.modes):
            modes = dict(zip(paths, _split(then.modes), strict=True))
            self._place(sorted({path for path, _ in modes.items() ^ snapshot.modes.items()}), paths, snapshot)
        self._compare(paths, _split(then.ids), snapshot)

    def _place(self, placed: list[str], old_paths: list[str], snapshot: Snapshot) -> None:
        self.placed = placed
        self.changed.update(placed)
        self.names.update(map(last_name, placed))
        for folder in {folder for path in placed for folder in lineage(path.rpartition("/")[0])}:
            self.folders.add(folder)
            if not globs.with_prefix(old_paths, f"{folder}/") or not snapshot.under(folder):
                self.names.add(last_name(folder))
        self.folders.add(ROOT)

    def _compare(self, paths: list[str], ids: list[str], snapshot: Snapshot) -> None:
        """Nothing can depend on the bytes of a file that was never read."""
        known = snapshot.ids
        doubtful = {path: old for path, old in zip(paths, ids, strict=True) if old and old != known.get(path)}
        present = [path for path in doubtful if path not in self.changed]
        snapshot.identify(present)
        self.changed.update(path for path in present if known[path] != doubtful[path])

    def alters(self, search: Search) -> bool:
        if search not in self._found:
            self._found[search] = search.finds_any(self.placed)
        return self._found[search]
