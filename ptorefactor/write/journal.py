"""The record of each write, made before it, from which it can be taken back."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, msgpack

from ptorefactor.base.errors import Refusal
from ptorefactor.write.disk import State
from ptorefactor.write.index import Staged

MOST_WRITES = 20
_MOST_BYTES = 256 << 20
FORGET = "`ptorefactor undo --forget` drops its record, and changes no file."


class Step(Struct):
    name: bytes  # a path need not be UTF-8
    before: State | None
    after: State | None
    staged_before: Staged | None
    staged_after: Staged | None

    @property
    def path(self) -> str:
        return os.fsdecode(self.name)


class Write(Struct):
    format: Literal[1, 2]
    command: str
    steps: list[Step]
    carried: list[tuple[bytes, bytes]] = []  # what git does not track, moved as it is with its folder
    branch: bytes | None = None  # empty on a detached HEAD; format 1 has none
    head: str | None = None  # empty before the first commit; format 1 has none

    @property
    def carries(self) -> list[tuple[str, str]]:
        return [(os.fsdecode(old), os.fsdecode(new)) for old, new in self.carried]


class Journal:
    """The file `pending` exists while the tree may be half written. Each finished write is a file `journal-N`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pending = folder / "pending"
        self.rolled_back = folder / "rolled-back"  # the last write failed, and restored the tree by itself

    @contextmanager
    def locked(self) -> Iterator[None]:
        import sqlite3

        try:
            self.folder.mkdir(exist_ok=True)
            for file in (self.folder, *self.folder.iterdir()):
                if file.is_symlink():
                    raise Refusal(f"{file} is a symlink, and ptorefactor's own files may not be. Delete it.")
            if not (self.folder / "lock").exists():
                (self.folder / "lock").write_bytes(b"")
        except OSError as error:
            raise Refusal(f"cannot keep a journal in {self.folder}: {error.strerror}.") from None
        # SQLite's lock works on every system, and ends with its process. Nothing is stored in the file.
        with closing(sqlite3.connect(self.folder / "lock", timeout=0)) as lock:
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if "locked" not in str(error):
                    raise Refusal(f"cannot lock {self.folder / 'lock'}: {error}.") from None
                raise Refusal("another ptorefactor is changing this repository. Wait for it to finish.") from None
            yield

    def begin(self, write: Write) -> None:
        scratch = self.pending.with_suffix(".new")
        try:
            with scratch.open("wb") as file:
                file.write(msgpack.encode(write))
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(self.pending)
        finally:
            scratch.unlink(missing_ok=True)

    def finish(self) -> None:
        finished = self.finished()
        self.rolled_back.unlink(missing_ok=True)
        self.pending.replace(self.folder / f"journal-{_number(finished[0]) + 1 if finished else 1}")

    def abandon(self) -> None:
        """The pending write has restored the tree by itself."""
        if self.pending.exists():
            self.pending.replace(self.rolled_back)
        else:
            self.note_failure()

    def note_failure(self) -> None:
        """A write stopped and left no trace. The next undo must not take back the one before it."""
        with suppress(OSError), self.rolled_back.open("x"):  # it may be noted already, or the disk may be full
            pass

    def trim(self) -> None:
        size = 0
        with suppress(OSError):
            for newer, file in enumerate(self.finished()):
                size += file.stat().st_size
                if newer >= MOST_WRITES or (newer and size > _MOST_BYTES):
                    file.unlink()

    def finished(self) -> list[Path]:
        """The newest first."""
        files = [file for file in self.folder.iterdir() if re.fullmatch(r"journal(?:-\d+)?", file.name)]
        return sorted(files, key=_number, reverse=True)


def _number(file: Path) -> int:
    return int(file.name.partition("-")[2] or 0)


def read(file: Path) -> Write:
    try:
        return msgpack.decode(b"" if file.is_symlink() else file.read_bytes(), type=Write)
    except msgspec.DecodeError as error:
        raise Refusal(f"the journal {file} is damaged, or from a newer ptorefactor: {error}.\n{FORGET}") from None
