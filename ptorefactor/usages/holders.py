"""Which files may hold some names. The answer is cached by content, so a check need not search every file again."""

from collections import defaultdict
from collections.abc import Iterable

from ptorefactor.base import names
from ptorefactor.base.paths import STATE
from ptorefactor.inventory.core import Inventory
from ptorefactor.tree.facts import Reader


def searched(inventory: Inventory, batch: int | None = None) -> list[str]:
    return inventory.snapshot.files(["**"], [f"{STATE}/**", *inventory.rules.rename.exclude], batch)


def holders(inventory: Inventory, paths: list[str], wanted: Iterable[str]) -> dict[str, list[str]]:
    """For each name that is somewhere, the files that have it."""
    found = defaultdict(list)
    if ordered := sorted(wanted):
        for path, held in inventory.facts.readable(Reader(_held, list[str], ordered), paths).items():
            for name in held:
                found[name].append(path)
    return found


def _held(data: bytes, wanted: list[str]) -> list[str]:
    lower = b"" if b"\0" in data else data.lower()
    return [name for name in wanted if _has(data, lower, name)]


def _has(data: bytes, lower: bytes, name: str) -> bool:
    """A short name is inside a word of almost any file. That is no use, unless an escape or a flag ends the word."""
    for match in names.finder(name).finditer(lower) if names.needle(name) in lower else ():
        lead = data[max(match.start() - 6, 0) : match.start()]
        if names.starts_word(data, match.start()) or lead[-1:].isupper() or any(mark in lead for mark in b"\\%["):
            return True
    return False
