"""Moves a file or a folder, and mends what names it."""

import os
import posixpath
import re
from collections.abc import Iterator

from ptorefactor.base.edits import Edit, spliced
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Undecided
from ptorefactor.base.paths import STATE, join, lineage, portable
from ptorefactor.base.wording import listing, suggest
from ptorefactor.checks.engine import drift
from ptorefactor.codemods import verify
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.load import OWN_RULES, load
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.base import line_and_column
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot, is_too_large
from ptorefactor.usages import untracked
from ptorefactor.usages.corpus import Corpus, Text
from ptorefactor.usages.paths import Moves
from ptorefactor.write.plan import Plan


def move(inventory: Inventory, old: str, new: str, is_described: bool) -> Plan:
    """`old` and `new` are relative to the root."""
    snapshot, given = inventory.snapshot, _given(inventory, old, new)
    moves = Moves(inventory, given)
    files = {path: moves.of(path) for each in given for path in snapshot.under(each) or [each]}
    folders = {path: moves.of(path) for path in sorted(snapshot.folders) if moves.of(path) != path}
    verify.paths(snapshot, files, folders)
    contents = {path: os.fsencode(moves.link_target(path, target)) for path, target in snapshot.links.items()}
    contents = {path: target for path, target in contents.items() if target != snapshot.read(path)}
    undecided: list[Undecided] = []
    for text in _texts(inventory, given, files):
        found = list(moves.edits(text))
        undecided += [each for each in found if isinstance(each, Undecided)] + list(_imports(text, given))
        if edits := [each for each in found if isinstance(each, Edit)]:
            contents[text.path] = spliced(text.data, edits)
    record = Record(inventory.ledger.next_step, moved={portable(one): portable(other) for one, other in given.items()})
    draft = Draft(Draft(snapshot, contents, files), inventory.ledger.adding([record]))
    verify.symlinks(snapshot, draft, files)
    notes = list(_new_drift(inventory, draft)) if is_described else []
    left = untracked.holding(
        snapshot, [name for each in given if re.search(r"[a-zA-Z0-9]", name := posixpath.basename(each))]
    )
    return Plan(f"move {old} {new}", draft.changes(), undecided, notes=notes, untracked=left, folders=folders)


def _given(inventory: Inventory, old: str, new: str) -> dict[str, str]:
    """As with `mv`, a folder as NEW takes OLD in. A page's translation goes with it."""
    snapshot, is_folder = inventory.snapshot, new.endswith("/") and old not in inventory.snapshot.folders
    new = posixpath.normpath(new)
    if is_folder or new in snapshot.folders:
        new = join(new, posixpath.basename(old))
    _require_movable(snapshot, old, new)
    given = {old: new}
    is_page = old.endswith(".md") and new.endswith(".md") and inventory.language(old) == inventory.language(new)
    if is_page and snapshot.is_file(other := inventory.translation(old)):
        given[other] = inventory.translation(new)
    return given


def _require_movable(snapshot: Snapshot, old: str, new: str) -> None:
    for path in (old, new):
        if path == "." or path.split("/")[0] in ("..", "", STATE) or ".git" in path.lower().split("/"):
            raise Refusal(f"{path} is outside the repository's own files.")
    if not snapshot.exists(old):
        raise Refusal(f"git tracks no {old}.{suggest(old, snapshot.paths, 1, 0.9)}")
    if old in lineage(new):
        raise Refusal(f"{old} is there already." if old == new else f"{old} cannot move into itself.")
    if blocker := next((path for path in lineage(posixpath.dirname(new)) if path in snapshot.modes), None):
        raise Refusal(f"{blocker} is not a folder.")


def _texts(inventory: Inventory, given: dict[str, str], files: dict[str, str]) -> list[Text]:
    """Those that move, and those that have the name of something that does."""
    snapshot = inventory.snapshot
    corpus = Corpus(snapshot, inventory.rules.rename.exclude)
    words = [max(re.findall(r"[\w.-]+", posixpath.basename(old), re.ASCII), key=len, default="") for old in given]
    needles = [word.removesuffix(".py").lower().encode() for word in words]
    corpus.expect(needles)
    for needle in needles:
        corpus.refuse_oversized(needle)
        if wide := corpus.in_utf16(needle):
            raise Refusal(listing("these files have the name, but are in UTF-16. Save them as UTF-8:", wide))
    paths = {text.path for needle in needles for text in corpus.holding(needle) if text.kind == "content"}
    paths |= {path for path in (*files, OWN_RULES) if snapshot.is_file(path) and not corpus.is_excluded(path)}
    texts = [corpus.content(path) for path in sorted(paths)]
    return [text for text in texts if b"\0" not in text.data and not is_too_large(text.data)]


def _imports(text: Text, given: dict[str, str]) -> Iterator[Undecided]:
    """What a module is called depends on Python's search path, which no file tells."""
    for old in given if text.language == "python" else ():
        module = posixpath.basename(old).removesuffix(".py")
        for match in re.finditer(rb"(?m)^[ \t]*(?:from|import)\b.*\b%b\b" % re.escape(os.fsencode(module)), text.data):
            yield Undecided(module, text.path, line_and_column(text.data, match.start())[0], "it may import what moved")


def _new_drift(inventory: Inventory, draft: Draft) -> Iterator[str]:
    rules = draft.read(OWN_RULES) if inventory.loaded.source == OWN_RULES and draft.is_file(OWN_RULES) else None
    loaded = load(OWN_RULES, rules, inventory.facts.cache) if rules else inventory.loaded
    after = Inventory(draft, loaded, inventory.facts.cache)
    if new := drift.new_since(drift.findings_of(inventory), after):
        yield listing("After this move, `check` will report:", [f"{each.path}: {each.message}" for each in new])
