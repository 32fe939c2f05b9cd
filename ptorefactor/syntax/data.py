"""YAML and JSON with byte offsets. Tags are ignored, so nothing in a file is ever constructed or run."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from msgspec import Struct

from ptorefactor.base.errors import Unreadable
from ptorefactor.base.paths import portable
from ptorefactor.syntax.base import DEEPEST, Item, Span, clean, refuse_conflict


class Node(Struct):
    kind: str  # scalar, list or map
    start: int
    end: int
    text: str = ""
    children: list["Node"] = []  # of a map: key, value, key, value
    flow: bool = False

    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=False)) if self.kind == "map" else []

    def get(self, key: str) -> "Node | None":
        return next((value for name, value in self.pairs() if name.text == key), None)


def _byte_offsets(text: str) -> Callable[[int], int]:
    wide = [match.start() for match in re.finditer(r"[^\0-\x7f]", text)]
    extra = [0, *accumulate(len(text[index].encode()) - 1 for index in wide)]
    return lambda index: index + extra[bisect_left(wide, index)]


def parse(data: bytes) -> Node:
    import yaml

    text = clean(data).decode()
    offset = _byte_offsets(text)
    stack = [Node("list", 0, 0)]
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            _take(stack, event, offset)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise Unreadable(f"it is not valid YAML or JSON: {problem}", offset(mark.index) if mark else 0) from None
    return stack[0].children[0] if stack[0].children else Node("map", 0, 0)


def _take(stack: list[Node], event: Any, offset: Callable[[int], int]) -> None:
    name, start, end = type(event).__name__, offset(event.start_mark.index), offset(event.end_mark.index)
    if name in ("ScalarEvent", "AliasEvent"):
        stack[-1].children.append(Node("scalar", start, end, getattr(event, "value", "")))
    elif name in ("MappingStartEvent", "SequenceStartEvent"):
        if len(stack) > DEEPEST:
            raise Unreadable(f"it nests deeper than the limit of {DEEPEST}", start)
        node = Node("map" if name == "MappingStartEvent" else "list", start, end, flow=bool(event.flow_style))
        stack[-1].children.append(node)
        stack.append(node)
    elif name in ("MappingEndEvent", "SequenceEndEvent"):
        node = stack.pop()
        node.end = end if node.flow or not node.children else node.children[-1].end


def _unit(data: bytes, parent: Node, node: Node) -> tuple[int, int]:
    return (node.start if parent.flow else data.rfind(b"-", 0, node.start)), node.end


def _value_start(data: bytes, node: Node) -> int:
    return node.start + (data[node.start : node.start + 1] in (b'"', b"'"))


def records(data: bytes, key: str, name: str) -> list[Item]:
    """The records of the list under `key`. One that has no `name` gets an empty text."""
    root = parse(data)
    listed = root.get(key) if key else root
    if not listed or listed.kind != "list":
        raise Unreadable(f"it has no list under `{key}`")
    found = []
    for record in listed.children:
        fields = {
            field.text: value.text or ", ".join(each.text for each in value.children) for field, value in record.pairs()
        }
        value = record.get(name) if name else record
        unit = _unit(data, listed, record)
        found.append(Item(value.text if value else "", _value_start(data, value or record), unit, fields=fields))
    return found


def json_error(data: bytes) -> list[Span]:
    """What stops a JSON parser in a file that is written as JSON. YAML forgives a trailing comma; JSON does not."""
    text = clean(data).decode()
    try:
        if text.lstrip().startswith(("{", "[")):
            json.loads(text)
    except json.JSONDecodeError as error:
        return [Span(error.msg, len(text[: error.pos].encode()))]
    except (RecursionError, ValueError):
        return [Span("too deep or too large", 0)]
    return []


def _leaves(data: bytes, listed: Node, section: Span) -> Iterator[Item]:
    for entry in listed.children:
        title, value = entry.pairs()[0] if entry.pairs() else (None, entry)
        if value.kind == "list":
            yield from _leaves(data, value, Span(title.text, title.start) if title else section)
        elif value.text:
            fields = {"title": title.text if title else ""}
            yield Item(value.text, _value_start(data, value), _unit(data, listed, entry), value.text, fields, [section])


def nav(data: bytes) -> list[Item]:
    """The pages of a MkDocs nav. The one cell is the section's title."""
    listed = parse(data).get("nav")
    return list(_leaves(data, listed, Span("", 0))) if listed else []


def settings(data: bytes) -> dict[str, str]:
    """A file's top-level scalars."""
    return {key.text: value.text for key, value in parse(data).pairs() if value.kind == "scalar"}


def _refuse_repeated_keys(node: Node) -> None:
    """The loader would keep the last one, and drop the rest without a word."""
    seen = set()
    for key, _ in node.pairs():
        if key.text and key.text in seen:
            raise Unreadable(f"the key `{key.text}` is repeated", key.start)
        seen.add(key.text)
    for child in node.children:
        _refuse_repeated_keys(child)


def load(data: bytes) -> object:
    """Plain Python values, for this program's own files."""
    refuse_conflict(data)
    _refuse_repeated_keys(parse(data))  # parsing also refuses what nests too deep for the loader
    return load_unchecked(data)


def load_unchecked(data: bytes) -> object:
    import yaml

    try:
        return yaml.load(clean(data), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, ValueError) as error:
        raise Unreadable(f"it is not valid YAML: {getattr(error, 'problem', error)}") from None


def _portable(value: object) -> object:
    if isinstance(value, dict):
        return {_portable(key): _portable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_portable, value))
    return portable(value) if isinstance(value, str) else value


def dump(value: object, comment: str) -> bytes:
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    style: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None, "width": 100_000}
    text = yaml.dump(_portable(value), Dumper=dumper, **style)
    return f"# {comment}\n{text}".encode()
