"""Paths, modes and bytes of the work tree, the index or a commit."""

import hashlib
import os
import posixpath
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import msgpack

from ptorefactor import globs
from ptorefactor.cache import Cache
from ptorefactor.errors import Refusal
from ptorefactor.git import Git

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
LARGEST_FILE = 16 << 20
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_MOST_LINKS = 40
# A file saved this recently may change again within the same tick of a coarse clock.
_SETTLED_NS = 2_000_000_000


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def join(folder: str, target: str) -> str:
    path = f"{folder}/{target}" if folder and not target.startswith("/") else target
    is_plain = path and "./" not in path and "//" not in path and path[-1] not in "./"
    return path if is_plain else posixpath.normpath(path)


def line_and_column(data: bytes, offset: int) -> tuple[int, int]:
    start = data.rfind(b"\n", 0, offset) + 1
    return data.count(b"\n", 0, start) + 1, len(data[start:offset].decode("utf-8-sig", "replace")) + 1


class Snapshot:
    """A tree held by git. Subclasses take some of their bytes from elsewhere."""

    def __init__(self, modes: dict[str, str], ids: dict[str, str], git: Git | None) -> None:
        self.modes = modes
        self.ids = ids
        self._git = git
        self._bytes: dict[str, bytes] = {}

    def _fetch(self, paths: Sequence[str]) -> list[bytes]:
        return self._git.blobs([self.ids[path] for path in paths]) if self._git and paths else []

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Bytes of files, and targets of symlinks. Anything longer than LARGEST_FILE may be cut short."""
        wanted = list(paths)
        missing = [path for path in wanted if path not in self._bytes]
        self._bytes.update(zip(missing, self._fetch(missing), strict=True))
        return {path: self._bytes[path] for path in wanted}

    def read(self, path: str) -> bytes:
        return self._bytes[path] if path in self._bytes else self.read_many([path])[path]

    def forget(self, paths: Iterable[str]) -> None:
        """Free bytes that will probably not be needed again."""
        for path in paths:
            self._bytes.pop(path, None)

    def id(self, path: str) -> str:
        if path not in self.ids:
            self.ids[path] = blob_id(self.read(path))
        return self.ids[path]

    def is_file(self, path: str) -> bool:
        return self.modes.get(path) in (FILE, EXECUTABLE)

    def exists(self, path: str) -> bool:
        return path in self.modes or path in self.folders

    def where(self, path: str, offset: int) -> str:
        return f"{path}:{line_and_column(self.read(path), offset)[0]}" if self.is_file(path) else path

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self.modes)

    @cached_property
    def folders(self) -> set[str]:
        found = {"."}
        for folder in {path.rpartition("/")[0] for path in self.modes}:
            while folder and folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return found

    @cached_property
    def links(self) -> dict[str, str]:
        targets = self.read_many(path for path, mode in self.modes.items() if mode == SYMLINK)
        return {path: os.fsdecode(target) for path, target in targets.items()}

    def files(self, patterns: Iterable[str], exclude: Sequence[str] = ()) -> list[str]:
        return [path for path in globs.select(self.paths, patterns, exclude) if self.is_file(path)]

    def under(self, folder: str) -> Sequence[str]:
        return globs.with_prefix(self.paths, folder + "/")

    def resolve(self, path: str) -> str | None:
        """The file or folder that `path` reaches through symlinks, or None."""
        if path in self.folders or self.is_file(path):
            return path
        reached, pending, hops = ".", path.split("/")[::-1], 0
        while pending:
            step = join(reached, pending.pop())
            if self.modes.get(step) == SUBMODULE:
                return step  # its content is not ours to judge
            if step in self.links:
                hops += 1
                if hops > _MOST_LINKS or self.links[step].startswith("/"):
                    return None
                pending += self.links[step].split("/")[::-1]
            elif self.exists(step):
                reached = step
            else:
                return None
        return reached


def of_commit(git: Git, revision: str) -> Snapshot:
    modes, ids = {}, {}
    for record in git.records("ls-tree", "-rz", "--full-tree", git.require_commit(revision)):
        head, _, path = record.partition("\t")
        modes[path], _, ids[path] = head.split()
    return Snapshot(modes, ids, git)


def of_index(git: Git) -> Snapshot:
    modes, ids = {}, {}
    for record in git.records("ls-files", "-sz"):
        head, _, path = record.partition("\t")
        modes[path], ids[path], stage = head.split()
        if stage != "0":
            raise Refusal(f"{path} has a merge conflict in the index. Resolve it and `git add` it.")
    # An intent-to-add entry is not part of the commit.
    for path in promised(git, [path for path, oid in ids.items() if oid == EMPTY_BLOB]):
        del modes[path], ids[path]
    return Snapshot(modes, ids, git)


def promised(git: Git, empty: Sequence[str]) -> set[str]:
    """Those of the index's empty entries that are only intent-to-add."""

    def added(how: str) -> set[str]:
        query = ("diff", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A")
        return set(git.records(*query, f"--ita-{how}-in-index", "--", *empty))

    visible = added("visible") if empty else set()
    return visible and visible - added("invisible")


class WorkTree(Snapshot):
    """What is on disk: tracked files, and untracked ones that git does not ignore."""

    def __init__(self, root: Path, git: Git | None, cache: Cache) -> None:
        super().__init__({}, {}, git)
        self.root = root
        self.sparse: set[str] = set()
        self._prefix = f"{root}/"
        self._cache = cache
        self._stamps: dict[str, int] = {}
        self._settled = time.time_ns() - _SETTLED_NS
        if git:
            self._list_git(git)
        else:
            self._list_disk()
        stored = cache.table("stamps").get("all")
        self._known = msgpack.decode(stored, type=dict[int, str]) if stored else {}
        self.ids.update({path: self._known[stamp] for path, stamp in self._stamps.items() if stamp in self._known})

    def _list_git(self, git: Git) -> None:
        for record in git.records("ls-files", "-tsz", "--others", "--exclude-standard"):
            if record[0] == "?":
                self._add(record[2:], FILE)
                continue
            head, _, path = record.partition("\t")
            mode = head[2:8]
            if mode == SUBMODULE or (not self._add(path, mode) and head[0] == "S"):
                self.modes[path], self.ids[path] = mode, head[9:-2]
                self.sparse.add(path)

    def _list_disk(self) -> None:
        for folder, folders, files in os.walk(self.root):
            for name in folders + files:
                self._add(os.path.relpath(os.path.join(folder, name), self.root), FILE)

    def _add(self, path: str, recorded: str) -> bool:
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        if stat.S_ISREG(status.st_mode):
            # With core.symlinks=false a link is checked out as a file that holds its target.
            self.modes[path] = SYMLINK if recorded == SYMLINK and self._fakes_links else _file_mode(status)
        elif stat.S_ISLNK(status.st_mode):
            self.modes[path] = SYMLINK
        else:
            return False
        if status.st_ctime_ns < self._settled:
            self._stamps[path] = hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return True

    @cached_property
    def _fakes_links(self) -> bool:
        return self._git is not None and self._git.ask("config", "--bool", "core.symlinks") == "false"

    def _fetch(self, paths: Sequence[str]) -> list[bytes]:
        absent = [path for path in paths if path in self.sparse]
        stored = dict(zip(absent, super()._fetch(absent), strict=True))
        return [stored[path] if path in stored else self._read_disk(path) for path in paths]

    def _read_disk(self, path: str) -> bytes:
        if self.modes[path] == SYMLINK:
            with suppress(OSError):
                return os.fsencode(os.readlink(self._prefix + path))
        try:
            descriptor = os.open(self._prefix + path, os.O_RDONLY)
            try:
                return os.read(descriptor, min(os.fstat(descriptor).st_size, LARGEST_FILE) + 1)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise Refusal(f"cannot read {path}: {error.strerror}.") from None

    def remember_ids(self) -> None:
        """Spare the next run from reading files that have not changed."""
        known = {stamp: self.ids[path] for path, stamp in self._stamps.items() if path in self.ids}
        if known != self._known:
            self._cache.put("stamps", "all", msgpack.encode(known))


def _file_mode(status: os.stat_result) -> str:
    return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE
