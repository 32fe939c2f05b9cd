"""Says which instruction and which surface each reported finding is about, and narrows a report to some."""

from collections.abc import Iterator, Sequence

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding
from ptorefactor.base.wording import suggest
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.inventory.reuse import shared
from ptorefactor.syntax.base import decode, line_at

_LONGEST_LINE = 2000


def annotate(inventory: Inventory, found: list[Finding]) -> None:
    tree = inventory.snapshot
    contents = tree.read_many({each.path for each in found if tree.is_file(each.path)})
    for finding in found:
        if key := next(filter(None, (_owner(inventory, finding, word) for word in _words(inventory, finding))), None):
            finding.instruction, finding.namespace = finding.instruction or inventory.name(key), key[0]
        finding.surface = _surface(inventory, finding)
        if finding.place.offset and b"\0" not in (
            line := line_at(contents.get(finding.path, b""), finding.place.offset)
        ):
            finding.source = decode(line[:_LONGEST_LINE]).lstrip("\ufeff")


def _words(inventory: Inventory, finding: Finding) -> Iterator[str]:
    """What may name the instruction: the finding, else its file or folder, else its subject."""
    if finding.instruction:
        yield finding.instruction
        return
    folder, _, file = finding.path.rpartition("/")
    if any(inventory.rules.surfaces[surface].read == "path" for surface in _surfaces_of(inventory, finding.path)):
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
def _surfaces_of(inventory: Inventory, path: str) -> list[str]:
    surfaces = inventory.rules.surfaces.items()
    return [
        name for name, spec in surfaces if globs.matches(path, spec.files) and not globs.matches(path, spec.exclude)
    ]


@shared
def _units(inventory: Inventory, surface: str, path: str) -> list[tuple[int, int]]:
    return [entry.item.unit for entry in inventory.entries_in(surface, inventory.among(surface, [path]))]


def _surface(inventory: Inventory, finding: Finding) -> str | None:
    """The one that its subject names, else the one that has an entry at its place, else one that has its file."""
    surfaces, holding = inventory.rules.surfaces, _surfaces_of(inventory, finding.path)
    if (named := finding.subject.rpartition(" in ")[2]) in surfaces:
        return named
    listing = [name for name in holding if surfaces[name].read != "path"]
    for name in listing if len(holding) > 1 else ():
        if any(start <= finding.place.offset < end for start, end in _units(inventory, name, finding.path)):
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
