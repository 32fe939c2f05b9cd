"""Entries found by a regular expression, for languages that have no parser here."""

import re
from bisect import bisect_left
from functools import lru_cache

from ptorefactor.syntax import branches
from ptorefactor.syntax.base import Item, clean, decode, spaces
from ptorefactor.syntax.cpp import lexer


def _without_comments(data: bytes, style: str) -> bytes:
    if style == "c":
        return lexer.without_comments(lexer.without_dead(data))
    if style == "markdown":
        return re.sub(rb"(?ms)<!--.*?(?:-->|\Z)|^ {0,3}(```+|~~~+).*?(?:^ {0,3}\1|\Z)", spaces, data)
    return re.sub(re.escape(style.encode()) + rb"[^\n]*", spaces, data) if style else data


def _block_end(text: bytes, start: int) -> int:
    opening = text.find(b"{", start)
    end = lexer.closing(text, opening) if opening >= 0 else start
    return end + (text[end : end + 1] == b";")


@lru_cache(1)  # several surfaces often read one file in turn
def _searched(data: bytes, comments: str) -> bytes:
    """Each line ends in a line feed alone, so that the same pattern fits both kinds of line end."""
    return _without_comments(clean(data).replace(b"\r\n", b"\n"), comments)


def _restore_offsets(data: bytes, found: list[Item]) -> None:
    """Count in the carriage returns that the search left out."""
    dropped = [match.start() - earlier for earlier, match in enumerate(re.finditer(b"\r\n", data))]
    for item in found if dropped else ():
        item.start, start, end = (offset + bisect_left(dropped, offset) for offset in (item.start, *item.unit))
        item.unit = start, end


def _regions(text: bytes, within: str) -> list[tuple[int, int]]:
    return [each.span() for each in re.finditer(within.encode(), text, re.M | re.S)] if within else [(0, len(text))]


def regions(data: bytes, within: str, comments: str) -> list[tuple[int, int]]:
    return _regions(_searched(data, comments), within)


def matches(data: bytes, pattern: str, within: str, comments: str, block: bool) -> list[Item]:
    """Each match of `pattern`. Its group `name` is the entry's name; other named groups become fields."""
    text, compiled = _searched(data, comments), re.compile(pattern.encode(), re.M)
    name = "name" if "name" in compiled.groupindex else 0
    found = []
    for match in (each for region in _regions(text, within) for each in compiled.finditer(text, *region)):
        if match[name]:
            fields = {key: decode(value) for key, value in match.groupdict().items() if value and key != "name"}
            # A separator belongs to the list, whether or not the pattern takes it in.
            entry = match[0].rstrip().removesuffix(b"\\").rstrip().removesuffix(b",")
            start, end = match.end() - len(match[0].lstrip()), match.start() + len(entry)
            unit = start, _block_end(text, end - 1) if block else end
            found.append(Item(decode(match[name]), match.start(name), unit, fields=fields))
    branches.mark(found, text, branches.PREPROCESSOR if comments == "c" else branches.ANY_LANGUAGE)
    _restore_offsets(data, found)
    return found
