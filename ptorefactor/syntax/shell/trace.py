"""The commands that a script may run, with its variables, arrays, loops and functions written out.

Nothing is run. Each branch is taken in turn, and what a branch sets is unknown after it.
"""

from typing import TYPE_CHECKING

from msgspec import Struct

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import DEEPEST, Span, decode
from ptorefactor.syntax.shell import script, words

if TYPE_CHECKING:
    from tree_sitter import Node

MOST_STEPS = 1_000_000  # words and statements, counted each time that a loop or a call repeats them
_BRANCHES = ("if_statement", "case_item", "while_statement", "c_style_for_statement")
_SUBSHELLS = ("subshell", "command_substitution")
_SET_BY_ARGUMENT = ("read", "mapfile", "readarray", "getopts", "unset")

Variables = dict[str, list[Span] | None]


class Command(Struct):
    words: list[Span]
    start: int
    end: int  # after its redirections
    is_dead: bool  # it stands under `if false`


class Trace:
    def __init__(self, data: bytes) -> None:
        self.commands: list[Command] = []
        self.comments: dict[int, int] = {}  # where each starts and ends
        self._variables: Variables = {}
        self._changes: list[tuple[str, list[Span] | None]] = []  # each variable that was set, and what it held
        self._functions: dict[str, Node] = {}
        self._called: set[str] = set()
        self._calling: list[str] = []
        self._steps = self._depth = 0
        self._is_dead = False
        self._visit(script.tree(data))
        self._variables.clear()
        for name in [name for name in self._functions if name not in self._called]:
            self._call(name, None)  # another script may call it

    def _visit(self, node: "Node") -> None:
        self._spend(1, node)
        self._depth += 1
        if self._depth > DEEPEST:
            raise Unreadable(f"it nests deeper than the limit of {DEEPEST}", node.start_byte)
        kind = node.type
        if kind == "comment":
            self.comments[node.start_byte] = node.end_byte
        elif kind == "command":
            self._command(node)
        elif kind == "variable_assignment":
            self._assign(node)
        elif kind == "for_statement":
            self._loop(node)
        elif kind == "function_definition":
            self._functions[_field_text(node, "name")] = node.children[-1]
        elif kind == "list":
            self._chain(node)
        elif kind in _BRANCHES:
            self._branches(node)
        elif kind in _SUBSHELLS:
            self._in_scope(node.named_children, is_subshell=True)
        else:
            self._visit_all(node.named_children)
        self._depth -= 1

    def _visit_all(self, nodes: list["Node"]) -> None:
        for node in nodes:
            self._visit(node)

    def _spend(self, steps: int, node: "Node") -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise Unreadable(f"its loops and calls take more than the limit of {MOST_STEPS} steps", node.start_byte)

    def _set(self, name: str, value: list[Span] | None) -> None:
        self._changes.append((name, self._variables.get(name)))
        self._variables[name] = value

    def _take_back(self, since: int) -> set[str]:
        """Undo the later changes, and return the names that they set."""
        undone = self._changes[since:]
        del self._changes[since:]
        self._variables.update(reversed(undone))
        return {name for name, _ in undone}

    def _in_scope(self, nodes: list["Node"], is_subshell: bool = False) -> None:
        since = len(self._changes)
        self._visit_all(nodes)
        for name in self._take_back(since):
            if not is_subshell:
                self._set(name, None)

    def _chain(self, node: "Node") -> None:
        """`a && b || c`, which the parser nests to the left."""
        later: list[Node] = []
        while node.type == "list":
            node, *rest = node.named_children
            later += reversed(rest)
        self._visit(node)
        self._in_scope(later[::-1])

    def _branches(self, node: "Node") -> None:
        others = [child for child in node.named_children if child.type in ("elif_clause", "else_clause")]
        first = node.named_children[: node.named_children.index(others[0])] if others else node.named_children
        was_dead, since, changed = self._is_dead, len(self._changes), set()
        for branch in [first, *(other.named_children for other in others)]:
            is_never = branch is first and node.type == "if_statement" and first[0].text == b"false"
            self._is_dead = was_dead or is_never
            self._visit_all(branch)
            changed |= self._take_back(since)
        self._is_dead = was_dead
        for name in changed:
            self._set(name, None)

    def _expanded(self, nodes: list["Node"]) -> list[Span]:
        found: list[Span] = []
        for node in nodes:
            if node.type != "word":
                self._visit(node)  # it may hold a command or a comment
            if node.type != "comment":
                expanded = words.expand(node, self._variables.get)
                self._spend(len(expanded), node)
                found += expanded
        return found

    def _assign(self, node: "Node") -> None:
        name, value = _field_text(node, "name"), node.child_by_field_name("value")
        appends = node.children[1].type == "+="
        if "[" in name:
            self._set(name.partition("[")[0], None)
        elif value and value.type == "array":
            before = self._variables.get(name) if appends else []
            added = self._expanded(value.named_children)
            # A `$` stands for the entries that are not known.
            self._set(name, [*([Span("$", node.start_byte)] if before is None else before), *added])
        elif value:
            self._visit(value)
            self._set(name, None if appends else [words.single(value, self._variables.get)])
        elif not appends:
            self._set(name, [Span("", node.end_byte)])

    def _loop(self, node: "Node") -> None:
        listed = node.children_by_field_name("value")
        values = self._expanded(listed) if listed else self._variables.get("@")
        for value in values or [Span("$", node.start_byte)]:
            self._set(_field_text(node, "variable"), [value])
            self._visit(node.children[-1])

    def _command(self, node: "Node") -> None:
        name = node.child_by_field_name("name")
        found = self._expanded([*(name.children if name else []), *node.children_by_field_name("argument")])
        if not found:
            return
        first = found[0].text
        if first in self._functions:
            self._call(first, found[1:])
        elif first in _SET_BY_ARGUMENT:
            for word in found[1:]:
                self._set(word.text, None)
        elif first == "shift":
            arguments = self._variables.get("@")
            self._set("@", arguments[1:] if arguments and len(found) == 1 else None)
        else:
            parent = node.parent
            end = parent.end_byte if parent and parent.type == "redirected_statement" else node.end_byte
            self.commands.append(Command(found, node.start_byte, end, self._is_dead))

    def _call(self, name: str, arguments: list[Span] | None) -> None:
        if name in self._calling:
            return
        self._called.add(name)
        self._calling.append(name)
        outer = self._variables.get("@")
        self._set("@", arguments)
        self._in_scope([self._functions[name]])  # its variables may be local
        self._set("@", outer)
        self._calling.pop()


def _field_text(node: "Node", field: str) -> str:
    child = node.child_by_field_name(field)
    return decode(child.text or b"") if child else ""
