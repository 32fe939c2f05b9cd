"""What a piece of work has asked of a tree. Its result holds until one of the answers changes."""

import zlib
from array import array
from collections.abc import Iterable, Sequence

from msgspec import Struct

from ptorefactor.base import globs

BATCHES = 16
ROOT = ""  # as a folder that was listed


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))


def batch_of(path: str) -> int:
    """Work on many files is done in batches, so that an edit repeats only one. A new file moves no other."""
    return checksum(path) % BATCHES


def in_batches(paths: Iterable[str]) -> list[list[str]]:
    found: list[list[str]] = [[] for _ in range(BATCHES)]
    for path in paths:
        found[batch_of(path)].append(path)
    return found


def last_name(path: str) -> str:
    """A path that was sought is remembered by this alone, which covers one in another letter case or folder."""
    return path.rpartition("/")[2].lower()


class Failure(Struct, array_like=True):
    reason: str
    offset: int


class Search(Struct, array_like=True, frozen=True):
    """A search for paths by globs, in one batch or in all."""

    patterns: tuple[str, ...]
    exclude: tuple[str, ...]
    batch: int | None

    def finds_any(self, paths: Sequence[str]) -> bool:
        candidates = [path for path in paths if self.batch in (None, batch_of(path))]
        return bool(globs.select(candidates, self.patterns, self.exclude))


class Questions(Struct, array_like=True, gc=False):
    """A trace as it is stored, with a checksum for each path. If two share one, work is only repeated needlessly."""

    read: bytes
    names: bytes
    listed: bytes
    searches: list[Search]


class Trace:
    def __init__(self) -> None:
        self.read: set[str] = set()  # the files whose bytes or facts it took
        self.sought: set[str] = set()  # the paths or names that it looked for, whether or not they exist
        self.listed: set[str] = set()  # the folders whose paths it took, at any depth
        self.searches: set[Search] = set()
        self.results: dict[str, str] = {}  # the digest of each kept result that it used
        self.failures: dict[str, Failure] = {}  # the files that it could not read
        self._parts: dict[int, Trace] = {}

    def include(self, part: "Trace") -> None:
        """Charge this work with all that another took."""
        self._parts[id(part)] = part
        if part.failures:
            self.failures.update(part.failures)

    def flattened(self) -> "Trace":
        """One trace with the questions of this and of all its parts."""
        whole, pending, seen = Trace(), [self], {id(self)}
        while pending:
            trace = pending.pop()
            whole.read |= trace.read
            whole.sought |= trace.sought
            whole.listed |= trace.listed
            whole.searches |= trace.searches
            whole.results |= trace.results
            pending += [part for key, part in trace._parts.items() if key not in seen]
            seen.update(trace._parts)
        return whole

    def questions(self) -> Questions:
        names = set(map(last_name, self.sought))
        return Questions(_packed(self.read), _packed(names), _packed(self.listed), list(self.searches))


def _packed(texts: Iterable[str]) -> bytes:
    return array("I", map(checksum, texts)).tobytes()
