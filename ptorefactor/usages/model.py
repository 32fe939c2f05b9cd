"""What the engine speaks of: a name to look for, each use of it, and the symbols that uses form."""

from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base import names
from ptorefactor.rules.schema import Stem
from ptorefactor.syntax.base import Span
from ptorefactor.usages.corpus import Text

CUT = "|"  # between the pieces of a label that a figure cuts up
_COMMENT_MARKS = (b"//", b"/*", b"*", b"#", b"--", b";")


class Mode(Enum):
    """What kind of name is looked for. The manual uses these words."""

    NAME = "name"  # an instruction, in all its spellings
    CASE = "case"  # one spelling of an instruction, whose letter case is to be corrected
    EXACT = "exact"  # an instruction, under rules that match names to the letter
    SYMBOL = "symbol"  # any other identifier
    RETIRED = "retired"  # a name that has been renamed or removed


class Fit(Enum):
    """How a use sits among its neighbours."""

    WORDS = auto()  # it is one or more whole words
    GLUED = auto()  # it starts a word, and runs on into other letters
    INSIDE = auto()  # it lies within a word, by accident
    LONGER = auto()  # it is part of a longer name
    PARTED = auto()  # with the separator and word after it, it spells a longer name that is usually one word
    STEM = auto()  # it is the name without its prefix, in a shape that the rules declare
    PASTED = auto()  # it is the stem, as the argument from which a macro builds the name
    SPLIT = auto()  # it is a label that a figure cuts into pieces
    MISSPELT = auto()


class Ground(Enum):
    """Whether the text around a use speaks of today's code."""

    LIVE = auto()
    ENCODED = auto()
    HISTORY = auto()


class Verdict(Enum):
    CHANGE = "change"
    KEEP = "keep"
    ASK = "ask"


class Target(Struct, eq=False):
    """One name to look for, and what it is to become."""

    old: str
    new: str = ""
    camel: str = ""  # the CamelCase of `new`
    namespace: str | None = None  # set when a namesake in another namespace must stay
    mode: Mode = Mode.NAME

    def needle(self, prefix: str) -> bytes:
        """What every text that holds the name, or its stem, has in lower case."""
        if self.mode is Mode.SYMBOL:
            return names.needle("_".join(names.words(self.old)))
        return names.needle(names.stem(self.old, prefix) if self.mode is Mode.NAME else self.old)

    def reversed(self) -> "Target":
        return replace(self, old=self.new, new=self.old)


class Use(Struct, eq=False, gc=False):
    text: Text
    start: int
    end: int
    fit: Fit
    spelled: str
    token: str  # the whole identifier
    token_start: int
    ground: Ground = Ground.LIVE
    pieces: list[Span] = []  # of a split label
    stem: Stem | None = None
    leaders: list["Use"] = []  # the paths, or the word of a heading, that it points at
    chosen: Verdict | None = None  # by the user
    recorded: Verdict | None = None  # in the ledger
    replacement: str = ""
    verdict: Verdict = Verdict.KEEP  # only `table.decide` sets these three
    rule: str = ""
    reason: str = ""

    @property
    def path(self) -> str:
        return self.text.path

    @property
    def is_bare(self) -> bool:
        return self.token == self.spelled

    @property
    def is_strong(self) -> bool:
        """TFOO and TFoo are never plain words; tfoo, Tfoo and tFoo may be."""
        return self.spelled[0].isupper() and not self.spelled[1:].islower()

    @property
    def is_code(self) -> bool:
        return self.text.is_code(self.start)

    @property
    def is_name(self) -> bool:
        """Whether it is in the name of a file or folder."""
        return self.text.kind == "name"

    @property
    def is_prose(self) -> bool:
        """Whether it is in a page, a figure or a comment."""
        if self.text.language in ("prose", "svg"):
            return True
        before = self.before()
        is_comment = before.lstrip().startswith(_COMMENT_MARKS) or b" //" in before or b" # " in before
        return is_comment and not self.is_code and not before.lstrip().startswith(b"#include")

    @property
    def is_whole_string(self) -> bool:
        return self.is_bare and self.before(1) in (b'"', b"'") and self.after(1) == self.before(1)

    @property
    def new_token(self) -> str:
        if self.pieces:
            return self.replacement.replace(CUT, "")
        return (
            self.token[: self.start - self.token_start] + self.replacement + self.token[self.end - self.token_start :]
        )

    @property
    def is_anchor(self) -> bool:
        if self.text.language != "prose":
            return False
        _, opened, target = self.before().rpartition(b"](")
        return bool(opened) and b"#" in target and b")" not in target and b" " not in target

    def before(self, most: int = 200) -> bytes:
        """The text of the line before the token."""
        return self.text.data[max(self.token_start - most, 0) : self.token_start].rpartition(b"\n")[2]

    def after(self, most: int = 200) -> bytes:
        end = self.token_start + len(self.token)
        return self.text.data[end : end + most].partition(b"\n")[0]


class Symbol(Struct):
    """Uses that change together or not at all."""

    uses: list[Use]
    files: set[str]  # every path that has the identifier, or those of `uses` for a word
    is_local: bool  # a variable, of one file or of each file that has it

    @property
    def first(self) -> Use:
        return self.uses[0]
