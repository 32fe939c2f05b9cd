"""Turns the uses that change into a draft of the tree."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ptorefactor.base.edits import Edit, spliced
from ptorefactor.base.paths import lineage
from ptorefactor.syntax.base import decode, line_span
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.model import CUT, Use, Verdict

_ADORNMENT = re.compile(rb"([=~^\"'`#*+_<>:.-])\1{2,}(?=[ \t]*\r?\n?\Z)")


def changing(uses: Iterable[Use]) -> list[Use]:
    return [use for use in uses if use.verdict is Verdict.CHANGE]


def edits_of(use: Use) -> list[Edit]:
    if not use.pieces:
        return [Edit(use.start, use.end, use.replacement.encode())]
    parts = zip(use.pieces, use.replacement.split(CUT), strict=True)
    return [Edit(piece.start, piece.start + len(piece.text), part.encode()) for piece, part in parts]


def _underlines(text: Text, uses: list[Use]) -> Iterator[Edit]:
    """In reStructuredText, the lines above and below a title grow and shrink with it."""
    data, growth = text.data, defaultdict[tuple[int, int], int](int)
    for use in uses:
        growth[line_span(data, use.start)] += len(use.replacement) - len(use.spelled)
    for (start, end), more in growth.items():
        below = _ADORNMENT.match(data, end, line_span(data, end)[1])
        if below and len(below[0]) >= len(decode(data[start:end]).strip()):
            above = _ADORNMENT.match(data, line_span(data, start - 1)[0], start) if start else None
            for line in (above, below):
                if line and line[0] == below[0]:
                    yield Edit(*line.span(), line[1] * (len(line[0]) + more))


class Rewrite:
    """The effect of some uses, all of which change."""

    def __init__(self, uses: Iterable[Use]) -> None:
        self.by_text: defaultdict[Text, list[Use]] = defaultdict(list)
        for use in sorted(uses, key=lambda use: use.start):
            if use.replacement != use.spelled:
                self.by_text[use.text].append(use)
        self._names = {text.path: os.fsdecode(self.data(text)) for text in self.by_text if text.kind == "name"}

    def _edits(self, text: Text) -> list[Edit]:
        uses = self.by_text.get(text, [])
        edits = [edit for use in uses for edit in edits_of(use)]
        is_rst = text.kind == "content" and text.path.endswith(".rst")
        return sorted([*edits, *_underlines(text, uses)]) if is_rst else edits

    def data(self, text: Text) -> bytes:
        return spliced(text.data, self._edits(text))

    def part(self, text: Text, unit: tuple[int, int]) -> bytes:
        """One stretch of a text, rewritten."""
        inside = [edit for edit in self._edits(text) if unit[0] <= edit.start < unit[1]]
        return spliced(text.data[: unit[1]], inside)[unit[0] :]

    def tokens(self) -> Iterator[tuple[Use, str]]:
        """Each changed identifier with its new spelling. It may hold more than one change."""
        for uses in self.by_text.values():
            shared = defaultdict(list)
            for use in uses:
                shared[use.token_start].append(use)
            for start, (first, *others) in shared.items():
                if others:
                    edits = [
                        Edit(use.start - start, use.end - start, use.replacement.encode()) for use in shared[start]
                    ]
                    yield first, spliced(first.token.encode(), edits).decode()
                else:
                    yield first, first.new_token

    def spellings(self) -> dict[str, str]:
        """Each old spelling, with its usual new one."""
        pairs = Counter(
            (use.spelled, use.replacement) for uses in self.by_text.values() for use in uses if not use.pieces
        )
        return {old: new for (old, new), _ in reversed(pairs.most_common())}

    def path(self, path: str) -> str:
        return "/".join(reversed([self._names.get(part) or part.rpartition("/")[2] for part in lineage(path)]))

    def moves(self, snapshot: Snapshot) -> dict[str, str]:
        paths = {file for path in self._names for file in (snapshot.under(path) or [path])}
        return {path: self.path(path) for path in sorted(paths)}

    def folders(self, snapshot: Snapshot) -> dict[str, str]:
        """Each folder that moves, by its own name or by that of one above it."""
        paths = {folder for path in self.moves(snapshot) for folder in lineage(path) if folder in snapshot.folders}
        return {folder: self.path(folder) for folder in sorted(paths) if self.path(folder) != folder}

    def draft(self, snapshot: Snapshot) -> Draft:
        contents = {text.path: self.data(text) for text in self.by_text if text.kind != "name"}
        return Draft(snapshot, contents, self.moves(snapshot))

    def old_spellings(self, own: set[Use]) -> dict[tuple[str, str, int], str]:
        """Where each of `own` stands after the rewrite, and what stood there."""
        found = {}
        for text, uses in self.by_text.items():
            spelled = {use.start: use.spelled for use in uses if use in own}
            path, shift = self.path(text.path), 0
            for edit in self._edits(text):
                if edit.start in spelled:
                    found[path, text.kind, edit.start + shift] = spelled[edit.start]
                shift += len(edit.text) - (edit.end - edit.start)
        return found
