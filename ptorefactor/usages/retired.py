"""Uses of names that have been renamed or removed. `migrate` changes them, and `name-retired` reports them."""

from collections.abc import Iterator

from ptorefactor.base import names
from ptorefactor.base.paths import portable
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.usages import engine, table, targets
from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Mode, Target, Use, Verdict
from ptorefactor.usages.public import included
from ptorefactor.usages.scan import Scan


def find_all(
    upstream: Inventory, local: Inventory, successors: dict[str, str], holders: dict[str, list[str]]
) -> Iterator[Scan]:
    """For each name that `upstream` has retired, its decided uses in those files of `local` that hold it."""
    corpus = engine.corpus_of(local, sorted({path for paths in holders.values() for path in paths}))
    for old in holders:
        made = [record for record in upstream.ledger.renames if record.new == successors[old] and not record.symbol]
        scan = Scan(local, corpus, Target(old, successors[old], mode=Mode.RETIRED), upstream.known_names())
        decide(upstream, scan, made[-1] if made else None, is_downstream=not local.known_names())
        yield scan


def decide(upstream: Inventory, scan: Scan, made: Record | None, is_downstream: bool = False) -> None:
    """`made` is the rename that gave the successor its name, if the ledger has it."""
    local, target = scan.inventory, scan.target
    if target.new:
        target.camel = (made and _recorded_camel(made)) or targets.camel_of(upstream, target.new)
    evidence = engine.prepared(scan, upstream, {})
    evidence.public.is_downstream = is_downstream
    if made:
        evidence.public.renamed = set(made.tokens)
        evidence.public.beside = set(made.beside)
    left = {path for record in local.ledger.records if record.old == target.old for path in record.left}
    for use in scan.uses:
        if portable(use.path) in left:
            use.recorded = Verdict.KEEP
        if evidence.public.is_include(use):
            use.replacement = _header(evidence, use)
    table.decide(evidence)


def _recorded_camel(record: Record) -> str:
    whole = [spelled for spelled in record.spellings if spelled.upper() == names.fold(record.new)]
    return min((spelled for spelled in whole if not spelled.isupper() and not spelled.islower()), default="")


def _header(evidence: Evidence, use: Use) -> str:
    """What upstream calls the successor's header in the same folder, or "" if it has none."""
    folder = included(use).rpartition("/")[0]
    assert evidence.rules.headers
    for root in evidence.rules.headers.include_dirs:
        for path in evidence.described.snapshot.under(f"{root}/{folder}"):
            stem = path.removeprefix(f"{root}/{folder}/").partition(".")[0]
            if evidence.target.new and names.fold(stem) == names.fold(evidence.target.new):
                return stem
    return ""
