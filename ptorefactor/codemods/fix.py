"""Mends findings, in rounds: one fix may let another follow."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

from ptorefactor.base.edits import Edit, merged, spliced
from ptorefactor.base.findings import Finding, Fix
from ptorefactor.checks.engine import drift, run
from ptorefactor.checks.engine.accepted import STALE, Accepted
from ptorefactor.checks.engine.drift import Outcome, Scope
from ptorefactor.checks.engine.sides import entry_at
from ptorefactor.codemods import counts, entries, rows
from ptorefactor.inventory import placement
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.project import Project
from ptorefactor.state import baseline
from ptorefactor.syntax import data as structured
from ptorefactor.tree.draft import Draft
from ptorefactor.write.plan import Plan

_MOST_ROUNDS = 8
Fixable = tuple[Finding, Fix]


def fix(project: Project, scope: Scope) -> tuple[Plan, Outcome]:
    """The plan, and the findings that it would leave. It also prunes the baseline."""
    start = project.inventory()
    mended = mend(start, lambda tree: drift.of_inventory(project, tree, scope).findings, scope.unsafe_fixes)
    rules = [rule for rule in drift.selected_rules(start.loaded, scope) if rule != STALE] or list(start.loaded.catalog)
    if pruned := Accepted(mended, run.run(mended, rules), rules).pruned():
        mended = mended.of(Draft(mended.snapshot, {baseline.PATH: pruned}))
    outcome = drift.shortened(mended, drift.of_inventory(project, mended, scope), scope)
    mendable = {finding.path for finding in run.run(mended) if finding.fix}
    untracked = {each.path for each in outcome.findings} & mendable & project.work_tree.uncommittable.keys()
    return Plan("check --fix", Draft(mended.snapshot, {}).changes(), untracked=sorted(untracked)), outcome


def mend(inventory: Inventory, reported: Callable[[Inventory], list[Finding]], unsafe: bool) -> Inventory:
    """A file is left alone if mending it would make a new finding."""
    reported = lru_cache(maxsize=1)(reported)  # a round may start from the same tree as the one before
    inventory = _with_records_followed(inventory, reported(inventory))
    before, blocked = drift.findings_of(inventory), {baseline.PATH}
    for _ in range(_MOST_ROUNDS):
        fixable = defaultdict(list)
        for finding in reported(inventory):
            fix = finding.fix
            if fix and finding.path not in blocked and not fix.follows_row and (unsafe or not fix.is_unsafe):
                fixable[finding.path].append((finding, fix))
        if not fixable:
            break
        draft = Draft(inventory.snapshot, {path: _mended(inventory, path, each) for path, each in fixable.items()})
        mended = inventory.of(counts.recounted(inventory, draft))
        if new := drift.new_since(before, mended):
            involved = {place.path for finding in new for place in (finding.place, *finding.related)}
            blocked |= fixable.keys() & involved or fixable.keys()
        else:
            inventory = mended
    return inventory


def _mended(inventory: Inventory, path: str, fixable: list[Fixable]) -> bytes:
    """One kind of mending at a time, so that a new entry is modelled on a neighbour that is already right."""
    data = inventory.snapshot.read(path)
    if units := {fix.delete for _, fix in fixable if fix.delete}:
        listed = {entry.item.unit: entry for entry in inventory.entries_of(path) if entry.item.unit in units}
        others = [entries.deletion(data, unit) for unit in units - listed.keys()]
        return spliced(data, merged([*others, *(rows.deletions(inventory, [*listed.values()]) if listed else ())]))
    if edits := {edit.start: edit for _, fix in fixable for edit in fix.edits}:
        return spliced(data, edits.values())
    surface = fixable[0][1].surface
    wanted: dict[Key, Entry | None] = {}
    moving = [entry_at(inventory, path, finding.place.offset) for finding, fix in fixable if fix.regroups]
    if leaving := [entry for entry in moving if entry and entry.surface == surface]:
        deleted = merged(rows.deletions(inventory, leaving))
        added = rows.insertions(inventory, surface, path, {entry.key: entry for entry in leaving})
        return spliced(data, [*deleted, *(_clear_of(edit, deleted) for edit in added)])
    for finding, fix in fixable:
        if fix.surface == surface and finding.instruction and not fix.regroups:
            wanted[fix.namespace, inventory.fold(finding.instruction)] = None
    return spliced(data, rows.insertions(inventory, surface, path, wanted))


def _clear_of(insertion: Edit, deletions: list[Edit]) -> Edit:
    """The entry that another is to follow may be leaving too."""
    at = next((each.start for each in deletions if each.start < insertion.start < each.end), None)
    return insertion if at is None else Edit(at, at, insertion.text)


def _with_records_followed(inventory: Inventory, found: list[Finding]) -> Inventory:
    """Write into the records what was changed in rows. Rows that were changed in two ways are left to a person."""
    wanted: defaultdict[tuple[str, int, int], set[str]] = defaultdict(set)
    for finding in found:
        if finding.fix and finding.fix.follows_row and (row := entry_at(inventory, finding.path, finding.place.offset)):
            for place, value in _record_values(inventory, row, "group" in finding.members):
                wanted[place].add(value)
    edits = defaultdict(list)
    for (path, start, end), values in wanted.items():
        if len(values) == 1:
            # A string of JSON is one of YAML too.
            edits[path].append(Edit(start, end, json.dumps(values.pop(), ensure_ascii=False).encode()))
    contents = {path: spliced(inventory.snapshot.read(path), each) for path, each in edits.items()}
    return inventory.of(Draft(inventory.snapshot, contents)) if contents else inventory


def _record_values(inventory: Inventory, row: Entry, regrouped: bool) -> Iterator[tuple[tuple[str, int, int], str]]:
    """Where each field that a row disagrees with is written, and what the row says."""
    values = {field: cell.text.replace("\\|", "|") for field, cell, _ in placement.stale_cells(inventory, row)}
    if regrouped and (group := placement.group_called(inventory, row.surface, row.path, row.item.cells[0].text)):
        values[inventory.rules.surfaces[row.surface].mirrors[0]] = group
    if record := placement.record(inventory, row.key):
        data = inventory.snapshot.read(record.path)
        for field, (start, end) in structured.scalars_beside(data, record.start).items():
            if value := values.get(field):
                is_code = value.startswith("`") and value.count("`") == 2 and "`" not in record.item.fields[field]
                yield (record.path, start, end), value.strip("`") if is_code else value
