"""The repository's C++ files, read."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.includes import written_target
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.rules.schema import Headers
from ptorefactor.syntax.cpp import lexer, macros
from ptorefactor.syntax.cpp.source import Source, read, salvage
from ptorefactor.tree.facts import Reader
from ptorefactor.tree.trace import BATCHES


def headers_of(inventory: Inventory) -> Headers:
    assert inventory.rules.headers, "only called when the rules describe headers"
    return inventory.rules.headers


@shared
def _reader(inventory: Inventory, function: Callable[..., Source], is_library: bool) -> Reader[Source]:
    """Only the library's definitions count, and with no suffix none are looked for."""
    headers = headers_of(inventory)
    return Reader(function, Source, headers.suffix if is_library else "", list(headers.enums))


def read_sources(inventory: Inventory, paths: list[str]) -> dict[str, Source]:
    """A file that cannot be read is reported. What it includes, defines and calls still counts for the others."""
    is_library = globs.pattern(headers_of(inventory).library).fullmatch
    found: dict[str, Source] = {}
    for function in (read, salvage):
        for inside in (True, False):
            if unread := [path for path in paths if path not in found and bool(is_library(path)) == inside]:
                found |= inventory.facts.many(_reader(inventory, function, inside), unread)
    return found


@shared
def sources_in(inventory: Inventory, batch: int) -> dict[str, Source]:
    """One batch of the library and of the C++ outside it."""
    headers = headers_of(inventory)
    paths = inventory.snapshot.files(headers.library + headers.sources, batch=batch)
    return read_sources(inventory, [path for path in paths if path.endswith(lexer.SUFFIXES)])


def in_library(inventory: Inventory, paths: Iterable[str]) -> list[str]:
    return [
        path
        for path in filter(globs.pattern(headers_of(inventory).library).fullmatch, paths)
        if _is_cpp(inventory, path)
    ]


def outside_library(inventory: Inventory, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that use the library: tests, kernels, demos."""
    headers = headers_of(inventory)
    is_source, is_library = globs.pattern(headers.sources).fullmatch, globs.pattern(headers.library).fullmatch
    return [path for path in paths if _is_cpp(inventory, path) and is_source(path) and not is_library(path)]


def _is_cpp(inventory: Inventory, path: str) -> bool:
    return path.endswith(lexer.SUFFIXES) and inventory.snapshot.is_file(path)


def includes_unseen(inventory: Inventory, source: Source) -> bool:
    """Whether a file includes a local header that is made at build time, and so could declare anything."""
    local = [written_target(each.text) for each in source.directives if each.kind == "include" and each.text[:1] == '"']
    snapshot = inventory.snapshot
    return not all(any(map(snapshot.mode, snapshot.named(target))) for target in local if "/" not in target)


def declared_names(sources: Iterable[Source]) -> set[str]:
    """The upper-case functions, and the macros, that some files introduce."""
    found = set()
    for source in sources:
        found |= source.declared
        found.update(macros.name_of(directive.text) for directive in source.directives if directive.kind == "define")
    return found


class Words(Struct, array_like=True):
    """The names in one batch of sources. They show which batches a check must look into, and seldom change."""

    declared: list[str]
    called: list[str]
    members: list[str]
    implementations: list[str]  # that the library defines
    aliased: list[str]  # what stands in those of the library's macros that mention an implementation


@kept
def words_in(inventory: Inventory, batch: int) -> Words:
    sources, suffix = sources_in(inventory, batch), headers_of(inventory).suffix
    own = [sources[path] for path in in_library(inventory, sources)]
    aliases = [
        each.text for source in own for each in source.directives if each.kind == "define" and suffix in each.text
    ]
    return Words(
        sorted(declared_names(sources.values())),
        sorted({name for source in sources.values() for name in source.calls}),
        sorted({member.text for source in sources.values() for member in source.members}),
        sorted({definition.name for source in own for definition in source.definitions}),
        sorted({token for text in aliases for token in macros.parse(text)[2]}),
    )


def all_words(inventory: Inventory) -> list[Words]:
    """Those of each batch, in order."""
    return [words_in(inventory, batch) for batch in range(BATCHES)]
