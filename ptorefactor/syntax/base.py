"""What the readers share."""

import re
from codecs import BOM_UTF8

from msgspec import Struct

from ptorefactor.base.errors import Unreadable

DEEPEST = 100


class Span(Struct, array_like=True, frozen=True, gc=False):
    text: str
    start: int


class Item(Struct, array_like=True, gc=False):
    """One registration in a file."""

    text: str
    start: int
    unit: tuple[int, int]  # all that goes when the registration does
    context: str = ""  # a namespace or a link target
    fields: dict[str, str] = {}
    cells: list[Span] = []


def decode(data: bytes) -> str:
    return data.decode(errors="replace")


def clean(data: bytes) -> bytes:
    """Valid UTF-8 with no leading BOM, at the same offsets."""
    if b"\0" in data:
        raise Unreadable("it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8", data.index(b"\0"))
    if data.startswith(BOM_UTF8):
        data = b"\n\n\n" + data[3:]
    return data if data.isascii() else data.decode(errors="surrogateescape").encode(errors="replace")


def refuse_conflict(data: bytes) -> None:
    if b"\n>>>>>>> " in data and (conflict := re.search(rb"(?m)^<{7} ", data)):
        raise Unreadable("it holds merge conflict markers", conflict.start())


def spaces(match: re.Match[bytes]) -> bytes:
    return b" " * (match.end() - match.start())


def line_span(data: bytes, offset: int) -> tuple[int, int]:
    """The line that holds `offset`, with its line end."""
    return data.rfind(b"\n", 0, offset) + 1, data.find(b"\n", offset) + 1 or len(data)


def line_at(data: bytes, offset: int) -> bytes:
    start, end = line_span(data, offset)
    return data[start:end].rstrip(b"\r\n")


def line_and_column(data: bytes, offset: int) -> tuple[int, int]:
    start = data.rfind(b"\n", 0, offset) + 1
    return data.count(b"\n", 0, start) + 1, len(data[start:offset].decode("utf-8-sig", "replace")) + 1
