"""Leaves no new finding behind a copy, whatever drift its model has."""

from functools import partial

from ptorefactor.base.edits import spliced
from ptorefactor.base.findings import Finding
from ptorefactor.checks.engine import drift
from ptorefactor.codemods import fix, rows
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.state import baseline
from ptorefactor.syntax.base import replacing
from ptorefactor.tree.draft import Draft


def settled(before: Inventory, draft: Draft, key: Key, is_new: bool) -> tuple[Draft, list[Finding], list[Finding]]:
    """Mend what can be mended, and accept the rest. Returns those accepted, and those that are the work still to do."""
    new_findings = partial(drift.new_since, drift.findings_of(before))
    after = before.of(draft)
    after = fix.mend(after.of(Draft(draft, _true_support(after, key)) if is_new else draft), new_findings, unsafe=True)
    left = new_findings(after)
    # Where the instruction was there before, only the copied files can have inherited anything.
    accepted = [each for each in left if is_new or not before.snapshot.exists(each.path)]
    accepted = [each for each in accepted if each.rule != "value-duplicate"]  # the copying itself made that
    entries = [*baseline.read(before.snapshot, before.facts.cache), *map(baseline.known, accepted)] if accepted else []
    result = Draft(after.snapshot, {baseline.PATH: baseline.dump(entries)} if accepted else {})
    return result, accepted, [each for each in left if each not in accepted]


def _true_support(inventory: Inventory, key: Key) -> dict[str, bytes]:
    """A copied row of the support table claims what its model has. Make it say what the copy has."""
    support, found = inventory.rules.support, {}
    for row in inventory.by_key(support.table).get(key, ()) if support else ():
        cells = dict(zip(row.item.fields, row.item.cells, strict=False))
        edits = [
            replacing(cells[column], rows.support_word(inventory, support, key, column, row.path))
            for column in cells
            if support and column in support.columns and inventory.language(row.path) in support.present
        ]
        found[row.path] = spliced(inventory.snapshot.read(row.path), edits)
    return found
