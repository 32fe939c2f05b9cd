"""The committed record of renames and removals."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import groupby
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ptorefactor.base import names
from ptorefactor.base.paths import STATE, portable
from ptorefactor.rules.load import stored
from ptorefactor.tree.cache import Cache, digest
from ptorefactor.tree.snapshot import Snapshot

# Each step is a file of its own, so that two branches never edit the same one. Format 1 kept all in `renames.yaml`.
FOLDER = f"{STATE}/renames"
_LONGEST_LABEL = 60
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
    moved: dict[str, str] = {}  # of `move`, which has no names: each file or folder, with its new path


class _Document(Struct, forbid_unknown_fields=True):
    format: Literal[1, 2]
    renames: list[Record] = []


Files = dict[str, list[Record]]


def paths(snapshot: Snapshot) -> list[str]:
    return snapshot.files([f"{FOLDER}.yaml", f"{FOLDER}/*.yaml"])


def _dump(records: list[Record]) -> bytes:
    from ptorefactor.syntax import data

    return data.dump(msgspec.to_builtins(_Document(2, records)), _COMMENT)


def _steps(files: Files) -> list[list[Record]]:
    """Two branches may have used the same number for a step. After their merge, the files' names give the order."""
    found = []
    for path, records in files.items():
        for step, together in groupby(sorted(records, key=lambda record: record.step), lambda record: record.step):
            found.append((step, path, list(together)))
    return [together for _, _, together in sorted(found, key=lambda step: step[:2])]


def _endings(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Two paths, and then the two without each folder that they start with, as an include writes them."""
    yield old, new
    while old.count("/") and new.count("/") > 1 and old.partition("/")[0] == new.partition("/")[0]:
        old, new = old.partition("/")[2], new.partition("/")[2]
        yield old, new


class Ledger:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.steps = _steps(files)
        self.records = [record for step in self.steps for record in step]
        self.renames = [record for record in self.records if record.old and record.new]
        self.moved = [pair for record in self.records for pair in record.moved.items()]
        self.next_step = max((record.step for record in self.records), default=0) + 1

    @classmethod
    def of(cls, snapshot: Snapshot, cache: Cache) -> "Ledger":
        contents = snapshot.read_many(paths(snapshot))
        if not contents:
            return cls({})

        def load() -> Files:
            return {portable(path): stored(path, data, _Document, newest=2).renames for path, data in contents.items()}

        return cls(cache.computed("ledger", ascii(contents).encode(), Files, load))

    @property
    def digest(self) -> str:
        return digest(msgspec.msgpack.encode(self._files))

    def adding(self, records: list[Record]) -> dict[str, bytes | None]:
        """The file that records one more step."""
        content, first = _dump(records), records[0]
        label = f"{first.old}-{first.new or 'removed'}" if first.old else f"{first.new}-added"
        label = "moved" if first.moved else label[:_LONGEST_LABEL]
        return {f"{FOLDER}/{first.step:04}-{label}-{digest(content)[:8]}.yaml": content}

    def dropping(self, records: list[Record]) -> dict[str, bytes | None]:
        """What the files become without some records, and without another branch's record of the same step."""
        dropped = {(record.step, record.old, record.new) for record in records}
        changed = {}
        for path, held in self._files.items():
            kept = [record for record in held if (record.step, record.old, record.new) not in dropped]
            if kept != held:
                changed[path] = _dump(kept) if kept else None
        return changed

    def step_of(self, record: Record) -> list[Record]:
        return next(step for step in self.steps if record in step)

    def superseding(self, record: Record) -> Record | None:
        """The later record that renamed or removed what this one made."""
        return next((later for later in self.records if later.step > record.step and later.old == record.new), None)

    @cached_property
    def _moves(self) -> list[dict[str, str]]:
        """Old to new names in upper case, for each step in turn."""
        return [
            {record.old.upper(): record.new.upper() for record in step if record.old and record.new}
            for step in self.steps
        ]

    def former(self, name: str) -> list[str]:
        """`name` in upper case, then each name that it had before."""
        found = [name.upper()]
        for step in reversed(self._moves):
            found += [old for old, new in step.items() if new == found[-1]][:1]
        return found

    def current(self, name: str) -> str:
        """Today's upper-case name for something that the rules call `name`."""
        name = name.upper()
        for step in self._moves:
            name = step.get(name, name)
        return name

    def retired(self, ignore_namesakes: bool = True) -> dict[str, str]:
        """Each name that is out of use, with its successor today, or "" if it was removed."""
        found: dict[str, str] = {}
        for step in self.steps:
            records = [each for each in step if not each.symbol]
            moves = {each.old: each.new for each in records if each.old and not (each.namespace and ignore_namesakes)}
            found = {old: moves.get(new, new) for old, new in found.items()}
            found |= {old: new for old, new in moves.items() if old.upper() != new.upper()}
            for record in records:
                found.pop(record.new, None)
        return found

    def now_at(self, path: str) -> str:
        """Where the recorded moves have taken a path."""
        for old, new in self.moved:
            if f"{path}/".startswith(f"{old}/"):
                path = new + path[len(old) :]
        return path

    def unmoved(self, text: str) -> str:
        """A path, a file's name or a text with paths, as it read before every move."""
        for old, new in reversed(self.moved):
            if text.lower() == new.rpartition("/")[2].lower() and text != new:
                text = old.rpartition("/")[2]
                continue
            for was, now in _endings(old, new):
                before, found, after = text.lower().partition(now.lower())
                if found and before[-1:] in ("", " ") and after[:1] in ("", " ", "/"):
                    text = before + was + after
                    break
        return text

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
