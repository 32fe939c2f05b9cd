"""Where a missing entry belongs, and what its cells should say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.reuse import shared
from ptorefactor.syntax.base import Span
from ptorefactor.syntax.markdown import table_text


def record(inventory: Inventory, key: Key) -> Entry | None:
    """The entry whose fields the indexes mirror."""
    pages = inventory.rules.pages
    found = inventory.by_key(pages.reference).get(key) if pages else None
    return found[0] if found else None


def mirrored(inventory: Inventory, key: Key, field: str, path: str) -> str:
    """The value that a cell in the file `path` should mirror."""
    source = record(inventory, key)
    return source.item.fields.get(field.replace("{language}", inventory.language(path)), "") if source else ""


def entries_of_file(inventory: Inventory, surface: str, path: str) -> list[Entry]:
    return _by_file(inventory, surface).get(path, [])


@shared
def _by_file(inventory: Inventory, surface: str) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in inventory.entries(surface):
        found[entry.path].append(entry)
    return found


@shared
def groups(inventory: Inventory, surface: str) -> dict[Key, str]:
    """The category of each instruction, if the surface is arranged by one."""
    field = next(iter(inventory.rules.surfaces[surface].mirrors), "")
    values = {key: mirrored(inventory, key, field, "") for key in inventory.known()} if field else {}
    return {key: value for key, value in values.items() if value}


def category(inventory: Inventory, surface: str, key: Key) -> str:
    """Where an entry belongs. With no record to say so, it belongs where another index has it."""
    if key in groups(inventory, surface) or not inventory.rules.surfaces[surface].mirrors:
        return groups(inventory, surface).get(key, "")
    for name, spec in inventory.rules.surfaces.items():
        for entry in inventory.by_key(name).get(key, ())[:1] if spec.mirrors and name != surface else ():
            label = entry.item.cells[0].text
            return group_called(inventory, name, entry.path, label) or label
    return ""


def group_called(inventory: Inventory, surface: str, path: str, label: str) -> str | None:
    return next((group for group, each in group_labels(inventory, surface, path).items() if each == label), None)


@shared
def group_labels(inventory: Inventory, surface: str, path: str) -> dict[str, str]:
    """What the file calls each category. Labels are translated or reworded, so most rows decide."""
    category = groups(inventory, surface)
    votes = Counter(
        (category[entry.key], entry.item.cells[0].text)
        for entry in entries_of_file(inventory, surface, path)
        if entry.key in category and entry.item.cells
    )
    labels: dict[str, str] = {}
    for (group, label), _ in votes.most_common():
        if label not in labels.values():
            labels.setdefault(group, label)
    return labels


@shared
def _ranks(inventory: Inventory, surface: str) -> dict[Key, int]:
    return {key: rank for rank, key in enumerate(inventory.by_key(surface))}


def neighbour(inventory: Inventory, surface: str, path: str, source: Entry) -> Entry | None:
    """The entry in `path` after which one for `source` belongs."""
    present = entries_of_file(inventory, surface, path)
    present = [entry for entry in present if not entry.disabled and entry.key != source.key]
    if not present or inventory.rules.surfaces[surface].append:
        return present[-1] if present else None
    group = category(inventory, surface, source.key)
    label = group_labels(inventory, surface, path).get(group, group)
    if label and (alike := [entry for entry in present if entry.item.cells and entry.item.cells[0].text == label]):
        present = alike
    elif _mostly_sorted([entry.key[1] for entry in present]):
        return max(
            (each for each in present if each.key[1] <= source.key[1]), key=lambda each: each.key[1], default=present[0]
        )
    # With no record to give its category, it follows what it follows in another index, or else where it is declared.
    indexes = [inventory.by_key(name) for name, spec in inventory.rules.surfaces.items() if spec.mirrors]
    listed = (each[source.key][0] for each in indexes if source.key in each)
    source = record(inventory, source.key) or next(listed, inventory.instructions().get(source.key, source))
    rank = _ranks(inventory, source.surface)
    present = [entry for entry in present if entry.key[0] == source.key[0]] or present
    earlier = [entry for entry in present if rank.get(entry.key, len(rank)) < rank[source.key]]
    return max(earlier, key=lambda entry: (rank[entry.key], entry.start), default=present[-1])


def _mostly_sorted(names: list[str]) -> bool:
    return sum(one <= other for one, other in pairwise(names)) >= 0.9 * (len(names) - 1)


def page_for(inventory: Inventory, key: Key, path: str) -> str | None:
    """The instruction's main page, in the language of the file `path` if it has been translated."""
    surfaces = inventory.rules.pages.surfaces if inventory.rules.pages else []
    page = next((entry.path for surface in surfaces for entry in inventory.by_key(surface).get(key, ())), None)
    if page is None:
        return None
    other = inventory.translation(page)
    return (
        other if inventory.language(other) == inventory.language(path) and inventory.snapshot.is_file(other) else page
    )


def can_fill(inventory: Inventory, surface: str, path: str, key: Key) -> bool:
    """Whether everything that a new entry must say is written down somewhere."""
    spec, headers = inventory.rules.surfaces[surface], inventory.rules.headers
    if headers and headers.api and key not in inventory.by_key(headers.api):
        return False  # a reader must not be offered what cannot be called
    if not spec.fill or spec.read != "markdown":
        return spec.fill
    # A table can name an instruction that has no page; a list item is an entry only as a link.
    is_table = any(entry.item.fields for entry in entries_of_file(inventory, surface, path)[:1])
    can_name = is_table or page_for(inventory, key, path) is not None
    return can_name and all(mirrored(inventory, key, field, path) for field in spec.mirrors if field)


def cell_text(cell: Span, value: str) -> str:
    """A value as a cell that is written like this one."""
    is_code = cell.text.startswith("`") and cell.text.endswith("`") and " " not in cell.text.replace(", ", ",")
    return f"`{table_text(value)}`" if is_code and "`" not in value else table_text(value)


def stale_cells(inventory: Inventory, entry: Entry) -> Iterator[tuple[str, Span, str]]:
    """Each cell after the category that disagrees with the record, with its field and the record's value."""
    for field, cell in list(zip(inventory.rules.surfaces[entry.surface].mirrors, entry.item.cells, strict=False))[1:]:
        wanted = mirrored(inventory, entry.key, field, entry.path) if field else ""
        if wanted and wanted != cell.text and _essence(wanted) != _essence(cell.text):
            yield field.replace("{language}", inventory.language(entry.path)), cell, wanted


def _essence(text: str) -> str:
    """Spacing, punctuation and markup are style, not disagreement."""
    return re.sub(r"[\W_]+", "", text).lower()
