"""The syntax of a script, parsed by tree-sitter."""

import re
from typing import TYPE_CHECKING

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax import grammars
from ptorefactor.syntax.base import clean

if TYPE_CHECKING:
    from tree_sitter import Node

_EMPTY_BRANCH = (
    rb"(?m)^([ \t]*)(.*\b(?:then|do|else)[ \t]*(?:#.*)?(\r?\n))"  # the line that opens it
    rb"((?:[ \t]*(?:#.*)?\r?\n)*)"  # comments
    rb"([ \t]*(fi|done|else|elif)\b(.*\n?))"
)


def tree(data: bytes) -> "Node":
    """What can be parsed of a script, at the offsets of `data`."""
    return grammars.parser("bash").parse(clean(data).replace(b"\\\r\n", b" \\\n").replace(b"\r\n", b"\n\n")).root_node


def parse(data: bytes) -> "Node":
    root = tree(data)
    if root.has_error:
        raise Unreadable("it is not valid shell", grammars.first_error(root).start_byte)
    return root


def without_empty_branches(script: bytes) -> bytes:
    """The shell refuses a branch with no command. Drop a block that is all empty; give any other a `:`."""

    def mend(match: re.Match[bytes]) -> bytes:
        indent, opening, ending, comments, closing, keyword, rest = match.groups()
        if opening.startswith(b"#"):
            return match[0]
        if opening.startswith((b"if ", b"for ")) and keyword in (b"fi", b"done") and not (comments + rest).strip():
            return b""
        return indent + opening + comments + indent + b"  :" + ending + closing

    mended = re.sub(_EMPTY_BRANCH, mend, script)
    return script if mended == script else without_empty_branches(mended)
