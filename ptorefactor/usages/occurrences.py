"""Finds where a name is written, and how it sits among its neighbours. It decides nothing."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base import names
from ptorefactor.rules.schema import Rules, Stem
from ptorefactor.syntax import svg
from ptorefactor.syntax.base import Span
from ptorefactor.syntax.cpp import lexer, macros
from ptorefactor.usages.corpus import Corpus, Text

CUT = "|"  # between the pieces of a label that a figure cuts up
_WORD_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
_REST_OF_WORD = re.compile(rb"\w*")
_OPEN_MACRO = re.compile(rb"\b([A-Z_][A-Z0-9_]*)\s*\((?:[^();]*,)?\s*\Z")
_FLAG = re.compile(rb"(?<![\w-])-\Z")
_LONGEST_TOKEN = 400


class Target(Struct, eq=False):
    """One name to look for, and what it is to become."""

    old: str
    new: str = ""
    camel: str = ""
    namespace: str | None = None  # set when a namesake in another namespace must stay
    mode: str = "name"  # name; symbol (whole identifiers only); exact (and only this spelling); case (only letter case)

    def needle(self, prefix: str) -> bytes:
        if self.mode == "symbol":
            return names.needle("_".join(names.words(self.old)))
        return names.needle(names.stem(self.old, prefix) if self.mode == "name" else self.old)

    def reversed(self) -> "Target":
        return replace(self, old=self.new, new=self.old)


class Occurrence(Struct, eq=False, gc=False):
    text: Text
    start: int
    end: int
    shape: (
        str  # clean, glued, split, stem, pasted, anchor, misspelt; or inside, longer or parted, which belong to others
    )
    spelled: str
    token: str
    token_start: int
    pieces: list[Span] = []
    stem: Stem | None = None
    verdict: str = "keep"  # change, keep or undecided
    reason: str = ""
    replacement: str = ""

    @property
    def is_bare(self) -> bool:
        return self.token == self.spelled

    def before(self, most: int = 200) -> bytes:
        """The text of the line before the token."""
        return self.text.data[max(self.token_start - most, 0) : self.token_start].rpartition(b"\n")[2]

    def after(self, most: int = 200) -> bytes:
        end = self.token_start + len(self.token)
        return self.text.data[end : end + most].partition(b"\n")[0]

    def settle(self, verdict: str, reason: str = "") -> None:
        self.verdict, self.reason = verdict, reason


def at(text: Text, start: int, end: int, shape: str) -> Occurrence:
    data = text.data
    lead = data[max(start - _LONGEST_TOKEN, 0) : start]
    first = start - len(lead) + len(lead.rstrip(_WORD_BYTES))
    if first < start and data[first] == ord("D") and _FLAG.search(data[max(first - 2, 0) : first]):
        first += 1  # the macro that a compiler's -D defines
    rest = _REST_OF_WORD.match(data, end, end + _LONGEST_TOKEN)
    token = data[first : rest.end() if rest else end].decode()
    return Occurrence(text, start, end, shape, data[start:end].decode(), token, first)


def ends_with_plural(data: bytes, start: int, end: int) -> bool:
    return data[start:end].isupper() and data[end : end + 1] == b"s" and names.ends_word(data, end + 1)


class Scanner:
    def __init__(self, corpus: Corpus, rules: Rules, known: set[str], target: Target) -> None:
        self.corpus = corpus
        self.rules = rules
        self.target = target
        self.known = {names.fold(name) for name in known}
        self.name = names.fold(target.old)
        self.stem = names.stem(target.old, rules.names.prefix)
        self.longer = sorted(name for name in known if self.name in names.fold(name) and names.fold(name) != self.name)
        self.family = [name for name in self.longer if names.fold(name).startswith(self.name)]
        self.pasted: set[str] = set()  # other identifiers that a macro builds from the stem
        self.pasting_macros: set[str] = set()
        self.definers: set[Text] = set()  # of those macros

    def scan(self) -> list[Occurrence]:
        texts = self.corpus.holding(self.target.needle(self.rules.names.prefix))
        if self.target.mode in ("symbol", "exact"):
            return [each for text in texts for each in self._whole(text)]
        found = {(each.text, each.start): each for text in texts for each in self._spellings(text)}
        for stack in self._split_labels():
            for piece in stack.pieces:
                found.pop((stack.text, piece.start), None)
            found[stack.text, stack.start] = stack
        for each in [*self._pastes(texts), *self._stems(texts)] if self.target.mode == "name" else ():
            place = each.text, each.start
            if place not in found or found[place].shape != "clean":
                found[place] = each
        return list(found.values())

    def _whole(self, text: Text) -> Iterator[Occurrence]:
        if self.target.mode == "exact":
            matches = re.finditer(re.escape(self.target.old.encode()), text.data)
        else:
            matches = re.finditer("[_-]?".join(names.words(self.target.old)).lower().encode(), text.lower)
        lead, trail = (
            len(self.target.old) - len(each("_")) for each in (self.target.old.lstrip, self.target.old.rstrip)
        )
        for match in matches:
            found = at(text, *match.span(), "clean")
            whole = "_" * lead + found.spelled + "_" * trail if self.target.mode == "symbol" else found.spelled
            if found.token == whole and not ("-" in found.spelled and text.is_code(found.start)):
                yield found

    def _spellings(self, text: Text) -> Iterator[Occurrence]:
        for match in names.finder(self.target.old).finditer(text.lower):
            found = at(text, *match.span(), "")
            found.shape = self._shape(found)
            yield found

    def _shape(self, found: Occurrence) -> str:
        text, start, end = found.text, found.start, found.end
        if "_" in self.target.old and not found.spelled.replace("_", "").isalnum() and text.is_code(start):
            return "inside"  # a member access or a subtraction
        if any(self._longer_name_at(text, start, name) for name in self.longer):
            return "longer"
        if text.language == "prose" and re.search(rb"\]\([^\s()]*#[^\s()]*\Z", found.before()):
            return "anchor"
        starts, ends = start == found.token_start or names.starts_word(text.data, start), self._ends(text, start, end)
        if starts and ends:
            return "parted" if self._is_parted(text, end) else "clean"
        if found.spelled[-1].isupper() and text.data[end : end + 1].islower() and self._cuts_a_word(found):
            return "inside"
        # One capital may stand before it, as in SplitM|TFOO.
        lone_capital = (
            re.fullmatch(rb"[a-z0-9_][A-Z]", text.data[max(start - 2, 0) : start]) and found.spelled[:2].isupper()
        )
        return "glued" if starts or (ends and lone_capital) else "inside"

    def _cuts_a_word(self, found: Occurrence) -> bool:
        """Whether the last capital begins the next word, as the C of TFooCheck does for TFOOC."""
        return not ends_with_plural(found.text.data, found.start, found.end) and (
            not found.spelled.isupper() or self.name[:-1] in self.known
        )

    def _ends(self, text: Text, start: int, end: int) -> bool:
        if not names.ends_word(text.data, end + ends_with_plural(text.data, start, end)):
            return False
        whole_words = self.rules.names.whole_words
        last_word = re.split(rb"[_.-]", text.lower[start:end])[-1] + text.lower[end : end + 4]
        return not (whole_words and text.data[end : end + 1].isdigit() and re.match(whole_words.encode(), last_word))

    def _longer_name_at(self, text: Text, start: int, name: str) -> bool:
        lead = names.fold(name).index(self.name)
        for first in range(max(start - lead - name.count("_"), 0), start - lead + 1) if lead else [start]:
            match = names.finder(name).match(text.lower, first)
            if match and (not lead or names.starts_word(text.data, first)):
                # Glued on further, it is still the longer name's, unless that would cut one of our words.
                return self._ends(text, first, match.end()) or not self._ends(text, start, self._end_at(text, start))
        return False

    def _end_at(self, text: Text, start: int) -> int:
        match = names.finder(self.target.old).match(text.lower, start)
        return match.end() if match else start

    def _is_parted(self, text: Text, end: int) -> bool:
        """Whether the words that follow make a longer instruction, which is usually written as one word."""
        rest = re.match(rb"(?:[_.][a-z0-9]{2,}){1,2}", text.lower[end : end + 60]) if self.family else None
        parts = re.split(r"[_.]", rest[0].decode()) if rest else []
        return any(names.fold(self.name + "".join(parts[:count])) in self.known for count in range(2, len(parts) + 1))

    def _split_labels(self) -> Iterator[Occurrence]:
        beginning = re.compile(
            rb"(?i)>(?:%b)</" % b"|".join(self.target.old[:cut].encode() for cut in range(1, len(self.target.old) + 1))
        )
        for text in self.corpus.figures():
            for stack in svg.stacks(text.data) if beginning.search(text.data) else ():
                for first in range(len(stack)):
                    runs = [stack[first:last] for last in range(min(len(stack), first + 6), first, -1)]
                    run = next(
                        (each for each in runs if names.fold("".join(piece.text for piece in each)) in self.known), []
                    )
                    whole = "".join(piece.text for piece in run)
                    if len(run) > 1 and names.fold(whole).startswith(self.name):
                        shape = "split" if names.fold(whole) == self.name else "longer"
                        start, end = run[0].start, run[-1].start + len(run[-1].text)
                        yield Occurrence(
                            text, start, end, shape, CUT.join(piece.text for piece in run), whole, start, run
                        )

    def _pastes(self, texts: list[Text]) -> Iterator[Occurrence]:
        """Arguments from which a macro builds the name, as in `T##argument`."""
        prefix = self.target.old[: len(self.target.old) - len(self.stem)]
        for text in self._definers(texts) if prefix else ():
            if re.search(rb"(?i:%b)\s*##" % prefix.encode(), text.code):
                for directive in lexer.directives(text.data, text.code):
                    pastes = list(macros.pastes(directive.text)) if directive.kind == "define" else []
                    for position in {each for lead, each in pastes if self._ends_with_prefix(lead, prefix)}:
                        self.definers.add(text)
                        leads = [lead for lead, each in pastes if each == position]
                        yield from self._arguments(texts, macros.name_of(directive.text), position, leads)

    def _definers(self, texts: list[Text]) -> list[Text]:
        """The files that may define a macro which is called with the stem."""
        argument = re.compile(rb"%b(?<!\w%b)\s*[,)]" % ((self.stem.lower().encode(),) * 2))
        callers: dict[bytes, list[Text]] = {}
        for text in (each for each in texts if each.language == "cpp"):
            for match in argument.finditer(text.lower):
                if call := _OPEN_MACRO.search(text.data, max(match.start() - 200, 0), match.start()):
                    callers.setdefault(call[1], []).append(text)
        found = []
        for macro, users in callers.items():
            at_home = [each for each in users if re.search(rb"define\s+%b\(" % macro, each.data)]
            found += at_home if at_home == users else self.corpus.holding(b"##")
        return [text for text in dict.fromkeys(found) if text.language == "cpp" and b"##" in text.data]

    @staticmethod
    def _ends_with_prefix(lead: str, prefix: str) -> bool:
        return lead.upper().endswith(prefix.upper()) and names.starts_word(lead.encode(), len(lead) - len(prefix))

    def _arguments(self, texts: list[Text], macro: str, position: int, leads: list[str]) -> Iterator[Occurrence]:
        earlier = rb"(?:(?:[^(),]|\([^()]*\))*,){%d}" % position
        call = re.compile(
            rb"%b(?<!\w%b)\s*\(%b\s*((?i:%b))\s*[,)]" % (macro.encode(), macro.encode(), earlier, self.stem.encode())
        )
        for text in texts:
            for match in call.finditer(text.data):
                self.pasting_macros.add(macro)
                self.pasted.update(lead + match[1].decode() for lead in leads)
                yield at(text, *match.span(1), "pasted")

    def _stems(self, texts: list[Text]) -> Iterator[Occurrence]:
        stem, prefix = names.finder(self.stem).pattern, self.rules.names.prefix
        built = [each[: -len(self.stem)] + "{stem}" for each in sorted(self.pasted) if names.fold(each) != self.name]
        shapes = [
            *self.rules.rename.stems,
            *(Stem(shape=each) for each in built if not each.upper().endswith(prefix.upper() + "{STEM}")),
        ]
        for shape in shapes:
            lead, _, trail = shape.shape.partition("{stem}")
            pattern = re.compile(
                b"%b(%b)%b" % (re.escape(lead.lower().encode()), stem, re.escape(trail.lower().encode()))
            )
            for text in texts:
                for match in pattern.finditer(text.lower):
                    found = at(text, *match.span(1), "stem")
                    found.stem = shape
                    whole = lead + found.spelled + trail
                    if found.token == whole or (shape.when == "path" and found.token.startswith(whole + "_")):
                        yield found
