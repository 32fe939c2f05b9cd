"""One self-contained page: an overview, the instruction x surface matrix, and the findings."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from ptorefactor.base.findings import Finding, Place
from ptorefactor.inventory import backends, skeletons
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.inventory.sources import outside_library, read_sources
from ptorefactor.syntax.base import decode, line_and_column, line_at

_MOST_SOURCES = 40
_MOST_RELATED = 8
_NO_ROW = "(no instruction)"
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


def _sources(inventory: Inventory, columns: list[str]) -> dict[Key, dict[str, list[tuple[Place, int]]]]:
    """For each cell, where its entries start and end."""
    cells: dict[Key, dict[str, list[tuple[Place, int]]]] = {key: defaultdict(list) for key in inventory.instructions()}
    for surface in columns:
        for entry in inventory.entries(surface):
            if not entry.disabled and (key := _owner(inventory, entry.key, entry.name)):
                cells[key][surface].append((Place(entry.path, entry.item.unit[0]), entry.item.unit[1]))
    if inventory.rules.headers:
        for backend in inventory.rules.headers.backends:
            for key, body in backends.implemented(inventory, backend).items():
                cells.get(key, defaultdict(list))[f"{backend} build"].append((skeletons.place(inventory, body.spot), 0))
        for path, source in read_sources(inventory, outside_library(inventory, inventory.snapshot.paths)).items():
            spaces = inventory.namespace_of(path), inventory.rules.names.namespace
            for name, start in source.calls.items():
                if key := next((each for space in spaces if (each := (space, inventory.fold(name))) in cells), None):
                    cells[key][_USES].append((Place(path, start), 0))
    return cells


def _finding(inventory: Inventory, finding: Finding, is_accepted: bool) -> Json:
    key = finding.namespace, inventory.fold(finding.instruction or "")
    owner = _owner(inventory, key, finding.instruction or "")
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "status": "accepted" if is_accepted else "new",
        "fix": finding.fix and ("unsafe fix" if finding.fix.is_unsafe else "fixable"),
        "row": inventory.qualified(owner) if owner else _NO_ROW,
        "column": finding.surface or _OTHER,
        "message": finding.message,
        "places": [_source(inventory, place) for place in (finding.place, *finding.related[:_MOST_RELATED])],
        "morePlaces": max(len(finding.related) - _MOST_RELATED, 0),
    }


def _rows(inventory: Inventory, columns: list[str]) -> list[Json]:
    sources, rows = _sources(inventory, columns), []
    for key, entry in sorted(inventory.instructions().items(), key=lambda pair: pair[0][::-1]):
        cells = {
            column: {"total": len(places), "sources": [_source(inventory, *each) for each in places[:_MOST_SOURCES]]}
            for column, places in sources[key].items()
        }
        rows.append({"name": inventory.qualified(key), "word": entry.name, "home": entry.surface, "cells": cells})
    return [*rows, {"name": _NO_ROW, "word": "", "home": "", "cells": {}}]


def render(inventory: Inventory, new: list[Finding], accepted: list[Finding], title: str, commit: str) -> str:
    loaded, headers = inventory.loaded, inventory.rules.headers
    troubled = {finding.surface for finding in (*new, *accepted)}
    surfaces = [name for name, spec in inventory.rules.surfaces.items() if spec.column or name in troubled]
    titles = {name: loaded.title(name).removeprefix("the ") for name in surfaces}
    extra = [*(f"{each} build" for each in headers.backends), _USES] if headers else []
    rules = {each.rule: loaded.catalog[each.rule] for each in (*new, *accepted)}
    data = {
        "title": title,
        "commit": commit,
        "columns": [
            {"id": name, "title": titles.get(name, name)} for name in dict.fromkeys([*surfaces, *extra, _OTHER])
        ],
        "rules": [{"id": name, "what": text.what, "harm": text.harm} for name, text in rules.items()],
        "rows": _rows(inventory, surfaces),
        "findings": [_finding(inventory, each, False) for each in new]
        + [_finding(inventory, each, True) for each in accepted],
    }
    # With no `<` in the data, nothing in it can end the script element; the page sets it only as text.
    parts = {"DATA": json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")}
    parts |= {"STYLE": _asset("page.css"), "SCRIPT": _asset("page.js")}
    return re.sub(r"__(DATA|STYLE|SCRIPT)__", lambda mark: parts[mark[1]], _asset("page.html"))


def _asset(name: str) -> str:
    return (Path(__file__).parent / "page" / name).read_text("utf-8")
