"""What the readers share."""

import re
from codecs import BOM_UTF8

from msgspec import Struct

from ptorefactor.base.edits import Edit
from ptorefactor.base.errors import Unreadable

DEEPEST = 100


class Span(Struct, array_like=True, frozen=True, gc=False):
    text: str
    start: int


class Parameter(Struct, array_like=True, frozen=True, gc=False):
    type: str  # its tokens, with a space between them
    name: str
    default: str
    is_pack: bool


class Signature(Struct, array_like=True, gc=False):
    parameters: list[Parameter]
    templates: list[Parameter] | None = None  # None where there is no template header to be seen
    result: str = ""  # all that stands between that header and the name

    @property
    def fixed(self) -> list[Parameter]:
        return [parameter for parameter in self.parameters if not parameter.is_pack]

    @property
    def most(self) -> int:
        """Arguments, packs aside."""
        return len(self.fixed)

    @property
    def fewest(self) -> int:
        return sum(not parameter.default for parameter in self.fixed)


class Item(Struct, array_like=True, gc=False):
    """One registration in a file."""

    text: str
    start: int
    unit: tuple[int, int]  # all that goes when the registration does
    context: str = ""  # a namespace or a link target
    fields: dict[str, str] = {}
    cells: list[Span] = []
    branch: str = ""  # the conditional branches that it stands in, outermost first, each ended by `/`
    signature: Signature | None = None  # of a function whose parameters can be read

    def implies(self, other: "Item") -> bool:
        """Whether `other` counts in every build in which this one does."""
        return self.branch.startswith(other.branch)

    def goes_with(self, other: "Item") -> bool:
        """Whether some build is sure to have both."""
        return self.implies(other) or other.implies(self)


def replacing(span: Span, text: str) -> Edit:
    return Edit(span.start, span.start + len(span.text.encode()), text.encode())


def decode(data: bytes) -> str:
    return data.decode(errors="replace")


def clean(data: bytes) -> bytes:
    """Valid UTF-8 with no leading BOM, at the same offsets."""
    if b"\0" in data:
        raise Unreadable("it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8", data.index(b"\0"))
    if data.startswith(BOM_UTF8):
        data = b"\n\n\n" + data[3:]
    return data if data.isascii() else data.decode(errors="surrogateescape").encode(errors="replace")


def salvaged(data: bytes) -> bytes:
    """The ASCII of a file that `clean` refuses, such as one in UTF-16. Its offsets are not the file's."""
    return data.translate(None, b"\0\xfe\xff")


def has_conflict(data: bytes) -> re.Match[bytes] | None:
    return re.search(rb"(?m)^<{7} ", data) if b"\n>>>>>>> " in data else None


def refuse_conflict(data: bytes) -> None:
    if conflict := has_conflict(data):
        raise Unreadable("it holds merge conflict markers", conflict.start())


def sides_of_conflict(data: bytes) -> tuple[bytes, bytes]:
    """Our text and theirs. With no conflict markers, the two are the same."""
    conflict = re.compile(rb"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\r?\n(.*?)^>{7} [^\n]*\n?")
    return conflict.sub(rb"\1", data), conflict.sub(rb"\2", data)


def spaces(match: re.Match[bytes]) -> bytes:
    return b" " * (match.end() - match.start())


def line_span(data: bytes, offset: int) -> tuple[int, int]:
    """The line that holds `offset`, with its line end."""
    return data.rfind(b"\n", 0, offset) + 1, data.find(b"\n", offset) + 1 or len(data)


def line_at(data: bytes, offset: int) -> bytes:
    start, end = line_span(data, offset)
    return data[start:end].rstrip(b"\r\n")


class Lines:
    """The line and column of offsets in one text. Taken in rising order, they cost one pass over it in all."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._restart()

    def _restart(self) -> None:
        self._offset = len(BOM_UTF8) if self._data.startswith(BOM_UTF8) else 0
        self._line = self._column = 1

    def at(self, offset: int) -> tuple[int, int]:
        if offset < self._offset:
            self._restart()
        passed = self._data[self._offset : offset]
        if breaks := passed.count(b"\n"):
            self._line, self._column = self._line + breaks, 1
        self._column += len(decode(passed[passed.rfind(b"\n") + 1 :]))
        self._offset += len(passed)
        return self._line, self._column


def line_and_column(data: bytes, offset: int) -> tuple[int, int]:
    return Lines(data).at(offset)


def excerpt(data: bytes, offset: int, most: int) -> str:
    """The line that holds `offset`, or the part of a long line that lies around it."""
    before = data[max(offset - most, 0) : offset].rpartition(b"\n")[2]
    after = data[offset : offset + most].partition(b"\n")[0]
    return decode(before + after).strip().lstrip("\ufeff")
