"""A tree with changes laid over it, before any is written."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import Struct

from ptorefactor.tree.snapshot import FILE, Snapshot

_BATCH = 200


class Change(Struct):
    old: str | None  # None for a new file
    new: str | None  # None for a deleted one
    before: bytes
    after: bytes
    mode: str


class Draft(Snapshot):
    """A snapshot with changes laid over it. Drafts stack, and `changes` reaches down to the real tree."""

    def __init__(
        self,
        base: Snapshot,
        contents: Mapping[str, bytes | None],
        moves: Mapping[str, str] | None = None,
        new_modes: Mapping[str, str] | None = None,
    ) -> None:
        """`contents` is keyed by the paths of `base`; None deletes a file, and an unknown path creates one."""
        moves, new_modes = moves or {}, new_modes or {}
        super().__init__(dict(base.modes), dict(base.ids), base.git)
        self._base = base
        self.is_on_disk = base.is_on_disk
        self.real: Snapshot = base.real if isinstance(base, Draft) else base
        earlier = base.origins if isinstance(base, Draft) else {}
        touched = {*contents, *moves}
        self.origins: dict[str, str | None] = {path: each for path, each in earlier.items() if path not in touched}
        for path in touched:
            self._modes.pop(path, None)
            self.ids.pop(path, None)
        self._written: dict[str, bytes] = {}
        for path in sorted(touched):
            if (data := contents[path] if path in contents else base.whole(path)) is not None:
                new = moves.get(path, path)
                self._modes[new] = base.modes.get(path) or new_modes.get(path, FILE)
                self.origins[new] = earlier.get(path, path if path in base.modes else None)
                self._written[new] = data

    def _fetch(self, paths: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(paths), _BATCH):
            batch = paths[start : start + _BATCH]
            below = self._base.read_many(path for path in batch if path not in self._written)
            yield from (self._written[path] if path in self._written else below[path] for path in batch)

    @contextmanager
    def sifting(self, needles: Sequence[bytes]) -> Iterator[Callable[[], Collection[str]]]:
        with self._base.sifting(needles) as below:
            yield lambda: {*below(), *self._written}

    def chunks(self, path: str) -> Iterator[bytes]:
        return iter([self._written[path]]) if path in self._written else self._base.chunks(path)

    def changes(self) -> list[Change]:
        found = [
            Change(old, new, self.real.whole(old) if old else b"", self.read(new), self._modes[new])
            for new, old in self.origins.items()
        ]
        kept = (self._modes.keys() - self.origins.keys()) | set(self.origins.values())
        found += [
            Change(old, None, self.real.whole(old), b"", mode)
            for old, mode in self.real.modes.items()
            if old not in kept
        ]
        real = [each for each in found if each.old != each.new or each.before != each.after]
        return sorted(real, key=lambda each: each.old or each.new or "")
