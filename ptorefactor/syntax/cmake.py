"""CMake commands, parsed by tree-sitter."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax import grammars
from ptorefactor.syntax.base import Item, Span, clean, decode

if TYPE_CHECKING:
    from tree_sitter import Node


class Command(Struct, array_like=True, gc=False):
    name: str
    arguments: list[Span]
    comments: list[Span]  # those between its brackets
    function: str  # the function or macro whose body holds it
    branch: str  # as in an `Item`


def _spans(command: "Node", kind: str) -> list[Span]:
    listed = [each for child in command.children if child.type == "argument_list" for each in child.children]
    texts = [(decode(each.text or b""), each.start_byte) for each in listed if each.type.endswith(kind)]
    return [Span(text.strip('"'), start + text.startswith('"')) for text, start in texts]


def commands(data: bytes) -> list[Command]:
    root = grammars.parser("cmake").parse(clean(data) + b"\n").root_node
    found = []
    pending = [(root, "", "")]
    while pending:
        node, function, branch = pending.pop()
        if node.is_error or node.is_missing or (node.type == "normal_command" and node.has_error):
            raise Unreadable("it is not valid CMake", min(node.start_byte, len(data)))
        if node.type == "normal_command":
            name = decode(node.children[0].text or b"").lower()
            found.append(Command(name, _spans(node, "argument"), _spans(node, "comment"), function, branch))
            continue
        if node.type in ("function_def", "macro_def"):
            function = " ".join(each.text for each in _spans(node.children[0], "argument"))
        for child in reversed(node.named_children):
            is_branch = node.type == "if_condition" and child.type == "body"
            pending.append((child, function, f"{branch}{child.start_byte}/" if is_branch else branch))
    return found


def _lists(data: bytes, variables: list[str]) -> Iterator[tuple[list[Span], list[Span], str, str]]:
    """The values, comments, variable and branch of each command that adds to a list."""
    since = dict.fromkeys(variables, 0)  # where each was last replaced or filtered: earlier values may have gone
    for position, command in enumerate(commands(data)):
        words = [each.text for each in command.arguments]
        skip = {"set": 1, "list": 2}.get(command.name, 0)
        if command.name == "add_subdirectory":
            yield command.arguments[:1], [], command.name, command.branch
        elif skip and len(words) >= skip and (variable := words[skip - 1]) in variables:
            appends = words[0] == "APPEND" if command.name == "list" else f"${{{variable}}}" in words
            if not appends:
                since[variable] = position
            if appends or command.name == "set":
                yield command.arguments[skip:], command.comments, variable, f"{since[variable]}/{command.branch}"


def list_items(data: bytes, variables: list[str]) -> list[Item]:
    """Values of the list variables, and folders added by name. A commented-out value is marked disabled."""
    found = []
    for values, comments, variable, branch in _lists(data, variables):
        for value in values:
            if "$" not in value.text:
                quoted = data[value.start - 1 : value.start] == b'"'
                unit = value.start - quoted, value.start + len(value.text.encode()) + quoted
                found.append(Item(value.text, value.start, unit, fields={"list": variable}, branch=branch))
        for comment in comments:
            if word := re.match(r"#+\s*(\w+)\s*(?:$|[^\w\s])|#\[\[\s*(\w+)", comment.text):
                unit = comment.start, comment.start + len(comment.text.encode())
                start = comment.start + word.start(word.lastindex or 0)
                found.append(Item(word[1] or word[2], start, unit, fields={"disabled": "yes"}))
    return found
