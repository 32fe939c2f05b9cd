"""The repository's C++ files, read."""

from collections.abc import Iterable

from ptorefactor.base import globs
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.includes import written_target
from ptorefactor.inventory.reuse import shared
from ptorefactor.rules.schema import Headers
from ptorefactor.syntax.cpp import flow, lexer, macros
from ptorefactor.syntax.cpp.source import Source, read, salvage
from ptorefactor.tree.facts import Reader


def headers_of(inventory: Inventory) -> Headers:
    assert inventory.rules.headers, "only called when the rules describe headers"
    return inventory.rules.headers


def read_sources(inventory: Inventory, paths: list[str]) -> dict[str, Source]:
    """A file that cannot be read is reported. What it includes, defines and calls still counts for the others."""
    headers = headers_of(inventory)
    arguments = headers.suffix, list(headers.enums)
    found = inventory.facts.many(Reader(read, Source, *arguments), paths)
    if unread := [path for path in paths if path not in found]:
        found |= inventory.facts.many(Reader(salvage, Source, *arguments), unread)
    return found


@shared
def source_files(inventory: Inventory) -> list[str]:
    headers, snapshot = headers_of(inventory), inventory.snapshot
    paths = [path for path in snapshot.paths if path.endswith(lexer.SUFFIXES) and snapshot.is_file(path)]
    return globs.select(paths, headers.library + headers.sources)


@shared
def library(inventory: Inventory) -> dict[str, Source]:
    return read_sources(inventory, globs.select(source_files(inventory), headers_of(inventory).library))


@shared
def consumers(inventory: Inventory) -> dict[str, Source]:
    """The C++ outside the library: tests, kernels, demos."""
    return read_sources(inventory, globs.select(source_files(inventory), ["**"], headers_of(inventory).library))


def includes_unseen(inventory: Inventory, source: Source) -> bool:
    """Whether a file includes a local header that is made at build time, and so could declare anything."""
    local = [written_target(each.text) for each in source.directives if each.kind == "include" and each.text[:1] == '"']
    return not {target for target in local if "/" not in target} <= _file_names(inventory)


@shared
def _file_names(inventory: Inventory) -> set[str]:
    return {path.rpartition("/")[2] for path in inventory.snapshot.paths}


def declared_names(sources: Iterable[Source]) -> set[str]:
    """The upper-case functions, and the macros, that some files introduce."""
    found = set()
    for source in sources:
        found |= source.declared
        found.update(macros.name_of(directive.text) for directive in source.directives if directive.kind == "define")
    return found


@shared
def unbalanced(inventory: Inventory) -> set[str]:
    """The library's headers whose conditions do not nest. That is reported, and nothing in them is sure."""
    return {path for path, source in library(inventory).items() if flow.imbalance(source.directives)}
