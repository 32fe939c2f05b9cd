"""Mends the findings that have one right answer."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from ptorefactor.base.edits import Edit, merged, spliced
from ptorefactor.base.findings import Finding
from ptorefactor.checks.engine import drift, run
from ptorefactor.checks.engine.accepted import STALE, Accepted
from ptorefactor.checks.engine.drift import Outcome, Scope
from ptorefactor.codemods import entries
from ptorefactor.inventory import backends, placement
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.project import Project
from ptorefactor.state import baseline
from ptorefactor.syntax.base import Span, line_at
from ptorefactor.tree.draft import Draft
from ptorefactor.write.plan import Plan

_MOST_ROUNDS = 4


def fix(project: Project, scope: Scope) -> tuple[Plan, Outcome]:
    """The plan, and the findings that it would leave. It also prunes the baseline."""
    start = project.inventory()
    mended = _mend(project, start, scope)
    rules = [rule for rule in drift.selected_rules(start.loaded, scope) if rule != STALE] or list(start.loaded.catalog)
    if pruned := Accepted(mended, run.run(mended, rules), rules).pruned():
        mended = mended.of(Draft(mended.snapshot, {baseline.PATH: pruned}))
    outcome = drift.shortened(mended, drift.of_inventory(project, mended, scope), scope)
    untracked = {finding.path for finding in outcome.findings if finding.fix} & project.work_tree.uncommittable.keys()
    return Plan("check --fix", Draft(mended.snapshot, {}).changes(), untracked=sorted(untracked)), outcome


def _mend(project: Project, inventory: Inventory, scope: Scope) -> Inventory:
    """A file is left alone if git does not track it, or if mending it would make a new finding."""
    before = drift.findings_of(inventory)
    blocked = {baseline.PATH, *project.work_tree.uncommittable}
    for _ in range(_MOST_ROUNDS):
        reported = drift.of_inventory(project, inventory, scope).findings
        fixable = [finding for finding in reported if finding.fix and finding.path not in blocked]
        if not fixable:
            break
        mended = inventory.of(Draft(inventory.snapshot, _contents(inventory, fixable)))
        after = run.run(mended)
        old = before.match(after, mended)
        if new := [finding for index, finding in enumerate(after) if index not in old]:
            touched = {finding.path for finding in fixable}
            blocked |= (
                touched & {place.path for finding in new for place in (finding.place, *finding.related)} or touched
            )
        else:
            inventory = mended
    return inventory


def _contents(inventory: Inventory, findings: list[Finding]) -> dict[str, bytes]:
    by_path = defaultdict(list)
    for finding in findings:
        by_path[finding.path].append(finding)
    return {path: _mended(inventory, path, each) for path, each in by_path.items()}


def _mended(inventory: Inventory, path: str, findings: list[Finding]) -> bytes:
    """One kind of mending at a time, so that a new entry is modelled on a neighbour that is already right."""
    data = inventory.snapshot.read(path)
    fixes = [each.fix for each in findings if each.fix]
    if deletions := [entries.deletion(data, each.delete) for each in fixes if each.delete]:
        return spliced(data, merged(deletions))
    if edits := {edit.start: edit for each in fixes for edit in each.edits}:
        return spliced(data, edits.values())
    missing = defaultdict(list)
    for finding in findings:
        if finding.fix and finding.instruction:
            missing[finding.fix.surface].append((finding.fix.namespace, inventory.fold(finding.instruction)))
    return spliced(
        data, (edit for surface, keys in missing.items() for edit in _insertions(inventory, surface, path, keys))
    )


def _insertions(inventory: Inventory, surface: str, path: str, keys: list[Key]) -> Iterator[Edit]:
    data, known, groups = inventory.snapshot.read(path), inventory.instructions(), placement.groups(inventory, surface)
    labels = placement.group_labels(inventory, surface, path)
    sections: dict[str, Entry] = {}  # categories that the file lacks, and the entry that each is to follow
    for key in sorted(keys, key=lambda each: (placement.record(inventory, each) or known[each]).start):
        model = placement.neighbour(inventory, surface, path, known[key])
        if not model:
            continue
        group = groups.get(key)
        if (
            group
            and group not in labels
            and model.item.cells[0].start < model.item.unit[0]
            and inventory.rules.surfaces[surface].read == "markdown"
        ):
            if group not in sections:
                sections[group] = [
                    each
                    for each in placement.entries_of_file(inventory, surface, path)
                    if each.item.cells[0] == model.item.cells[0]
                ][-1]
                yield _heading(data, sections[group], _label(inventory, surface, path, group))
            model = sections[group]
        yield entries.insertion(
            data, model.item.unit, entries.refilled(data, model.item.unit, _cells(inventory, model, key))
        )


def _heading(data: bytes, after: Entry, label: str) -> Edit:
    marks = re.match(rb"#* ?", line_at(data, after.item.cells[0].start))
    text = entries.line_end(data, after.start) + (marks[0] if marks else b"") + label.encode()
    return entries.insertion(data, after.item.unit, text)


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
    page = placement.page_for(inventory, key, model.path)
    if spec.read == "nav":
        yield Span(item.text, item.start), page or ""
        if title := item.fields["title"]:
            yield Span(title, inventory.snapshot.read(model.path).index(title.encode(), item.unit[0])), name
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
            yield cell, _name_cell(model, cell.text, name, page)
        elif field:
            value = placement.mirrored(inventory, key, field, model.path)
            yield (
                cell,
                quote
                + entries.table_text(_label(inventory, model.surface, model.path, value) if index == 0 else value)
                + quote,
            )
        elif support:
            backend = support.columns.get(column := list(item.fields)[index])
            body = backend and column not in support.unproven and backends.implemented(inventory, backend).get(key)
            has_it = body and body.is_sure
            yield cell, support.present[inventory.language(model.path)] if has_it else support.absent[0]
        else:
            yield (
                cell,
                quote + page + quote if page and cell.text.strip("`").endswith(posixpath.splitext(page)[1]) else "",
            )


def _name_cell(model: Entry, text: str, name: str, page: str | None) -> str:
    label, linked, old_target = text.partition("](")
    if not linked or not page:
        return f"`{name}`"
    target = posixpath.relpath(page, posixpath.dirname(model.path))
    lead = re.match(r"(?:\.\.?/)+", old_target)
    if lead and posixpath.normpath(posixpath.join(posixpath.dirname(model.path), lead[0])) == ".":
        target = lead[0] + page  # the neighbour goes by way of the root
    return f"{label.replace(model.item.text, name)}]({target})"
