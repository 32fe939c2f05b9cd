"""Finds where a name is written, how it sits among its neighbours, and in what kind of text. It decides nothing."""

import re
from collections.abc import Iterable, Iterator

from ptorefactor.base import names
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax import svg
from ptorefactor.syntax.base import Span
from ptorefactor.syntax.encoded import is_encoded
from ptorefactor.usages import tokens
from ptorefactor.usages.corpus import Corpus, Text
from ptorefactor.usages.history import History
from ptorefactor.usages.model import CUT, Fit, Ground, Mode, Target, Use
from ptorefactor.usages.stems import Stems

_MOST_PIECES = 6


class Scan:
    """One name's uses. `known` are the names that exist, some of which may hold it."""

    def __init__(self, inventory: Inventory, corpus: Corpus, target: Target, known: Iterable[str]) -> None:
        self.inventory = inventory
        self.corpus = corpus
        self.target = target
        self.name = names.fold(target.old)
        self.known = {names.fold(name): name for name in sorted(known)}
        longer = [name for folded, name in self.known.items() if self.name in folded and folded != self.name]
        self._longer = [(name, names.fold(name).index(self.name)) for name in longer]  # with where ours is in each
        self.family = {folded for folded in self.known if folded.startswith(self.name) and folded != self.name}
        self.stems = Stems(inventory, corpus, target)
        is_symbol = target.mode is Mode.SYMBOL
        self._finder = names.finder("_".join(names.words(target.old)), "_-") if is_symbol else names.finder(target.old)
        self.uses = self._find()
        tokens.drop_escapes(self.uses)
        self.mark_grounds(self.uses)

    def _find(self) -> list[Use]:
        texts = self.corpus.holding(self.target.needle(self.inventory.rules.names.prefix))
        found = {(use.text, use.start): use for text in texts for use in self._spellings(text)}
        for label in self._split_labels() if self.target.mode is not Mode.SYMBOL else ():
            for piece in label.pieces:
                found.pop((label.text, piece.start), None)
            found[label.text, label.start] = label
        for use in self.stems.find(texts):
            place = use.text, use.start
            if place not in found or found[place].fit is not Fit.WORDS:
                found[place] = use
        return list(found.values())

    def mark_grounds(self, uses: list[Use]) -> None:
        histories: dict[Text, History] = {}
        for use in uses:
            if use.fit is Fit.INSIDE or use.fit is Fit.LONGER or use.is_name:
                continue
            if use.text not in histories:
                histories[use.text] = History(self.inventory, use.text, self.target)
            if is_encoded(use.text.data, use.start, use.end) and not use.is_code:
                use.ground = Ground.ENCODED
            elif histories[use.text].holds(use):
                use.ground = Ground.HISTORY

    def _spellings(self, text: Text) -> Iterator[Use]:
        for match in self._finder.finditer(text.lower):
            use = tokens.use_at(text, *match.span(), Fit.WORDS)
            use.fit = self._fit(use)
            if self.target.mode is Mode.SYMBOL:
                _take_underscores(use, self.target.old)
            yield use

    def _fit(self, use: Use) -> Fit:
        text, start, end = use.text, use.start, use.end
        if ("." in use.spelled or "-" in use.spelled) and use.is_code:
            return Fit.INSIDE  # a member access or a subtraction
        if any(self._is_in_longer_name(use, name, lead) for name, lead in self._longer):
            return Fit.LONGER
        starts = start == use.token_start or names.starts_word(text.data, start)
        ends = self._ends_word(text, start, end)
        if starts and ends:
            return Fit.PARTED if self._is_parted(use) else Fit.WORDS
        if use.spelled[-1].isupper() and text.data[end : end + 1].islower() and self._cuts_a_word(use):
            return Fit.INSIDE
        # One capital may stand before it, as in SplitM|TFOO.
        lone_capital = re.fullmatch(rb"[a-z0-9_][A-Z]", text.data[max(start - 2, 0) : start])
        return Fit.GLUED if starts or (ends and lone_capital and use.spelled[:2].isupper()) else Fit.INSIDE

    def _cuts_a_word(self, use: Use) -> bool:
        """Whether the last capital begins the next word, as the C of TFooCheck does for TFOOC."""
        is_plural = _is_plural(use.text.data, use.start, use.end)
        return not is_plural and (not use.spelled.isupper() or self.name[:-1] in self.known)

    def _ends_word(self, text: Text, start: int, end: int) -> bool:
        if not names.ends_word(text.data, end + _is_plural(text.data, start, end)):
            return False
        whole_words = self.inventory.rules.names.whole_words
        if not whole_words or not text.data[end : end + 1].isdigit():
            return True
        last_word = re.split(rb"[_.-]", text.lower[start:end])[-1] + text.lower[end : end + 4]
        return not re.match(whole_words.encode(), last_word)

    def _is_in_longer_name(self, use: Use, name: str, lead: int) -> bool:
        text = use.text
        separators = len(name) - len(names.fold(name)) if lead else 0
        for first in range(max(use.start - lead - separators, 0), use.start - lead + 1):
            match = names.finder(name).match(text.lower, first)
            if match and (not lead or names.starts_word(text.data, first)):
                # Glued on further, it is still the longer name's, unless that would cut one of our words.
                return self._ends_word(text, first, match.end()) or not self._ends_word(text, use.start, use.end)
        return False

    def _is_parted(self, use: Use) -> bool:
        rest = re.match(rb"(?:[_.][a-z0-9]{2,}){1,2}", use.text.lower[use.end : use.end + 60]) if self.family else None
        parts = re.split(r"[_.]", rest[0].decode().upper()) if rest else []
        return any(self.name + "".join(parts[:count]) in self.family for count in range(2, len(parts) + 1))

    def _split_labels(self) -> Iterator[Use]:
        old = re.escape(self.target.old[0]).encode()
        beginning = re.compile(rb"(?i)>%b\w{0,%d}</" % (old, len(self.target.old) - 1))
        for text in self.corpus.figures():
            if any(self.name.startswith(names.fold(piece[1:-2].decode())) for piece in beginning.findall(text.data)):
                for stack in svg.stacks(text.data):
                    yield from filter(None, (self._label(text, stack[first:]) for first in range(len(stack))))

    def _label(self, text: Text, pieces: list[Span]) -> Use | None:
        """The longest known name that starts at the first piece, if it begins with ours and takes more than one."""
        for count in range(min(len(pieces), _MOST_PIECES), 1, -1):
            parts = [piece.text for piece in pieces[:count]]
            whole = names.fold("".join(parts))
            if whole == self.name or whole in self.family:
                start, end = pieces[0].start, pieces[count - 1].start + len(parts[-1])
                fit = Fit.SPLIT if whole == self.name else Fit.LONGER
                return Use(text, start, end, fit, CUT.join(parts), "".join(parts), start, pieces=pieces[:count])
        return None


def _is_plural(data: bytes, start: int, end: int) -> bool:
    return data[end : end + 1] == b"s" and data[start:end].isupper() and names.ends_word(data, end + 1)


def _take_underscores(use: Use, old: str) -> None:
    """The underscores around a name such as `__foo` are part of it, where an identifier has just those."""
    lead, trail = len(old) - len(old.lstrip("_")), len(old) - len(old.rstrip("_"))
    if use.token == "_" * lead + use.spelled + "_" * trail:
        use.start, use.end, use.spelled = use.start - lead, use.end + trail, use.token
