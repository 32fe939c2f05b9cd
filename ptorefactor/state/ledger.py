"""The committed record of renames and removals."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ptorefactor.base import names
from ptorefactor.base.paths import STATE, portable
from ptorefactor.rules.load import stored
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.snapshot import Snapshot

PATH = f"{STATE}/renames.yaml"
_COMMENT = "Written by ptorefactor. Commit it: revert, migrate and check read it."
Name = Annotated[str, Meta(pattern=r"\A(?:_*[A-Za-z0-9][A-Za-z0-9_.-]*)?\Z")]


class Hunk(Struct, forbid_unknown_fields=True):
    """An edit that was more than a respelling, such as a row added to the table of legacy names."""

    path: str
    was: list[str]  # lines
    now: list[str]


class Record(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A rename; a removal if it has no `new`; a retired name taken into use again if it has no `old`.

    Each of the maps gives the old spelling for a new one, and holds only what the map before it gets wrong.
    """

    step: int  # pairs that were applied together share a step
    old: Name = ""
    new: Name = ""
    namespace: str = ""  # set when a namesake in another namespace kept the old name
    symbol: bool = False
    spellings: dict[str, str] = {}
    words: dict[str, str] = {}
    files: dict[str, dict[str, str]] = {}
    lines: dict[str, dict[str, list[str]]] = {}
    tokens: list[str] = []  # the identifiers that the rename made
    beside: list[str] = []  # old identifiers that changed in some places and stayed in others
    left: list[str] = []  # paths that were left with the old name
    hunks: list[Hunk] = []


class _Document(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    renames: list[Record] = []


class Ledger:
    def __init__(self, records: list[Record]) -> None:
        self.records = records
        self.renames = [each for each in records if each.old and each.new and not each.symbol]
        self.next_step = max((each.step for each in records), default=0) + 1

    @classmethod
    def of(cls, snapshot: Snapshot, cache: Cache) -> "Ledger":
        if not snapshot.is_file(PATH):
            return cls([])
        data = snapshot.read(PATH)
        return cls(cache.computed("ledger", data, _Document, lambda: stored(PATH, data, _Document)).renames)

    def dump(self) -> bytes | None:
        """The file's bytes, or None when there is nothing to keep."""
        from ptorefactor.syntax import data

        return data.dump(msgspec.to_builtins(_Document(1, self.records)), _COMMENT) if self.records else None

    @cached_property
    def steps(self) -> list[dict[str, str]]:
        """Old to new names, for each step in turn."""
        steps: dict[int, dict[str, str]] = {}
        for record in self.renames:
            steps.setdefault(record.step, {})[record.old.upper()] = record.new.upper()
        return list(steps.values())

    def former(self, name: str) -> list[str]:
        """`name` in upper case, then each name that it had before."""
        found = [name.upper()]
        for step in reversed(self.steps):
            found += [old for old, new in step.items() if new == found[-1]][:1]
        return found

    def current(self, name: str) -> str:
        """Today's upper-case name for something that the rules call `name`."""
        name = name.upper()
        for step in self.steps:
            name = step.get(name, name)
        return name

    def retired(self, ignore_namesakes: bool = True) -> dict[str, str]:
        """Each name that is out of use, with its successor today, or "" if it was removed."""
        found: dict[str, str] = {}
        for step in sorted({each.step for each in self.records}):
            records = [each for each in self.records if each.step == step and not each.symbol]
            moves = {each.old: each.new for each in records if each.old and not (each.namespace and ignore_namesakes)}
            found = {old: moves.get(new, new) for old, new in found.items()}
            found |= {old: new for old, new in moves.items() if old.upper() != new.upper()}
            for record in records:
                found.pop(record.new, None)
        return found

    def leaves(self, old: str, path: str) -> bool:
        """Whether a path was knowingly left with an old name."""
        return any(each.old == old and portable(path) in each.left for each in self.records)

    def original(self, known: Iterable[str]) -> Callable[[str], str]:
        """A function that writes a text as it read before every rename."""
        back = {new: self.former(new)[-1] for new in {each.new.upper() for each in self.renames}}
        return translator(back, [*known, *back.values()])


def translator(pairs: dict[str, str], known: Iterable[str]) -> Callable[[str], str]:
    """A function that replaces names in a text and leaves longer known names alone. It returns lower case."""
    if not pairs:
        return str.lower
    changing = {names.fold(old): new.lower() for old, new in pairs.items()}
    # Only a name that holds one of ours can claim its letters.
    longer = [name for name in known if any(old in names.fold(name) for old in changing)]
    longest = sorted({name.lower() for name in (*pairs, *longer)}, key=lambda name: (-len(name), name))
    # Only a short name can stand inside another word by accident.
    choices = [("(?<![a-z])" if len(name) < 6 else "") + re.escape(name).replace("_", "[_.-]?") for name in longest]
    pattern = re.compile("|".join(choices))
    return cache(lambda text: pattern.sub(lambda match: changing.get(names.fold(match[0]), match[0]), text.lower()))
