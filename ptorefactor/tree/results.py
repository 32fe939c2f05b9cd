"""The results of earlier runs that still hold for a tree.

Each is stored with its trace. It is dropped if the tree now answers one of its questions otherwise, or if a result that
it used has changed. One that is computed again and comes out the same leaves all that used it in place.
"""

from collections.abc import Callable

from msgspec import Struct, msgpack

from ptorefactor.tree.cache import Cache, digest
from ptorefactor.tree.difference import Difference, Listing
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.trace import Failure, Search, Trace, last_name

_MOST_TREES = 4  # the last commit, the index, the work tree and one more
_RECENT = "recent trees"  # a table with the slot of each, the last used last


class Result(Struct, array_like=True, gc=False):
    value: bytes
    digest: str
    failures: dict[str, Failure]
    read: list[str]
    names: list[str]
    listed: list[str]
    searches: list[Search]
    uses: dict[str, str]

    def survives(self, difference: Difference) -> bool:
        if not difference.changed.isdisjoint(self.read):
            return False
        return not difference.placed or (
            difference.names.isdisjoint(self.names)
            and difference.folders.isdisjoint(self.listed)
            and not any(map(difference.alters, self.searches))
        )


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
        self._renew = renew
        self._results: dict[str, Result] = {}
        self._confirmed: set[str] = set()
        self._is_stored = True
        listing = Listing.of(snapshot)
        if stored := self._nearest(self._label(listing)):
            self._results = stored.results
            if (difference := Difference(stored.listing, listing, snapshot)).changed:
                self._results = {key: each for key, each in stored.results.items() if each.survives(difference)}

    def _label(self, listing: Listing) -> str:
        return f"{self._setting} {digest(listing.paths + listing.ids)}"

    def _nearest(self, label: str) -> _Stored | None:
        """What was stored for this very tree, or else for the one that was used last."""
        recent = self._cache.table(_RECENT)
        labels = [each for each in recent if each.startswith(f"{self._setting} ")]
        if not labels:
            return None
        label = label if label in labels else labels[-1]
        if label != next(reversed(recent)):
            self._cache.put(_RECENT, label, bytes(recent[label]), _MOST_TREES)
        data = self._cache.table(f"results {msgpack.decode(recent[label])}").get("all")
        stored = msgpack.decode(data, type=_Stored) if data else None
        return stored if stored and stored.setting == self._setting else None  # another run may have taken the slot

    def get(self, key: str) -> Result | None:
        result = self._results.get(key)
        if result and key not in self._confirmed:
            if not all(self._digest(used) == then for used, then in result.uses.items()):
                del self._results[key]
                return None
            self._confirmed.add(key)
        return result

    def _digest(self, key: str) -> str | None:
        if not self.get(key):
            self._renew(key)
        return self._results[key].digest if key in self._results else None

    def put(self, key: str, value: object, trace: Trace) -> Result | None:
        """Nothing is kept of work on a path that is not UTF-8."""
        parts = list(trace.with_parts())
        read = list({path for part in parts for path in part.read})
        names = list({last_name(path) for part in parts for path in part.sought})
        listed = list({folder for part in parts for folder in part.listed})
        searches = list({search for part in parts for search in part.searches})
        uses = {used: then for part in parts for used, then in part.results.items()}
        try:
            encoded, failures = msgpack.encode(value), msgpack.encode(trace.failures)
            msgpack.encode((key, read, names, listed, searches))
        except UnicodeEncodeError:
            return None
        self._snapshot.identify(read)
        result = Result(encoded, digest(encoded + failures), dict(trace.failures), read, names, listed, searches, uses)
        self._results[key] = result
        self._confirmed.add(key)
        self._is_stored = False
        return result

    def store(self) -> None:
        if self._is_stored:
            return
        listing = Listing.of(self._snapshot)
        label = self._label(listing)
        slots = {each: msgpack.decode(slot) for each, slot in self._cache.table(_RECENT).items()}
        taken = list(slots.values())[1 - _MOST_TREES :]
        slot = slots.get(label, min(set(range(_MOST_TREES)) - set(taken)))
        self._cache.put(f"results {slot}", "all", msgpack.encode(_Stored(self._setting, listing, self._results)))
        self._cache.put(_RECENT, label, msgpack.encode(slot), _MOST_TREES)
        self._is_stored = True
