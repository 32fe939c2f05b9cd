"""YAML and JSON with byte offsets. Tags are ignored, so nothing in a file is ever constructed or run."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base.errors import Unreadable
from ptorefactor.base.paths import portable
from ptorefactor.syntax.base import DEEPEST, Item, Span, clean, refuse_conflict

_JSON_TOKEN = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}]|[\w.+-]+')
_BEFORE_TEXT = re.compile(rb"""(?:[&!]\S*\s+)*["']?""")  # an anchor, a tag, a quote
_NULLS = ("null", "Null", "NULL", "~")
_MOST_REPEATED = 1_000_000  # values and characters that aliases may add


class Node(Struct):
    kind: str  # scalar, list or map
    start: int
    end: int
    text: str = ""
    children: list["Node"] = []  # of a map: key, value, key, value
    flow: bool = False
    weight: int = 1  # how many values and characters it stands for, once its aliases are written out
    height: int = 0  # how deep they nest

    def pairs(self) -> list[tuple["Node", "Node"]]:
        """A map's own keys and values, then those that `<<` brings in."""
        written = list(zip(self.children[::2], self.children[1::2], strict=False)) if self.kind == "map" else []
        found = [(key, value) for key, value in written if key.text != "<<"]
        for merged in (value for key, value in written if key.text == "<<"):
            for other in merged.children if merged.kind == "list" else [merged]:
                known = {key.text for key, _ in found}
                found += [(key, value) for key, value in other.pairs() if key.text not in known]
        return found

    def get(self, key: str) -> "Node | None":
        return next((value for name, value in self.pairs() if name.text == key), None)


def _byte_offsets(text: str) -> Callable[[int], int]:
    wide = [match.start() for match in re.finditer(r"[^\0-\x7f]", text)]
    extra = [0, *accumulate(len(text[index].encode()) - 1 for index in wide)]
    return lambda index: index + extra[bisect_left(wide, index)]


def parse(data: bytes) -> Node:
    """Not all JSON is YAML: a YAML parser refuses surrogate pairs, for one."""
    is_json = clean(data).lstrip().startswith((b"{", b"[")) and not json_error(data)
    return _json_nodes(clean(data)) if is_json else _yaml_nodes(clean(data).decode())


def _json_nodes(data: bytes) -> Node:
    """`data` is known to be valid."""
    parents = [Node("list", 0, 0)]
    for token in _JSON_TOKEN.finditer(data):
        if token[0] in (b"]", b"}"):
            parents.pop().end = token.end()
            continue
        node = Node({b"[": "list", b"{": "map"}.get(token[0], "scalar"), *token.span())
        parents[-1].children.append(node)
        if node.kind != "scalar":
            node.flow = True
            parents.append(node)
            if len(parents) > DEEPEST:
                raise Unreadable(f"it nests deeper than the limit of {DEEPEST}", node.start)
        elif token[0].startswith(b'"'):
            node.text = json.loads(token[0]).encode(errors="replace").decode()
        elif token[0] != b"null":
            node.text = token[0].decode()
    return parents[0].children[0]


def _yaml_nodes(text: str) -> Node:
    import yaml

    offset = _byte_offsets(text)
    builder = _Builder(offset)
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.take(event)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise Unreadable(f"it is not valid YAML or JSON: {problem}", offset(mark.index) if mark else 0) from None
    return builder.root()


class _Builder:
    """Makes nodes from a YAML parser's events. An alias shares its anchor's children, and is never written out."""

    def __init__(self, offset: Callable[[int], int]) -> None:
        self._offset = offset
        self._open: list[tuple[Node, str | None]] = [(Node("list", 0, 0), None)]  # each with its anchor
        self._anchors: dict[str, Node] = {}
        self._repeated = 0

    def root(self) -> Node:
        documents = self._open[0][0].children
        return documents[0] if documents else Node("map", 0, 0)

    def take(self, event: Any) -> None:
        name = type(event).__name__
        start, end = self._offset(event.start_mark.index), self._offset(event.end_mark.index)
        if name == "ScalarEvent":
            text = "" if event.implicit[0] and event.value in _NULLS else event.value
            self._add(Node("scalar", start, end, text, weight=len(text) + 1), event.anchor)
        elif name == "AliasEvent":
            self._add(self._alias(event.anchor, start, end), None)
        elif name in ("MappingStartEvent", "SequenceStartEvent"):
            self._refuse_depth(0, start)
            kind = "map" if name == "MappingStartEvent" else "list"
            self._open.append((Node(kind, start, end, flow=bool(event.flow_style)), event.anchor))
        elif name in ("MappingEndEvent", "SequenceEndEvent"):
            node, anchor = self._open.pop()
            node.end = end if node.flow or not node.children else node.children[-1].end
            self._add(node, anchor)

    def _add(self, node: Node, anchor: str | None) -> None:
        parent = self._open[-1][0]
        parent.children.append(node)
        parent.weight += node.weight
        parent.height = max(parent.height, node.height + 1)
        if anchor:
            self._anchors[anchor] = node

    def _alias(self, anchor: str, start: int, end: int) -> Node:
        if anchor not in self._anchors:
            raise Unreadable(f"it is not valid YAML: the alias *{anchor} has no finished anchor before it", start)
        node = self._anchors[anchor]
        self._repeated += node.weight
        if self._repeated > _MOST_REPEATED:
            raise Unreadable(f"its aliases repeat more than the limit of {_MOST_REPEATED} characters", start)
        self._refuse_depth(node.height, start)
        return replace(node, start=start, end=end)

    def _refuse_depth(self, below: int, start: int) -> None:
        if len(self._open) + below > DEEPEST:
            raise Unreadable(f"it nests deeper than the limit of {DEEPEST}", start)


def _unit(data: bytes, parent: Node, node: Node) -> tuple[int, int]:
    return (node.start if parent.flow else data.rfind(b"-", 0, node.start)), node.end


def _value_start(data: bytes, node: Node) -> int:
    lead = _BEFORE_TEXT.match(data, node.start, node.end)
    return lead.end() if lead else node.start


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


def scalars_beside(data: bytes, offset: int) -> dict[str, tuple[int, int]]:
    """Where each plain value is written, in the innermost map that holds `offset`."""
    node = found = parse(data)
    while inner := next((child for child in node.children if child.start <= offset < child.end), None):
        node, found = inner, inner if inner.kind == "map" else found
    own = [(key, value) for key, value in found.pairs() if value.kind == "scalar" and found.start <= value.start]
    return {key.text: (value.start, value.end) for key, value in own if data[value.start] not in b"&*|>"}


def without_anchors(record: bytes) -> bytes:
    """The text of a record, for a copy: many parsers refuse an anchor that is defined twice."""
    quoted_or_anchor = rb'"(?:[^"\\]|\\.)*"|(?:^-|:)( +&[\w-]+)(?=\s)'
    return re.sub(quoted_or_anchor, lambda match: match[0].removesuffix(match[1] or b""), record)


def parse_json(data: bytes) -> object:
    text = clean(data).decode()
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"a JSON parser stops here: {error.msg}", len(text[: error.pos].encode())) from None
    except (RecursionError, ValueError):
        raise Unreadable("a JSON parser stops here: too deep or too large") from None


def json_error(data: bytes) -> list[Span]:
    """What stops a JSON parser in a file that is written as JSON. YAML forgives a trailing comma; JSON does not."""
    if clean(data).lstrip().startswith((b"{", b"[")):
        try:
            parse_json(data)
        except Unreadable as error:
            return [Span(str(error), error.offset)]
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
