"""The files on disk."""

import os
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import msgpack

from ptorefactor.base.errors import Refusal
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import EXECUTABLE, FILE, LARGEST_FILE, SUBMODULE, SYMLINK, Snapshot

# A file saved this recently may change again within the same tick of a coarse clock.
_SETTLED_NS = 2_000_000_000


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
