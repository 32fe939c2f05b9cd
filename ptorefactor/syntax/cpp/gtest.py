"""The tests that a GoogleTest source defines, and how a filter selects them."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec import Struct

from ptorefactor.syntax.base import clean, decode
from ptorefactor.syntax.cpp import flow, lexer, macros
from ptorefactor.syntax.cpp.flow import Directive

DISABLED = "DISABLED_"
_PLAIN = ("TEST", "TEST_F")
_NAMED_AT_RUN_TIME = [re.compile(each) for each in (rb"TEST_P\b", rb"TYPED_TEST", rb"RegisterTest")]  # quicker apart
_SIMPLE = re.compile(rb"TEST(?:_F)?\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_WORD = re.compile(rb"[A-Za-z_]\w*")
_FUNCTION = re.compile(rb"(\w+)\s*\([^;{}]*\)\s*(?:const\s*|override\s*)*\{")


class Test(Struct, array_like=True, gc=False):
    name: str
    start: int
    conditional: bool
    runs: bool = True  # false if it is compiled out, or disabled by its name


class Tests(Struct, array_like=True, gc=False):
    tests: list[Test]
    complete: bool  # false where some names cannot be read from this file


def _split(data: bytes) -> tuple[bytes, list[Directive]]:
    data = clean(data)
    code = b"\n" + lexer.code_only(data)  # the extra line end lets a pattern find the first line
    found = list(lexer.directives(data, code[1:]))
    plain = bytearray(code)
    for each in found:
        plain[each.start + 1 : each.end + 1] = b" " * (each.end - each.start)
    return bytes(plain), found


def _is_named_at_run_time(code: bytes) -> bool:
    return any(pattern.search(code) for pattern in _NAMED_AT_RUN_TIME)


def _macro_calls(code: bytes, directives: list[Directive]) -> Iterator[re.Match[bytes]]:
    """The calls of what may be a macro. Few of those start with a small letter, and most other calls do."""
    has_small = any(each.kind == "define" and each.text[:1].islower() for each in directives)
    return re.finditer(rb"([%b](?<![\w.>:].)\w*)\s*\(" % (b"A-Za-z_" if has_small else b"A-Z_"), code)


def tests(data: bytes) -> Tests:
    if b"TEST" not in data:
        return Tests([], True)
    code, pending = _split(data)
    dead = list(flow.dead(pending))
    pending.reverse()
    defined: dict[str, str] = {}
    found: list[Test] = []
    complete, depth, done = not _is_named_at_run_time(code), 0, 0
    for call in _macro_calls(code, pending):
        if (start := call.start()) < done:
            continue
        while pending and pending[-1].start < start:
            directive = pending.pop()
            depth += flow.opened([directive])
            if directive.kind == "define" and not any(first <= directive.start < last for first, last in dead):
                defined[macros.name_of(directive.text)] = directive.text
                complete &= not _is_named_at_run_time(directive.text.encode())
        name = call[1].decode()
        if not defined and (simple := _SIMPLE.match(code, start)):
            found.append(Test(f"{simple[1].decode()}.{simple[2].decode()}", start - 1, depth > 0))
        elif name in _PLAIN or name in defined:
            done = lexer.closing(code, call.end() - 1)
            expanded = macros.expand(decode(code[start:done]), defined)
            names = _names(expanded)
            complete &= all(re.fullmatch(r"\w+\.\w+", each) for each in names)
            found += [Test(each, start - 1, depth > 0) for each in names]
        elif code[start - 1] == ord("\n") and name.isupper():
            complete = False  # a macro from another file, outside any function, may define tests
    for test in found:
        is_disabled = any(part.startswith(DISABLED) for part in test.name.split("."))
        test.runs = not is_disabled and not any(first <= test.start < last for first, last in dead)
    return Tests(found, complete)


def _names(tokens: list[str]) -> list[str]:
    calls = [index + 1 for index, token in enumerate(tokens[:-1]) if token in _PLAIN and tokens[index + 1] == "("]
    return [".".join(map("".join, macros.arguments(tokens, opening)[0])) for opening in calls]


def reaching(data: bytes, markers: list[str]) -> list[int]:
    """Offsets of the tests whose bodies come to every marker, through this file's functions and macros."""
    code, directives = _split(data)
    uses: dict[bytes, set[bytes]] = {}
    for function in _FUNCTION.finditer(code):
        body = code[function.end() : lexer.closing(code, function.end() - 1)]
        uses.setdefault(function[1], set()).update(_WORD.findall(body))
    for each in directives:
        if each.kind == "define":
            uses[macros.name_of(each.text).encode()] = set(_WORD.findall(each.text.encode()))
    for keyword in (*_PLAIN, "if", "for", "while", "switch", "constexpr"):
        uses.pop(keyword.encode(), None)
    bodies = {test.start: set(_WORD.findall(_test_text(code, test.start + 1))) for test in tests(data).tests}
    for marker in markers:
        reached = set(filter(re.compile(marker.encode()).fullmatch, set(_WORD.findall(code))))
        while more := {name for name, words in uses.items() if words & reached} - reached:
            reached |= more
        bodies = {start: words for start, words in bodies.items() if words & reached}
    return list(bodies)


def _test_text(code: bytes, start: int) -> bytes:
    end = lexer.closing(code, code.index(b"(", start))
    if body := re.compile(rb"\s*\{").match(code, end):
        end = lexer.closing(code, body.end() - 1)
    return code[start:end]


def selects(test_filter: str, name: str) -> bool:
    """GoogleTest's rule: `positive:positive-negative:negative`, with `*` and `?`."""
    positive, _, negative = test_filter.partition("-")

    def matches(patterns: str) -> bool:
        if not re.search(r"[*?]", patterns):
            return name in patterns.split(":")
        return any(fnmatchcase(name, each.replace("[", "[[]")) for each in patterns.split(":"))

    return matches(positive or "*") and not matches(negative)
