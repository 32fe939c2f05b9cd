"""The documentation's own record of renames: tables of legacy names, and migration sentences."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ptorefactor import globs
from ptorefactor.facts import Reader
from ptorefactor.inventory.core import Inventory, shared
from ptorefactor.rules.schema import Legacy
from ptorefactor.syntax import markdown
from ptorefactor.syntax.base import Span, decode, line_span


class Mention(Struct, array_like=True):
    """A table row or a clause that says "old became new"."""

    old: Span
    new: Span
    unit: tuple[int, int]
    cells: list[Span]  # empty for a clause


def _name(cell: Span) -> Span:
    word = re.search(r"\w+", cell.text)
    return Span(word[0], cell.start + word.start()) if word else Span("", cell.start)


def _rows(data: bytes, header: str) -> Iterator[Mention]:
    if re.search(header.encode(), data):
        for cells, titles, unit in markdown.rows(data):
            if len(titles) > 1 and re.fullmatch(header, titles[0]):
                yield Mention(_name(cells[0]), _name(cells[1]), unit, cells)


def _clauses(data: bytes, sentence: str, clause: str) -> Iterator[Mention]:
    for match in re.finditer(clause.encode(), data) if sentence and clause else ():
        if re.search(sentence, decode(data[line_span(data, match.start())[0] : match.start()])):
            yield Mention(
                Span(decode(match[1]), match.start(1)), Span(decode(match[2]), match.start(2)), match.span(), []
            )


def _read(data: bytes, header: str, sentence: str, clause: str) -> list[Mention]:
    return [*_rows(data, header), *_clauses(data, sentence, clause)]


def mentions_in(inventory: Inventory, paths: list[str]) -> dict[str, list[Mention]]:
    spec: Legacy | None = inventory.rules.rename.legacy
    if not spec:
        return {}
    found = inventory.facts.many(
        Reader(_read, list[Mention], spec.header, spec.sentence, spec.clause),
        filter(globs.pattern(spec.files).fullmatch, paths),
    )
    return {path: each for path, each in found.items() if each}


@shared
def mentions(inventory: Inventory) -> dict[str, list[Mention]]:
    spec = inventory.rules.rename.legacy
    return mentions_in(inventory, inventory.snapshot.files(spec.files) if spec else [])


def successors(inventory: Inventory) -> dict[str, str]:
    """Each legacy name in the tables, with the end of its chain of renames. A name that is in use again is left out."""
    steps = {each.old.text: each.new.text for found in mentions(inventory).values() for each in found if each.cells}
    known = inventory.known_names() if steps else set()
    found = {}
    for old, new in steps.items():
        for _ in steps:
            new = new if new in known else steps.get(new, new)
        if old not in known and new in known:
            found[old] = new
    return found
