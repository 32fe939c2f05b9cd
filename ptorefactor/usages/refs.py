"""Where a name is defined, registered, used and mentioned: exactly what a rename would touch."""

from msgspec import Struct

from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.syntax.base import Lines, excerpt
from ptorefactor.usages import matcher, targets
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.matcher import Choices
from ptorefactor.usages.occurrences import Occurrence


class Ref(Struct):
    path: str
    line: int
    column: int
    token: str
    role: str  # definition, registration, use or prose
    surface: str | None
    text: str
    kind: str  # content, link (a symlink's target) or name (of the file or folder itself)
    undecided: str | None  # why a rename would leave it


class Refs(Struct):
    name: str
    refs: list[Ref]
    absent: list[str]  # the surfaces that lack the name
    titles: dict[str, str] = {}  # of every surface


def refs(inventory: Inventory, name: str, symbol: bool = False, all_namespaces: bool = False) -> Refs:
    titles = {surface: inventory.loaded.title(surface) for surface in inventory.rules.surfaces}
    target = targets.find(inventory, name, symbol, all_namespaces)
    (match,) = matcher.match(inventory, matcher.corpus_of(inventory), [target], Choices())
    uses = sorted(
        (use for use in match.found if use.verdict != "keep"),
        key=lambda use: (use.text.path, use.text.kind != "name", use.start),
    )
    if target.mode == "symbol":
        paths = {use.text.path for use in uses}
        found = [
            each
            for surface in inventory.rules.surfaces
            for each in inventory.entries_in(surface, inventory.among(surface, paths))
        ]
        return Refs(name, _described(inventory, uses, [each for each in found if each.name == name], []), [], titles)
    keys = targets.lookup(inventory, name, all_namespaces)
    footprint = Footprint(inventory, keys, match)
    present = {each.surface for each in footprint.entries + footprint.units if not each.disabled}
    absent = [surface for surface, spec in inventory.rules.surfaces.items() if spec.column and surface not in present]
    return Refs(target.old, _described(inventory, uses, footprint.entries, footprint.units), absent, titles)


def _described(inventory: Inventory, uses: list[Occurrence], entries: list[Entry], units: list[Entry]) -> list[Ref]:
    by_path: dict[str, list[Entry]] = {}
    for each in entries:
        by_path.setdefault(each.path, []).append(each)
    found = []
    lines: dict[Text, Lines] = {}
    for use in uses:
        text = use.text
        entry = next(
            (each for each in by_path.get(text.path, ()) if each.item.unit[0] <= use.start < each.item.unit[1]), None
        )
        unit = next((each for each in units if f"{text.path}/".startswith(f"{each.path}/")), None)
        owner = entry if entry and text.kind == "content" else unit
        if text.kind == "name":
            role = "registration" if unit and unit.path == text.path else "use"
        else:
            role = _role(inventory, use, entry)
        line, column = lines.setdefault(text, Lines(text.data)).at(use.token_start)
        source = excerpt(text.data, use.start, 200)
        found.append(
            Ref(
                text.path,
                line,
                column,
                use.token,
                role,
                owner.surface if owner else None,
                source,
                text.kind,
                use.reason or None,
            )
        )
    return found


def _role(inventory: Inventory, use: Occurrence, entry: Entry | None) -> str:
    if entry:
        role = inventory.rules.surfaces[entry.surface].role
        is_its_name = use.token_start <= entry.start < use.token_start + len(use.token)
        return role if is_its_name or role != "definition" else "use"
    if use.text.language in ("prose", "svg"):
        return "prose"
    is_comment = not use.text.is_code(use.start) and use.before().lstrip().startswith((b"//", b"/*", b"*", b"# "))
    return "prose" if is_comment or (use.text.language == "cpp" and b"//" in use.before()) else "use"
