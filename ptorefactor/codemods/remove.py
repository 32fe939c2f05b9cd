"""Retires an instruction from every surface."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ptorefactor.base.edits import merged, spliced
from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import listing
from ptorefactor.codemods import counts, entries, rows, unlink
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.shell import script
from ptorefactor.tree.committed import of_commit
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages import engine, targets, untracked
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.model import Fit, Target, Use
from ptorefactor.write.plan import Plan


class _Part(NamedTuple):
    """What goes with one instruction."""

    target: Target
    footprint: Footprint
    doomed: list[Entry]
    uses: list[Use]


def remove(inventory: Inventory, names: Sequence[str], all_namespaces: bool = False, force: bool = False) -> Plan:
    snapshot, parts = inventory.snapshot, [_part(inventory, name, all_namespaces) for name in dict.fromkeys(names)]
    files = {path for part in parts for path in part.footprint.files}
    doomed = list({(each.path, each.item.unit): each for part in parts for each in part.doomed}.values())
    remaining = [
        [use for use in part.uses if not any(other.footprint.covers(other.doomed, use) for other in parts)]
        for part in parts
    ]
    what = ", ".join(part.target.old for part in parts)
    draft = _without(inventory, files, doomed)
    callers = [line for part, uses in zip(parts, remaining, strict=True) for line in _callers(inventory, part, uses)]
    callers += [f"{path}: a symlink" for path in draft.links if snapshot.resolve(path) and not draft.resolve(path)]
    if callers and not force:
        problem = listing(f"other code still uses {what}:", callers, most=40)
        raise Refusal(f"{problem}\nMend it first, or give --force to go ahead and mend it afterwards.")
    if unsaved := _uncommitted(snapshot, files, doomed):
        title = f"removing {what} would delete work that is not committed, in:"
        raise Refusal(f"{listing(title, unsaved, most=40)}\nCommit or stash it first.")

    draft = counts.recounted(inventory, unlink.without_dead_links(inventory, draft))
    mentions = [use for uses in remaining for use in uses if use.fit is not Fit.STEM and _is_left(draft, use)]
    records = [
        Record(
            inventory.ledger.next_step,
            part.target.old,
            namespace=part.target.namespace or "",
            left=sorted({use.path for use in uses}),
        )
        for part, uses in zip(parts, remaining, strict=True)
    ]
    to_mend = [listing("These callers are left to mend:", (f"[ ] {each}" for each in callers), len(callers))]
    return Plan(
        f"remove {' '.join(names)}",
        Draft(draft, inventory.ledger.adding(records)).changes(),
        engine.listed(mentions, "it still mentions the instruction"),
        notes=[*_shifts(inventory, doomed), *(to_mend if callers else [])],
        untracked=untracked.holding(snapshot, [part.target.old for part in parts]),
    )


def _part(inventory: Inventory, name: str, all_namespaces: bool) -> _Part:
    keys = targets.lookup(inventory, name, all_namespaces)
    target = targets.find(inventory, name, False, all_namespaces)
    footprint = Footprint(inventory, keys, engine.find(inventory, target).uses, more_tests=True)
    uses = [use for found in footprint.changing.values() for use in found]
    return _Part(target, footprint, _without_shared_stems(footprint, footprint.registrations(inventory), uses), uses)


def _without(inventory: Inventory, files: set[str], doomed: list[Entry]) -> Draft:
    by_path = defaultdict(list)
    for entry in doomed:
        by_path[entry.path].append(entry)
    contents: dict[str, bytes | None] = {}
    for path, found in by_path.items():
        data = spliced(inventory.snapshot.read(path), merged(rows.deletions(inventory, found)))
        is_script = any(inventory.rules.surfaces[entry.surface].read == "runs" for entry in found)
        contents[path] = script.without_empty_branches(data) if is_script else data
    return Draft(inventory.snapshot, contents | dict.fromkeys(files))


def _is_left(draft: Draft, use: Use) -> bool:
    return use.path not in draft.origins or use.token.encode() in draft.read(use.path)


def _uncommitted(snapshot: Snapshot, files: set[str], doomed: list[Entry]) -> list[str]:
    """The files and entries that git could not give back."""
    if not snapshot.git:
        return []
    changed = snapshot.git.uncommitted()
    found = changed & files
    suspects = [entry for entry in doomed if entry.path in changed]
    if suspects and (commit := snapshot.git.commit("HEAD")):
        head = of_commit(snapshot.git, commit)
        suspects = [entry for entry in suspects if not _is_in(head, entry, snapshot.read(entry.path))]
    return sorted(found | {entry.path for entry in suspects})


def _is_in(commit: Snapshot, entry: Entry, data: bytes) -> bool:
    """Whether a commit has all that would go with an entry. A checkout may have converted the line ends."""
    deleted = entries.deletion(data, entry.item.unit)
    text = data[deleted.start : deleted.end].replace(b"\r", b"").strip(b" \t\n,\\")
    return commit.is_file(entry.path) and text in commit.read(entry.path).replace(b"\r", b"")


def _without_shared_stems(footprint: Footprint, registrations: list[Entry], uses: list[Use]) -> list[Entry]:
    """An enumerator that is only named after the instruction stays while others use it."""
    needed = {
        use.token for use in uses if use.fit is Fit.STEM and use.is_code and not footprint.covers(registrations, use)
    }
    return [entry for entry in registrations if entry.item.text not in needed]


def _callers(inventory: Inventory, part: _Part, remaining: list[Use]) -> list[str]:
    """Code, in any language, that has the instruction, something that its files define, or one of those files."""
    target, footprint, _, uses = part
    staying = set(remaining)
    leaving = [use for use in uses if use not in staying and use.is_code and use.path.endswith(lexer.HEADERS)]
    defined = {target.old} | {use.token for use in leaving if use.fit is not Fit.STEM or use.path in footprint.files}
    registered = {entry.item.text for entry in footprint.entries if entry.name == target.old}

    # A script that only names one of its own tests is listed, and does not stop it.
    tests = {entry.name for entry in footprint.units if entry.path in inventory.snapshot.folders} - {target.old}

    def calls(use: Use) -> bool:
        if use.leaders and (use.is_code or (use.text.language == "cpp" and b"include" in use.before())):
            return any(leader.path in footprint.files for leader in use.leaders)
        if use.text.language in ("cpp", "python"):
            return use.is_code and use.token in defined | registered
        is_the_name = use.is_bare and use.fit is Fit.WORDS and not (inventory.rules.tests and use.token in tests)
        return use.text.language == "other" and is_the_name and not use.is_prose and not use.leaders

    first = {use.path: use for use in reversed(remaining) if calls(use)}
    return [f"{inventory.snapshot.where(path, use.start)}: {use.token}" for path, use in sorted(first.items())]


def _shifts(inventory: Inventory, doomed: list[Entry]) -> Iterator[str]:
    for surface in dict.fromkeys(
        each.surface for each in doomed if inventory.rules.surfaces[each.surface].read == "cpp-enum"
    ):
        gone = sorted((each for each in doomed if each.surface == surface), key=lambda each: each.start)
        items = inventory.items(surface)[gone[0].path]
        later = [
            item.text
            for item in items
            if item.start > gone[0].start and item.text not in inventory.rules.surfaces[surface].ignore
        ]
        if (shifted := len(later) - len(gone) + 1) > 0:
            yield (
                "Warning: enumerator values shift. "
                f"{shifted} after {gone[0].item.text} in {inventory.loaded.title(surface)} go down by {len(gone)}."
            )
