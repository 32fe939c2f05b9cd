"""Where two sides disagree, the change that is being checked may show which one moved. A fix then follows that side."""

from msgspec.structs import replace

from ptorefactor.base.findings import Finding, Fix
from ptorefactor.checks.engine import run
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.syntax.base import line_span


def settle(today: Inventory, earlier: Inventory, found: list[Finding]) -> None:
    """Make safe each unsafe fix whose finding is new since `earlier`, if only one side has changed."""
    doubtful = [(each, each.fix) for each in found if each.fix and each.fix.is_unsafe and each.related]
    if not doubtful:
        return
    old = {(each.path, each.message) for each in run.run(earlier, {finding.rule for finding, _ in doubtful})}
    for finding, fix in doubtful:
        if (finding.path, finding.message) in old or not earlier.snapshot.is_file(finding.path):
            continue
        if _is_as_it_was(today, earlier, finding, fix):
            finding.fix = replace(fix, is_unsafe=False)
        elif fix.surface and _has_same_entry(today, earlier, finding.related[0].path, finding.related[0].offset):
            row = entry_at(today, finding.path, finding.place.offset)
            if row and any(each.key == row.key for each in earlier.entries_of(finding.path)):
                finding.fix = Fix(surface=fix.surface, follows_row=True)


def entry_at(inventory: Inventory, path: str, offset: int) -> Entry | None:
    return next((entry for entry in inventory.entries_of(path) if entry.start == offset), None)


def _is_as_it_was(today: Inventory, earlier: Inventory, finding: Finding, fix: Fix) -> bool:
    """Whether all that the fix would overwrite was there before."""
    if fix.surface:
        return _has_same_entry(today, earlier, finding.path, finding.place.offset)
    now, then = (each.snapshot.read(finding.path) for each in (today, earlier))
    lines = [now[line_span(now, edit.start)[0] : line_span(now, edit.end)[1]] for edit in fix.edits]
    return all(each.replace(b"\r", b"") in then.replace(b"\r", b"") for each in lines)


def _has_same_entry(today: Inventory, earlier: Inventory, path: str, offset: int) -> bool:
    entry = entry_at(today, path, offset)
    before = earlier.entries_of(path) if entry and earlier.snapshot.is_file(path) else []
    return entry is not None and any(each.key == entry.key and each.content == entry.content for each in before)
