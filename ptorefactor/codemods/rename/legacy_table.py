"""Keeps the documentation's table of legacy names, and its migration sentences, true."""

import re
from collections.abc import Iterator

from ptorefactor.base.edits import Edit, merged, spliced
from ptorefactor.codemods import entries
from ptorefactor.inventory import legacy, placement
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.legacy import Mention
from ptorefactor.state.ledger import Hunk
from ptorefactor.syntax.base import line_span
from ptorefactor.syntax.markdown import table_text
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages.corpus import Corpus
from ptorefactor.usages.model import Mode, Target


def phrases(inventory: Inventory) -> list[bytes]:
    """In lower case, what a file with a table or a sentence has."""
    spec = inventory.rules.rename.legacy
    return [phrase.encode().lower() for phrase in spec.headers + spec.sentences] if spec else []


def files_of(inventory: Inventory, corpus: Corpus) -> list[str]:
    """The files that may have a table or a sentence."""
    corpus.expect(phrases(inventory))
    texts = [text for phrase in phrases(inventory) for text in corpus.holding(phrase)]
    return sorted({text.path for text in texts if text.kind == "content"})


def update(
    inventory: Inventory, paths: list[str], targets: list[Target], add_rows: bool
) -> tuple[dict[str, bytes], list[Hunk]]:
    """On the renamed tree: drop what now says "X became X", and add a row for each name that is newly retired."""
    spec, contents = inventory.rules.rename.legacy, {}
    hunks: list[Hunk] = []
    if not spec:
        return {}, []
    files = legacy.mentions_in(inventory, paths)
    returned = {each.new.text for found in files.values() for each in found if each.old.text == each.new.text}
    in_use = {target.new for target in targets}
    fresh = [
        each
        for each in targets
        if each.mode is Mode.NAME and each.namespace is None and each.old not in in_use and each.new not in returned
    ]
    for path, found in files.items():
        data = inventory.snapshot.read(path)
        rows = [each for each in found if each.cells]
        edits = [_row(inventory, path, data, rows[-1], target) for target in fresh] if rows and add_rows else []
        edits += [
            _drop(data, each, found, spec.joiner)
            for each in found
            if each.old.text == each.new.text and each.new.text in in_use
        ]
        if edits:
            contents[path] = spliced(data, merged(edits))
            hunks += _hunks(path, data, merged(edits))
    return contents, hunks


def _row(inventory: Inventory, path: str, data: bytes, last: Mention, target: Target) -> Edit:
    spec, pages = inventory.rules.rename.legacy, inventory.rules.pages
    keys = [key for key in (inventory.by_key(pages.reference) if pages else ()) if key[1] == inventory.fold(target.new)]
    summary = placement.mirrored(inventory, keys[0], spec.summary, path) if keys and spec else ""
    cells = [
        (last.old, target.old),
        (last.new, target.new),
        *zip(last.cells[2:], [table_text(summary), *[""] * len(last.cells)], strict=False),
    ]
    return entries.insertion(data, last.unit, entries.refilled(data, last.unit, cells))


def _drop(data: bytes, mention: Mention, all_mentions: list[Mention], joiner: str) -> Edit:
    start, end = line_span(data, mention.unit[0])
    clauses = [each for each in all_mentions if start <= each.unit[0] < end]
    if mention.cells or all(each.old.text == each.new.text for each in clauses):
        return entries.deletion(data, (start, start + len(data[start:end].rstrip())))
    index = clauses.index(mention)
    earlier, later = (clauses[index - 1], mention) if index else (mention, clauses[1])
    if not re.fullmatch(joiner.encode(), data[earlier.unit[1] : later.unit[0]]):
        return Edit(*mention.unit, b"")
    if index == len(clauses) - 1 > 1:  # the last joiner is the "and", which moves up
        previous = clauses[index - 2].unit[1]
        return Edit(previous, mention.unit[1], data[earlier.unit[1] : later.unit[0]] + data[slice(*earlier.unit)])
    return Edit(earlier.unit[1], mention.unit[1], b"") if index else Edit(mention.unit[0], later.unit[0], b"")


def _hunks(path: str, data: bytes, edits: list[Edit]) -> Iterator[Hunk]:
    """Each edit with the lines around it, by which it can be found again. Line ends are not part of it."""
    for edit in edits:
        start = line_span(data, max(edit.start - 1, 0))[0]
        end = line_span(data, max(edit.end - 1, start))[1]
        texts = data[start:end], data[start : edit.start] + edit.text + data[edit.end : end]
        yield Hunk(path, *(each.decode("utf-8", "replace").replace("\r\n", "\n").split("\n") for each in texts))


def restore(snapshot: Snapshot, hunks: list[Hunk]) -> Draft:
    """Take back the hunks that are still as they were left."""
    contents: dict[str, bytes] = {}
    for hunk in reversed(hunks):
        if snapshot.is_file(hunk.path):
            data = contents.get(hunk.path) or snapshot.read(hunk.path)
            for ending in (b"\n", b"\r\n"):
                was, now = (ending.join(map(str.encode, each)) for each in (hunk.was, hunk.now))
                if now and now in data:
                    contents[hunk.path] = data.replace(now, was, 1)
                    break
    return Draft(snapshot, contents)
