"""The documentation's own record of renames: tables of legacy names, and migration sentences."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept
from ptorefactor.rules.schema import Legacy
from ptorefactor.syntax import markdown
from ptorefactor.syntax.base import Span, decode, line_span
from ptorefactor.tree.facts import Reader


class Mention(Struct, array_like=True):
    """A table row or a clause that says "old became new"."""

    old: Span
    new: Span
    unit: tuple[int, int]
    cells: list[Span]  # empty for a clause


def _name(cell: Span) -> Span | None:
    """The name that a cell holds, in any markup. A cell that says something else, such as N/A, holds none."""
    word = re.match(r"[`*\[]*([A-Za-z]\w*)(?:$|[`*\](])", cell.text, re.ASCII)
    return word and Span(word[1], cell.start + word.start(1))


def says(text: bytes, phrases: list[str]) -> bool:
    lower = text.lower()
    return any(phrase.encode().lower() in lower for phrase in phrases)


def _rows(data: bytes, headers: list[str]) -> Iterator[Mention]:
    for cells, titles, unit in markdown.rows(data) if says(data, headers) else ():
        is_legacy = len(titles) > 1 and says(titles[0].encode(), headers)
        if is_legacy and (old := _name(cells[0])) and (new := _name(cells[1])):
            yield Mention(old, new, unit, cells)


def _clauses(data: bytes, sentences: list[str], clause: str) -> Iterator[Mention]:
    for match in re.finditer(clause.encode(), data) if clause and says(data, sentences) else ():
        if says(data[line_span(data, match.start())[0] : match.start()], sentences):
            old, new = (Span(decode(match[group]), match.start(group)) for group in (1, 2))
            yield Mention(old, new, match.span(), [])


def _read(data: bytes, headers: list[str], sentences: list[str], clause: str) -> list[Mention]:
    return [*_rows(data, headers), *_clauses(data, sentences, clause)]


def mentions_in(inventory: Inventory, paths: list[str]) -> dict[str, list[Mention]]:
    spec: Legacy | None = inventory.rules.rename.legacy
    if not spec:
        return {}
    found = inventory.facts.many(
        Reader(_read, list[Mention], spec.headers, spec.sentences, spec.clause),
        filter(globs.pattern(spec.files).fullmatch, paths),
    )
    return {path: each for path, each in found.items() if each}


def retired(inventory: Inventory) -> dict[str, str]:
    """Each name that the tables or the ledger put out of use, with its successor, or "" if it was removed."""
    return _successors(inventory) | inventory.ledger.retired()


@kept
def _successors(inventory: Inventory) -> dict[str, str]:
    """Each legacy name in the tables, with the end of its chain of renames. A name that is in use again is left out."""
    spec = inventory.rules.rename.legacy
    tables = mentions_in(inventory, inventory.snapshot.files(spec.files) if spec else [])
    steps = {each.old.text: each.new.text for found in tables.values() for each in found if each.cells}
    known = inventory.known_names() if steps else set()
    found = {}
    for old, new in steps.items():
        for _ in steps:
            new = new if new in known else steps.get(new, new)
        if old not in known and new in known and re.fullmatch(inventory.rules.names.valid, old):
            found[old] = new
    return found
