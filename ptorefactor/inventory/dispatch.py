"""What each public overload passes to its implementation, once a build's macros are expanded."""

import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec import msgpack

from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory import backends
from ptorefactor.inventory.build import Build
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.reuse import shared
from ptorefactor.inventory.sources import headers_of
from ptorefactor.syntax.base import decode
from ptorefactor.syntax.cpp import lexer, macros, signature
from ptorefactor.syntax.cpp.signature import Call
from ptorefactor.tree.facts import Reader

_MOST_BUILDS = 40  # whose expansions are cached


def calls(inventory: Inventory, build: Build) -> Iterator[tuple[Entry, list[Call]]]:
    """The overloads that a build surely has, with their calls. One is left out if a call of its cannot be counted."""
    expanded = _expanded(inventory, build)
    for entry, statements in _statements(inventory):
        if build.takes(entry.path, entry.start):
            live = [(build.takes(entry.path, offset), text) for offset, text in statements]
            found = [call for taken, text in live if taken is not False for call in expanded[text] or [None]]
            if found and all(found) and any(taken for taken, _ in live):
                yield entry, [call for call in found if call]


@shared
def _statements(inventory: Inventory) -> list[tuple[Entry, list[tuple[int, str]]]]:
    """Each overload, with the offset and the text of each statement in which it dispatches."""
    overloads = [entry for entries in backends.declarations(inventory).values() for entry in entries]
    reader = Reader(_dispatching, dict[int, str], headers_of(inventory).dispatch)
    texts = inventory.facts.many(reader, {entry.path for entry in overloads})
    return [
        (entry, [(cell.start, texts[entry.path].get(cell.start, "")) for cell in entry.item.cells])
        for entry in overloads
    ]


def _dispatching(data: bytes, pattern: str) -> dict[int, str]:
    code = lexer.without_comments(data)
    found = {}
    for match in re.finditer(pattern.encode(), code):
        end = code.find(b";", match.start())
        found[match.start()] = " ".join(decode(code[match.start() : max(end, match.end())]).split())
    return found


def _expanded(inventory: Inventory, build: Build) -> dict[str, list[Call | None]]:
    """Most builds share their dispatch macros, and an edit seldom touches them, so the expansions are cached."""
    suffix = headers_of(inventory).suffix
    texts, words = _texts(inventory)
    pasted = [name for name in build.all_macros if name.endswith(suffix)]
    used = macros.used_by([*words, *pasted], build.all_macros)

    def expand() -> dict[str, list[Call | None]]:
        found: dict[str, list[Call | None]] = {text: [] for text in texts}
        for text in texts:
            with suppress(Unreadable):
                found[text] = list(signature.calls(signature.tokens(" ".join(macros.expand(text, used))), suffix))
        return found

    source = msgpack.encode((suffix, texts, sorted(used.values())))
    return inventory.facts.cache.computed("calls", source, dict[str, list[Call | None]], expand, _MOST_BUILDS)


@shared
def _texts(inventory: Inventory) -> tuple[list[str], set[str]]:
    texts = sorted({text for _, statements in _statements(inventory) for _, text in statements})
    return texts, set(re.findall(r"\w+", " ".join(texts)))
