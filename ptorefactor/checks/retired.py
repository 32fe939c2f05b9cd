"""Names that were renamed or removed, and have come back."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptorefactor.base import globs
from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept
from ptorefactor.syntax.cpp import lexer
from ptorefactor.tree.trace import BATCHES
from ptorefactor.usages import holders

if TYPE_CHECKING:
    from ptorefactor.usages.model import Use


@check("name-retired")
def in_the_ledger(inventory: Inventory) -> Iterator[Finding]:
    yield from _uses(inventory, inventory.ledger.retired(), code_only=False)


@check("name-retired")
def in_the_table(inventory: Inventory) -> Iterator[Finding]:
    """Prose may speak of a name that only the documentation knows to be old; code may not."""
    recorded = inventory.ledger.retired()
    tabled = {old: new for old, new in legacy.retired(inventory).items() if old not in recorded}
    yield from _uses(inventory, tabled, code_only=True)


@kept
def _holders(inventory: Inventory, batch: int, code_only: bool, *names: str) -> dict[str, list[str]]:
    paths = [path for path in holders.searched(inventory, batch) if not code_only or path.endswith(lexer.SUFFIXES)]
    return holders.holders(inventory, paths, names)


def _uses(inventory: Inventory, successors: dict[str, str], code_only: bool) -> Iterator[Finding]:
    holding: defaultdict[str, list[str]] = defaultdict(list)
    for batch in range(BATCHES) if successors else ():
        for name, paths in _holders(inventory, batch, code_only, *successors).items():
            holding[name] += paths
    if not holding:
        return
    from ptorefactor.usages import retired  # most trees never need the engine
    from ptorefactor.usages.model import Verdict

    for scan in retired.find_all(inventory, inventory, successors, holding):
        stale = defaultdict(list)
        for use in scan.uses:
            if use.verdict is not Verdict.KEEP:
                stale[use.path].append(use)
        yield from (_finding(scan.target.old, scan.target.new, uses) for uses in stale.values())


@check("name-retired")
def in_paths(inventory: Inventory) -> Iterator[Finding]:
    retired = inventory.ledger.retired()
    folded = {inventory.fold(name): name for name in retired}
    surfaces = [name for name, spec in inventory.rules.surfaces.items() if spec.read == "path" and retired]
    for entry in (each for surface in surfaces for each in inventory.entries(surface)):
        old = folded.get(entry.key[1], "")
        is_stray = old and entry.key not in inventory.known() and not inventory.ledger.leaves(old, entry.path)
        if is_stray and not globs.matches(entry.path, inventory.rules.rename.exclude):
            message = f"{posixpath.basename(entry.path)} is named after {old}, which {_fate(retired[old])}."
            yield Finding("name-retired", entry.place, f"path {old}", f"{message} Move or delete it.", old)


def _fate(new: str) -> str:
    return f"was renamed to {new}" if new else "was removed"


def _finding(old: str, new: str, uses: list["Use"]) -> Finding:
    from ptorefactor.usages.rewrite import changing, edits_of

    first, *others = (Place(use.path, use.start) for use in uses)
    spelled = "" if uses[0].token == old else f" This has {uses[0].token}."
    advice = f"Write {uses[0].new_token if uses[0].replacement else new}, or run `ptorefactor migrate`."
    message = f"{old} {_fate(new)}.{spelled} {advice if new else 'Delete this use.'}"
    edits = [edit for use in changing(uses) if use.replacement for edit in edits_of(use)]
    return Finding("name-retired", first, old, message, old, others, Fix(edits) if edits else None, count=len(uses))
