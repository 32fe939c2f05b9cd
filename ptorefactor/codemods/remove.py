"""Retires an instruction from every surface."""

from collections import defaultdict
from collections.abc import Iterator

from ptorefactor.base.edits import merged, spliced
from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import listing
from ptorefactor.codemods import entries
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.shell import script
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot, of_commit
from ptorefactor.usages import engine, targets, untracked
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.model import Fit, Target, Use
from ptorefactor.write.plan import Plan


def remove(inventory: Inventory, name: str, all_namespaces: bool = False) -> Plan:
    snapshot, keys = inventory.snapshot, targets.lookup(inventory, name, all_namespaces)
    target = targets.find(inventory, name, False, all_namespaces)
    footprint = Footprint(inventory, keys, engine.find(inventory, target).uses)
    uses = [use for found in footprint.changing.values() for use in found]
    doomed = _without_shared_stems(footprint, footprint.registrations(inventory), uses)
    remaining = [use for use in uses if not footprint.covers(doomed, use)]
    if callers := _callers(inventory, target, footprint, uses, remaining):
        raise Refusal(listing(f"other code still uses {target.old}:", callers, most=40))
    if unsaved := _uncommitted(snapshot, footprint.files, doomed):
        title = f"removing {target.old} would delete work that is not committed, in:"
        raise Refusal(f"{listing(title, unsaved, most=40)}\nCommit or stash it first.")

    edits = defaultdict(list)
    for entry in doomed:
        edits[entry.path].append(entries.deletion(snapshot.read(entry.path), entry.item.unit))
    for path, edit in entries.resizings(inventory, doomed, -1):
        edits[path].append(edit)
    contents: dict[str, bytes | None] = {
        path: spliced(snapshot.read(path), merged(each)) for path, each in edits.items()
    }
    for path in {entry.path for entry in doomed if inventory.rules.surfaces[entry.surface].read == "runs"}:
        contents[path] = script.without_empty_branches(contents[path] or b"")
    contents |= dict.fromkeys(footprint.files)
    mentions = engine.listed((use for use in remaining if use.fit is not Fit.STEM), "it still mentions the instruction")
    left = sorted({use.path for use in remaining})
    record = Record(inventory.ledger.next_step, target.old, namespace=target.namespace or "", left=left)
    contents |= inventory.ledger.adding([record])
    draft = Draft(snapshot, contents)
    if dangling := [path for path in draft.links if snapshot.resolve(path) and not draft.resolve(path)]:
        raise Refusal(listing(f"these symlinks lead into {target.old}'s files:", dangling))
    return Plan(
        f"remove {name}",
        draft.changes(),
        mentions,
        notes=list(_shifts(inventory, doomed)),
        untracked=untracked.holding(snapshot, [target.old]),
    )


def _uncommitted(snapshot: Snapshot, files: set[str], doomed: list[Entry]) -> list[str]:
    """The files and entries that git could not give back."""
    if not snapshot.git:
        return []
    changed = snapshot.git.uncommitted()
    found = changed & files
    suspects = [entry for entry in doomed if entry.path in changed]
    if suspects and snapshot.git.commit("HEAD"):
        head = of_commit(snapshot.git, "HEAD")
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


def _callers(
    inventory: Inventory, target: Target, footprint: Footprint, uses: list[Use], remaining: list[Use]
) -> list[str]:
    """Code, in any language, that has the instruction, something that its files define, or one of those files."""
    staying = set(remaining)
    leaving = [use for use in uses if use not in staying and use.is_code and use.path.endswith(lexer.HEADERS)]
    defined = {target.old} | {use.token for use in leaving if use.fit is not Fit.STEM or use.path in footprint.files}
    registered = {entry.item.text for entry in footprint.entries if entry.name == target.old}

    def calls(use: Use) -> bool:
        if use.leaders and (b"include" in use.before() or use.is_code):
            return any(leader.path in footprint.files for leader in use.leaders)
        if use.text.language in ("cpp", "python"):
            return use.is_code and use.token in defined | registered
        is_the_name = use.is_bare and use.fit is Fit.WORDS
        return use.text.language == "other" and is_the_name and not use.is_prose and not use.leaders

    first = {use.path: use for use in reversed(remaining) if calls(use)}
    return [f"{inventory.snapshot.where(path, use.start)}: {use.token}" for path, use in sorted(first.items())]


def _shifts(inventory: Inventory, doomed: list[Entry]) -> Iterator[str]:
    for surface in dict.fromkeys(
        each.surface for each in doomed if inventory.rules.surfaces[each.surface].read == "cpp-enum"
    ):
        gone = [each for each in doomed if each.surface == surface]
        items = inventory.items(surface)[gone[0].path]
        later = [
            item.text
            for item in items
            if item.start > gone[0].start and item.text not in inventory.rules.surfaces[surface].ignore
        ]
        if shifted := len(later) - len(gone) + 1:
            yield (
                "Warning: enumerator values shift. "
                f"{shifted} after {gone[0].item.text} in {inventory.loaded.title(surface)} go down by {len(gone)}."
            )
