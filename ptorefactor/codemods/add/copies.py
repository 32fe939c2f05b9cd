"""Copies some of one instruction's files and entries under another name."""

import posixpath
import re
from collections import defaultdict

from ptorefactor.base import globs
from ptorefactor.base.edits import spliced
from ptorefactor.base.errors import Refusal, Unreadable
from ptorefactor.base.paths import lineage
from ptorefactor.base.wording import listing
from ptorefactor.codemods import counts, entries, verify
from ptorefactor.codemods.add import sibling
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.syntax import data
from ptorefactor.syntax.cpp import lexer, outline
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.facts import Reader
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.model import Use
from ptorefactor.usages.rewrite import Rewrite, changing
from ptorefactor.usages.scan import Scan
from ptorefactor.write.readable import require_readable


def copied(scan: Scan, footprint: Footprint, inventory: Inventory, key: Key, is_new: bool) -> tuple[Draft, list[str]]:
    """The tree with the copies, and the files that now describe the wrong behaviour."""
    snapshot, corpus, target = inventory.snapshot, scan.corpus, scan.target
    registrations = footprint.registrations(inventory)
    rewrite = Rewrite(_renamed_in_copies(inventory, changing(scan.uses), footprint, key))
    # A path whose name is undecided has no new name to be copied to.
    copies = {old: new for old in sorted(footprint.files) if corpus.has(old) and (new := rewrite.path(old)) != old}
    verify.copies(snapshot, copies)
    taken = Scan(inventory, corpus, target.reversed(), inventory.known_names()).uses if is_new else []
    verify.identifiers(snapshot, rewrite, taken)

    edits = defaultdict(list)
    for entry in registrations:
        text = corpus.content(entry.path)
        copy = _with_next_values(inventory, entry, rewrite.part(text, entry.item.unit))
        if inventory.rules.surfaces[entry.surface].read == "records":
            copy = data.without_anchors(copy)
        edits[entry.path].append(entries.insertion(text.data, _anchor(inventory, entry), copy))
    contents: dict[str, bytes | None] = {path: spliced(snapshot.read(path), each) for path, each in edits.items()}
    for old, new in copies.items():
        contents[new] = copy = _copy(inventory, rewrite, corpus.content(old), target.new)
        require_readable(new, snapshot.read(old), copy)
    draft = Draft(snapshot, contents, new_modes={new: snapshot.modes[old] for old, new in copies.items()})
    if dangling := [new for old, new in copies.items() if snapshot.resolve(old) and not draft.resolve(new)]:
        raise Refusal(listing("these would be symlinks into another backend. Give its --backend too:", dangling))
    unfinished = [new for old, new in copies.items() if snapshot.is_file(old)]
    unfinished += dict.fromkeys(entry.path for entry in registrations if _describes(inventory, entry))
    return counts.recounted(inventory, draft), unfinished


def _describes(inventory: Inventory, entry: Entry) -> bool:
    """Whether an entry says more than that its instruction exists."""
    is_definition = inventory.rules.surfaces[entry.surface].role == "definition"
    is_unnamed = bool(inventory.rules.surfaces[entry.surface].parallel_to)
    return (
        is_definition
        or is_unnamed
        or len(entry.item.cells) > 1
        or bool(entry.item.fields.keys() - {"list", "title", "disabled"})
    )


def _copy(inventory: Inventory, rewrite: Rewrite, text: Text, name: str) -> bytes:
    if text not in rewrite.by_text and text.language != "cpp":
        return inventory.snapshot.whole(text.path)
    headers, copy = inventory.rules.headers, rewrite.data(text)
    if not headers or text.language != "cpp" or not globs.matches(text.path, headers.library):
        return copy
    include = posixpath.relpath(text.path, posixpath.dirname(rewrite.path(text.path)) or ".")
    try:
        return sibling.fitted(copy, text.data, include, name, headers.attributes)
    except Unreadable as error:
        raise Refusal(f"{text.path} cannot be copied: {error}.") from None


def _renamed_in_copies(inventory: Inventory, uses: list[Use], footprint: Footprint, key: Key) -> list[Use]:
    """A copy goes on using the helpers and paths that are not copied with it."""
    registrations, units = footprint.registrations(inventory), {unit.path for unit in footprint.units}
    paths = {use for use in uses if use.is_name and not units.isdisjoint(lineage(use.path))}
    copied = {use for use in uses if not use.is_name and footprint.covers(registrations, use)}
    shared = _shared_helpers(uses, copied, footprint, registrations)
    own, elsewhere = _declared(inventory, footprint, key)

    def is_renamed(use: Use) -> bool:
        if use.leaders and use.leaders[0].is_name and len({leader in paths for leader in use.leaders}) == 1:
            return use.leaders[0] in paths
        is_copied_helper = use.token in own and use.path in footprint.files
        return use.token not in shared and (use.token not in elsewhere or is_copied_helper or not use.is_code)

    return [*paths, *filter(is_renamed, copied)]


def _shared_helpers(uses: list[Use], copied: set[Use], footprint: Footprint, registrations: list[Entry]) -> set[str]:
    """The identifiers that other headers use, and that nothing copied introduces."""
    in_headers = [use for use in uses if use.path.endswith(lexer.HEADERS) and use.is_code]
    starts = {(entry.path, entry.start) for entry in registrations}
    defined = {use.token for use in in_headers if use.path in footprint.files or (use.path, use.start) in starts}
    return {use.token for use in in_headers if use not in copied and not use.is_bare} - defined


def _declared(inventory: Inventory, footprint: Footprint, key: Key) -> tuple[set[str], set[str]]:
    """The helpers that the copied headers declare, and those that other headers do."""
    own: set[str] = set()
    others: set[str] = set()
    if headers := inventory.rules.headers:
        paths = [
            path for path in globs.select(sorted(footprint.changing), headers.library) if path.endswith(lexer.SUFFIXES)
        ]
        reader = Reader(outline.declarations, list[outline.Declaration], headers.attributes)
        for path, found in inventory.facts.many(reader, paths).items():
            (own if path in footprint.files else others).update(declaration.name for declaration in found)
        others -= {inventory.name(key), inventory.name(key) + headers.suffix}
    return own, others


def _anchor(inventory: Inventory, entry: Entry) -> entries.Unit:
    surfaces = inventory.rules.surfaces
    if not surfaces[surfaces[entry.surface].parallel_to or entry.surface].append:
        return entry.item.unit
    ignored = surfaces[entry.surface].ignore
    return [item for item in inventory.items(entry.surface)[entry.path] if item.text not in ignored][-1].unit


def _with_next_values(inventory: Inventory, model: Entry, copy: bytes) -> bytes:
    """Where a value must be unique, a number becomes one more than the highest. Any other is left to `check`."""
    for field in inventory.rules.surfaces[model.surface].unique:
        value = model.item.fields.get(field, "")
        numbers = [
            int(text)
            for each in inventory.entries(model.surface)
            if (text := each.item.fields.get(field, "")).isdecimal()
        ]
        places = list(re.finditer(rb"(?<![\w.])%b(?![\w.])" % re.escape(value.encode()), copy))
        if value.isdecimal() and len(places) == 1:
            copy = (
                copy[: places[0].start()] + str(max(numbers) + 1).zfill(len(value)).encode() + copy[places[0].end() :]
            )
    return copy
