"""Paths, modes and bytes of the work tree, the index or a commit."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal, SavedMeanwhile
from ptorefactor.base.paths import join
from ptorefactor.syntax.base import line_and_column
from ptorefactor.tree.blobs import Read
from ptorefactor.tree.git import Git, blob_id
from ptorefactor.tree.trace import ROOT, Search, Trace, in_batches, last_name

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
LARGEST_FILE = 16 << 20
LARGEST_MOVED = 256 << 20
UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_MOST_LINKS = 40
_FIRST_READ = 64 << 10
_MOST_KEPT = 64 << 20  # bytes that a snapshot holds on to, to spare a second read


class Head(bytes):
    """The start of a binary file, up to its first NUL, or of a file that is larger than the limit."""

    size = 0  # of the whole file


def abridged(read: Read, size: int) -> bytes:
    """All of a text file, and only the `Head` of any other."""
    start = read(min(size, _FIRST_READ))
    binary_from = -1 if start.startswith(UTF16_MARKS) else start.find(b"\0")
    if binary_from < 0 and size <= LARGEST_FILE:
        return start + read(size - len(start)) if size > len(start) else start
    head = Head(start[: binary_from + 1])
    head.size = size
    return head


def is_too_large(data: bytes) -> bool:
    return (data.size if isinstance(data, Head) else len(data)) > LARGEST_FILE


class Snapshot:
    """A tree held by git. Subclasses take some of their bytes from elsewhere.

    Each question is noted in `trace`. Ask narrowly: work that takes `paths` is done again for every new file.
    """

    is_on_disk = False

    def __init__(self, modes: dict[str, str], ids: dict[str, str], git: Git | None) -> None:
        self._modes = modes
        self.trace = Trace()
        self.ids = ids
        self.git = git
        self._bytes: dict[str, bytes] = {}
        self._room = _MOST_KEPT

    def _fetch(self, paths: Sequence[str]) -> Iterator[bytes]:
        return self.git.blobs.read([self.ids[path] for path in paths], abridged) if self.git and paths else iter(())

    def chunks(self, path: str) -> Iterator[bytes]:
        """Every byte of a file, even of one that `read` abridges."""
        assert self.git
        yield self.git.run("cat-file", "blob", self.ids[path])

    def stream(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each file's `abridged` bytes, or each symlink's target. Memory stays bounded, however many there are."""
        missing, wanted = [], list(paths)
        self.trace.read.update(wanted)
        for path in wanted:
            if path in self._bytes:
                yield path, self._bytes[path]
            else:
                missing.append(path)
        for path, data in zip(missing, self._fetch(missing), strict=True):
            if len(data) <= self._room:
                self._bytes[path] = data
                self._room -= len(data)
            yield path, data

    @contextmanager
    def sifting(self, needles: Sequence[bytes]) -> Iterator[Callable[[], Collection[str]]]:
        """Gives a function that says which files may hold a needle in some letter case, or may not be plain text.

        A tree that has a quick way to rule files out does so beside the `with` block.
        """
        yield lambda: self.modes

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = list(paths)
        found = dict(self.stream(wanted))
        return {path: found[path] for path in wanted}

    def read(self, path: str) -> bytes:
        """A file that is asked for alone is usually asked for again, so it is kept."""
        self.trace.read.add(path)
        if path not in self._bytes:
            self._bytes[path] = self.read_many([path])[path]
        return self._bytes[path]

    def whole(self, path: str) -> bytes:
        """The bytes to move, copy or restore."""
        data = self.read(path)
        if not isinstance(data, Head):
            return data
        if data.size > LARGEST_MOVED:
            raise Refusal(f"{path} would move or go, but is larger than the limit of {LARGEST_MOVED >> 20} MiB.")
        return b"".join(self.chunks(path))

    def id(self, path: str, data: bytes | None = None) -> str:
        """What the cache calls a file's content. Give `data` if it has just been read."""
        if path not in self.ids:
            data = self.read_many([path])[path] if data is None else data
            self.ids[path] = self._id_of(data)
        return self.ids[path]

    def note_id(self, path: str, oid: str) -> None:
        """Facts are filed under a file's id, so it may have only one in a run."""
        if self.ids.setdefault(path, oid) != oid:
            raise SavedMeanwhile(f"{path} keeps changing while it is read. Run the command again.")

    def identify(self, paths: Iterable[str]) -> None:
        """Make sure that `ids` has these files."""
        if unknown := [path for path in paths if path not in self.ids]:
            with self.traced():
                for path, data in self.stream(unknown):
                    self.id(path, data)

    def _id_of(self, data: bytes) -> str:
        found = blob_id(data, self.git.algorithm if self.git else "sha1")
        return f"{found} of {data.size}" if isinstance(data, Head) else found

    @contextmanager
    def traced(self) -> Iterator[Trace]:
        """Note the questions of some work in a trace of its own."""
        outer, self.trace = self.trace, Trace()
        try:
            yield self.trace
        finally:
            self.trace = outer

    def mode(self, path: str) -> str | None:
        self.trace.sought.add(path)
        return self._modes.get(path)

    def is_file(self, path: str) -> bool:
        self.trace.sought.add(path)
        return self._modes.get(path) in (FILE, EXECUTABLE)

    def exists(self, path: str) -> bool:
        return self.mode(path) is not None or path in self._folders

    def where(self, path: str, offset: int) -> str:
        return f"{path}:{line_and_column(self.read(path), offset)[0]}" if self.is_file(path) else path

    @property
    def modes(self) -> dict[str, str]:
        self.trace.listed.add(ROOT)
        return self._modes

    @property
    def paths(self) -> list[str]:
        self.trace.listed.add(ROOT)
        return self._paths

    @property
    def folders(self) -> set[str]:
        self.trace.listed.add(ROOT)
        return self._folders

    @property
    def links(self) -> dict[str, str]:
        self.trace.listed.add(ROOT)
        self.trace.read.update(self._links)
        return self._links

    def under(self, folder: str) -> Sequence[str]:
        self.trace.listed.add(folder)
        return globs.with_prefix(self._paths, folder + "/")

    def matching(self, patterns: Iterable[str], exclude: Sequence[str] = (), batch: int | None = None) -> list[str]:
        """The paths of any kind that match some globs."""
        search = Search(tuple(patterns), tuple(exclude), batch)
        self.trace.searches.add(search)
        return globs.select(self._paths if batch is None else self._batches[batch], search.patterns, exclude)

    def files(self, patterns: Iterable[str], exclude: Sequence[str] = (), batch: int | None = None) -> list[str]:
        return [path for path in self.matching(patterns, exclude, batch) if self._modes[path] in (FILE, EXECUTABLE)]

    def namesakes(self, path: str) -> list[str]:
        """The folders, and then the other paths, that have the same last name in any letter case."""
        self.trace.sought.add(path)
        return self._by_last_name.get(last_name(path), [])

    def named(self, name: str) -> list[str]:
        """Those `namesakes` whose last name is this one to the letter."""
        return [path for path in self.namesakes(name) if path.rpartition("/")[2] == name]

    def resolve(self, path: str) -> str | None:
        """The file or folder that `path` reaches through symlinks, or None."""
        if self.is_file(path) or path in self._folders:
            return path
        reached, pending, hops = ".", path.split("/")[::-1], 0
        while pending:
            step = join(reached, pending.pop())
            if self.mode(step) == SUBMODULE:
                return step  # its content is not ours to judge
            if self.mode(step) == SYMLINK:
                hops += 1
                self.trace.read.add(step)
                if hops > _MOST_LINKS or self._links[step].startswith("/"):
                    return None
                pending += self._links[step].split("/")[::-1]
            elif self.exists(step):
                reached = step
            else:
                return None
        return reached

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self._modes)

    @cached_property
    def _folders(self) -> set[str]:
        found = {"."}
        for folder in {path.rpartition("/")[0] for path in self._modes}:
            while folder and folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return found

    @cached_property
    def _links(self) -> dict[str, str]:
        with self.traced():
            targets = self.read_many(path for path, mode in self._modes.items() if mode == SYMLINK)
        return {path: os.fsdecode(target) for path, target in targets.items()}

    @cached_property
    def _batches(self) -> list[list[str]]:
        return in_batches(self._paths)

    @cached_property
    def _by_last_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*sorted(self._folders), *self._paths):
            found.setdefault(last_name(path), []).append(path)
        return found
