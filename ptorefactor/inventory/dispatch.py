"""What each public overload passes to its implementation, once a build's macros are expanded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from msgspec import msgpack

from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory import backends
from ptorefactor.inventory.build import Build
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.inventory.sources import headers_of
from ptorefactor.syntax.base import decode
from ptorefactor.syntax.cpp import lexer, macros, signature
from ptorefactor.syntax.cpp.signature import Call
from ptorefactor.tree.facts import Reader
from ptorefactor.tree.trace import BATCHES, in_batches

_MOST_CACHED = 20 * BATCHES  # enough for as many sets of macros

Expansions = dict[str, list[Call | None]]  # the calls in each statement


def calls(inventory: Inventory, build: Build) -> Iterator[tuple[Key, int, list[Call]]]:
    """The overloads that a build surely has, by key and position, with their calls.

    One is left out if a call of its cannot be counted.
    """
    expanded, statements = _expanded(inventory, build), _statements(inventory)
    for key, overloads in backends.overloads(inventory).items():
        for position, overload in enumerate(overloads):
            if build.takes(*overload.spot):
                taken = [build.takes(overload.spot.path, rank) for _, rank in overload.calls]
                live = [text for text, each in zip(statements[key][position], taken, strict=True) if each is not False]
                found = [call for text in live for call in expanded[text] or [None]]
                if all(found) and any(taken):
                    yield key, position, [call for call in found if call]


@kept
def _statements(inventory: Inventory) -> dict[Key, list[list[str]]]:
    """For each overload, the text of each statement in which it dispatches."""
    declared = backends.declarations(inventory)
    reader = Reader(_dispatching, dict[int, str], headers_of(inventory).dispatch)
    texts = inventory.facts.many(reader, {entry.path for entries in declared.values() for entry in entries})
    return {
        key: [[texts[entry.path].get(cell.start, "") for cell in entry.item.cells] for entry in entries]
        for key, entries in declared.items()
    }


def _dispatching(data: bytes, pattern: str) -> dict[int, str]:
    code = lexer.without_comments(data)
    found = {}
    for match in re.finditer(pattern.encode(), code):
        end = code.find(b";", match.start())
        found[match.start()] = " ".join(decode(code[match.start() : max(end, match.end())]).split())
    return found


def _expanded(inventory: Inventory, build: Build) -> Expansions:
    """Most builds share their dispatch macros, and an edit touches few statements, so the expansions are cached."""
    batches, words = _texts(inventory)
    pasted = [name for name in build.macros if name.endswith(build.suffix)]
    used = macros.used_by([*words, *pasted], build.macros)
    setting = msgpack.encode((build.suffix, sorted(used.values())))
    found: Expansions = {}
    for texts in batches:
        expand = partial(_expand, texts, used, build.suffix)
        found |= inventory.facts.cache.computed(
            "calls", setting + msgpack.encode(texts), Expansions, expand, _MOST_CACHED
        )
    return found


def _expand(texts: list[str], used: dict[str, str], suffix: str) -> Expansions:
    found: Expansions = {text: [] for text in texts}
    for text in texts:
        with suppress(Unreadable):
            found[text] = list(signature.calls(signature.tokens(" ".join(macros.expand(text, used))), suffix))
    return found


@shared
def _texts(inventory: Inventory) -> tuple[list[list[str]], set[str]]:
    """Every statement, in batches, and the words in them."""
    texts = {text for overloads in _statements(inventory).values() for statements in overloads for text in statements}
    return in_batches(sorted(texts)), set(re.findall(r"\w+", " ".join(texts)))
