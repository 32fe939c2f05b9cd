"""Refuses a rename that would break something, before anything is written."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain

from ptorefactor.base import cores, names
from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import listing
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import SUBMODULE, Snapshot
from ptorefactor.usages.corpus import Corpus
from ptorefactor.usages.model import Fit, Ground, Target, Use, Verdict
from ptorefactor.usages.rewrite import Rewrite
from ptorefactor.usages.scan import Scan


def _refuse(title: str, problems: Iterator[str], advice: str = "") -> None:
    if found := list(dict.fromkeys(problems)):
        raise Refusal(f"{listing(title, found, 8)}\n{advice}".strip())


def _is_identifier(use: Use) -> bool:
    if use.text.language in ("cpp", "python"):
        return use.is_code and use.fit is not Fit.PASTED
    return use.text.language in ("cmake", "data", "other") and use.token.isidentifier() and use.ground is Ground.LIVE


def _kind(use: Use) -> str:
    """Identifiers can collide only within one language."""
    return posixpath.splitext(use.path)[1] if use.text.language in ("data", "other") else use.text.language


def identifiers(snapshot: Snapshot, rewrite: Rewrite, taken: list[Use], advice: str = "") -> None:
    """`taken` holds the new names' occurrences in today's tree."""
    made: defaultdict[str, list[Use]] = defaultdict(list)
    for use, token in rewrite.tokens():
        made[token].append(use)
    leaving = {(use.text, use.token_start) for uses in made.values() for use in uses}

    def collisions() -> Iterator[str]:
        staying = (each for each in taken if each.token in made and (each.text, each.token_start) not in leaving)
        for (token, kind), use in {(each.token, _kind(each)): each for each in staying if _is_identifier(each)}.items():
            if source := next((each for each in made[token] if _kind(each) == kind and _is_identifier(each)), None):
                place = snapshot.where(use.path, use.start)
                yield f"{source.token} would become {token}, which {place} already has"

    _refuse("the new name collides with an identifier:", collisions(), advice)
    _refuse(
        "two identifiers would become one:",
        (each for token, uses in made.items() for each in _merges(snapshot, token, uses)),
    )


def _merges(snapshot: Snapshot, token: str, uses: list[Use]) -> Iterator[str]:
    """Spellings in different folders are in different builds, and may merge; the ledger tells them apart again."""
    first: dict[tuple[str, str], Use] = {}
    for use in filter(_is_identifier, uses) if len({each.token for each in uses}) > 1 else ():
        scope = posixpath.dirname(use.path) if use.text.language == "cpp" else use.path
        other = first.setdefault((scope, use.text.language), use)
        if other.token != use.token and use.text.language in ("cpp", "python"):
            places = [f"{each.token} ({snapshot.where(each.path, each.start)})" for each in (other, use)]
            yield (
                f"{' and '.join(places)} would both be {token}. "
                f"Give one another spelling with --camel {use.spelled}=..."
            )
            return


def paths(snapshot: Snapshot, moves: dict[str, str], folders: dict[str, str]) -> None:
    """No two paths may end up the same, even on a disk that ignores letter case."""

    moved = folders | moves

    def problems() -> Iterator[str]:
        final = {path.lower(): path for path in (*snapshot.modes, *snapshot.folders) if path not in moved}
        for old, new in moved.items():
            other = final.setdefault(new.lower(), old)
            if snapshot.modes.get(old) == SUBMODULE:
                yield f"{old} is a submodule, in a folder that would move"
            elif other != old:
                yield f"{old} would become {new}, which collides with {other}"

    _refuse("the new name collides with a path:", problems())


def copies(snapshot: Snapshot, made: dict[str, str]) -> None:
    existing = {path.lower() for path in snapshot.paths}
    _refuse("the new name collides with a path:", (new for new in made.values() if new.lower() in existing))


def symlinks(before: Snapshot, after: Draft, moves: dict[str, str]) -> None:
    broken = (path for path in before.links if before.resolve(path) and not after.resolve(moves.get(path, path)))
    _refuse("these symlinks would point at nothing:", broken)


def readable(inventory: Inventory, corpus: Corpus, target: Target) -> None:
    """A surface that cannot be edited would go on naming the old instruction and its files."""
    wide = corpus.in_utf16(target.old.lower().encode())
    surfaces = [name for name, spec in inventory.rules.surfaces.items() if spec.read != "path"] if wide else []
    found = (path for surface in surfaces for path in inventory.among(surface, wide))
    _refuse(f"these files register {target.old}, but are UTF-16. Save them as UTF-8:", found)


def pasting(scan: Scan) -> None:
    target, prefix = scan.target, scan.inventory.rules.names.prefix
    if scan.stems.macros and names.stem(target.new, prefix) in (target.new, ""):
        raise Refusal(
            f"{', '.join(sorted(scan.stems.macros))} builds {target.old} by pasting {prefix} before its "
            f"argument, so it cannot build {target.new}. "
            f"Choose a name that starts with {prefix}, or write that use of the macro out by hand first."
        )


def pointers(scan: Scan) -> None:
    for use in scan.uses:
        moves = use.leaders and all(leader.is_name and leader.verdict is Verdict.CHANGE for leader in use.leaders)
        if moves and use.chosen is Verdict.KEEP and not use.is_name:
            place = scan.inventory.snapshot.where(use.path, use.start)
            raise Refusal(f"{place} is excluded, and would still point at {use.leaders[0].path}, which moves.")


@contextmanager
def surfaces(
    before: Inventory, after: Inventory, targets: list[Target], touched: dict[str, str], left: set[str]
) -> Iterator[None]:
    """Each instruction must be on the same surfaces as before. That is verified beside the `with` block.

    `touched` maps old paths to new. `left` holds the spellings that wait for the user's decision.
    """

    def problems(surface: str) -> list[str]:
        title, found = before.loaded.title(surface), []
        keys = _keys_on(after, surface, touched.values(), left)
        new_names = {before.fold(target.new) for target in targets}
        for target in targets:
            if any(_is_of(before, target, key) and key[1] not in new_names for key in keys):
                found.append(f"{title} would still have {target.old}")
            elif not any(name == before.fold(target.new) for _, name in keys) and any(
                _is_of(before, target, key) for key in _keys_on(before, surface, touched, left)
            ):
                found.append(f"{title} would not recognise {target.new}")
        return found

    tasks = [partial(problems, name) for name, spec in before.rules.surfaces.items() if targets and not spec.optional]
    with cores.running(tasks, cores.for_files(len(before.snapshot.modes))) as results:
        yield
        _refuse("the instruction would not be on the same surfaces as before:", chain.from_iterable(results))


def _keys_on(inventory: Inventory, surface: str, paths: Iterable[str], left: set[str]) -> set[Key]:
    entries = inventory.entries_in(surface, inventory.among(surface, paths))
    return {entry.key for entry in entries if entry.name not in left}


def _is_of(inventory: Inventory, target: Target, key: Key) -> bool:
    return key[1] == inventory.fold(target.old) and target.namespace in (None, key[0])
