"""Python: its code apart from its strings, and the strings that it holds."""

import ast
import re
import warnings

from msgspec import Struct

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import Span, decode, spaces

_COMMENT_OR_STRING = re.compile(
    rb"""#[^\n]*|'''(?:[^\\]|\\.)*?(?:'''|\Z)|\"\"\"(?:[^\\]|\\.)*?(?:\"\"\"|\Z)|'(?:[^'\\\n]+|\\.)*'?|"(?:[^"\\\n]+|\\.)*"?""",
    re.DOTALL,
)
_CASE_NAME = re.compile(rb"""["'](\w*(?i:test)\w*\.\w+)["']""")
_F_PREFIX = re.compile(rb"(?i)(?<!\w)(?:f|fr|rf)\Z")
_COMPARISON = re.compile(rb"(?:swith\(\(?|[=!]=|\bif|\bor|\band)\s*\Z")


class CaseNames(Struct, array_like=True, gc=False):
    names: list[Span]
    all_literal: bool


def code_only(data: bytes) -> bytes:
    """Comments and strings become spaces, except what an f-string holds between braces."""

    def blank(match: re.Match[bytes]) -> bytes:
        if match[0][0] != ord("#") and _F_PREFIX.search(data, max(match.start() - 3, 0), match.start()):
            return re.sub(rb"(\{[^{}]*\})|[^{]+|\{", lambda part: part[1] or spaces(part), match[0])
        return spaces(match)

    return _COMMENT_OR_STRING.sub(blank, data)


def parse(data: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(data)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = (getattr(error, "lineno", None) or 1) - 1
        offset = sum(map(len, data.splitlines(keepends=True)[:line]))
        raise Unreadable(f"it is not valid Python: {getattr(error, 'msg', error)}", offset) from None


def constants(data: bytes, names: list[str]) -> dict[str, list[str]]:
    """The strings assigned to each of the given top-level names."""
    if not any(name.encode() in data for name in names):
        return {}
    found = {}
    for statement in parse(data).body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value:
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            if isinstance(target, ast.Name) and target.id in names:
                values = [node.value for node in ast.walk(statement.value) if isinstance(node, ast.Constant)]
                found[target.id] = [value for value in values if isinstance(value, str)]
    return found


def case_names(data: bytes) -> CaseNames:
    """The `Suite.case` strings of a script, and whether it could be building any more."""
    names, others = [], []
    for match in _COMMENT_OR_STRING.finditer(data):
        if name := _CASE_NAME.fullmatch(match[0]):
            if not _COMPARISON.search(data, max(match.start() - 16, 0), match.start()):
                names.append(Span(name[1].decode(), match.start() + 1))
            if re.match(rb"\s*[+%.]", data[match.end() : match.end() + 8]):
                others.append(match[0])
        elif not match[0].startswith((b"#", b"'''", b'"""')):
            others.append(match[0])
    suites = {name.text.partition(".")[0] for name in names}
    rest = decode(b" ".join(others))
    partial = re.search(r"(?i:test)\w*\.(?:case|\{|%|[\"'])", rest) or any(suite in rest for suite in suites)
    return CaseNames(names, not partial)
