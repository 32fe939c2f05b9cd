"""Says which instruction and which surface each reported finding is about, and narrows a report to some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine import jobs
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.syntax.base import decode, line_at

_LONGEST_LINE = 2000


class _File(Struct, array_like=True):
    """What one file says of some places in it."""

    is_named: bool  # its path is on a surface, and so may name an instruction
    surfaces: list[str | None]
    lines: list[str]


def annotate(inventory: Inventory, found: list[Finding]) -> None:
    by_file = defaultdict(list)
    for finding in found:
        by_file[finding.path].append(finding)
    with jobs.keeping(inventory):
        for path, findings in by_file.items():
            file = _describe(inventory, path, *(finding.place.offset for finding in findings))
            for finding, surface, line in zip(findings, file.surfaces, file.lines, strict=True):
                named = finding.subject.rpartition(" in ")[2]
                finding.surface, finding.source = named if named in inventory.rules.surfaces else surface, line
                _name_instruction(inventory, finding, file.is_named)


@kept
def _describe(inventory: Inventory, path: str, *offsets: int) -> _File:
    specs, snapshot = inventory.rules.surfaces, inventory.snapshot
    holding = [name for name, spec in specs.items() if globs.select([path], spec.files, spec.exclude)]
    data = snapshot.read(path) if any(offsets) and snapshot.is_file(path) else b""
    return _File(
        any(specs[name].read == "path" for name in holding),
        [_surface(inventory, holding, path, offset) for offset in offsets],
        [_line(data, offset) for offset in offsets],
    )


def _line(data: bytes, offset: int) -> str:
    line = line_at(data, offset)
    return decode(line[:_LONGEST_LINE]).lstrip("\ufeff") if offset and b"\0" not in line else ""


def _name_instruction(inventory: Inventory, finding: Finding, is_file_named: bool) -> None:
    for word in _words(finding, is_file_named):
        if key := _owner(inventory, finding, word):
            finding.instruction, finding.namespace = finding.instruction or inventory.name(key), key[0]
            return


def _words(finding: Finding, is_file_named: bool) -> Iterator[str]:
    """What may name the instruction: the finding, else its file or folder, else its subject."""
    if finding.instruction:
        yield finding.instruction
        return
    folder, _, file = finding.path.rpartition("/")
    if is_file_named:
        yield from (file.partition(".")[0], folder.rpartition("/")[2])
    if not finding.is_unread:
        yield finding.subject.partition(" ")[0].partition(".")[0].rpartition("/")[2]


def _owner(inventory: Inventory, finding: Finding, word: str) -> Key | None:
    """The instruction that a word names, with or without more words after it, as in `tadd_large`."""
    spec, known = inventory.rules.names, inventory.known()
    spaces = [inventory.namespace_of(f"{finding.path} {finding.subject}"), spec.namespace, *spec.namespaces]
    word = word.rpartition("::")[2]
    while word:
        if key := next((each for space in spaces if (each := (space, inventory.fold(word))) in known), None):
            return key
        word = word.rpartition("_")[0]
    return None


@shared
def _units(inventory: Inventory, surface: str, path: str) -> list[tuple[int, int]]:
    return [entry.item.unit for entry in inventory.entries_in(surface, inventory.among(surface, [path]))]


def _surface(inventory: Inventory, holding: list[str], path: str, offset: int) -> str | None:
    """Of the surfaces that have a file, the one that has an entry at a place, or else the likeliest."""
    surfaces = inventory.rules.surfaces
    listing = [name for name in holding if surfaces[name].read != "path"]
    for name in listing if len(holding) > 1 else ():
        if any(start <= offset < end for start, end in _units(inventory, name, path)):
            return name
    return min(holding, key=lambda name: (surfaces[name].optional, name not in listing), default=None)


def narrowed(inventory: Inventory, found: list[Finding], paths: Sequence[str], names: Sequence[str]) -> list[Finding]:
    """What could not be checked may concern any name, so that always stays."""
    for path in paths:
        if not inventory.snapshot.exists(path) and not any(_touches(each, [path]) for each in found):
            raise Refusal(f"there is no {path} in the tree that is checked.")
    known = (
        {inventory.fold(name) for name in (*inventory.known_names(), *(each.instruction or "" for each in found))}
        if names
        else set()
    )
    for name in names:
        if inventory.fold(name.rpartition("::")[2]) not in known:
            raise Refusal(f"there is no instruction {name}.{suggest(name, inventory.known_names())}")
    found = [each for each in found if not paths or _touches(each, paths)]
    return [
        each for each in found if not names or each.is_unread or any(_is_about(inventory, each, name) for name in names)
    ]


def _touches(finding: Finding, paths: Sequence[str]) -> bool:
    places = [place.path for place in (finding.place, *finding.related)]
    return any(path == "." or f"{place}/".startswith(f"{path}/") for path in paths for place in places)


def _is_about(inventory: Inventory, finding: Finding, name: str) -> bool:
    namespace, _, name = name.rpartition("::")
    return inventory.fold(finding.instruction or "") == inventory.fold(name) and namespace in ("", finding.namespace)
