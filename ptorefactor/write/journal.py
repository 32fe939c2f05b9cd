"""The record of a write, made before it, from which it can be taken back."""

import os
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, msgpack

from ptorefactor.base.errors import Refusal


class State(Struct):
    """What is at a path."""

    content: bytes
    permissions: int
    link: bool


class Staged(Struct):
    """What the index has for a path."""

    mode: str
    id: str
    promised: bool = False  # intent-to-add


class Step(Struct):
    name: bytes  # a path need not be UTF-8
    before: State | None
    after: State | None
    staged_before: Staged | None
    staged_after: Staged | None

    @property
    def path(self) -> str:
        return os.fsdecode(self.name)


class Record(Struct):
    format: Literal[1]
    command: str
    steps: list[Step]


class Journal:
    """The file `pending` exists while the tree may be half written; `journal` holds the last finished write."""

    def __init__(self, folder: Path) -> None:
        self.pending = folder / "pending"
        self.finished = folder / "journal"

    def begin(self, record: Record) -> None:
        scratch = self.pending.with_suffix(".new")
        try:
            with scratch.open("wb") as file:
                file.write(msgpack.encode(record))
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(self.pending)
        finally:
            scratch.unlink(missing_ok=True)

    def last(self) -> Record:
        file = self.pending if self.pending.exists() else self.finished
        if not file.exists():
            raise Refusal("there is nothing to undo. To take back a committed rename, use `ptorefactor revert`.")
        try:
            return msgpack.decode(file.read_bytes(), type=Record)
        except msgspec.DecodeError as error:
            raise Refusal(f"the journal {file} is damaged, or from a newer ptorefactor: {error}.") from None
