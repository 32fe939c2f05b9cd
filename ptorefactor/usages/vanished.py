"""Calls and includes, in another repository, of what upstream no longer has and has no record of."""

import re
from collections.abc import Collection, Iterator

from ptorefactor.base import names
from ptorefactor.base.findings import Undecided
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.includes import written_target
from ptorefactor.inventory.sources import (
    declared_names,
    headers_of,
    in_library,
    includes_unseen,
    read_sources,
)
from ptorefactor.syntax.base import line_and_column
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.cpp.flow import Directive
from ptorefactor.syntax.cpp.source import Source


def find(upstream: Inventory, local: Inventory, paths: list[str], retired: Collection[str]) -> Iterator[Undecided]:
    headers = upstream.rules.headers
    if not headers or not headers.api or not upstream.entries(headers.api):
        return
    sources = read_sources(local, [path for path in paths if path.endswith(lexer.SUFFIXES)])
    library = read_sources(upstream, in_library(upstream, upstream.snapshot.paths))
    existing = declared_names([*library.values(), *sources.values()])
    existing |= upstream.known_names() | set(retired)
    for path, source in sources.items():
        gone = [*_includes(upstream, local, path, source, retired), *_calls(upstream, local, path, source, existing)]
        for token, offset in gone:
            line = line_and_column(local.snapshot.read(path), offset)[0]
            yield Undecided(token, path, line, "upstream no longer has it, and records no successor")


def _ours(upstream: Inventory, source: Source) -> list[Directive]:
    is_ours = upstream.includes.is_ours
    return [each for each in source.directives if each.kind == "include" and is_ours(written_target(each.text))]


def _includes(
    upstream: Inventory, local: Inventory, path: str, source: Source, retired: Collection[str]
) -> Iterator[tuple[str, int]]:
    """A header that is named after a retired name is the migration's business."""
    for directive in _ours(upstream, source):
        written = written_target(directive.text)
        is_retired = names.fold(written.rpartition("/")[2].partition(".")[0]) in map(names.fold, retired)
        if is_retired or upstream.includes.is_generated(written) or upstream.includes.resolve(path, directive.text):
            continue
        if not any(f"/{own}".endswith(f"/{written}") for own in local.snapshot.paths):
            yield written, directive.start


def _calls(
    upstream: Inventory, local: Inventory, path: str, source: Source, existing: set[str]
) -> Iterator[tuple[str, int]]:
    """A call is upstream's if it has upstream's namespace, or if its file includes upstream and nothing unseen."""
    headers, spec = headers_of(upstream), upstream.rules.names
    scopes = tuple(f"{namespace}::".encode() for namespace in (spec.namespace, *spec.namespaces) if namespace)
    for name in sorted(source.calls.keys() - existing):
        if not re.fullmatch(headers.called or "(?!)", name) or upstream.may_hold(headers.api, name):
            continue
        before = local.snapshot.read(path)[: source.calls[name]]
        may_be_ours = _ours(upstream, source) and not before.endswith((b"::", b".", b"->"))
        if before.endswith(scopes) or (may_be_ours and not includes_unseen(local, source)):
            yield name, source.calls[name]
