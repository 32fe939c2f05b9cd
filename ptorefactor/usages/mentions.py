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


_INCLUDE = re.compile(rb'\s*#\s*include\s*["<]')


def mentions(text: Text, parts: set[str] | None) -> Iterator[Mention]:
    """With `parts`, it may leave out the paths that have none of those."""
    exact = sorted({*_links(text), *_listed(text)})
    yield from exact
    taken = {offset for each in exact for offset in range(each.start, each.end)}
    for match in _PATH.finditer(text.data):
        start, word = match.start(), match[0].decode()
        is_plain = "/" not in word and "." not in word and text.data[start - 1 : start] not in (b'"', b"'", b"<")
        if is_plain or start in taken or match.end() - 1 in taken or (parts and parts.isdisjoint(word.split("/"))):
            continue
        before = text.data[max(start - 200, line_span(text.data, start)[0] if word[0] != "/" else start - 2, 0) : start]
        if before.endswith(b"$") and "/" in word:  # the word starts with the name of a variable
            yield Mention(start + word.index("/"), match.end(), word[word.index("/") :], "tail")
        elif word.startswith("/") and before.rstrip(b"\"'").endswith((b"}", b")")):
            yield Mention(start, match.end(), word, "tail")
        else:
            yield Mention(start, match.end(), word, "include" if _INCLUDE.fullmatch(before) else "word")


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
