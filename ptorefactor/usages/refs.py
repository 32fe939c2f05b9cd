"""Where a name is defined, registered, used and mentioned: exactly what a rename would touch, and why."""

from bisect import bisect_right
from collections import defaultdict

from msgspec import Struct

from ptorefactor.base.paths import lineage
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.syntax.base import Lines, excerpt
from ptorefactor.usages import engine, targets
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.model import Fit, Mode, Use, Verdict
from ptorefactor.usages.options import Options


class Ref(Struct):
    path: str
    line: int
    column: int
    token: str
    role: str  # definition, registration, use or prose
    surface: str | None
    text: str
    kind: str  # content, link (a symlink's target) or name (of the file or folder itself)
    undecided: str | None  # why a rename would leave it to the user
    verdict: str  # change, keep or ask
    rule: str  # that gave the verdict


class Refs(Struct):
    name: str
    refs: list[Ref]
    absent: list[str]  # the surfaces that lack the name
    titles: dict[str, str]  # of every surface


def refs(inventory: Inventory, name: str, options: Options, kept: bool) -> Refs:
    """With `kept`, also the uses that a rename would leave, apart from letters inside another word."""
    target = targets.find(inventory, name, options.symbol, options.all_namespaces)
    found = engine.find(inventory, target).uses
    uses = [use for use in found if use.verdict is not Verdict.KEEP or (kept and use.fit is not Fit.INSIDE)]
    uses.sort(key=lambda use: (use.path, not use.is_name, use.start))
    surfaces = inventory.rules.surfaces
    titles = {surface: inventory.loaded.title(surface) for surface in surfaces}
    if target.mode is Mode.SYMBOL:
        paths = {use.path for use in uses}
        entries = [entry for each in surfaces for entry in inventory.entries_in(each, inventory.among(each, paths))]
        return Refs(
            name, _described(inventory, uses, [entry for entry in entries if entry.name == name], []), [], titles
        )
    footprint = Footprint(inventory, targets.lookup(inventory, name, options.all_namespaces), found)
    present = {entry.surface for entry in footprint.entries + footprint.units if not entry.disabled}
    absent = [surface for surface, spec in surfaces.items() if spec.column and surface not in present]
    return Refs(target.old, _described(inventory, uses, footprint.entries, footprint.units), absent, titles)


def _described(inventory: Inventory, uses: list[Use], entries: list[Entry], units: list[Entry]) -> list[Ref]:
    by_path: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.item.unit[0]):
        by_path[entry.path].append(entry)
    folders = {unit.path: unit for unit in reversed(units)}
    lines: dict[Text, Lines] = {}
    found = []
    for use in uses:
        around = _entry_around(by_path[use.path], use.start) if use.text.kind == "content" else None
        unit = next((folders[path] for path in lineage(use.path) if path in folders), None)
        owner = around or unit
        line, column = lines.setdefault(use.text, Lines(use.text.data)).at(use.token_start)
        ref = Ref(
            path=use.path,
            line=line,
            column=column,
            token=use.token,
            role=_role(inventory, use, around, unit),
            surface=owner.surface if owner else None,
            text=excerpt(use.text.data, use.start, 200),
            kind=use.text.kind,
            undecided=use.reason if use.verdict is Verdict.ASK else None,
            verdict=use.verdict.value,
            rule=use.rule,
        )
        found.append(ref)
    return found


def _entry_around(entries: list[Entry], offset: int) -> Entry | None:
    after = bisect_right(entries, offset, key=lambda entry: entry.item.unit[0])
    return entries[after - 1] if after and offset < entries[after - 1].item.unit[1] else None


def _role(inventory: Inventory, use: Use, entry: Entry | None, unit: Entry | None) -> str:
    if use.is_name:
        return "registration" if unit and unit.path == use.path else "use"
    if entry:
        role = inventory.rules.surfaces[entry.surface].role
        is_its_name = use.token_start <= entry.start < use.token_start + len(use.token)
        return role if is_its_name or role != "definition" else "use"
    return "prose" if use.is_prose else "use"
