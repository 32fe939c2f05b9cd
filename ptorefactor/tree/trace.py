"""What a piece of work has asked of a tree. Its result holds until one of the answers changes."""

import zlib
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ptorefactor.base import globs

BATCHES = 16
ROOT = ""  # as a folder that was listed


def batch_of(path: str) -> int:
    """Work on many files is done in batches, so that an edit repeats only one. A new file moves no other."""
    return zlib.crc32(path.encode(errors="surrogateescape")) % BATCHES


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

    def with_parts(self) -> Iterator["Trace"]:
        seen, pending = {id(self)}, [self]
        while pending:
            trace = pending.pop()
            yield trace
            pending += [part for key, part in trace._parts.items() if key not in seen]
            seen.update(trace._parts)
