"""Names that were renamed or removed, and have come back."""

import posixpath
from collections.abc import Iterator

from ptorefactor.base import globs
from ptorefactor.base.edits import Edit
from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.cpp import lexer
from ptorefactor.usages import public


@check("name-retired", parts=lambda inventory: batches(public.searched(inventory)) if inventory.ledger.records else [])
def in_the_ledger(inventory: Inventory, paths: list[str]) -> Iterator[Finding]:
    return _uses(inventory, paths, inventory.ledger.retired())


@check("name-retired")
def in_the_table(inventory: Inventory) -> Iterator[Finding]:
    """Prose may speak of a name that only the documentation knows to be old; code may not."""
    recorded = inventory.ledger.retired()
    if tabled := {old: new for old, new in legacy.retired(inventory).items() if old not in recorded}:
        yield from _uses(
            inventory, [path for path in public.searched(inventory) if path.endswith(lexer.SUFFIXES)], tabled
        )


def _uses(inventory: Inventory, paths: list[str], retired: dict[str, str]) -> Iterator[Finding]:
    for path, uses in public.uses(inventory, paths, public.vocabulary(inventory, retired)).items() if retired else ():
        for old in dict.fromkeys(use.old for use in uses):
            if not inventory.ledger.leaves(old, path):
                yield _finding(path, old, retired[old], [use for use in uses if use.old == old])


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


def _finding(path: str, old: str, new: str, uses: list[public.Use]) -> Finding:
    advice = f"Write {new}, or run `ptorefactor migrate`." if new else "Delete this use."
    edits = [
        Edit(use.start, use.end, use.replacement.encode()) for use in uses if use.replacement and use.form != "declared"
    ]
    related = [Place(path, use.start) for use in uses[1:]]
    return Finding(
        "name-retired",
        Place(path, uses[0].start),
        old,
        f"{old} {_fate(new)}. {advice}",
        old,
        related,
        Fix(edits) if edits else None,
        count=len(uses),
    )
