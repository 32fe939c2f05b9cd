"""Turns one file into the items of one surface."""

from ptorefactor.facts import Reader
from ptorefactor.rules.schema import Rules, Surface
from ptorefactor.syntax.base import Item, refuse_conflict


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
    from ptorefactor.syntax import cmake, cpp_tree, markdown, pattern, shell
    from ptorefactor.syntax import data as structured

    refuse_conflict(data)
    read = {
        "pattern": pattern.matches,
        "records": structured.records,
        "nav": structured.nav,
        "markdown": markdown.entries,
        "cpp-enum": cpp_tree.enumerators,
        "cpp-functions": cpp_tree.functions,
        "cmake-list": cmake.list_items,
        "runs": shell.invocations,
    }[kind]
    items: list[Item] = read(data, *arguments)  # type: ignore[operator]
    if kind == "cpp-functions" and strict:
        cpp_tree.lost_function(data, arguments[0], items)
    return items
