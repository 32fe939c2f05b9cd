"""The results of earlier runs that still hold for a tree.

Each is stored with the questions that it asked. It is dropped if the tree now answers one of them otherwise, or if a
result that it used has changed. One that is computed again and comes out the same leaves all that used it in place.
"""

import zlib
from collections.abc import Callable

from msgspec import Raw, Struct, msgpack

from ptorefactor.tree.cache import Cache, digest
from ptorefactor.tree.difference import Difference, Listing
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.trace import Failure, Questions, Trace

_MOST_TREES = 4  # the last commit, the index, the work tree and one more
_RECENT = "recent trees"  # a table with the slot of each, the last used last


class Result(Struct, array_like=True, gc=False):
    table: str  # in which its value is, under `digest`; a run reads only the tables that it needs
    digest: str
    failures: dict[str, Failure]
    questions: Questions
    uses: dict[str, str]  # the digest of each other result that it took


class _Stored(Struct, array_like=True):
    setting: str
    listing: Listing
    results: dict[str, Result]


class Results:
    """`setting` stands for all else that results depend on. `renew` computes the result with some key, and puts it."""

    def __init__(self, snapshot: Snapshot, cache: Cache, setting: str, renew: Callable[[str], None]) -> None:
        self._snapshot = snapshot
        self._cache = cache
        self._setting = setting
        self._kind = f"{setting} {snapshot.is_on_disk} "
        self._renew = renew
        self._results: dict[str, Result] = {}
        self._confirmed: set[str] = set()
        self.added: dict[str, Result] = {}  # since the last `store`
        self.new_files = len(snapshot.paths)
        listing = Listing.of(snapshot)
        if stored := self._nearest(self._label(listing)):
            difference = Difference(stored.listing, listing, snapshot)
            self.new_files = difference.size
            self._results = {key: each for key, each in stored.results.items() if not difference.alters(each.questions)}

    def _label(self, listing: Listing) -> str:
        return f"{self._kind}{zlib.crc32(listing.ids, zlib.crc32(listing.paths))}"

    def _nearest(self, label: str) -> _Stored | None:
        """What was stored for this very tree, or else for the one that was used last.

        One of the same kind comes first, since every file on disk may differ from git's by its line ends.
        """
        recent = self._cache.table(_RECENT)
        labels = [each for each in recent if each.startswith(self._setting)]
        labels.sort(key=lambda each: (each == label, each.startswith(self._kind)))
        if not labels:
            return None
        label = labels[-1]
        if label != next(reversed(recent)):
            self._cache.put(_RECENT, label, recent[label], _MOST_TREES)
        data = self._cache.table(f"results {msgpack.decode(recent[label])}").get("all")
        stored = msgpack.decode(data, type=_Stored) if data else None
        return stored if stored and stored.setting == self._setting else None  # another run may have taken the slot

    def get(self, key: str) -> Result | None:
        result = self._results.get(key)
        if result and key not in self._confirmed:
            for used, then in result.uses.items():
                if self._digest(used) != then:
                    del self._results[key]
                    return None
            self._confirmed.add(key)
        return result

    def _digest(self, key: str) -> str | None:
        if not (result := self.get(key)):
            self._renew(key)
            result = self._results.get(key)
        return result.digest if result else None

    def value(self, result: Result) -> Raw | None:
        return self._cache.table(result.table).get(result.digest)

    def put(self, key: str, table: str, value: object, trace: Trace) -> Result | None:
        """A value with a path that is not UTF-8 cannot be kept."""
        try:
            encoded, failures = msgpack.encode(value), msgpack.encode(trace.failures)
        except UnicodeEncodeError:
            return None
        whole = trace.flattened()
        self._snapshot.identify(whole.read)
        result = Result(table, digest(encoded + failures)[:20], dict(trace.failures), whole.questions(), whole.results)
        if self.value(result) is None:
            self._cache.put(table, result.digest, encoded)
        self.add(key, result)
        return result

    def add(self, key: str, result: Result) -> None:
        self._results[key] = self.added[key] = result
        self._confirmed.add(key)

    def store(self) -> None:
        if not self.added:
            return
        self._drop_outdated()
        self._keep_values()
        listing = Listing.of(self._snapshot)
        label = self._label(listing)
        slots = {each: msgpack.decode(slot) for each, slot in self._cache.table(_RECENT).items()}
        taken = list(slots.values())[1 - _MOST_TREES :]
        slot = slots.get(label, min(set(range(_MOST_TREES)) - set(taken)))
        self._cache.put(f"results {slot}", "all", msgpack.encode(_Stored(self._setting, listing, self._results)))
        self._cache.put(_RECENT, label, msgpack.encode(slot), _MOST_TREES)
        self.added.clear()

    def _drop_outdated(self) -> None:
        """One that nobody asks for again, such as that of an earlier `--select`, would otherwise stay for ever."""
        digests = {key: result.digest for key, result in self._results.items()}
        for key in digests.keys() - self._confirmed:
            if any(digests.get(used, then) != then for used, then in self._results[key].uses.items()):
                del self._results[key]

    def _keep_values(self) -> None:
        """A table keeps its newest values. Those of this tree become the newest, with room for other trees' too."""
        for table in {result.table for result in self.added.values()} & self._cache.unsaved():
            held = self._cache.table(table)
            current = {each.digest for each in self._results.values() if each.table == table} & held.keys()
            for key in current:
                self._cache.put(table, key, held[key], 2 * len(current) + _MOST_TREES)
