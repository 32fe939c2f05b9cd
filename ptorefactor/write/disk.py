"""The guard that every write passes, and the few ways in which the disk is changed."""

import errno
import os
import posixpath
import stat
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import join, lineage

_SCRATCH = ".ptorefactor-writing"


class State(Struct):
    """What is at a path."""

    content: bytes
    permissions: int
    link: bool


def default_permissions(most: int) -> int:
    mask = os.umask(0)
    os.umask(mask)
    return most & ~mask


def _unlink(file: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(file)


class Disk:
    """The files under one folder. Nothing is read or written through a symlink, outside it, or in a `.git`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = f"{root}/"
        self._sound: set[str] = {""}  # folders that were found to be real, as were all above them

    def _blocking_parent(self, path: str) -> str | None:
        """The outermost folder of a path that is a symlink or a file."""
        parent = path.rpartition("/")[0]
        for folder in reversed([] if parent in self._sound else list(lineage(parent))):
            try:
                if folder not in self._sound and not stat.S_ISDIR(os.lstat(self._prefix + folder).st_mode):
                    return folder
            except FileNotFoundError:
                break
            self._sound.add(folder)
        return None

    def guard(self, path: str, leaving: Collection[str] = ()) -> None:
        """Refuse a path that may not be written. `leaving` holds, in lower case, what is deleted first."""
        if {"", ".", "..", ".git"} & set(path.lower().split("/")):
            raise Refusal(f"{path} is outside the repository's files.")
        parent = self._blocking_parent(path)
        if parent and parent.lower() not in leaving:
            if (self.root / parent).is_symlink():
                raise Refusal(f"{path} lies behind the symlink {parent}, and nothing is written through a symlink.")
            raise Refusal(f"{path} needs the folder {parent}, which is a file. Move it away first.")

    def require_free(self, path: str, leaving: Collection[str] = ()) -> None:
        self.guard(path, leaving)
        if not self.exists(path):
            return
        held = [] if (self.root / path).is_symlink() else self._files_under(path)
        if any(file.lower() not in leaving for file in held or [path]):
            raise Refusal(f"{path} already exists (git may be ignoring it). Move it away first.")

    def _files_under(self, path: str) -> list[str]:
        walk = os.walk(self.root / path)
        return [Path(folder, name).relative_to(self.root).as_posix() for folder, _, names in walk for name in names]

    def exists(self, path: str) -> bool:
        return not self._blocking_parent(path) and os.path.lexists(self._prefix + path)

    def state(self, path: str) -> State | None:
        """The file or symlink at a path."""
        if not self.exists(path):
            return None
        file = self._prefix + path
        mode = os.lstat(file).st_mode
        if stat.S_ISLNK(mode):
            return State(os.fsencode(os.readlink(file)), 0, True)
        if not stat.S_ISREG(mode):
            return None
        with open(file, "rb", buffering=0) as stream:
            return State(stream.read(), stat.S_IMODE(mode), False)

    def write(self, path: str, state: State) -> None:
        self.guard(path)
        folder = path.rpartition("/")[0]
        if folder not in self._sound:
            os.makedirs(self._prefix + folder, exist_ok=True)
        scratch = self._prefix + join(folder, _SCRATCH)
        _unlink(scratch)
        try:
            if state.link:
                os.symlink(state.content, scratch)
            else:
                with open(scratch, "wb") as stream:
                    stream.write(state.content)
                os.chmod(scratch, state.permissions)
            os.replace(scratch, self._prefix + path)
        except OSError:
            _unlink(scratch)
            raise

    def move(self, old: str, new: str) -> None:
        self.guard(old)
        self.require_free(new)
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)
        self._prune(old)

    def remove(self, path: str) -> None:
        """Delete a file if it is there, and the folders that this leaves empty."""
        if self._blocking_parent(path):
            return
        self.guard(path)
        _unlink(self._prefix + path)
        self._prune(path)

    def was_cut_short(self, path: str) -> bool:
        """Whether a write stopped on the way to a path, and left its scratch file or an empty folder."""
        if self._blocking_parent(path):
            return False
        folders = [self.root / folder for folder in list(lineage(path))[1:]]
        is_empty = any(folder.is_dir() and not any(folder.iterdir()) for folder in folders)
        return is_empty or self.exists(join(posixpath.dirname(path), _SCRATCH))

    def clear_scratch(self, path: str) -> None:
        self.remove(join(posixpath.dirname(path), _SCRATCH))

    def _prune(self, path: str) -> None:
        self._sound = {""}
        for folder in list(lineage(path))[1:]:
            try:
                (self.root / folder).rmdir()
            except FileNotFoundError:
                continue
            except OSError as error:
                if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR, errno.EBUSY):
                    break
                raise
