"""C++ as the preprocessor sees it: directives, and names that are called, declared or defined."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ptorefactor.syntax.base import DEEPEST, Span, clean, decode, salvaged, spaces

HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inl", ".cuh")
SUFFIXES = (*HEADERS, ".c", ".cc", ".cpp", ".cxx", ".cce", ".cu")

_NOT_CODE = re.compile(
    rb"""//(?:[^\n\\]++|\\\r?\n|\\)*+|/\*.*?(?:\*/|\Z)|"(?:(?<=R")([^\s()\\]{0,16})\(.*?(?:\)\1"|\Z)"""
    rb"""|(?:[^"\\\n]++|\\\r?.)*+"?)|'(?<![0-9]')(?:[^'\\\n]|\\.){1,4}'""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(rb"#[ \t]*(\w+)((?:[^\n\\]++|\\\r?\n|\\)*+)")
_CONTINUATION = re.compile(rb"\\\r?\n")
_BRACKET = re.compile(rb"[][(){}]")
_CAPITALS = re.compile(rb"[A-Z](?<!\w.)[A-Z0-9_]{2,}+(?=\s*[(<])")
_INVOCATION = re.compile(rb"\n[ \t]*([A-Z_][A-Z0-9_]*+[ \t]*\([\w, \t]*\))")
_BODY = re.compile(rb"\s*(?:(?:const|noexcept)\s*|->[^;{]{0,200})*\{")
_ONLY_ASSERTS = re.compile(rb"\{(?:\s*(?:(?i:\w*static_assert)\s*\([^;]*|\(void\)\s*\w+|using [^;]*|return);)+\s*\}")
_ALWAYS_FALSE = re.compile(
    rb"(?i:static_assert)\s*\(\s*(?:false\b|0\s*,|!\s*sizeof|sizeof\([^)]*\)\s*(?:==|<)\s*0|\w*false)"
)
_ENDS_WITH_DIRECTIVE = re.compile(rb"#\s*(?!define)\w.*\Z")
_EXPRESSION_WORDS = (b"return", b"else", b"do", b"case")


class Directive(Struct, array_like=True, gc=False):
    kind: str
    text: str
    start: int
    end: int


class Definition(Struct, array_like=True, gc=False):
    name: str
    start: int
    stub: bool  # its body only refuses to compile


class Source(Struct, array_like=True, gc=False):
    directives: list[Directive]
    definitions: list[Definition]  # of the functions whose names have the given suffix
    invocations: list[Span]  # lines that may be a macro which defines one
    calls: dict[str, int]  # upper-case names only
    declared: set[str]
    members: list[Span]  # uses of the given enums, as `Enum::NAME`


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
            text = without_comments(data[match.start(2) : end]) if kind == "include" else match[2]
            yield Directive(kind, decode(_CONTINUATION.sub(b" ", text)).strip(), start, end)


def without_directives(data: bytes) -> bytes:
    """Code with no comments or directives, so that every branch of an `#if` is read."""
    data = clean(data)
    code = code_only(data)
    plain = bytearray(without_comments(data))
    for directive in directives(data, code):
        plain[directive.start : directive.end] = b" " * (directive.end - directive.start)
    return bytes(plain)


def _word_start(code: bytes, offset: int) -> int:
    before = code[max(offset - 200, 0) : offset]
    return offset - len(before) + len(before.rstrip(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"))


def definitions(code: bytes, suffix: str) -> Iterator[Definition]:
    for match in re.finditer(re.escape(suffix.encode()) + rb"\s*(?:<[^;{}()]{0,400}>\s*)?\(", code):
        start = _word_start(code, match.start())
        if start < match.start() and (body := _BODY.match(code, closing(code, match.end() - 1))):
            asserts = _ONLY_ASSERTS.match(code, body.end() - 1)
            stub = bool(asserts and _ALWAYS_FALSE.search(asserts[0]))
            yield Definition(code[start : match.start()].decode() + suffix, start, stub)


def _is_declaration(code: bytes, offset: int) -> bool:
    """A name that follows a type is being declared."""
    before = code[max(offset - 80, 0) : offset].rstrip()
    last = before[-1:]
    if _ENDS_WITH_DIRECTIVE.search(before):
        return False
    if last.isalnum() or last == b"_":
        return before[_word_start(before, len(before)) :] not in _EXPRESSION_WORDS
    return last in (b">", b"*", b"&")


def declares(code: bytes, start: int) -> bool:
    """Whether the name at `start` is being introduced: as a function, variable, macro or enumerator."""
    is_enumerator = re.search(rb"\benum\b[^;{}()]*\{[^{}]*\Z", code[max(start - 20_000, 0) : start])
    return bool(is_enumerator) or _is_declaration(code, start)


def capitals(code: bytes) -> tuple[dict[str, int], set[str]]:
    """Where each upper-case name is first called, and those that are declared."""
    calls: dict[str, int] = {}
    declared = set()
    for match in _CAPITALS.finditer(code):
        name = match[0].decode()
        if name not in calls:
            if _is_declaration(code, match.start()):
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


def source(data: bytes, suffix: str, enums: list[str]) -> Source:
    data = clean(data)
    code = code_only(data)
    invocations = [Span(match[1].decode(), match.start(1)) for match in _INVOCATION.finditer(code)]
    found = list(directives(data, code)), list(definitions(code, suffix)), invocations
    return Source(*found, *capitals(code), members(code, enums))


def salvaged_source(data: bytes, suffix: str, enums: list[str]) -> Source:
    return source(salvaged(data), suffix, enums)


def guard_of(found: list[Directive]) -> Directive | None:
    first = [each for each in found[:3] if each.kind != "pragma"][:2]
    kinds = [each.kind for each in first]
    if kinds == ["ifndef", "define"] and first[0].text == first[1].text and found[-1].kind == "endif":
        return first[0]
    return None


def opened(found: Iterable[Directive]) -> int:
    """How many more `#if` blocks these directives open than close."""
    return sum(each.kind.startswith("if") - (each.kind == "endif") for each in found)


def is_conditional(source: Source, offset: int) -> bool:
    """Whether the text at `offset` is under some `#if` other than the include guard."""
    return opened(each for each in source.directives if each.start < offset) > bool(guard_of(source.directives))


def without_macros(code: bytes, patterns: list[str]) -> bytes:
    """Attribute macros, which no parser knows, become spaces."""
    return re.sub(rb"\b(?:%b)(?!\w)" % "|".join(patterns or ["(?!)"]).encode(), spaces, code)


def without_includes(code: bytes) -> bytes:
    return re.sub(rb"#[ \t]*include[ \t]*<[^\n>]*>", spaces, code)
