"""The files on disk."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from msgspec import msgpack

from ptorefactor.base.errors import Refusal, SavedMeanwhile
from ptorefactor.base.paths import STATE
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import (
    EXECUTABLE,
    FILE,
    LARGEST_FILE,
    SUBMODULE,
    SYMLINK,
    UTF16_MARKS,
    Snapshot,
    abridged,
)

# A file saved this recently may change again within the same tick of a coarse clock.
_SETTLED_NS = 2_000_000_000
_CHUNK = 1 << 20
_KIND_AND_EXECUTABLE = 0o170000 | stat.S_IXUSR
_MODES = {
    stat.S_IFREG: FILE,
    stat.S_IFREG | stat.S_IXUSR: EXECUTABLE,
    stat.S_IFLNK: SYMLINK,
    stat.S_IFLNK | stat.S_IXUSR: SYMLINK,
}


class WorkTree(Snapshot):
    """What is on disk: tracked files, and untracked ones that git does not ignore.

    With `tracked_only`, it is what `git commit -a` would commit, with this program's own files. Writers plan on that.
    """

    is_on_disk = True

    def __init__(self, root: Path, git: Git | None, cache: Cache, tracked_only: bool = False) -> None:
        super().__init__({}, {}, git)
        self.root = root
        self.uncommittable: dict[str, str] = {}  # the mode of each file on disk that `git commit -a` would pass over
        self._unusual: list[str] = []  # all but the plainly tracked files, which alone `git grep` is sure to search
        self._oversized: list[str] = []
        self._from_index: set[str] = set()
        self._prefix = f"{root}/"
        self._cache = cache
        self._stamps: dict[str, int] = {}  # of the files that have settled
        self._settled = time.time_ns() - _SETTLED_NS
        if git:
            self._list_git(git, tracked_only)
        else:
            self._list_disk()
        stored = cache.table("stamps").get("all")
        self._known = msgpack.decode(stored, type=dict[int, str]) if stored else {}
        self.ids.update({path: self._known[stamp] for path, stamp in self._stamps.items() if stamp in self._known})

    def _list_git(self, git: Git, tracked_only: bool) -> None:
        with git.meanwhile("ls-files", "-z", "--others", "--exclude-standard") as untracked:
            for record in git.records("ls-files", "-vsz"):
                head, _, path = record.partition("\t")
                if head.startswith("H 100"):  # an ordinary file, as nearly all are
                    self._add(path, FILE)
                else:
                    self._add_special(path, head, tracked_only)
        for path in untracked:
            self._add_untracked(path, tracked_only)

    def _add_special(self, path: str, head: str, tracked_only: bool) -> None:
        self._unusual.append(path)
        tag, mode, oid = head[0], head[2:8], head[9:-2]
        is_on_disk = mode != SUBMODULE and self._add(path, mode)
        is_flagged = tag == "S" or tag.islower()  # skip-worktree or assume-unchanged
        if is_flagged and is_on_disk:
            self.uncommittable[path] = self._modes[path]
        if mode == SUBMODULE or (is_flagged and (tracked_only or not is_on_disk)):
            self._modes[path], self.ids[path] = mode, oid
            self._from_index.add(path)
            self._stamps.pop(path, None)

    def _add_untracked(self, path: str, tracked_only: bool) -> None:
        self._unusual.append(path)
        if self._add(path, FILE) and path.partition("/")[0] != STATE:
            self.uncommittable[path] = self._modes.pop(path) if tracked_only else self._modes[path]

    def _list_disk(self) -> None:
        for folder, folders, files in os.walk(self.root):
            for name in folders + files:
                self._add(os.path.relpath(os.path.join(folder, name), self.root), FILE)

    def _add(self, path: str, recorded: str) -> bool:
        try:
            status = os.lstat(self._prefix + path)
        except (FileNotFoundError, NotADirectoryError):
            return False
        mode = _MODES.get(status.st_mode & _KIND_AND_EXECUTABLE)
        if not mode:
            return False
        # With core.symlinks=false a link is checked out as a file that holds its target.
        self._modes[path] = SYMLINK if recorded == SYMLINK != mode and self._fakes_links else mode
        if status.st_size > LARGEST_FILE:
            self._oversized.append(path)
        if status.st_ctime_ns < self._settled:
            self._stamps[path] = _stamp(status)
        return True

    @cached_property
    def _fakes_links(self) -> bool:
        return self.git is not None and self.git.ask("config", "--bool", "core.symlinks") == "false"

    def _fetch(self, paths: Sequence[str]) -> Iterator[bytes]:
        stored = super()._fetch([path for path in paths if path in self._from_index])
        for path in paths:
            yield next(stored) if path in self._from_index else self._read_unchanged(path)

    @contextmanager
    def sifting(self, needles: Sequence[bytes]) -> Iterator[Callable[[], Collection[str]]]:
        if not self.git or not all(needles):
            yield lambda: self.modes
            return
        # git would load a large file whole.
        with self.git.grepping([*needles, *UTF16_MARKS], self._oversized) as grepped:

            def candidates() -> Collection[str]:
                found = grepped()
                return self.modes if found is None else {*found, *self._unusual, *self._oversized, *self._links}

            yield candidates

    def chunks(self, path: str) -> Iterator[bytes]:
        if path in self._from_index:
            yield from super().chunks(path)
        else:
            with open(self._prefix + path, "rb") as file:
                yield from iter(partial(file.read, _CHUNK), b"")

    def _read_unchanged(self, path: str) -> bytes:
        """The cache files facts under a content id, so the bytes must still be those that the id stands for."""
        data, stamp = self._read_disk(path, self._modes[path])
        if stamp != self._stamps.get(path):
            self._stamps.pop(path, None)
            self.note_id(path, self._id_of(data))
        return data

    def read_uncommittable(self, path: str) -> bytes:
        return self._read_disk(path, self.uncommittable[path])[0]

    def _read_disk(self, path: str, mode: str) -> tuple[bytes, int]:
        """The bytes, and the stamp that the file has once they are read."""
        file = self._prefix + path
        if mode == SYMLINK:
            with suppress(OSError):
                return os.fsencode(os.readlink(file)), _stamp(os.lstat(file))
        try:
            descriptor = os.open(file, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            try:
                data = abridged(partial(os.read, descriptor), os.fstat(descriptor).st_size)
                return data, _stamp(os.fstat(descriptor))
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            raise SavedMeanwhile(f"{path} was deleted while it was read. Run the command again.") from None
        except OSError as error:
            raise Refusal(f"cannot read {path}: {error.strerror}.") from None

    def remember_ids(self) -> None:
        """Spare the next run from reading files that have not changed."""
        known = {stamp: self.ids[path] for path, stamp in self._stamps.items() if path in self.ids}
        if known != self._known:
            self._cache.put("stamps", "all", msgpack.encode(known))


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
