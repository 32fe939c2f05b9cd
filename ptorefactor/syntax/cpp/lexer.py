"""C++ as text: its comments, literals, brackets and directives, and the names that it calls or declares."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ptorefactor.syntax.base import DEEPEST, Span, clean, decode, spaces
from ptorefactor.syntax.cpp import flow
from ptorefactor.syntax.cpp.flow import Directive

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".cuh")
SUFFIXES = (*HEADERS, ".c", ".cc", ".cpp", ".cxx", ".cce", ".cu")

_NOT_CODE = re.compile(
    rb"""//(?:[^\n\\]+|\\\r?\n|\\)*|/\*.*?(?:\*/|\Z)|"(?:(?<=R")([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)"""
    rb"""|(?:[^"\\\n]+|\\\r?.)*"?)|'(?<![0-9]')(?:[^'\\\n]|\\.){1,4}'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(rb"#[ \t]*(\w+)((?:[^\n\\]+|\\\r?\n|\\)*)")
_MAY_BE_CONSTANT = re.compile(rb"#[ \t]*(?:el)?if\b[^\n]*\b(?:[01]|false|true)\b")
_CONTINUATION = re.compile(rb"\\\r?\n")
_BRACKET = re.compile(rb"[][(){}]")
_CAPITALS = re.compile(rb"[A-Z](?<!\w.)[A-Z0-9_]{2,}(?=\s*[(<])")
_ENDS_WITH_DIRECTIVE = re.compile(rb"#\s*(?!define)\w.*\Z")
_BLANK = b" " * 10 + b"\n" + b" " * 245  # a table for `translate`
_EXPRESSION_WORDS = (b"return", b"else", b"do", b"case")


def without_comments(data: bytes) -> bytes:
    return _NOT_CODE.sub(lambda match: spaces(match) if match[0][0] == ord("/") else match[0], data)


def code_only(data: bytes) -> bytes:
    """Comments and literals become spaces."""
    return _NOT_CODE.sub(spaces, data)


def closing(code: bytes, opening: int) -> int:
    """The offset after the bracket that closes the one at `opening`, or the end of the text."""
    depth = 0
    for bracket in _BRACKET.finditer(code, opening):
        depth += 1 if bracket[0] in b"([{" else -1
        if depth == 0:
            return bracket.end()
        if depth > DEEPEST:
            break
    return len(code)


def directives(data: bytes, code: bytes) -> Iterator[Directive]:
    for match in _DIRECTIVE.finditer(code):
        start, end = match.span()
        if not code[code.rfind(b"\n", 0, start) + 1 : start].strip():
            kind = match[1].decode()
            text = without_comments(data[match.start(2) : end]) if b"  " in match[2] or kind == "include" else match[2]
            yield Directive(kind, decode(_CONTINUATION.sub(b" ", text)).strip(), start, end)


def blanked(data: bytes, stretches: Iterable[tuple[int, int]]) -> bytes:
    """Spaces in place of some stretches. Their line ends stay."""
    plain = bytearray(data)
    for start, end in stretches:
        plain[start:end] = data[start:end].translate(_BLANK)
    return bytes(plain)


def without_dead(data: bytes) -> bytes:
    """Text that no build takes, such as that under `#if 0`, becomes spaces. The conditions' own lines stay."""
    if not _MAY_BE_CONSTANT.search(data):
        return data
    found = list(directives(data, code_only(data)))
    plain = bytearray(blanked(data, flow.dead(found)))
    for directive in found:
        if directive.kind in (*flow.OPENING, *flow.BRANCHING, "endif"):
            plain[directive.start : directive.end] = data[directive.start : directive.end]
    return bytes(plain)


@lru_cache(maxsize=1)  # several readers take one file in turn
def without_directives(data: bytes) -> bytes:
    """Code with no comments or directives, so that every branch that some build may take is read."""
    data = without_dead(clean(data))
    return blanked(without_comments(data), [(each.start, each.end) for each in directives(data, code_only(data))])


def word_start(code: bytes, offset: int) -> int:
    before = code[max(offset - 200, 0) : offset]
    return offset - len(before) + len(before.rstrip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"))


def is_declaration(code: bytes, offset: int) -> bool:
    """A name that follows a type is being declared."""
    before = code[max(offset - 80, 0) : offset].rstrip()
    last = before[-1:]
    if _ENDS_WITH_DIRECTIVE.search(before):
        return False
    if last.isalnum() or last == b"_":
        return before[word_start(before, len(before)) :] not in _EXPRESSION_WORDS
    return last in (b">", b"*", b"&")


def declares(code: bytes, start: int) -> bool:
    """Whether the name at `start` is being introduced: as a function, variable, macro or enumerator."""
    is_enumerator = re.search(rb"\benum\b[^;{}()]*\{[^{}]*\Z", code[max(start - 20_000, 0) : start])
    return bool(is_enumerator) or is_declaration(code, start)


def capitals(code: bytes) -> tuple[dict[str, int], set[str]]:
    """Where each upper-case name is first called, and those that are declared."""
    calls: dict[str, int] = {}
    declared = set()
    for match in _CAPITALS.finditer(code):
        name = match[0].decode()
        if name not in calls:
            if is_declaration(code, match.start()):
                declared.add(name)
            else:
                calls[name] = match.start()
    return calls, declared


def members(code: bytes, enums: list[str]) -> list[Span]:
    return [
        Span(f"{enum}::{match[1].decode()}", match.start())
        for enum in enums
        for match in re.finditer(rb"%b(?<!\w%b)\s*::\s*(\w+)" % ((re.escape(enum.encode()),) * 2), code)
    ]


def without_macros(code: bytes, patterns: list[str]) -> bytes:
    """Attribute macros, which no parser knows, become spaces."""
    return re.sub(rb"\b(?:%b)(?!\w)" % "|".join(patterns or ["(?!)"]).encode(), spaces, code)


def without_includes(code: bytes) -> bytes:
    return re.sub(rb"#[ \t]*include[ \t]*<[^\n>]*>", spaces, code)
