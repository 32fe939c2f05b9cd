"""Renames, and records in the ledger what a revert and a migration will need."""

from collections.abc import Sequence

from ptorefactor.base.errors import Refusal
from ptorefactor.codemods.rename import legacy_table, revert
from ptorefactor.codemods.rename.renamed import Renamed
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.usages import engine, recall, retired, targets
from ptorefactor.usages.engine import Choices
from ptorefactor.usages.model import Fit, Ground, Mode, Target, Use, Verdict
from ptorefactor.usages.options import Options
from ptorefactor.usages.rewrite import changing
from ptorefactor.usages.scan import Scan
from ptorefactor.write.plan import Plan


def rename(inventory: Inventory, pairs: Sequence[tuple[str, str]], options: Options) -> Plan:
    if (records := revert.undone_by(inventory.ledger, pairs, options.symbol)) and not options.camel:
        return revert.take_back(inventory, records, options)
    corpus = engine.corpus_of(inventory)
    with corpus.expecting(_likely_needles(inventory, pairs, options)):
        wanted = targets.pairs(inventory, pairs, options.symbol, options.all_namespaces)
    if options.allow_existing and any(target.mode is not Mode.SYMBOL for target in wanted):
        raise Refusal("--allow-existing is for symbols. An instruction needs a name of its own.")
    spellings = targets.choose_camel(inventory, wanted, options.camel)
    choices = Choices(
        include=options.include, exclude=options.exclude, spellings=spellings, allow_existing=options.allow_existing
    )
    renamed = Renamed(inventory, corpus, wanted, choices)
    with renamed.verifying():
        records = [_record(renamed, scan) for scan in renamed.scans]
        contents, records[0].hunks = legacy_table.update(renamed.after, renamed.legacy_files(), wanted, add_rows=True)
        command = "rename " + " ".join(f"{old} {new}" for old, new in pairs)
        return renamed.plan(command, {**contents, **inventory.ledger.adding(records)})


def _likely_needles(inventory: Inventory, pairs: Sequence[tuple[str, str]], options: Options) -> list[bytes]:
    """The names as they were typed nearly always serve, so the search can start before they are looked up."""
    typed = [(old.rpartition("::")[2], new.rpartition("::")[2]) for old, new in pairs]
    mode = targets.mode_of(inventory, options.symbol)
    guesses = [
        Target(old, new, mode=mode) for old, new in typed if (old + new).isascii() and (old + new).isidentifier()
    ]
    return [*engine.needles(inventory, guesses), *legacy_table.phrases(inventory)] if guesses else []


def _record(renamed: Renamed, scan: Scan) -> Record:
    target = scan.target
    step = renamed.before.ledger.next_step
    record = Record(step, target.old, target.new, target.namespace or "", target.mode is Mode.SYMBOL)
    recall.remember(record, _uses_after(renamed, scan), renamed.rewrite.old_spellings(set(scan.uses)))
    others = (Fit.INSIDE, Fit.LONGER, Fit.MISSPELT)
    kept = [use for use in scan.uses if use.verdict is not Verdict.CHANGE and use.fit not in others]
    beside = {use.token for use in kept} & {use.token for use in changing(scan.uses)}
    record.beside = sorted(beside & {use.token for use in kept if use.ground is Ground.LIVE})
    if target.mode in (Mode.NAME, Mode.EXACT) and target.namespace is None:
        record.left = _left(renamed, record, kept)
    return record


def _names_after(renamed: Renamed) -> set[str]:
    """The names that will exist, which spares parsing their declarations again."""
    successors = {scan.target.old: scan.target.new for scan in renamed.scans}
    return {successors.get(name, name) for name in renamed.before.known_names()}


def _uses_after(renamed: Renamed, scan: Scan) -> list[Use]:
    """The new name's uses in the renamed tree, as a revert will find them."""
    target, tree = scan.target, renamed.before.snapshot
    known = _names_after(renamed) | ({target.old} if target.namespace else set())
    paths = {use.path for use in renamed.taken} | {text.path for text in renamed.rewrite.by_text} | scan.stems.definers
    files = sorted(renamed.moves.get(path, path) for path in paths if path in tree.modes)
    return Scan(renamed.after, engine.corpus_of(renamed.after, files), target.reversed(), known).uses


def _left(renamed: Renamed, record: Record, kept: list[Use]) -> list[str]:
    """The paths that knowingly keep the old name, and would otherwise be reported for it."""
    found = {renamed.rewrite.path(use.path) for use in kept if use.is_name and use.fit is Fit.WORDS}
    if files := sorted({renamed.rewrite.path(use.path) for use in kept if use.text.kind == "content"}):
        target = Target(record.old, record.new, mode=Mode.RETIRED)
        scan = Scan(renamed.after, engine.corpus_of(renamed.after, files), target, _names_after(renamed))
        retired.decide(renamed.after, scan, record)
        found.update(use.path for use in scan.uses if use.verdict is not Verdict.KEEP)
    return sorted(found)
