"""What each surface of the rules matches, and why an empty one is empty."""

import re

from msgspec import Struct

from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import suggest
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.schema import READER_KEYS
from ptorefactor.syntax import pattern
from ptorefactor.syntax.base import line_and_column


class Listed(Struct):
    name: str
    path: str
    line: int
    known: bool  # it is one of the names


class Survey(Struct):
    surface: str
    title: str
    files: list[str]  # the globs
    count: int
    covered: int  # how many of the names it has
    names: int
    problem: str
    entries: list[Listed]


def surveys(inventory: Inventory, only: str | None) -> list[Survey]:
    surfaces = inventory.rules.surfaces
    if only and only not in surfaces:
        raise Refusal(f"there is no surface {only}.{suggest(only, surfaces)}")
    return [_survey(inventory, name, bool(only)) for name in ([only] if only else surfaces)]


def _survey(inventory: Inventory, surface: str, with_entries: bool) -> Survey:
    entries, known, tree = inventory.entries(surface), inventory.instructions(), inventory.snapshot
    listed = [
        Listed(
            each.name,
            each.path,
            line_and_column(tree.read(each.path), each.start)[0] if each.start else 1,
            each.key in known,
        )
        for each in (entries if with_entries else ())
    ]
    covered = len(known.keys() & inventory.by_key(surface).keys())
    problem = "" if entries else why_empty(inventory, surface)
    spec = inventory.rules.surfaces[surface]
    return Survey(
        surface, inventory.loaded.title(surface), spec.files, len(entries), covered, len(known), problem, listed
    )


def why_empty(inventory: Inventory, surface: str) -> str:
    """The first step that found nothing."""
    spec, files = inventory.rules.surfaces[surface], inventory.files(surface)
    if not files:
        return "`files` matches no file"
    items = inventory.items(surface) if spec.read != "path" else None
    if items is not None and not items:
        return f"{files[0]} cannot be read"
    if items is not None and not any(items.values()):
        if spec.within and not any(
            pattern.regions(inventory.snapshot.read(path), spec.within, spec.comments) for path in items
        ):
            return "`within` matches nothing in its files"
        return f"`{READER_KEYS.get(spec.read, 'read')}` matches nothing in its files"
    fitting = files if items is None else [item.text for found in items.values() for item in found]
    fits = re.compile(spec.match).match if items is None else re.compile(spec.match).fullmatch
    return (
        "`match` fits none of what was found"
        if spec.match and not any(map(fits, fitting))
        else "`ignore` leaves nothing"
    )
