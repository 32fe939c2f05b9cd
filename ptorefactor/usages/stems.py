"""Finds a name's stem, which is the name without its prefix: where a macro pastes it, or in a declared shape."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ptorefactor.base import names
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.rules.schema import Stem
from ptorefactor.syntax.base import decode
from ptorefactor.syntax.cpp import lexer, macros
from ptorefactor.usages.corpus import Corpus, Text
from ptorefactor.usages.model import Fit, Mode, Target, Use
from ptorefactor.usages.tokens import use_at

_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+\((?:[^\n\\]|\\\r?\n|\\)*)")
_OPEN_MACRO = re.compile(rb"\b([A-Z_][A-Z0-9_]*)\s*\((?:[^();]*,)?\s*\Z")


def argument_for(name: str, shape: str) -> str:
    """What `{stem}` must be for a pasted shape to spell a name, or "" if it cannot."""
    lead, _, trail = shape.partition("{stem}")
    fits = (lead or trail) and name.startswith(lead) and name.endswith(trail)
    return name[len(lead) : len(name) - len(trail)] if fits else ""


def _pasting_definitions(text: Text) -> list[str]:
    if text.language != "cpp":
        return []
    pasting = [lexer.code_only(match[1]) for match in _DEFINE.finditer(text.data) if b"##" in match[1]]
    return [decode(definition).replace("\\", " ") for definition in pasting]


def _arguments(texts: list[Text], macro: str, position: int, pattern: bytes) -> Iterator[Use]:
    """Where a macro is called with `pattern` as its whole argument at one position."""
    earlier, name = rb"(?:(?:[^(),]|\([^()]*\))*,){%d}" % position, macro.encode()
    call = re.compile(rb"%b(?<!\w%b)\s*\(%b\s*(%b)\s*[,)]" % (name, name, earlier, pattern))
    for text in texts:
        for match in call.finditer(text.data):
            if not text.data[max(match.start() - 20, 0) : match.start()].rstrip().endswith(b"define"):
                yield use_at(text, *match.span(1), Fit.PASTED)


class Stems:
    def __init__(self, inventory: Inventory, corpus: Corpus, target: Target) -> None:
        self._inventory = inventory
        self._corpus = corpus
        self._target = target
        self._name = names.fold(target.old)
        self._stem = names.stem(target.old, inventory.rules.names.prefix)
        self._prefix = target.old[: len(target.old) - len(self._stem)]
        self.pasted: set[str] = set()  # every identifier that a macro builds from the stem
        self.macros: set[str] = set()  # those that build the name
        self.definers: set[str] = set()  # the files that define them

    def find(self, texts: list[Text]) -> list[Use]:
        if self._target.mode in (Mode.SYMBOL, Mode.EXACT):
            return list(self._parts())
        if self._target.mode is not Mode.NAME:
            return []
        pastes = list(self._pastes(texts)) if self._prefix else []
        return [*pastes, *self._shapes(texts), *self._entries()]

    def _parts(self) -> Iterator[Use]:
        """For a name with no prefix in the rules: arguments to which a macro pastes the rest of it."""
        shapes: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        for text in self._corpus.holding(b"##"):
            for definition in _pasting_definitions(text):
                for shape, position in macros.shapes(definition):
                    shapes[macros.name_of(definition), position].add(shape)
                    if argument_for(self._target.old, shape):
                        self.definers.add(text.path)
        fitting = [
            (macro, position, shape)
            for (macro, position), built in shapes.items()
            for shape in sorted(built)
            if argument_for(self._target.old, shape)
        ]
        self._corpus.expect(macro.lower().encode() for macro, _, _ in fitting)
        for macro, position, shape in fitting:
            callers = [text for text in self._corpus.holding(macro.lower().encode()) if text.language == "cpp"]
            for use in _arguments(callers, macro, position, re.escape(argument_for(self._target.old, shape).encode())):
                use.stem = Stem(shape=shape, when="always" if len(shapes[macro, position]) == 1 else "sole-user")
                yield use

    def _pastes(self, texts: list[Text]) -> Iterator[Use]:
        """Arguments from which a macro builds the name, as in `T##argument`."""
        stem = b"(?i:%b)" % re.escape(self._stem.encode())
        for text in self._may_define(texts):
            for definition in _pasting_definitions(text):
                pastes = [(shape.partition("{")[0], position) for shape, position in macros.shapes(definition)]
                for position in {position for lead, position in pastes if self._ends_with_prefix(lead)}:
                    self.definers.add(text.path)
                    for use in _arguments(texts, macros.name_of(definition), position, stem):
                        self.macros.add(macros.name_of(definition))
                        self.pasted.update(lead + use.spelled for lead, other in pastes if lead and other == position)
                        yield use

    def _may_define(self, texts: list[Text]) -> list[Text]:
        """The files that may define a macro which is called with the stem."""
        argument = re.compile(rb"%b(?<!\w%b)\s*[,)]" % ((re.escape(self._stem.lower().encode()),) * 2))
        callers: dict[bytes, list[Text]] = {}
        for text in texts:
            for match in argument.finditer(text.lower) if text.language == "cpp" else ():
                if call := _OPEN_MACRO.search(text.data, max(match.start() - 200, 0), match.start()):
                    callers.setdefault(call[1], []).append(text)
        found = []
        for macro, users in callers.items():
            at_home = [text for text in users if re.search(rb"define\s+%b\(" % macro, text.data)]
            found += at_home if at_home == users else self._corpus.holding(b"##")
        return [text for text in dict.fromkeys(found) if text.language == "cpp" and b"##" in text.data]

    def _ends_with_prefix(self, lead: str) -> bool:
        at = len(lead) - len(self._prefix)
        return lead.upper().endswith(self._prefix.upper()) and names.starts_word(lead.encode(), at)

    def _shapes(self, texts: list[Text]) -> Iterator[Use]:
        """The shapes that the rules declare, and those of the other identifiers that are pasted."""
        leads = {token[: -len(self._stem)] for token in self.pasted}
        built = [Stem(shape=lead + "{stem}") for lead in sorted(leads) if not self._ends_with_prefix(lead)]
        for shape in [*self._inventory.rules.rename.stems, *built]:
            lead, _, trail = shape.shape.partition("{stem}")
            parts = (
                re.escape(lead.lower().encode()),
                names.finder(self._stem).pattern,
                re.escape(trail.lower().encode()),
            )
            pattern = re.compile(b"%b(%b)%b" % parts)
            for text in texts:
                for match in pattern.finditer(text.lower):
                    use = use_at(text, *match.span(1), Fit.STEM)
                    whole = lead + use.spelled + trail
                    if use.token == whole or (shape.when == "path" and use.token.startswith(whole + "_")):
                        use.stem = shape
                        yield use

    def _entries(self) -> Iterator[Use]:
        """Entries that hold only the stem, on a surface that every name should be on."""
        may_be_bare = self._prefix.endswith(tuple(names.SEPARATORS))
        for surface, spec in self._inventory.rules.surfaces.items():
            is_declared = "(?P<stem>" in spec.match and not spec.optional
            for entry in (
                self._inventory.entries(surface) if (is_declared or may_be_bare) and not spec.parallel_to else ()
            ):
                if names.fold(entry.name) == self._name and (use := self._bare(entry, spec.read == "path")):
                    use.stem = Stem(shape="{stem}")
                    yield use

    def _bare(self, entry: Entry, is_path: bool) -> Use | None:
        if is_path:
            named = (text for text in self._corpus.holding(names.needle(self._stem)) if text.kind == "name")
            text = next((text for text in named if text.path == entry.path), None)
        else:
            text = self._corpus.content(entry.path) if self._corpus.has(entry.path) else None
        stem = text and names.finder(self._stem).match(text.lower, entry.start)
        return use_at(text, *stem.span(), Fit.STEM) if text and stem else None
