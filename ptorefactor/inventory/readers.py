"""Turns files into the items of one surface."""

from collections import defaultdict
from collections.abc import Iterable

from ptorefactor.rules.schema import Rules, Surface
from ptorefactor.syntax.base import Item, refuse_conflict
from ptorefactor.tree.facts import Facts, Reader


def items(facts: Facts, surface: Surface, rules: Rules, paths: Iterable[str]) -> dict[str, list[Item]]:
    headers = rules.headers
    if surface.read == "runs":
        return runs(facts, list(rules.tests.runners) if rules.tests else [], paths)
    arguments: dict[str, list[object]] = {
        "pattern": [surface.pattern, surface.within, surface.comments, surface.block],
        "records": [surface.key, surface.name],
        "cpp-enum": [surface.enum],
        "cpp-functions": [surface.markers, headers.attributes if headers else [], headers.dispatch if headers else ""],
        "cmake-list": [surface.variables],
    }
    return facts.many(
        Reader(_read, list[Item], surface.read, not surface.optional, arguments.get(surface.read, [])), paths
    )


def runs(facts: Facts, programs: list[str], paths: Iterable[str]) -> dict[str, list[Item]]:
    """The calls of some programs in scripts, workflows and pages."""
    kinds = defaultdict(list)
    for path in paths:
        kinds["page" if path.endswith(".md") else "workflow" if path.endswith((".yml", ".yaml")) else "script"].append(
            path
        )
    found: dict[str, list[Item]] = {}
    for kind, files in kinds.items():
        found |= facts.many(Reader(_runs, list[Item], kind, programs), files)
    return dict(sorted(found.items()))


def _runs(data: bytes, kind: str, programs: list[str]) -> list[Item]:
    if kind != "page":
        refuse_conflict(data)
    if not any(program.encode() in data for program in programs):
        return []
    from ptorefactor.syntax.shell import runs

    return {"page": runs.in_page, "workflow": runs.in_workflow, "script": runs.in_script}[kind](data, programs)


def _read(data: bytes, kind: str, strict: bool, arguments: list) -> list[Item]:  # type: ignore[type-arg]
    from ptorefactor.syntax import branches, markdown, pattern
    from ptorefactor.syntax import data as structured
    from ptorefactor.syntax.cmake import lists
    from ptorefactor.syntax.cpp import lexer, parsed

    refuse_conflict(data)
    read = {
        "pattern": pattern.matches,
        "records": structured.records,
        "nav": structured.nav,
        "markdown": markdown.entries,
        "cpp-enum": parsed.enumerators,
        "cpp-functions": parsed.functions,
        "cmake-list": lists.items,
    }[kind]
    found: list[Item] = read(data, *arguments)  # type: ignore[operator]
    if kind == "cpp-functions" and strict:
        parsed.lost_function(data, arguments[0], found)
    if kind.startswith("cpp-") and found:
        branches.mark(found, lexer.without_comments(data), branches.PREPROCESSOR)
    return found
