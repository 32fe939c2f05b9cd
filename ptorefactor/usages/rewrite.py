"""Turns decided occurrences into a draft of the tree."""

import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise

from ptorefactor.base import names
from ptorefactor.base.edits import Edit, spliced
from ptorefactor.base.paths import lineage
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.occurrences import CUT, Occurrence, Target


def replacement(use: Occurrence, target: Target, prefix: str) -> str:
    """The new name, in the style of one occurrence of the old."""
    old, new, camel = target.old, target.new, target.camel
    if target.mode in ("exact", "case"):
        return _cut(new, use)
    if target.mode == "symbol":
        if use.spelled == old.strip("_"):
            return new.strip("_")
        return names.respell(use.spelled, "_".join(names.words(old)), "_".join(names.words(new)), camel, "")
    if use.shape in ("stem", "pasted"):
        lead = len(new) - len(names.stem(new, prefix))
        if use.stem and use.stem.when == "path" and use.spelled.istitle():
            return new[lead:].capitalize()
        return names.respell(
            use.spelled, names.stem(old, prefix), new[lead:], camel[lead:][:1].upper() + camel[lead + 1 :], ""
        )
    return _cut(names.respell(use.spelled.replace(CUT, ""), old, new, camel, prefix), use)


def _cut(label: str, use: Occurrence) -> str:
    """Share a label out among the pieces of the old one, so that each still fits its line."""
    count = len(use.pieces) or 1
    return CUT.join(
        label[left:right] for left, right in pairwise(-(-len(label) * index // count) for index in range(count + 1))
    )


def new_token(use: Occurrence) -> str:
    if use.pieces:
        return use.replacement.replace(CUT, "")
    return use.token[: use.start - use.token_start] + use.replacement + use.token[use.end - use.token_start :]


def _edits(use: Occurrence) -> Iterator[Edit]:
    if not use.pieces:
        yield Edit(use.start, use.end, use.replacement.encode())
    for piece, part in zip(use.pieces, use.replacement.split(CUT) if use.pieces else [], strict=True):
        yield Edit(piece.start, piece.start + len(piece.text), part.encode())


class Rewrite:
    """The effect of all occurrences that change."""

    def __init__(self, found: list[Occurrence]) -> None:
        self.by_text: defaultdict[Text, list[Occurrence]] = defaultdict(list)
        for each in sorted(found, key=lambda each: each.start):
            if each.verdict == "change" and each.replacement != each.spelled:
                self.by_text[each.text].append(each)
        self._names = {text.path: os.fsdecode(self.data(text)) for text in self.by_text if text.kind == "name"}

    def data(self, text: Text) -> bytes:
        return spliced(text.data, (edit for each in self.by_text.get(text, ()) for edit in _edits(each)))

    def part(self, text: Text, unit: tuple[int, int]) -> bytes:
        """One stretch of a text, rewritten."""
        inside = [
            edit for each in self.by_text.get(text, ()) if unit[0] <= each.start < unit[1] for edit in _edits(each)
        ]
        return spliced(text.data[: unit[1]], inside)[unit[0] :]

    def tokens(self) -> Iterator[tuple[Occurrence, str]]:
        """Each changed occurrence with its whole new token, which may hold other changes too."""
        for uses in self.by_text.values():
            shared = defaultdict(list)
            for each in uses:
                shared[each.token_start].append(each)
            for start, group in shared.items():
                edits = [Edit(each.start - start, each.end - start, each.replacement.encode()) for each in group]
                yield (
                    group[0],
                    spliced(group[0].token.encode(), edits).decode() if len(group) > 1 else new_token(group[0]),
                )

    def path(self, path: str) -> str:
        return "/".join(reversed([self._names.get(each) or each.rpartition("/")[2] for each in lineage(path)]))

    def moves(self, snapshot: Snapshot) -> dict[str, str]:
        paths = {each for path in self._names for each in (snapshot.under(path) or [path])}
        return {path: self.path(path) for path in sorted(paths)}

    def folders(self, snapshot: Snapshot) -> dict[str, str]:
        """Each folder that moves, by its own name or by that of one above it."""
        paths = {folder for path in self.moves(snapshot) for folder in lineage(path) if folder in snapshot.folders}
        return {folder: self.path(folder) for folder in sorted(paths) if self.path(folder) != folder}

    def draft(self, snapshot: Snapshot) -> Draft:
        contents = {text.path: self.data(text) for text in self.by_text if text.kind != "name"}
        return Draft(snapshot, contents, self.moves(snapshot))

    def old_spellings(self, own: set[Occurrence]) -> dict[tuple[str, str, int], str]:
        """Where each of `own` stands after the rewrite, and what stood there."""
        found = {}
        for text, uses in self.by_text.items():
            path = self.path(text.path)
            shifts = accumulate((len(each.replacement) - len(each.spelled) for each in uses), initial=0)
            found.update(
                {
                    (path, text.kind, each.start + shift): each.spelled
                    for each, shift in zip(uses, shifts, strict=False)
                    if each in own
                }
            )
        return found
