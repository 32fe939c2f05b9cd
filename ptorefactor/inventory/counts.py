"""The numbers by which a file says how many entries a surface has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ptorefactor.inventory import placement
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import Span, decode


class Count(NamedTuple):
    path: str
    written: Span
    group: str  # the category that it counts, or none for all
    actual: int


def stated(inventory: Inventory, surface: str) -> Iterator[Count]:
    spec = inventory.rules.surfaces[surface]
    if not spec.size or not inventory.whole(surface):
        return
    if isinstance(spec.size, str):
        patterns = dict.fromkeys(inventory.files(surface), spec.size)
    else:
        patterns = {path: each for glob, each in spec.size.items() for path in inventory.snapshot.files([glob])}
    for path, pattern in patterns.items():
        entries = placement.entries_of_file(inventory, surface, path) or inventory.entries(surface)
        for match in re.finditer(pattern.encode(), inventory.snapshot.read(path)):
            number = "count" if "count" in match.re.groupindex else 1
            group = decode(match.groupdict().get("group") or b"")
            counted = [each for each in entries if not group or (each.item.cells and each.item.cells[0].text == group)]
            if match.re.groups and (match[number] or b"").isdigit():
                written = Span(match[number].decode(), match.start(number))
                yield Count(path, written, group, sum(not each.disabled for each in counted))
