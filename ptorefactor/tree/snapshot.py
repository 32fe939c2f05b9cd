"""Paths, modes and bytes of the work tree, the index or a commit."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import join
from ptorefactor.syntax.base import line_and_column
from ptorefactor.tree.git import Git

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
LARGEST_FILE = 16 << 20
EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_MOST_LINKS = 40


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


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
