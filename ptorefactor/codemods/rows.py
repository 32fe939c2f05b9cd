"""Adds, regroups and deletes the entries of an index, a table or the nav, with their headings."""

import json
import posixpath
import re
from collections.abc import Iterator

from ptorefactor.base import names
from ptorefactor.base.edits import Edit
from ptorefactor.codemods import entries
from ptorefactor.inventory import backends, placement
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.rules.schema import Support
from ptorefactor.syntax.base import Span, line_span
from ptorefactor.syntax.markdown import table_text


def insertions(inventory: Inventory, surface: str, path: str, wanted: dict[Key, Entry | None]) -> Iterator[Edit]:
    """An entry for each key, in its category. Where an entry is given, that one moves there."""
    data, known = inventory.snapshot.read(path), inventory.instructions()
    sections: dict[str, Entry] = {}  # categories that the file lacks, and the entry that each is to follow
    for key in sorted(wanted, key=lambda each: (placement.record(inventory, each) or known[each]).start):
        model = placement.neighbour(inventory, surface, path, known[key])
        if not model:
            continue
        group = placement.category(inventory, surface, key)
        label = _label(inventory, surface, path, group)
        if moving := wanted[key]:
            relabelled = [] if _has_heading(moving) else [(moving.item.cells[0], table_text(label))]
            text = entries.refilled(data, moving.item.unit, relabelled)
        else:
            text = entries.refilled(data, model.item.unit, _cells(inventory, model, key))
        if group and _has_heading(model) and model.item.cells[0].text != label:
            if group not in sections:
                sections[group] = _section(inventory, model)[-1]
                yield _heading(inventory, sections[group], label)
            model = sections[group]
        yield entries.insertion(data, model.item.unit, text)


def deletions(inventory: Inventory, doomed: list[Entry]) -> Iterator[Edit]:
    """The entries are of one file. A heading goes too if they were all that it had."""
    data = inventory.snapshot.read(doomed[0].path)
    gone = {entry.start for entry in doomed}
    for entry in doomed:
        yield entries.deletion(data, entry.item.unit)
        section = _section(inventory, entry) if _has_heading(entry) else []
        if section and entry.start == section[0].start and all(each.start in gone for each in section):
            yield from _emptied(inventory, section)


def _has_heading(entry: Entry) -> bool:
    """Whether its category is a line above it, and not one of its own cells."""
    return bool(entry.item.cells and entry.item.cells[0].text) and entry.item.cells[0].start < entry.item.unit[0]


def _section(inventory: Inventory, entry: Entry) -> list[Entry]:
    in_file = placement.entries_of_file(inventory, entry.surface, entry.path)
    return [each for each in in_file if each.item.cells[:1] == entry.item.cells[:1]]


def _emptied(inventory: Inventory, section: list[Entry]) -> Iterator[Edit]:
    data = inventory.snapshot.read(section[0].path)
    start, below = line_span(data, section[0].item.cells[0].start)
    end = line_span(data, section[-1].item.unit[1] - 1)[1]
    if len([line for line in data[below:end].splitlines() if line.strip()]) != len(section):
        return
    following = re.compile(rb"(?:[ \t]*\r?\n)*([ \t]*)(#*)").match(data, end)
    heading = re.compile(rb"([ \t]*)(#*)").match(data, start)
    if following and heading:
        is_last = following.end() == len(data)
        is_markdown = inventory.rules.surfaces[section[0].surface].read == "markdown"
        ends = 0 < len(following[2]) <= len(heading[2]) if is_markdown else len(following[1]) <= len(heading[1])
        if is_last:
            yield Edit(line_span(data, max(len(data[:start].rstrip()) - 1, 0))[1], len(data), b"")
        elif ends:
            yield Edit(start, following.start(1) if is_markdown else end, b"")


def _heading(inventory: Inventory, after: Entry, label: str) -> Edit:
    """A new section, written like the one that ends with `after`."""
    data, title = inventory.snapshot.read(after.path), after.item.cells[0]
    ending, stop = entries.line_end(data, after.start), line_span(data, after.item.unit[1] - 1)[1]
    lead = data[line_span(data, title.start)[0] : title.start]
    if inventory.rules.surfaces[after.surface].read == "nav":
        plain = re.fullmatch(r"\w[\w ()/-]*", label)
        text = lead + (label if plain else json.dumps(label, ensure_ascii=False)).encode() + b":"
    else:
        text = ending + lead + " ".join(label.split()).encode()
    return Edit(stop, stop, text + ending if data.endswith(b"\n", 0, stop) else ending + text)


