"""CMake commands, parsed by cmake-parser, each with the blocks that it stands in."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import DEEPEST, Span, clean, decode

_BLOCKS = ("if", "foreach", "while", "function", "macro", "block")
_FALSE = re.compile(r"0|off|no|false|n|ignore|notfound|.*-notfound|", re.IGNORECASE)
_TRUE = re.compile(r"[1-9]\d*|on|yes|true|y", re.IGNORECASE)
_OPENING_BRACKET = re.compile(r"\[=*\[")
_FEW_BRACKETS = 100
_PLAIN_COMMENT = re.compile(r"#\[(?!=*\[)")  # such as `#[note]`, which the parser takes for a bracket comment


class Command(Struct, array_like=True, gc=False):
    name: str
    arguments: list[Span]  # without their quotes or brackets
    comments: list[Span]  # those between its brackets
    span: tuple[int, int]
    function: str = ""  # the name and the parameters of the function or macro whose body holds it
    branch: str = ""  # as in an `Item`
    is_dead: bool = False  # a constant condition rules it out


class _Block(Struct):
    opening: Command
    function: str
    branch: str
    is_dead: bool
    is_taken: bool = False  # an earlier branch of this `if` is always taken
    is_open: bool = False  # an earlier branch may be taken


def commands(data: bytes) -> list[Command]:
    found = []
    blocks = [_Block(Command("", [], [], (0, 0)), "", "", False)]
    for command in _parsed(data):
        inner = blocks[-1]
        if command.name in ("elseif", "else"):
            _require_inside(inner, "if", command)
            _enter_branch(inner, command)
        elif command.name.startswith("end") and command.name[3:] in _BLOCKS:
            _require_inside(blocks.pop(), command.name[3:], command)
        else:
            command.function, command.branch, command.is_dead = inner.function, inner.branch, inner.is_dead
            found.append(command)
            if command.name in _BLOCKS:
                blocks.append(_opened(command))
        if len(blocks) > DEEPEST:
            raise Unreadable(f"it nests deeper than the limit of {DEEPEST}", command.span[0])
    if len(blocks) > 1:
        opening = blocks[-1].opening
        raise Unreadable(f"it is not valid CMake: this {opening.name}() is never closed", opening.span[0])
    return found


def _require_inside(block: _Block, name: str, command: Command) -> None:
    if block.opening.name != name:
        raise Unreadable(f"it is not valid CMake: this {command.name}() belongs to no {name}()", command.span[0])


def _opened(command: Command) -> _Block:
    block = _Block(command, command.function, command.branch, command.is_dead)
    if command.name == "if":
        _enter_branch(block, command)
    elif command.name in ("function", "macro"):
        block.function = " ".join(argument.text for argument in command.arguments)
    return block


def _enter_branch(block: _Block, command: Command) -> None:
    value = True if command.name == "else" else _constant([argument.text for argument in command.arguments])
    is_certain = value and not block.is_open
    block.branch = block.opening.branch + ("" if is_certain else f"{command.span[0]}/")
    block.is_dead = block.opening.is_dead or block.is_taken or value is False
    block.is_taken |= value is True
    block.is_open |= value is None


def _constant(words: list[str]) -> bool | None:
    if len(words) == 2 and words[0] == "NOT":
        value = _constant(words[1:])
        return None if value is None else not value
    if len(words) == 1 and (_TRUE.fullmatch(words[0]) or _FALSE.fullmatch(words[0])):
        return bool(_TRUE.fullmatch(words[0]))
    return None


def _parsed(data: bytes) -> Iterator[Command]:
    from cmake_parser import CMakeParseError, parse_raw

    # One character for each byte, so that offsets hold.
    text = _PLAIN_COMMENT.sub("# ", clean(data).decode("ascii", "replace"))
    if len(_OPENING_BRACKET.findall(text)) > _FEW_BRACKETS:
        _refuse_unclosed(data, text)
    done = 0
    try:
        for node in parse_raw(text, skip_comments=True):
            arguments = [_argument(data, token) for token in node.args if token.kind != "COMMENT"]
            comments = [Span(decode(data[each.span]), each.span.start) for each in node.args if each.kind == "COMMENT"]
            done = node.span.stop
            yield Command(node.identifier.lower(), arguments, comments, (node.span.start, done))
    except (CMakeParseError, RecursionError):
        following = re.compile(r"(?m)^[ \t]*[^\s#]").search(text, done)
        raise Unreadable("it is not valid CMake", following.end() - 1 if following else done) from None


def _refuse_unclosed(data: bytes, text: str) -> None:
    """The parser searches the whole rest of the file for each bracket that is never closed. Stop at the first."""
    from cmake_parser.lexer import tokenize

    for token in tokenize(text):
        _argument(data, token)


def _argument(data: bytes, token: Any) -> Span:
    start, end = token.span.start, token.span.stop
    if token.kind in ("UNMATCHED_BRACKET", "UNPARSEABLE"):
        raise Unreadable("it is not valid CMake: a quote or bracket is never closed", start)
    mark = {"QUOTED": 1, "BRACKETED": data.find(b"[", start + 1) + 1 - start}.get(token.kind, 0)
    return Span(decode(data[start + mark : end - mark]), start + mark)
