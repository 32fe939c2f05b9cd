"""Names that were renamed or removed, and have come back."""

import posixpath
from collections.abc import Iterator

from ptorefactor import globs
from ptorefactor.checks.registry import check
from ptorefactor.findings import Edit, Finding, Fix, Place
from ptorefactor.inventory import legacy, public
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax import cpp


@check("name-retired")
def retired_names(inventory: Inventory) -> Iterator[Finding]:
    recorded, retired = inventory.ledger.retired(), legacy.retired(inventory)
    if not retired:
        return
    # Prose may speak of a name that only the table knows to be old; code may not.
    paths = [path for path in public.searched(inventory) if recorded or path.endswith(cpp.SUFFIXES)]
    for path, uses in public.uses(inventory, paths, public.vocabulary(inventory, retired)).items():
        for old in dict.fromkeys(use.old for use in uses):
            found = [use for use in uses if use.old == old]
            if not inventory.ledger.leaves(old, path) and (old in recorded or path.endswith(cpp.SUFFIXES)):
                yield _finding(path, old, retired[old], found)
    for surface, spec in inventory.rules.surfaces.items():
        for entry in inventory.entries(surface) if spec.read == "path" and recorded else ():
            old = next((name for name in recorded if inventory.fold(name) == entry.key[1]), "")
            is_stray = (
                old and entry.key not in inventory.instructions() and not inventory.ledger.leaves(old, entry.path)
            )
            if is_stray and not globs.matches(entry.path, inventory.rules.rename.exclude):
                message = (
                    f"{posixpath.basename(entry.path)} is named after {old}, which {_fate(recorded[old])}. "
                    "Move or delete it."
                )
                yield Finding("name-retired", entry.place, f"path {old}", message, old)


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
    )
