"""The library's headers as a build sees them: their directives and definitions, in order, but with no offsets.

A rank stands for each offset. So an edit that only moves these things, as most do, changes no build.
"""

from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base.findings import Place
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.inventory.sources import in_library, read_sources
from ptorefactor.syntax.base import Span
from ptorefactor.syntax.cpp import flow
from ptorefactor.syntax.cpp.flow import Directive
from ptorefactor.syntax.cpp.source import Definition, Source


class Spot(NamedTuple):
    """A place in a header, by how many of its skeleton's offsets it has reached."""

    path: str
    rank: int = 0


class Skeleton(Struct, array_like=True, gc=False):
    """These parts of a `Source`, with ranks for offsets."""

    directives: list[Directive]
    definitions: list[Definition]
    prototypes: list[Definition]
    invocations: list[Span]
    is_balanced: bool  # if its conditions do not nest, that is reported, and nothing in it is sure


def _offsets(source: Source) -> list[int]:
    found = {directive.end for directive in source.directives}
    for parts in (source.directives, source.definitions, source.prototypes, source.invocations):
        found.update(part.start for part in parts)
    return sorted(found)


def _skeleton(source: Source) -> Skeleton:
    rank = {offset: index for index, offset in enumerate(_offsets(source), 1)}
    return Skeleton(
        [Directive(each.kind, each.text, rank[each.start], rank[each.end]) for each in source.directives],
        [replace(each, start=rank[each.start]) for each in source.definitions],
        [replace(each, start=rank[each.start]) for each in source.prototypes],
        [Span(each.text, rank[each.start]) for each in source.invocations],
        flow.imbalance(source.directives) is None,
    )


@kept
def of(inventory: Inventory, path: str) -> Skeleton | None:
    """None for what is not a header of the library."""
    source = _source(inventory, path)
    return _skeleton(source) if source else None


@shared
def _source(inventory: Inventory, path: str) -> Source | None:
    return read_sources(inventory, in_library(inventory, [path])).get(path)


@shared
def _offsets_in(inventory: Inventory, path: str) -> list[int]:
    source = _source(inventory, path)
    return _offsets(source) if source else []


def spot(inventory: Inventory, path: str, offset: int) -> Spot:
    return Spot(path, bisect_right(_offsets_in(inventory, path), offset))


def place(inventory: Inventory, at: Spot) -> Place:
    return Place(at.path, _offsets_in(inventory, at.path)[at.rank - 1] if at.rank else 0)
