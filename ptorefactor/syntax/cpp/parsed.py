"""C++ declarations, parsed by tree-sitter."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax import grammars
from ptorefactor.syntax.base import Item, Span, clean, decode, spaces
from ptorefactor.syntax.cpp import lexer, signature

if TYPE_CHECKING:
    from tree_sitter import Node

_ATTRIBUTE = re.compile(rb'\[\[(?:[^]"]|"[^"]*")*\]\]')
_DEPRECATION = re.compile(
    rb"\b__attribute__\s*\(\(\s*deprecated(?:\s*\([^()]*\))?\s*\)\)"
    rb'|\b\w*DEPRECATED\w*(?:\s*\((?:[^()"]|"[^"]*")*\))?'
)
ENUM_HEAD = re.compile(rb"\benum\b(?:\s+(?:class|struct)\b)?\s*(\w*)\s*(?::[^;{]*)?\{")
ENUM_ALIAS = re.compile(rb"\s*(\w+)\s*[;,]")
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


def functions(data: bytes, markers: list[str], attributes: list[str], callees: str) -> list[Item]:
    """Functions that carry a marker macro. Their cells are what `callees` finds in their bodies."""
    marker = re.compile(rb"\b(?:%b)\b" % "|".join(markers).encode())
    if not marker.search(clean(data)):
        return []
    plain = lexer.without_directives(data)
    bare = _ATTRIBUTE.sub(spaces, lexer.without_macros(_DEPRECATION.sub(spaces, plain), markers + attributes))
    found = []
    for node, scope in _declarations(grammars.parser("cpp").parse(bare).root_node):
        declarator = _declarator(node)
        name = declarator and declarator.child_by_field_name("declarator")
        if not declarator or not name or name.has_error:
            continue
        whole = node.parent if node.parent and node.parent.type == "template_declaration" else node
        head_start = whole.prev_sibling.end_byte if whole.prev_sibling else 0
        if mark := marker.search(plain, head_start, name.start_byte):
            matches = re.compile(callees.encode() or b"(?!)").finditer(plain, declarator.end_byte, node.end_byte)
            cells = [Span(match[match.lastindex or 0].decode(), match.start()) for match in matches]
            head = plain[head_start : name.start_byte]
            fields = {"marker": mark[0].decode()} | ({"deprecated": "yes"} if b"deprecated" in head.lower() else {})
            unit = min(whole.start_byte, name.start_byte - len(head.lstrip(b"; \t\r\n"))), whole.end_byte
            item = Item(_text(name), name.start_byte, unit, scope, fields, cells)
            parameters = bare[name.end_byte : declarator.end_byte]
            item.signature = signature.signature(decode(bare[whole.start_byte : name.start_byte]), decode(parameters))
            found.append(item)
    _mark_aliases(found)
    return found


def _mark_aliases(found: list[Item]) -> None:
    """A deprecated function with no implementation of its own only keeps an old name callable. It registers nothing."""
    real = {
        item.text
        for item in found
        if "deprecated" not in item.fields or any(cell.text == item.text for cell in item.cells)
    }
    for item in found:
        if item.text not in real:
            item.fields["disabled"] = "yes"


def lost_function(data: bytes, markers: list[str], found: list[Item]) -> None:
    """Refuse a file in which some marker belongs to no function: a silent gap would look like drift."""
    if not re.search("|".join(markers).encode(), data):
        return
    rest = bytearray(lexer.code_only(lexer.without_directives(data)))
    for item in found:
        start, end = item.unit[0], item.start
        rest[start:end] = bytes(end - start)
    if lost := re.search(rb"\b(?:%b)\b" % "|".join(markers).encode(), rest):
        raise Unreadable(f"the declaration after {lost[0].decode()} does not parse", lost.start())


def _enum_head(code: bytes, name: bytes) -> re.Match[bytes] | None:
    """`enum Name {`, or the start of `typedef enum {...} Name;`."""
    for head in ENUM_HEAD.finditer(code):
        alias = ENUM_ALIAS.match(code, lexer.closing(code, head.end() - 1))
        if name in (head[1], alias and alias[1]):
            return head
    return None


def enumerators(data: bytes, enum: str) -> list[Item]:
    plain = lexer.without_directives(data) if enum.encode() in clean(data) else b""
    head = _enum_head(plain, enum.encode())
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
