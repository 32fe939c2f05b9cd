"""Registers a new instruction wherever another is registered."""

import posixpath
from collections import defaultdict

from ptorefactor.base import globs
from ptorefactor.base.edits import spliced
from ptorefactor.base.errors import Refusal, Unreadable
from ptorefactor.base.paths import lineage
from ptorefactor.base.wording import listing
from ptorefactor.codemods import entries, sibling, verify
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.cpp import lexer, outline
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.facts import Reader
from ptorefactor.usages import follow, matcher, targets, untracked
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.matcher import Choices, Match
from ptorefactor.usages.occurrences import Target
from ptorefactor.usages.rewrite import Rewrite
from ptorefactor.write.plan import Plan
from ptorefactor.write.readable import require_readable


def add(inventory: Inventory, name: str, like: str, camel: str | None = None) -> Plan:
    snapshot, keys = inventory.snapshot, targets.lookup(inventory, like, all_namespaces=False)
    target = targets.find(inventory, like, symbol=False, all_namespaces=False)
    target.new = name
    targets.require_valid(inventory, name)
    targets.require_free(inventory, [Target("", name)])
    targets.choose_camel(inventory, [target], {"": camel} if camel else {})
    corpus = matcher.corpus_of(inventory)
    (match,) = matcher.match(inventory, corpus, [target], Choices())
    verify.pasting(match.scanner)
    footprint = Footprint(inventory, keys, match)
    registrations = footprint.registrations(inventory)
    _keep_what_is_shared(match, footprint, registrations)
    _keep_helpers_declared_elsewhere(inventory, match, footprint, keys[0])
    follow.follow_paths(corpus, match.found, set())
    rewrite = Rewrite(match.found)
    # A path whose name is undecided has no new name to be copied to.
    copies = {old: new for old in sorted(footprint.files) if corpus.has(old) and (new := rewrite.path(old)) != old}
    verify.copies(snapshot, copies)
    verify.identifiers(
        snapshot,
        rewrite,
        matcher.scan(inventory, corpus, Target(name, mode=target.mode), inventory.known_names()).found,
    )

    edits = defaultdict(list)
    for entry in registrations:
        text = corpus.content(entry.path)
        edits[entry.path].append(
            entries.insertion(text.data, _anchor(inventory, entry), rewrite.part(text, entry.item.unit))
        )
    for path, edit in entries.resizings(inventory, registrations, +1):
        edits[path].append(edit)
    contents: dict[str, bytes | None] = {path: spliced(snapshot.read(path), each) for path, each in edits.items()}
    for old, new in copies.items():
        contents[new] = copy = _copy(inventory, rewrite, corpus.content(old), name)
        require_readable(new, snapshot.read(old), copy)
    if name in inventory.ledger.retired():
        contents |= inventory.ledger.adding([Record(inventory.ledger.next_step, new=name)])
    draft = Draft(snapshot, contents, new_modes={new: snapshot.modes[old] for old, new in copies.items()})
    checklist = _checklist(inventory, target, copies, registrations)
    left = untracked.holding(snapshot, [target.old])
    return Plan(f"add {name} --like {like}", draft.changes(), notes=[checklist], untracked=left)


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


def _keep_what_is_shared(match: Match, footprint: Footprint, registrations: list[Entry]) -> None:
    """A copy goes on using the helpers and paths that are not copied with it."""
    changing = [use for use in match.found if use.verdict == "change"]
    copied = {use for use in changing if use.text.kind != "name" and footprint.covers(registrations, use)}
    in_headers = [use for use in changing if use.text.path.endswith((".h", ".hpp")) and use.text.is_code(use.start)]
    starts = {(each.path, each.start) for each in registrations}
    defined = {
        use.token for use in in_headers if use.text.path in footprint.files or (use.text.path, use.start) in starts
    }
    shared = {use.token for use in in_headers if use not in copied and not use.is_bare} - defined
    units = {each.path for each in footprint.units}
    for use in changing:
        is_copied = not units.isdisjoint(lineage(use.text.path)) if use.text.kind == "name" else use in copied
        if not is_copied or (use.token in shared and use.text.kind != "name"):
            use.settle("keep")


def _keep_helpers_declared_elsewhere(inventory: Inventory, match: Match, footprint: Footprint, key: Key) -> None:
    """A helper gets a new name only where its declaration is copied too."""
    headers = inventory.rules.headers
    if not headers:
        return
    paths = [
        path for path in globs.select(sorted(footprint.changing), headers.library) if path.endswith(lexer.SUFFIXES)
    ]
    reader = Reader(outline.declarations, list[outline.Declaration], headers.attributes)
    own: set[str] = set()
    others: set[str] = set()
    for path, found in inventory.facts.many(reader, paths).items():
        (own if path in footprint.files else others).update(each.name for each in found)
    others -= {inventory.name(key), inventory.name(key) + headers.suffix}
    for use in match.found:
        is_copied = use.token in own and use.text.path in footprint.files
        if use.token in others and not is_copied and use.text.is_code(use.start):
            use.settle("keep")


def _anchor(inventory: Inventory, entry: Entry) -> entries.Unit:
    if not inventory.rules.surfaces[entry.surface].append:
        return entry.item.unit
    ignored = inventory.rules.surfaces[entry.surface].ignore
    return [item for item in inventory.items(entry.surface)[entry.path] if item.text not in ignored][-1].unit


def _checklist(inventory: Inventory, target: Target, copies: dict[str, str], registrations: list[Entry]) -> str:
    def describes(entry: Entry) -> bool:
        spec = inventory.rules.surfaces[entry.surface]
        return (
            spec.role == "definition"
            or len(entry.item.cells) > 1
            or bool(entry.item.fields.keys() - {"list", "title", "disabled"})
        )

    files = [new for old, new in copies.items() if inventory.snapshot.is_file(old)]
    files += dict.fromkeys(entry.path for entry in registrations if describes(entry))
    if not files and not registrations:
        raise Refusal(f"{target.old} has nothing to copy.")
    title = (
        f"These still describe {target.old}'s behaviour. Make them {target.new}'s, "
        "then run `ptorefactor check --since HEAD`:"
    )
    return listing(title, (f"[ ] {path}" for path in files), most=len(files))
