"""What one C++ file includes, defines and calls."""

import re
from collections.abc import Iterator

from msgspec import Struct

from ptorefactor.syntax.base import Signature, Span, clean, decode, salvaged
from ptorefactor.syntax.cpp import flow, lexer, signature
from ptorefactor.syntax.cpp.flow import Directive

_INVOCATION = re.compile(rb"[\n)][ \t]*([A-Z_][A-Z0-9_]*\s*\([\w,\s]*(?=\)))")
_BODY = re.compile(rb"\s*(?:(?:const|noexcept)\s*|->[^;{]{0,200})*([{;])")
_ONLY_ASSERTS = re.compile(rb"\{(?:\s*(?:(?i:\w*static_assert)\s*\([^;]*|\(void\)\s*\w+|using [^;]*|return);)+\s*\}")
_ALWAYS_FALSE = re.compile(
    rb"(?i:static_assert)\s*\(\s*(?:false\b|0\s*,|!\s*sizeof|sizeof\([^)]*\)\s*(?:==|<)\s*0|\w*false)"
)
_LONGEST_HEAD = 3000


class Definition(Struct, array_like=True, gc=False):
    name: str
    start: int
    stub: bool  # its body only refuses to compile
    signature: Signature | None


class Source(Struct, array_like=True, gc=False):
    directives: list[Directive]
    definitions: list[Definition]  # of the functions whose names have the given suffix
    prototypes: list[Definition]  # their declarations with no body, which may give defaults
    invocations: list[Span]  # lines that may be a macro which defines one
    calls: dict[str, int]  # upper-case names only
    declared: set[str]
    members: list[Span]  # uses of the given enums, as `Enum::NAME`


def functions(code: bytes, suffix: str) -> Iterator[tuple[Definition, bool]]:
    """The functions with the suffix that some code declares, and whether each has a body."""
    for match in re.finditer(re.escape(suffix.encode()) + rb"\s*(?:<[^;{}()]{0,400}>\s*)?\(", code):
        start, end = lexer.word_start(code, match.start()), lexer.closing(code, match.end() - 1)
        body = _BODY.match(code, end)
        if start == match.start() or not body or (body[1] == b";" and not lexer.is_declaration(code, start)):
            continue
        asserts = _ONLY_ASSERTS.match(code, body.end() - 1)
        head = re.split(rb"[;{}]", code[max(start - _LONGEST_HEAD, 0) : start])[-1]
        read = signature.signature(decode(head), decode(code[match.end() - 1 : end]))
        stub = bool(asserts and _ALWAYS_FALSE.search(asserts[0]))
        yield Definition(code[start : match.start()].decode() + suffix, start, stub, read), body[1] == b"{"


def read(data: bytes, suffix: str, enums: list[str]) -> Source:
    found = _read(clean(data), suffix, enums)
    if problem := flow.imbalance(found.directives):
        raise problem
    return found


def salvage(data: bytes, suffix: str, enums: list[str]) -> Source:
    """What can be made of a file that `read` refuses."""
    return _read(clean(salvaged(data) if b"\0" in data else data), suffix, enums)


def _read(data: bytes, suffix: str, enums: list[str]) -> Source:
    data = lexer.without_dead(data)
    code = lexer.code_only(data)
    declared = list(functions(code, suffix)) if suffix else []
    invocations = _INVOCATION.finditer(code) if suffix else ()
    return Source(
        list(lexer.directives(data, code)),
        [function for function, has_body in declared if has_body],
        [function for function, has_body in declared if not has_body],
        [Span(f"{match[1].decode()})", match.start(1)) for match in invocations],
        *lexer.capitals(code),
        lexer.members(code, enums),
    )


def includes(data: bytes) -> list[Directive]:
    """The includes alone, which is much less work."""
    data = lexer.without_dead(salvaged(data))
    return [directive for directive in lexer.directives(data, lexer.code_only(data)) if directive.kind == "include"]


def is_conditional(source: Source, offset: int) -> bool:
    """Whether the text at `offset` is under some `#if` other than the include guard."""
    return flow.opened(each for each in source.directives if each.start < offset) > bool(
        flow.guard_of(source.directives)
    )
