"""C++ declarations, parsed by tree-sitter."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax import grammars
from ptorefactor.syntax.base import Item, Span, decode
from ptorefactor.syntax.cpp import lexer

if TYPE_CHECKING:
    from tree_sitter import Node

_CONTAINERS = {"translation_unit", "declaration_list", "template_declaration", "linkage_specification", "ERROR"}


def _text(node: "Node | None") -> str:
    return decode(node.text or b"") if node else ""


def _declarations(root: "Node") -> Iterator[tuple["Node", str]]:
    pending = [(root, "")]
    while pending:
        node, scope = pending.pop()
        if node.type == "namespace_definition" and (body := node.child_by_field_name("body")):
            pending.append((body, f"{scope}::{_text(node.child_by_field_name('name'))}"))
        elif node.type in _CONTAINERS:
            pending += [(child, scope) for child in reversed(node.named_children)]
        elif node.type in ("function_definition", "declaration"):
            yield node, scope


def _declarator(node: "Node") -> "Node | None":
    found = node.child_by_field_name("declarator")
    while found and found.type in ("pointer_declarator", "reference_declarator"):
        found = found.named_children[-1] if found.named_children else None
    return found if found and found.type == "function_declarator" else None


def _arity(declarator: "Node") -> dict[str, str]:
    """The fewest and most arguments, leaving parameter packs out. Empty where the list does not parse."""
    parameters = declarator.child_by_field_name("parameters")
    if not parameters or parameters.has_error:
        return {}
    kinds = [each.type for each in parameters.children if _text(each) != "void"]
    if "..." in kinds:
        return {}
    fewest = kinds.count("parameter_declaration")
    return {"fewest": str(fewest), "most": str(fewest + kinds.count("optional_parameter_declaration"))}


def functions(data: bytes, markers: list[str], attributes: list[str], callees: str) -> list[Item]:
    """Functions that carry a marker macro. Their cells are what `callees` finds in their bodies."""
    plain = lexer.without_directives(data)
    marker = re.compile(rb"\b(?:%b)\b" % "|".join(markers).encode())
    found = []
    for node, scope in _declarations(
        grammars.parser("cpp").parse(lexer.without_macros(plain, markers + attributes)).root_node
    ):
        declarator = _declarator(node)
        name = declarator and declarator.child_by_field_name("declarator")
        if not declarator or not name or name.has_error:
            continue
        whole = node.parent if node.parent and node.parent.type == "template_declaration" else node
        previous = whole.prev_sibling
        mark = marker.search(plain, previous.end_byte if previous else 0, name.start_byte)
        if mark:
            body = plain[declarator.end_byte : node.end_byte]
            cells = [
                Span(match[match.lastindex or 0].decode(), declarator.end_byte + match.start())
                for match in re.finditer(callees.encode() or b"(?!)", body)
            ]
            unit = min(whole.start_byte, mark.start()), whole.end_byte
            fields = _arity(declarator) | {"marker": mark[0].decode()}
            found.append(Item(_text(name), name.start_byte, unit, scope, fields, cells))
    return found


def lost_function(data: bytes, markers: list[str], found: list[Item]) -> None:
    """Refuse a file in which some marker belongs to no function: a silent gap would look like drift."""
    rest = bytearray(lexer.code_only(lexer.without_directives(data)))
    for item in found:
        start, end = item.unit[0], item.start
        rest[start:end] = bytes(end - start)
    if lost := re.search(rb"\b(?:%b)\b" % "|".join(markers).encode(), rest):
        raise Unreadable(f"the declaration after {lost[0].decode()} does not parse", lost.start())


def enumerators(data: bytes, enum: str) -> list[Item]:
    plain = lexer.without_directives(data)
    head = re.search(rb"\benum\s+(?:class\s+|struct\s+)?%b\s*(?::[^;{]*)?\{" % re.escape(enum.encode()), plain)
    if not head:
        return []
    # Only the enum is parsed: the rest of a header may need macros that we cannot see.
    text = b" " * head.start() + plain[head.start() : lexer.closing(plain, head.end() - 1)] + b";"
    root = grammars.parser("cpp").parse(text).root_node
    body = root.children[0].child_by_field_name("body")
    if root.has_error or not body:
        raise Unreadable(f"enum {enum} does not parse", head.start())
    return [
        Item(_text(node.child_by_field_name("name")), node.start_byte, (node.start_byte, node.end_byte))
        for node in body.named_children
    ]
