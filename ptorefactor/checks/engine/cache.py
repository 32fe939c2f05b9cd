"""Runs one check, or recalls its findings if none of the files that it read has changed."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from msgspec import msgpack

from ptorefactor.base import globs
from ptorefactor.base.findings import UNREADABLE, Finding, Place
from ptorefactor.inventory.core import Inventory
from ptorefactor.state import ledger
from ptorefactor.syntax.base import Lines
from ptorefactor.tree.cache import digest

_MOST_MEMORIES = 700  # enough for every check on a few trees: the last commit, the index, the work tree

Work = Callable[[], Iterable[Finding]]


def _digest(parts: Iterable[str]) -> str:
    return digest("\0".join(parts).encode(errors="surrogateescape"))


class Memo:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._snapshot = snapshot = inventory.snapshot
        self._cache = inventory.facts.cache
        self._ids = [snapshot.ids.get(path, "") for path in snapshot.paths]
        # All that a check can depend on without reading a file.
        recorded = [snapshot.id(path) for path in ledger.paths(snapshot)]
        links = [text for link in sorted(snapshot.links.items()) for text in link]
        self._layout = _digest([inventory.loaded.digest, *recorded, *snapshot.paths, *links])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {path: index for index, path in enumerate(self._snapshot.paths)}

    def _key(self, name: str, files: list[int]) -> str:
        ids, paths = self._ids, self._snapshot.paths
        contents = [ids[index] or self._snapshot.id(paths[index]) for index in files]
        return _digest([name, self._layout, msgpack.encode(files).hex(), *contents])

    def findings(self, name: str, work: Work) -> list[Finding]:
        label = _digest([name, self._layout])
        inputs = self._cache.table("inputs").get(label)
        files = msgpack.decode(inputs, type=list[int]) if inputs else []
        if stored := self._cache.table("findings").get(self._key(name, files)):
            return msgpack.decode(stored, type=list[Finding])
        found, read = self._compute(work)
        now = sorted(self._positions[path] for path in read)
        if now != files:
            self._cache.put("inputs", label, msgpack.encode(now), _MOST_MEMORIES)
        with suppress(UnicodeEncodeError):  # a path that is not UTF-8
            self._cache.put("findings", self._key(name, now), msgpack.encode(found), _MOST_MEMORIES)
        return found

    def _compute(self, work: Work) -> tuple[list[Finding], set[str]]:
        with self._inventory.facts.traced() as trace:
            found = list(work())
        # Offsets in what was salvaged from a binary file mean nothing.
        garbled = {path for path in trace.failures if b"\0" in self._snapshot.read(path)}
        found = [finding for finding in found if finding.path not in garbled]
        for path, failure in trace.failures.items():
            message = f"This file cannot be checked: {failure.reason}."
            found.append(Finding(self._failure_rule(path), Place(path, failure.offset), UNREADABLE, message))
        places = [place for each in found for place in (each.place, *each.related) if place.offset]
        contents = self._snapshot.read_many({place.path for place in places})
        lines = {path: Lines(data) for path, data in contents.items()}
        for place in sorted(places, key=lambda place: place.offset):
            place.line, place.column = lines[place.path].at(place.offset)
        return found, trace.paths | contents.keys()

    def _failure_rule(self, path: str) -> str:
        surfaces = self._inventory.rules.surfaces.values()
        is_records = any(spec.read == "records" and globs.matches(path, spec.files) for spec in surfaces)
        return "manifest-invalid" if is_records else "surface-empty"
