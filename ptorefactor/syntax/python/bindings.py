"""Where the names of a Python file come from."""

import ast

from msgspec import Struct

from ptorefactor.syntax.python import literals


class Bindings(Struct):
    variables: set[str]  # assigned, or taken as a parameter
    definitions: set[str]  # functions and classes
    imports: dict[str, str]  # for each name in an import statement, its dotted path, which may start with dots


def bindings(data: bytes) -> Bindings:
    found = Bindings(set(), set(), {})
    for node in ast.walk(literals.parse(data)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.variables.add(node.id)
        elif isinstance(node, ast.arg):
            found.variables.add(node.arg)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found.definitions.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            found.imports.update(_imported(node))
    return found


def _imported(node: ast.Import | ast.ImportFrom) -> dict[str, str]:
    found = {}
    for alias in node.names:
        dotted = alias.name
        if isinstance(node, ast.ImportFrom):
            dotted = f"{'.' * node.level}{node.module or ''}.{alias.name}"
        parts = dotted.split(".")
        found.update({part: ".".join(parts[:count]) for count, part in enumerate(parts, 1) if part})
        if alias.asname:
            found[alias.asname] = dotted
    return found
