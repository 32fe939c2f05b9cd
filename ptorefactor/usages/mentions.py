"""Finds what in a text may be a path."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory import documents
from ptorefactor.syntax import markdown
from ptorefactor.syntax.base import line_span
from ptorefactor.syntax.cmake.commands import commands
from ptorefactor.usages.corpus import Text


class Mention(NamedTuple):
    start: int
    end: int
    written: str
    kind: str  # link, include, listed (by CMake), tail (it follows a variable), or word


_PATH = re.compile(rb"(?<![\w./+@-])[\w./+@-]*[\w/]", re.ASCII)


_REACH = 200  # how far back to look for what a word follows
_INCLUDE = re.compile(rb'\s*#\s*include\s*["<]')


def mentions(text: Text, parts: set[str] | None) -> Iterator[Mention]:
    """With `parts`, it may leave out the paths that have none of those as a component."""
    lines = _lines_with(text.data, parts) if parts else [(0, len(text.data))]
    if not lines and b"%" not in text.data:  # a link may spell a part in percent codes
        return
    exact = sorted({*_links(text), *_listed(text)})
    yield from exact
    taken = {offset for each in exact for offset in range(each.start, each.end)}
    for start, end in lines:
        for match in _PATH.finditer(text.data, start, end):
            is_taken = match.start() in taken or match.end() - 1 in taken
            if not is_taken and (mention := _mention(text.data, *match.span())):
                yield mention


def _lines_with(data: bytes, parts: set[str]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    pattern = re.compile(b"|".join(re.escape(os.fsencode(part)) for part in parts))
    while match := pattern.search(data, found[-1][1] if found else 0):
        found.append(line_span(data, match.start()))
    return found


def _mention(data: bytes, start: int, end: int) -> Mention | None:
    """What kind of path a word may be. One with no slash or dot counts only in quotes or brackets."""
    word = data[start:end].decode()
    if "/" not in word and "." not in word and data[start - 1 : start] not in (b'"', b"'", b"<"):
        return None
    before = data[max(start - _REACH, 0) : start].rpartition(b"\n")[2]
    if before.endswith(b"$") and "/" in word:  # the word starts with the name of a variable
        slash = word.index("/")
        return Mention(start + slash, end, word[slash:], "tail")
    if word.startswith("/"):
        follows_variable = before[-2:].rstrip(b"\"'").endswith((b"}", b")"))
        return Mention(start, end, word, "tail" if follows_variable else "word")
    return Mention(start, end, word, "include" if _INCLUDE.fullmatch(before) else "word")


def _links(text: Text) -> Iterator[Mention]:
    with suppress(Unreadable):
        for link in markdown.page(text.data).links if text.path.endswith(".md") else ():
            written = link.written_path.encode()
            defined = re.finditer(rb"(?m)^ {0,3}\[[^\]\n]+\]:\s*<?(?=%b)" % re.escape(written), text.data)
            for start in [link.start] if link.inline else [match.end() for match in defined]:
                if written and documents.destination(text.path, link.target):
                    yield Mention(start, start + len(written), os.fsdecode(unquote_to_bytes(written)), "link")


def _listed(text: Text) -> Iterator[Mention]:
    """The plain arguments with which CMake names files and folders."""
    with suppress(Unreadable):
        for command in commands(text.data) if text.language == "cmake" else ():
            names_folders = command.name in ("add_subdirectory", "set", "list") or command.name.endswith("directories")
            for word, start in ((each.text, each.start) for each in command.arguments):
                if re.fullmatch(r"[\w./+@-]+", word) and not word.startswith("/") and (names_folders or "." in word):
                    yield Mention(start, start + len(word.encode()), word, "listed")
