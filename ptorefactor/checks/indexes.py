"""What the indexes and the nav say about each instruction."""

import posixpath
from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import documents, placement
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.rules.schema import Rules
from ptorefactor.syntax.base import replacing


def _indexes(rules: Rules) -> list[str]:
    return [name for name, spec in rules.surfaces.items() if spec.read in ("markdown", "nav")]


@check("index-mismatch", needs="pages", parts=_indexes)
def mirrors(inventory: Inventory, surface: str) -> Iterator[Finding]:
    known = inventory.known()
    rows: dict[tuple[str, object], list[tuple[Entry, dict[str, str]]]] = {}
    for entry in inventory.entries(surface):
        if entry.key in known:
            gaps = _wrong_page(inventory, entry) | _wrong_group(inventory, entry) | _wrong_cells(inventory, entry)
            rows.setdefault((entry.path, entry.key), []).append((entry, gaps))
    for found in rows.values():
        entry, gaps = min(found, key=lambda row: len(row[1]))  # of several forms, one must agree
        if gaps:
            name = inventory.qualified(entry.key)
            source = placement.record(inventory, entry.key) or inventory.instructions()[entry.key]
            message = f"The entry for {name} {'; and '.join(gaps.values())}. Correct whichever is stale."
            subject, fix = f"{name} in {surface}", _fix(inventory, entry, gaps)
            yield Finding("index-mismatch", entry.place, subject, message, source.name, [source.place], fix, list(gaps))


def _fix(inventory: Inventory, entry: Entry, gaps: dict[str, str]) -> Fix | None:
    if "link" in gaps:
        return None  # nothing says whether the label or the link is meant
    edits = [
        replacing(cell, placement.cell_text(cell, wanted))
        for _, cell, wanted in placement.stale_cells(inventory, entry)
    ]
    return Fix(edits, surface=entry.surface, regroups="group" in gaps, is_unsafe=True)


def _wrong_page(inventory: Inventory, entry: Entry) -> dict[str, str]:
    """A label that names one instruction, on a link to the page of another."""
    label = (
        entry.item.fields.get("title", entry.name)
        if inventory.rules.surfaces[entry.surface].read == "nav"
        else entry.name
    )
    page = posixpath.basename(entry.item.context.partition("#")[0])
    suffix = inventory.rules.languages.suffix if inventory.rules.languages else ""
    keys = [
        (entry.key[0], inventory.fold(each))
        for each in (label.partition(" ")[0], page.rpartition(".")[0].removesuffix(suffix))
    ]
    known = inventory.known()
    if keys[0] == keys[1] or not all(key in known for key in keys):
        return {}
    if any(
        alias.startswith(f"{other}_")
        for alias in inventory.aliases(label)
        for other in inventory.aliases(known[keys[1]])
    ):
        return {}  # a variant may be folded into its base's page
    return {"link": f"is labelled {label} but leads to {page}"}


def _wrong_group(inventory: Inventory, entry: Entry) -> dict[str, str]:
    group = placement.groups(inventory, entry.surface).get(entry.key)
    labels = placement.group_labels(inventory, entry.surface, entry.path)
    found = entry.item.cells[0].text if entry.item.cells else ""
    if group and found != labels.get(group) and found in labels.values():
        source = inventory.loaded.title(inventory.rules.pages.reference) if inventory.rules.pages else ""
        return {"group": f"is under {found!r}, but {source} says {group!r}"}
    return {}


def _wrong_cells(inventory: Inventory, entry: Entry) -> dict[str, str]:
    stale = placement.stale_cells(inventory, entry)
    return {field: f"says {cell.text!r}, but its `{field}` is {wanted!r}" for field, cell, wanted in stale}


@check("nav-broken", needs="site")
def nav(inventory: Inventory) -> Iterator[Finding]:
    site = documents.site(inventory)
    if not site or not inventory.rules.site:
        return
    for path, items in inventory.items(inventory.rules.site.nav).items():
        unpublished = {}
        for item in items:
            if not documents.destination("", item.text) or item.text.startswith("/"):
                continue
            page = item.text.partition("#")[0]
            if (source := site.source(page)) is None:
                message = f"The nav lists {page}, which does not exist. Correct or remove the entry."
                yield Finding("nav-broken", Place(path, item.start), page, message)
            elif not site.publishes(page):
                unpublished[page] = [Place(path, item.start), Place(source)]
        if unpublished and site.is_read:
            first = next(iter(unpublished))
            message = (
                f"The nav lists {len(unpublished)} pages that the site never publishes, such as {first}: "
                "they are not mirrored, or `exclude_docs` drops them. Publish them, or remove the entries."
            )
            related = [places[1] for places in unpublished.values()]
            yield Finding(
                "nav-broken", unpublished[first][0], "unpublished", message, None, related, None, list(unpublished)
            )
