"""Finds the first mistake in a rules, ledger or baseline document, as the path of keys that leads to it."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from msgspec import inspect

from ptorefactor.base.wording import suggest
from ptorefactor.rules.schema import READER_KEYS, Rules
from ptorefactor.syntax import data

Key = tuple[str | int, ...]
Mistake = tuple[Key, str]
Known = Mapping[str, Collection[str]]  # the values allowed for each titled type

_SAY_FIELDS = ("name", "spelled", "source", "target", "file")


def mistakes(value: Any, shape: Any, known: Known) -> Iterator[Mistake]:
    return _walk(value, inspect.type_info(shape), known, ())


def _walk(value: Any, kind: inspect.Type, known: Known, key: Key) -> Iterator[Mistake]:
    if isinstance(kind, inspect.UnionType):
        is_map = isinstance(value, dict) and isinstance(kind.types[-1], inspect.DictType)
        yield from _walk(value, kind.types[-1 if is_map else 0], known, key) if value is not None else ()
    elif isinstance(kind, inspect.Metadata):
        yield from _walk(value, kind.type, known, key)
        yield from _titled(value, (kind.extra_json_schema or {}).get("title", ""), known, key)
    elif isinstance(kind, inspect.StructType | inspect.DictType) and not isinstance(value, dict):
        yield key, "expected keys and values"
    elif isinstance(kind, inspect.StructType):
        yield from _fields(value, kind, known, key)
    elif isinstance(kind, inspect.DictType):
        for name, each in value.items():
            yield from _walk(name, kind.key_type, known, (*key, name))
            yield from _walk(each, kind.value_type, known, (*key, name))
    elif isinstance(kind, inspect.ListType) and isinstance(value, list):
        for index, each in enumerate(value):
            yield from _walk(each, kind.item_type, known, (*key, index))
    elif problem := _leaf(value, kind):
        yield key, problem


def _leaf(value: Any, kind: inspect.Type) -> str:
    if isinstance(kind, inspect.LiteralType):
        return "" if value in kind.values else f"expected {' or '.join(map(str, kind.values))}, not {value!r}"
    if isinstance(kind, inspect.ListType):
        return "expected a list, such as [a, b]"
    if isinstance(kind, inspect.StrType):
        return "" if isinstance(value, str) and len(value) >= (kind.min_length or 0) else "expected text"
    if isinstance(kind, inspect.BoolType):
        return "" if isinstance(value, bool) else "expected true or false"
    return "" if isinstance(value, int) else "expected a number"


def _fields(value: dict[Any, Any], kind: inspect.StructType, known: Known, key: Key) -> Iterator[Mistake]:
    fields = {field.encode_name: field for field in kind.fields}
    for name, each in value.items():
        if name in fields:
            yield from _walk(each, fields[name].type, known, (*key, name))
        else:
            yield (*key, name), f"unknown key.{suggest(str(name), fields, 1, 0)}"
    yield from ((key, f"`{name}` is missing") for name, field in fields.items() if field.required and name not in value)


def _titled(value: Any, title: str, known: Known, key: Key) -> Iterator[Mistake]:
    if title == "regex":
        try:
            re.compile(value.encode())
        except (re.error, OverflowError, RecursionError) as error:
            yield key, f"not a regular expression: {error}"
    elif title in known and value not in known[title]:
        yield key, f"there is no {title} `{value}`.{suggest(value, known[title], 1, 0)}"


def contradictions(rules: Rules) -> Iterator[Mistake]:
    """Mistakes that lie between keys."""
    for name, surface in rules.surfaces.items():
        needed = READER_KEYS.get(surface.read)
        if needed and not getattr(surface, needed):
            yield ("surfaces", name), f"`read: {surface.read}` needs `{needed}`"
        if surface.pattern and "(?P<name>" not in surface.pattern and not surface.parallel_to:
            yield ("surfaces", name, "pattern"), "needs a group (?P<name>...)"
        if surface.match and not re.search(r"\(\?P<(name|stem)>", surface.match):
            yield ("surfaces", name, "match"), "needs a group (?P<name>...) or (?P<stem>...)"
        for group in surface.unique if surface.read == "pattern" else ():
            if f"(?P<{group}>" not in surface.pattern:
                yield ("surfaces", name, "unique"), f"`pattern` has no group (?P<{group}>...)"
        if surface.parallel_to and (rules.surfaces[surface.parallel_to].parallel_to or name in rules.names.source):
            yield (
                ("surfaces", name, "parallel_to"),
                "needs a surface that has names of its own, and cannot be in `names.from`",
            )
        if surface.read == "runs" and not rules.tests:
            yield ("surfaces", name, "read"), "`read: runs` needs the section `tests`"
    for index, relation in enumerate(rules.relations):
        kinds = [bool(relation.each and relation.among), bool(relation.unique), len(relation.same_order) == 2]
        if sum(kinds) != 1:
            yield ("relations", index), "give `each` with `in`, or `unique`, or two surfaces in `same_order`"
        for field in set(re.findall(r"\{(\w+)\}", relation.say)) - set(_SAY_FIELDS):
            yield ("relations", index, "say"), f"there is no field {{{field}}}.{suggest(field, _SAY_FIELDS, 1, 0)}"
    for index, exemption in enumerate(rules.exemptions):
        if not (exemption.name or exemption.path or exemption.target):
            yield ("exemptions", index), "give a `name`, `path` or `target`; to silence a rule, use `severity`"
    for index, stem in enumerate(rules.rename.stems):
        if stem.shape.count("{stem}") != 1:
            yield ("rename", "stems", index, "shape"), "needs {stem}, once"
    yield from _backend_names(rules)
    yield from _companions(rules)


def _companions(rules: Rules) -> Iterator[Mistake]:
    """Keys that mean nothing without some others."""
    headers, tests = rules.headers, rules.tests
    if headers and headers.api:
        for key in ("entry", "suffix", "dispatch", "library", "backends"):
            if not getattr(headers, key):
                yield ("headers", "api"), f"needs `{key}` too"
    if headers and headers.backends and not headers.api:
        yield ("headers", "backends"), "needs `api` too"
    if rules.support and not (headers and headers.api):
        yield ("support",), "needs `headers.api` too"
    if tests and (tests.must_run or tests.mentions or tests.runners) and not tests.runs:
        yield ("tests",), "needs `runs` to know of any runner"


def _backend_names(rules: Rules) -> Iterator[Mistake]:
    backends = rules.headers.backends if rules.headers else {}
    users = {
        ("support", "columns"): rules.support.columns if rules.support else {},
        ("tests", "backends"): rules.tests.backends if rules.tests else {},
    }
    for key, names in users.items():
        for name, backend in names.items():
            yield from _titled(backend, "backend", {"backend": backends}, (*key, name))


def offset_of(document: bytes, key: Key) -> int:
    """Where the deepest part of `key` that the document has is written."""
    node = data.parse(document)
    offset = node.start
    for part in key:
        if isinstance(part, int) and node.kind == "list" and part < len(node.children):
            node = node.children[part]
            offset = node.start
        elif pair := next(((name, value) for name, value in node.pairs() if name.text == str(part)), None):
            offset, node = pair[0].start, pair[1]
    return offset
