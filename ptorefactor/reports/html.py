"""One self-contained page: the instruction x surface matrix."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from ptorefactor.base.findings import Finding, Place
from ptorefactor.inventory import backends
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.inventory.sources import (
    consumers,
)
from ptorefactor.syntax.base import decode, line_and_column, line_at

_MOST_USES = 40
_MOST_LINES = 30
_USES, _OTHER = "uses", "other"

MARK = b"<title>ptorefactor</title>"  # by which a page is known for one of ours

Json = dict[str, Any]


def _source(inventory: Inventory, place: Place, end: int = 0) -> Json:
    if not inventory.snapshot.is_file(place.path):
        return {"path": place.path, "line": 0, "text": ""}
    data = inventory.snapshot.read(place.path)
    first = data.rfind(b"\n", 0, place.offset) + 1
    text = data[first:end] if b"\n" in data[first:end] else line_at(data, place.offset)
    lines = [line[:240] for line in decode(text).lstrip("\ufeff").splitlines()[:_MOST_LINES]]
    return {"path": place.path, "line": line_and_column(data, place.offset)[0], "text": "\n".join(lines)}


def _owner(inventory: Inventory, key: Key, name: str) -> Key | None:
    """The instruction of an entry, which may carry a suffix."""
    known = inventory.instructions()
    return (
        key
        if key in known
        else next((each for each in [(key[0], inventory.fold(name.rpartition("_")[0]))] if each in known), None)
    )


def _sources(inventory: Inventory, columns: list[str]) -> dict[Key, dict[str, list[Json]]]:
    cells: dict[Key, dict[str, list[Json]]] = {key: defaultdict(list) for key in inventory.instructions()}
    for surface in columns:
        for entry in inventory.entries(surface):
            if not entry.disabled and (key := _owner(inventory, entry.key, entry.name)):
                start, end = entry.item.unit
                cells[key][surface].append(_source(inventory, Place(entry.path, start), end))
    if inventory.rules.headers:
        for backend in inventory.rules.headers.backends:
            for key, body in backends.implemented(inventory, backend).items():
                cells.get(key, defaultdict(list))[f"{backend} build"].append(_source(inventory, body.place))
        for path, source in consumers(inventory).items():
            for name, start in source.calls.items():
                keys = [
                    (namespace, inventory.fold(name))
                    for namespace in (inventory.namespace_of(path), inventory.rules.names.namespace)
                ]
                if (key := next((each for each in keys if each in cells), None)) and len(
                    cells[key][_USES]
                ) < _MOST_USES:
                    cells[key][_USES].append(_source(inventory, Place(path, start)))
    return cells


def _cell_of(inventory: Inventory, finding: Finding, columns: list[str]) -> tuple[Key | None, str]:
    name, _, surface = finding.subject.partition(" in ")
    namespace = (
        name.partition("::")[0]
        if "::" in name and name.partition("::")[0] in inventory.rules.names.namespaces
        else inventory.namespace_of(finding.path)
    )
    stem = finding.path.rpartition("/")[2].partition(".")[0]
    guesses = [finding.instruction or name, name, stem]
    keys = [
        _owner(inventory, (space, inventory.fold(each)), each)
        for each in guesses
        for space in (namespace, *inventory.rules.names.namespaces)
    ]
    if surface not in columns:
        surface = next((each for each in columns if inventory.among(each, [finding.path])), _OTHER)
    return next(filter(None, keys), None), surface


def render(inventory: Inventory, found: list[Finding], title: str) -> str:
    columns = [name for name, spec in inventory.rules.surfaces.items() if spec.column]
    sources = _sources(inventory, columns)
    notes: defaultdict[Key | None, defaultdict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for finding in found:
        key, surface = _cell_of(inventory, finding, columns)
        place = _source(inventory, finding.place)
        notes[key][surface].append(
            {"rule": finding.rule, "severity": finding.severity, "message": finding.message, "source": place}
        )
    extra = [*(f"{each} build" for each in inventory.rules.headers.backends), _USES] if inventory.rules.headers else []
    rows = [
        {
            "name": inventory.qualified(key),
            "word": entry.name,
            "home": entry.surface,
            "sources": sources[key],
            "findings": notes[key],
        }
        for key, entry in sorted(inventory.instructions().items(), key=lambda pair: pair[0][::-1])
    ]
    rows.append({"name": "(no instruction)", "word": "", "home": "", "sources": {}, "findings": notes[None]})
    data = {"title": title, "columns": [*columns, *extra, _OTHER], "rows": rows}
    # With no `<` in the data, nothing in it can end the script element; the page sets it only as text.
    embedded = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return Path(__file__).with_name("matrix.html").read_text("utf-8").replace("__DATA__", embedded)
