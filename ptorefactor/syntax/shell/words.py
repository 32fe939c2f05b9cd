"""The words that the shell makes of what is written. What cannot be known keeps its `$`."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from ptorefactor.syntax.base import Span, decode

if TYPE_CHECKING:
    from tree_sitter import Node

# The words that a variable holds, or None if it is unknown. Only an array holds more than one.
Lookup = Callable[[str], list[Span] | None]

_VARIABLE = re.compile(r"\$(?:(\w+|[@*])|\{(\w+|[@*])(?:\[([@*]|\d+)\])?\})")
_EXPANSIONS = ("simple_expansion", "expansion")
_LONGEST = 10_000  # a longer word is no name and no command line, and counts as unknown


def expand(node: "Node", lookup: Lookup) -> list[Span]:
    if node.type in _EXPANSIONS:
        values = _values(node, lookup)
        return [_written(node)] if values is None else split(values)
    if node.type == "string" and (text := _written(node).text).endswith(('@"', '@}"', '@]}"')):
        is_alone = _VARIABLE.fullmatch(text[1:-1])
        if is_alone and (values := _values(node.named_children[0], lookup)) is not None:
            return values
    return [single(node, lookup)]


def single(node: "Node", lookup: Lookup) -> Span:
    """As the value of an assignment, which is never split."""
    written = _written(node)
    if node.type == "word":
        return Span(re.sub(r"\\(.)", r"\1", written.text), written.start) if "\\" in written.text else written
    if node.type == "raw_string":
        return Span(written.text[1:-1], written.start + 1)
    if node.type in _EXPANSIONS:
        values = _values(node, lookup)
        return written if values is None else _joined(values, " ", written.start)
    if node.type == "string":
        return _quoted(node, lookup)
    if node.type == "concatenation":
        return _joined([single(child, lookup) for child in node.children], "", written.start)
    return written


def split(values: list[Span]) -> list[Span]:
    return [Span(word[0], value.start + word.start()) for value in values for word in re.finditer(r"\S+", value.text)]


def _written(node: "Node") -> Span:
    return Span(decode(node.text or b""), node.start_byte)


def _quoted(node: "Node", lookup: Lookup) -> Span:
    text, start = node.text or b"", node.start_byte
    parts, done = [], 1
    for child in node.named_children:
        if child.type in _EXPANSIONS:
            # The parser counts the spaces before a variable as part of it.
            dollar = text.index(b"$", child.start_byte - start)
            parts += [Span(decode(text[done:dollar]), start + done), single(child, lookup)]
            done = child.end_byte - start
    return _joined([*parts, Span(decode(text[done:-1]), start + done)], "", start + 1)


def _joined(parts: list[Span], between: str, start: int) -> Span:
    text = between.join(part.text for part in parts)
    first = next((part.start for part in parts if part.text), start)
    return Span(text if len(text) <= _LONGEST else "$", first)


def _values(node: "Node", lookup: Lookup) -> list[Span] | None:
    variable = _VARIABLE.fullmatch(_written(node).text.lstrip())
    if not variable:
        return None
    name, index = variable[1] or variable[2], variable[3] or "0"
    if name.isdecimal() and name != "0":
        name, index = "@", str(int(name) - 1)
    elif name in "@*":
        name, index = "@", "@"
    values = lookup(name)
    return values if values is None or index in "@*" else values[int(index) : int(index) + 1]
