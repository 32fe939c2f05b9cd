"""The declarations at namespace level of a C++ file. Brackets alone tell them apart, so vendor dialects do no harm."""

import re

from msgspec import Struct

from ptorefactor.syntax.base import decode
from ptorefactor.syntax.cpp import lexer

_BETWEEN = re.compile(rb"(?:[\s};]|(?:(?:inline\s+)?namespace\b[\w\s:]*|extern\s*)\{|using\s+namespace\b[^;]*)*")
_MACRO_LINE = re.compile(rb"[A-Z_][A-Z0-9_]*[ \t]*\([^\n;{}]*\)(?=[ \t\r]*\n(?!\s*\{))")
_STOP = re.compile(rb"[;({\[]")
_GOES_ON = re.compile(rb"\s*[;,{]")  # after a type's or an initialiser's braces
_TEMPLATE = re.compile(rb"\s*template\s*(?=<)")
_ANGLE = re.compile(rb"[<>(]")
_HEAD_END = re.compile(rb"[{;(]|(?<![:=!<>])[:=](?![:=])")


class Declaration(Struct, array_like=True, gc=False):
    name: str
    head: str  # the type, the name and any parameters: two declarations with one head define the same thing
    unit: tuple[int, int]


def declarations(data: bytes, attributes: list[str]) -> list[Declaration]:
    code = lexer.code_only(lexer.without_directives(data))
    found, end = [], 0
    while (between := _BETWEEN.match(code, end)) and (start := between.end()) < len(code):
        end = _end(code, start)
        head = decode(b" ".join(_head(lexer.without_macros(code[start:end], attributes)).split()))
        if words := re.findall(r"\w+", re.split(r"[(\[]|<.*>\s*(?=\(|\Z)", head)[0]):
            found.append(Declaration(words[-1], head, (start, end)))
    return found


def _end(code: bytes, start: int) -> int:
    if macro := _MACRO_LINE.match(code, start):
        return macro.end()
    while stop := _STOP.search(code, start):
        if stop[0] == b";":
            return stop.end()
        start = lexer.closing(code, stop.start())
        if stop[0] == b"{" and not _GOES_ON.match(code, start):
            return start
    return len(code)


def _head(text: bytes) -> bytes:
    while template := _TEMPLATE.match(text):
        text = text[_after_angles(text, template.end()) :]
    end = 0
    while (stop := _HEAD_END.search(text, end)) and stop[0] == b"(":
        end = lexer.closing(text, stop.start())
    return text[: stop.start()] if stop else text


def _after_angles(text: bytes, offset: int) -> int:
    depth = 0
    while bracket := _ANGLE.search(text, offset):
        offset = lexer.closing(text, bracket.start()) if bracket[0] == b"(" else bracket.end()
        depth += {b"<": 1, b">": -1}.get(bracket[0], 0)
        if not depth:
            break
    return offset
