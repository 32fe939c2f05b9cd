"""Runs syntax readers on a snapshot's files: cached by content, and noting what was read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from msgspec import json, msgpack

from ptorefactor.base.errors import Unreadable
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.snapshot import LARGEST_FILE, Snapshot, is_too_large
from ptorefactor.tree.trace import Failure

T = TypeVar("T")


class Reader(Generic[T]):
    """A pure function of a file's bytes and some fixed arguments."""

    def __init__(self, function: Callable[..., T], result: Any, *arguments: object) -> None:
        self.function = function
        self.arguments = arguments
        self.table = f"{function.__module__}.{function.__name__}{json.encode(arguments).decode()}"
        self.decode: Callable[[Any], tuple[Any, Failure | None]] = msgpack.Decoder(
            tuple[result | None, Failure | None]
        ).decode


def _run(function: Callable[..., object], arguments: tuple[object, ...], data: bytes) -> bytes:
    try:
        if is_too_large(data):
            raise Unreadable(f"it is larger than the limit of {LARGEST_FILE >> 20} MiB")
        return msgpack.encode((function(data, *arguments), None))
    except Unreadable as error:
        return msgpack.encode((None, Failure(str(error), error.offset)))


class Facts:
    def __init__(self, snapshot: Snapshot, cache: Cache) -> None:
        self.snapshot = snapshot
        self.cache = cache

    def many(self, reader: Reader[T], paths: Iterable[str]) -> dict[str, T]:
        """Each file's facts. A file that cannot be read is left out, and noted in the trace."""
        wanted = list(paths)
        table = self.cache.table(reader.table)
        ids = self.snapshot.ids
        if missing := [path for path in wanted if ids.get(path) not in table]:
            self._compute(reader, missing)
        trace = self.snapshot.trace
        trace.read.update(wanted)
        found = {}
        for path in wanted:
            value, failure = reader.decode(table[ids[path]])
            if failure:
                trace.failures[path] = failure
            else:
                found[path] = value
        return found

    def readable(self, reader: Reader[T], paths: Iterable[str]) -> dict[str, T]:
        """As `many`, for a search through files of any kind: one that cannot be read is passed over in silence."""
        with self.forgiving():
            return self.many(reader, paths)

    @contextmanager
    def forgiving(self) -> Iterator[None]:
        """Work within which a file that cannot be read is not reported."""
        with self.snapshot.traced() as trace:
            yield
        trace.failures.clear()
        self.snapshot.trace.include(trace)

    def one(self, reader: Reader[T], path: str) -> T | None:
        return self.many(reader, [path]).get(path) if self.snapshot.is_file(path) else None

    def _compute(self, reader: Reader[T], paths: Sequence[str]) -> None:
        table = self.cache.table(reader.table)
        for path, data in self.snapshot.stream(paths):
            if (oid := self.snapshot.id(path, data)) not in table:
                self.cache.put(reader.table, oid, _run(reader.function, reader.arguments, data))
