"""Refuses a change that would make a readable file unreadable."""

import posixpath
import re
from collections.abc import Callable

from ptorefactor.base.errors import Refusal, Unreadable
from ptorefactor.syntax import data
from ptorefactor.syntax.base import line_and_column
from ptorefactor.syntax.cmake.commands import commands
from ptorefactor.syntax.python import literals
from ptorefactor.syntax.shell import script

Parser = Callable[[bytes], object]
_BY_SUFFIX: dict[str, list[Parser]] = {
    ".py": [literals.parse],
    ".pyi": [literals.parse],
    ".yaml": [data.parse, data.parse_json],  # one that is written as JSON may be read as JSON
    ".yml": [data.parse, data.parse_json],
    ".json": [data.parse_json],
    ".ipynb": [data.parse_json],
    ".cmake": [commands],
    ".sh": [script.parse],
    ".bash": [script.parse],
}


def _parsers(path: str, content: bytes) -> list[Parser]:
    if posixpath.basename(path) == "CMakeLists.txt":
        return _BY_SUFFIX[".cmake"]
    if interpreter := re.match(rb"#!.*\b(?:(python)[\d.]*|bash|sh)\b", content[:200]):
        return _BY_SUFFIX[".py" if interpreter[1] else ".sh"]
    return _BY_SUFFIX.get(posixpath.splitext(path)[1], [])


def _problem(parse: Parser, content: bytes) -> Unreadable | None:
    try:
        parse(content)
    except Unreadable as error:
        return error
    return None


def require_readable(path: str, before: bytes, after: bytes) -> None:
    """`before` is the file as it is, or the one that it is a copy of."""
    for parse in _parsers(path, before):
        if (problem := _problem(parse, after)) and not _problem(parse, before):
            line = line_and_column(after, problem.offset)[0]
            raise Refusal(f"the change would break {path}:{line}, since {problem}. Make that edit by hand first.")