def _label(inventory: Inventory, surface: str, path: str, group: str) -> str:
    """What this file calls a category, or else what another index in its language does."""
    others = [
        (name, each)
        for name, spec in inventory.rules.surfaces.items()
        if spec.mirrors
        for each in inventory.files(name)
    ]
    files = [
        (surface, path),
        *((name, each) for name, each in others if inventory.language(each) == inventory.language(path)),
    ]
    return next(filter(None, (placement.group_labels(inventory, *each).get(group) for each in files)), group)


def _cells(inventory: Inventory, model: Entry, key: Key) -> Iterator[tuple[Span, str]]:
    """The parts of a neighbour's entry that differ in the new one."""
    spec, item, name = inventory.rules.surfaces[model.surface], model.item, inventory.name(key)
    if spec.read not in ("nav", "markdown"):
        yield from _spellings(inventory, model, name)
        return
    page = placement.page_for(inventory, key, model.path)
    # Beside its namesake, an entry must say whose it is.
    has_namesake = (
        key[0] != inventory.rules.names.namespace
        and (inventory.rules.names.namespace, key[1]) in inventory.instructions()
    )
    if spec.read == "nav":
        yield Span(item.text, item.start), page or ""
        if title := item.fields["title"]:
            yield (
                Span(title, inventory.snapshot.read(model.path).index(title.encode(), item.unit[0])),
                (f"{name} ({key[0]})" if has_namesake else name),
            )
        return
    support = (
        inventory.rules.support if inventory.rules.support and inventory.rules.support.table == model.surface else None
    )
    for index, cell in enumerate(item.cells):
        field = spec.mirrors[index] if index < len(spec.mirrors) else ""
        quote = (
            "`"
            if re.fullmatch(r"`[^`]*`", cell.text)
            and item.text != cell.text.strip("`")
            and (not field or "{" not in field)
            else ""
        )
        if cell.start < item.unit[0]:
            continue  # a heading
        if cell.start <= item.start < cell.start + len(cell.text.encode()):
            yield cell, _name_cell(model, cell.text, inventory.qualified(key) if has_namesake else name, page)
        elif field:
            value = placement.mirrored(inventory, key, field, model.path)
            yield (
                cell,
                quote
                + table_text(_label(inventory, model.surface, model.path, value) if index == 0 else value)
                + quote,
            )
        elif support:
            yield cell, support_word(inventory, support, key, list(item.fields)[index], model.path)
        else:
            yield (
                cell,
                quote + page + quote if page and cell.text.strip("`").endswith(posixpath.splitext(page)[1]) else "",
            )


def _spellings(inventory: Inventory, model: Entry, name: str) -> Iterator[tuple[Span, str]]:
    """Each place where an entry has its name, with or without the prefix, and the other name in that style."""
    data, prefix = inventory.snapshot.read(model.path), inventory.rules.names.prefix
    start, end = model.item.unit
    for match in names.finder(names.stem(model.name, prefix)).finditer(data[start:end].lower()):
        first, last = start + match.start(), start + match.end()
        is_prefixed = bool(prefix) and data[:first].lower().endswith(prefix.lower().encode())
        if names.ends_word(data, last) and (is_prefixed or names.starts_word(data, first)):
            written, new = data[first:last].decode(), names.stem(name, prefix)
            new = new.lower() if written.islower() else new.upper() if written.isupper() else new
            yield Span(written, first), new.replace("_", "-") if "-" in written else new


def support_word(inventory: Inventory, support: Support, key: Key, column: str, path: str) -> str:
    """What the implementations prove for one cell of the support table."""
    backend = support.columns.get(column)
    body = backend and column not in support.unproven and backends.implemented(inventory, backend).get(key)
    return support.present[inventory.language(path)] if body and body.is_sure else support.absent[0]


def _name_cell(model: Entry, text: str, name: str, page: str | None) -> str:
    label, linked, old_target = text.partition("](")
    if not linked or not page:
        return f"`{name}`"
    target = posixpath.relpath(page, posixpath.dirname(model.path))
    lead = re.match(r"(?:\.\.?/)+", old_target)
    if lead and posixpath.normpath(posixpath.join(posixpath.dirname(model.path), lead[0])) == ".":
        target = lead[0] + page  # the neighbour goes by way of the root
    return f"{re.sub(r'[^][*`]+', name, label)}]({target})"
