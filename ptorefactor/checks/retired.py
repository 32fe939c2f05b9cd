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
from ptorefactor.syntax.cpp import lexer
from ptorefactor.usages import holders

if TYPE_CHECKING:
    from ptorefactor.usages.model import Use


@check("name-retired")
def in_the_ledger(inventory: Inventory) -> Iterator[Finding]:
    if retired := inventory.ledger.retired():
        yield from _uses(inventory, holders.searched(inventory), retired)


@check("name-retired")
def in_the_table(inventory: Inventory) -> Iterator[Finding]:
    """Prose may speak of a name that only the documentation knows to be old; code may not."""
    recorded = inventory.ledger.retired()
    if tabled := {old: new for old, new in legacy.retired(inventory).items() if old not in recorded}:
        yield from _uses(
            inventory, [path for path in holders.searched(inventory) if path.endswith(lexer.SUFFIXES)], tabled
        )


def _uses(inventory: Inventory, paths: list[str], successors: dict[str, str]) -> Iterator[Finding]:
    holding = holders.holders(inventory, paths, successors)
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
        is_stray = old and entry.key not in inventory.instructions() and not inventory.ledger.leaves(old, entry.path)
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
