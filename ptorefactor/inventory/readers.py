"""Turns one file into the items of one surface."""

from ptorefactor.rules.schema import Rules, Surface
from ptorefactor.syntax.base import Item, refuse_conflict
from ptorefactor.tree.facts import Reader


def items_of(surface: Surface, rules: Rules) -> Reader[list[Item]]:
    headers, tests = rules.headers, rules.tests
    arguments: dict[str, list[object]] = {
        "pattern": [surface.pattern, surface.within, surface.comments, surface.block],
        "records": [surface.key, surface.name],
        "cpp-enum": [surface.enum],
        "cpp-functions": [surface.markers, headers.attributes if headers else [], headers.dispatch if headers else ""],
        "cmake-list": [surface.variables],
        "runs": [list(tests.runners) if tests else []],
    }
    return Reader(_read, list[Item], surface.read, not surface.optional, arguments.get(surface.read, []))


def _read(data: bytes, kind: str, strict: bool, arguments: list) -> list[Item]:  # type: ignore[type-arg]
    from ptorefactor.syntax import branches, cmake, markdown, pattern, shell
    from ptorefactor.syntax import data as structured
    from ptorefactor.syntax.cpp import lexer, parsed

    refuse_conflict(data)
    read = {
        "pattern": pattern.matches,
        "records": structured.records,
        "nav": structured.nav,
        "markdown": markdown.entries,
        "cpp-enum": parsed.enumerators,
        "cpp-functions": parsed.functions,
        "cmake-list": cmake.list_items,
        "runs": shell.invocations,
    }[kind]
    items: list[Item] = read(data, *arguments)  # type: ignore[operator]
    if kind == "cpp-functions" and strict:
        parsed.lost_function(data, arguments[0], items)
    if kind.startswith("cpp-"):
        branches.mark(items, lexer.without_comments(data), branches.PREPROCESSOR)
    elif kind == "runs":
        branches.mark(items, data, branches.ANY_LANGUAGE)
    return items
