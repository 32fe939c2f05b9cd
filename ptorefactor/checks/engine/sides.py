"""Where two sides disagree, the change that is being checked may show which one moved. A fix then follows that side."""

from msgspec.structs import replace

from ptorefactor.base.findings import Finding, Fix
from ptorefactor.base.paths import portable
from ptorefactor.checks.engine import run
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.syntax.base import line_span


def settle(project: Project, today: Inventory, commit: str, found: list[Finding]) -> None:
    """Make safe each unsafe fix whose finding is new since a commit, if only one side has changed."""
    doubtful = [(each, each.fix) for each in found if each.fix and each.fix.is_unsafe and each.related]
    if not doubtful:
        return
    rules = sorted({finding.rule for finding, _ in doubtful})

    def of_commit() -> set[str]:
        return set(map(_identity, run.run(today.of(project.commit(commit)), rules)))

    old = project.cache.computed("sides", ascii((commit, rules, today.loaded.digest)).encode(), set[str], of_commit)
    if new := [(finding, fix) for finding, fix in doubtful if _identity(finding) not in old]:
        earlier = today.of(project.commit(commit))
        for finding, fix in new:
            finding.fix = _settled(today, earlier, finding, fix) if earlier.snapshot.is_file(finding.path) else fix


def _identity(finding: Finding) -> str:
    return portable(f"{finding.path} {finding.message}")


def _settled(today: Inventory, earlier: Inventory, finding: Finding, fix: Fix) -> Fix:
    if _is_as_it_was(today, earlier, finding, fix):
        return replace(fix, is_unsafe=False)
    if fix.surface and _has_same_entry(today, earlier, finding.related[0].path, finding.related[0].offset):
        row = entry_at(today, finding.path, finding.place.offset)
        if row and any(each.key == row.key for each in earlier.entries_of(finding.path)):
            return Fix(surface=fix.surface, follows_row=True)
    return fix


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
