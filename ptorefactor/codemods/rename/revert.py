"""Takes back renames that the ledger records."""

from collections.abc import Sequence

from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import suggest
from ptorefactor.codemods.rename import legacy_table
from ptorefactor.codemods.rename.renamed import Renamed
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.ledger import Ledger, Record
from ptorefactor.usages import engine, targets
from ptorefactor.usages.engine import Choices
from ptorefactor.usages.model import Mode, Target
from ptorefactor.usages.options import Options
from ptorefactor.write.plan import Plan


def revert(inventory: Inventory, name: str | None, options: Options) -> Plan:
    renames = inventory.ledger.renames
    if not renames:
        raise Refusal("the ledger records no rename. For one that was made by hand, run `ptorefactor rename NEW OLD`.")
    wanted = (name or "").rpartition("::")[2].upper()
    named = [each for each in renames if wanted == each.new.upper()] or [
        each for each in renames if wanted == each.old.upper()
    ]
    if name and not named:
        raise Refusal(f"the ledger records no rename to or from {name}.{suggest(name, [each.new for each in renames])}")
    last = (named or renames)[-1]
    step = inventory.ledger.step_of(last)
    chosen = [last] if name else step
    # Pairs that handed names on to each other, as in a swap, can only go back together.
    while more := [
        each
        for each in step
        if each not in chosen and any(each.new == one.old or each.old == one.new for one in chosen)
    ]:
        chosen += more
    return take_back(inventory, chosen, options)


def undone_by(book: Ledger, pairs: Sequence[tuple[str, str]], symbol: bool) -> list[Record]:
    """The records that the pairs exactly reverse, if all do."""
    latest = {each.new: each for each in book.records if each.new and each.symbol == symbol}
    found = [latest.get(old.rpartition("::")[2]) for old, _ in pairs]
    records = [
        each
        for each, (_, new) in zip(found, pairs, strict=True)
        if each and each.old == new and not book.superseding(each)
    ]
    return records if len(records) == len(pairs) else []


def take_back(inventory: Inventory, records: list[Record], options: Options) -> Plan:
    wanted = [_reversed(inventory, record) for record in records]
    namespaces = [record.namespace for record in records]
    targets.require_free(inventory, [target for target in wanted if target.mode is not Mode.CASE], namespaces)
    targets.choose_camel(inventory, wanted, {})
    hunks = [hunk for record in records for hunk in record.hunks]
    restored = inventory.of(legacy_table.restore(inventory.snapshot, hunks)) if hunks else inventory
    choices = Choices(include=options.include, exclude=options.exclude, allow_existing=options.allow_existing)
    renamed = Renamed(restored, engine.corpus_of(restored), wanted, choices, records)
    with renamed.verifying():
        contents, _ = legacy_table.update(renamed.after, renamed.legacy_files(), wanted, add_rows=False)
        command = "revert " + " ".join(record.new for record in records)
        plan = renamed.plan(command, {**contents, **inventory.ledger.dropping(records)})
    plan.undecided = [each for each in plan.undecided if not any(each.token in record.tokens for record in records)]
    return plan


def _reversed(inventory: Inventory, record: Record) -> Target:
    if later := inventory.ledger.superseding(record):
        fate = f"renamed to {later.new}. Revert {later.new} first" if later.new else "removed"
        raise Refusal(f"{record.new} has since been {fate}.")
    target = targets.find(inventory, record.new, record.symbol, all_namespaces=True)
    target.old, target.new = record.new, record.old
    if target.mode is Mode.NAME and record.old.upper() == record.new.upper():
        target.mode = Mode.CASE
    return target
