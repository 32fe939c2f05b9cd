"""The tree-sitter parsers, each loaded on first use."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


@cache
def parser(language: str) -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(import_module(f"tree_sitter_{language}").language()))


def first_error(node: "Node") -> "Node":
    """The innermost node at the first place where the text does not parse. `node` must have such a place."""
    while not node.is_error and (broken := [child for child in node.children if child.has_error]):
        node = broken[0]
    return node
