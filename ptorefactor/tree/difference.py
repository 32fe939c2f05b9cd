"""How today's tree differs from one that was checked before."""

import os
from collections.abc import Iterable

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.base.paths import lineage
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.trace import ROOT, Questions, Search, checksum, last_name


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


def _placed(then: Listing, now: Listing, snapshot: Snapshot) -> list[str]:
    """The paths that came, went, or became another kind of thing."""
    if (then.paths, then.modes) == (now.paths, now.modes):
        return []
    modes = dict(zip(_split(then.paths), _split(then.modes), strict=True))
    return sorted({path for path, _ in modes.items() ^ snapshot.modes.items()})


def _edited(then: Listing, now: Listing, snapshot: Snapshot) -> list[str]:
    """The files whose bytes differ. Nothing can depend on those of a file that was never read."""
    if then == now:
        return []
    ids, modes = snapshot.ids, snapshot.modes
    earlier = zip(_split(then.paths), _split(then.ids), strict=True)
    doubtful = {path: old for path, old in earlier if old != ids.get(path) and old and path in modes}
    snapshot.identify(doubtful)
    return [path for path, old in doubtful.items() if ids[path] != old]


class Difference:
    """`now` is the listing of `snapshot`."""

    def __init__(self, then: Listing, now: Listing, snapshot: Snapshot) -> None:
        placed = _placed(then, now, snapshot)
        folders = {folder for path in placed for folder in lineage(path.rpartition("/")[0])}
        old_paths = _split(then.paths) if folders else []
        placed_folders = [
            folder for folder in folders if not (globs.with_prefix(old_paths, f"{folder}/") and snapshot.under(folder))
        ]
        self._placed = placed
        self._changed = set(map(checksum, [*placed, *_edited(then, now, snapshot)]))
        self.size = len(self._changed)
        self._names = {checksum(last_name(path)) for path in (*placed, *placed_folders)}
        self._folders = set(map(checksum, [ROOT, *folders]))
        self._found: dict[Search, bool] = {}

    def alters(self, asked: Questions) -> bool:
        """Whether some question now has another answer."""
        if _meets(self._changed, asked.read):
            return True
        if not self._placed:
            return False
        is_met = _meets(self._names, asked.names) or _meets(self._folders, asked.listed)
        return is_met or any(map(self._is_found, asked.searches))

    def _is_found(self, search: Search) -> bool:
        if search not in self._found:
            self._found[search] = search.finds_any(self._placed)
        return self._found[search]


def _meets(checksums: set[int], packed: bytes) -> bool:
    return bool(checksums and packed) and not checksums.isdisjoint(memoryview(packed).cast("I"))
