"""Where a Python name comes from, by LibCST's scopes."""

import ast
from collections.abc import Iterator
from itertools import accumulate

import libcst
from libcst import metadata

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import clean
from ptorefactor.syntax.python import literals

VARIABLE = ""


def _relevant(data: bytes, wanted: list[str]) -> list[bytes]:
    """The file's lines, less the statements that cannot matter: LibCST is slow, and most of a script does not."""
    lines = clean(data).removeprefix(b"\n\n\n" if data[:1] == b"\xef" else b"").splitlines(keepends=True)
    needles = [b"import", *(name.encode() for name in wanted)]
    kept = [b"\n"] * len(lines)

    def keep(statements: list[ast.stmt]) -> None:
        for statement in statements:
            first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", []))) - 1
            text = b"".join(lines[first : statement.end_lineno])
            if not any(needle in text for needle in needles):
                continue
            kept[first : statement.end_lineno] = lines[first : statement.end_lineno]
            body = statement.body if isinstance(statement, ast.FunctionDef | ast.ClassDef) else []
            if len(body) > 1 and body[1].lineno > (body[0].end_lineno or 0) and not hasattr(body[1], "decorator_list"):
                start, end = body[1].lineno - 1, statement.end_lineno or 0
                kept[start:end] = [b"\n"] * (end - start)
                keep(body[1:])

    keep(literals.parse(data).body)
    return kept


def origins(data: bytes, wanted: list[str]) -> dict[int, str]:
    """For each use of a wanted name, by offset: VARIABLE, or the top package that it was imported from."""
    lines = _relevant(data, wanted)
    try:
        wrapper = metadata.MetadataWrapper(libcst.parse_module(b"".join(lines).decode()), unsafe_skip_copy=True)
        positions = wrapper.resolve(metadata.PositionProvider)
        scopes = wrapper.resolve(metadata.ScopeProvider)
    except (libcst.ParserSyntaxError, RecursionError) as error:
        raise Unreadable(f"LibCST cannot read it: {type(error).__name__}") from None
    owners = {node.attr: node for node in positions if isinstance(node, libcst.Attribute)}
    starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]

    def sources(name: libcst.Name) -> Iterator[str]:
        root: libcst.CSTNode = owners.get(name, name)
        while isinstance(root, libcst.Attribute):
            root = root.value
        if isinstance(root, libcst.Name) and (scope := scopes.get(root)):
            for assignment in scope[root.value]:
                if isinstance(assignment, metadata.ImportAssignment):
                    yield from (
                        each.name.partition(".")[0] or "." for each in assignment.get_qualified_names_for(root.value)
                    )
                elif root is name and isinstance(getattr(assignment, "node", None), libcst.Name | libcst.Param):
                    yield VARIABLE

    found = {}
    for node, position in positions.items():
        if (
            isinstance(node, libcst.Name)
            and node.value in wanted
            and (origin := max(sources(node), default=None)) is not None
        ):
            row = position.start.line - 1
            lead = lines[row].decode()[: position.start.column].encode()
            found[data.find(node.value.encode(), starts[row] + len(lead))] = origin
    return found
