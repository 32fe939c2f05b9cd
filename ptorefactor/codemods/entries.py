"""Inserts or deletes one entry on a surface, in the style of its neighbours."""

import re
from collections.abc import Iterable

from ptorefactor.base.edits import Edit, spliced
from ptorefactor.syntax.base import Span, line_span, replacing

Unit = tuple[int, int]
_TRAILING = re.compile(rb"[ \t]*(?://.*|/\*.*?\*/[ \t]*|#.*|\\)?\r?\n?")  # what may end an entry's line and go with it
_COMMA_AFTER = re.compile(rb"[ \t]*,")
_LAST_IN_BRACKETS = re.compile(rb"(?:\s|//[^\n]*|/\*.*?\*/)*[]}]", re.DOTALL)


def line_end(data: bytes, offset: int) -> bytes:
    """The line end that is in use at `offset`."""
    start, end = line_span(data, offset)
    return (
        b"\r\n"
        if data[start:end].endswith(b"\r\n") or (data[end - 1 : end] != b"\n" and data[:start].endswith(b"\r\n"))
        else b"\n"
    )


def refilled(data: bytes, unit: Unit, cells: Iterable[tuple[Span, str]]) -> bytes:
    """An entry's text with other values in some of its cells."""
    edits = [replacing(Span(span.text, span.start - unit[0]), text) for span, text in cells]
    return spliced(data[slice(*unit)], edits)


class _Layout:
    """How an entry sits in its file."""

    def __init__(self, data: bytes, unit: Unit) -> None:
        start, end = unit
        self.line_start = line_span(data, start)[0]
        self.indent = data[self.line_start : start]
        comma = _COMMA_AFTER.match(data, end)
        self.end = comma.end() if comma else end
        self.has_comma = comma is not None
        self.line_stop = line_span(data, max(self.end - 1, start))[1]
        self.tail = data[self.end : self.line_stop]
        self.alone = not self.indent.strip() and _TRAILING.fullmatch(self.tail) is not None
        # The last item of a list with commas has none of its own.
        opener = data[:start].rstrip()[-1:] if not comma else b""
        self.is_last_item = opener in (b",", b"[", b"{") and _LAST_IN_BRACKETS.match(data, end) is not None
        # A block of several lines is set off from the next by an empty line, if its neighbours are.
        blank = re.match(rb"[ \t]*\r?\n", data[self.line_stop : self.line_stop + 100])
        self.is_block = b"\n" in data[start:end] and not comma and not self.is_last_item
        self.gap = blank[0] if blank and self.is_block else b""


def insertion(data: bytes, after: Unit, text: bytes) -> Edit:
    """Put `text` after an entry, with the same indentation, separator and line end."""
    layout, ending = _Layout(data, after), line_end(data, after[0])
    if layout.is_last_item:
        return Edit(after[1], after[1], b"," + (ending + layout.indent if layout.alone else b" ") + text)
    comma = b"," if layout.has_comma else b""
    if not layout.alone and not (
        layout.tail.strip() and not layout.indent.strip() and layout.tail.strip()[:1] in b"&|;"
    ):
        return Edit(layout.end, layout.end, b" " + text + comma)
    continued = layout.tail.rstrip().endswith(b"\\")
    line = (ending if layout.is_block else b"") + layout.indent + text + comma
    if not layout.tail.endswith(b"\n"):
        return Edit(layout.line_stop, layout.line_stop, ending + line)
    if (
        not continued
        and data[: layout.line_start].rstrip(b"\r\n").endswith(b"\\")
        and data[layout.line_start - 3 : layout.line_start].count(b"\n") == 1
    ):
        return Edit(layout.end, layout.end, b" \\" + ending + line)  # the last line of a macro
    return Edit(layout.line_stop, layout.line_stop, line + (b" \\" if continued else b"") + ending)


def deletion(data: bytes, unit: Unit) -> Edit:
    """Take an entry out, with its separator, and with its line if it is alone there. The inverse of `insertion`."""
    layout, (start, end) = _Layout(data, unit), unit
    previous = len(data[:start].rstrip())
    if layout.is_last_item and data[previous - 1 : previous] == b",":
        return Edit(previous - 1, end, b"")
    if not layout.alone:
        if layout.indent.strip():
            return Edit(len(data[:start].rstrip(b" \t")), layout.end, b"")
        return Edit(start, len(data) - len(data[layout.end :].lstrip(b" \t")), b"")
    above = data[: layout.line_start].rstrip(b"\r\n")
    if above.endswith(b"\\") and not layout.tail.rstrip().endswith(b"\\"):
        return Edit(len(above[:-1].rstrip(b" \t")), layout.end, b"")  # the last line of a macro
    first = layout.line_start
    if layout.is_block and (blank := re.search(rb"\n([ \t]*\r?\n)\Z", data[max(first - 100, 0) : first])):
        first -= len(blank[1])
    if not layout.tail.endswith(b"\n"):
        first = len(data[:first].removesuffix(b"\n").removesuffix(b"\r"))
    return Edit(first, layout.line_stop, b"")
