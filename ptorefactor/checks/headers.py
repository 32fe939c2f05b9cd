"""Includes and include guards."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from ptorefactor.base import globs
from ptorefactor.base.errors import Unreadable
from ptorefactor.base.findings import Finding, Fix, Gap, Place
from ptorefactor.base.paths import join
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import backends, skeletons
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.includes import written_target
from ptorefactor.inventory.reuse import kept
from ptorefactor.inventory.sources import (
    headers_of,
    in_library,
    read_sources,
    sources_in,
)
from ptorefactor.syntax.cpp import conditions, flow, lexer
from ptorefactor.syntax.cpp.flow import Directive
from ptorefactor.syntax.cpp.source import Source
from ptorefactor.tree.trace import BATCHES


@check("include-broken", needs="headers", parts=batches)
def broken_includes(inventory: Inventory, batch: int) -> Iterator[Finding]:
    headers, includes = headers_of(inventory), inventory.includes
    suffix = posixpath.splitext(headers.entry)[1] or lexer.HEADERS
    for path, source in sources_in(inventory, batch).items():
        for directive in (each for each in source.directives if each.kind == "include"):
            written = written_target(directive.text)
            is_sibling = directive.text.startswith('"') and "/" not in written and written.endswith(suffix)
            # Any other include may come from a toolchain that we cannot see.
            is_ours = includes.is_ours(written) or (is_sibling and globs.matches(path, headers.library))
            is_absent = is_ours and not includes.resolve(path, directive.text) and not includes.is_generated(written)
            if is_absent and _may_be_taken(source, directive):
                yield _broken(inventory, path, directive, written)


class _Without(conditions.Setting):
    """All that is known is that one header does not exist."""

    def __init__(self, absent: str) -> None:
        super().__init__()
        self._absent = absent

    def has_include(self, written: str) -> bool | None:
        return False if written_target(written) == self._absent else None


def _may_be_taken(source: Source, include: Directive) -> bool:
    setting = _Without(written_target(include.text))
    with suppress(Unreadable):
        for directive, taken in flow.walk(source.directives, lambda each: flow.holds(each, setting)):
            if directive is include:
                return taken is not False
    return True


def _broken(inventory: Inventory, path: str, directive: Directive, written: str) -> Finding:
    roots = [posixpath.dirname(path), *headers_of(inventory).include_dirs]
    folder = posixpath.dirname(written)
    beside = [
        posixpath.join(folder, posixpath.basename(each))
        for root in roots
        for each in inventory.snapshot.under(join(root, folder))
    ]
    message = (
        f"This includes {written}, which does not exist. Correct or remove the line.{suggest(written, beside, 1, 0.95)}"
    )
    return Finding("include-broken", Place(path, directive.start), written, message)


@check("include-duplicate", needs="headers", parts=batches)
def duplicate_includes(inventory: Inventory, batch: int) -> Iterator[Finding]:
    sources = sources_in(inventory, batch)
    for path in in_library(inventory, sources):
        for first, second, target in _repeated_includes(inventory, path, sources[path]):
            # A header with no guard is meant to be repeated.
            if (header := skeletons.of(inventory, target)) and flow.is_included_once(header.directives):
                written = written_target(second.text)
                message = f"{written} is already included above. Remove this line."
                fix, related = Fix(delete=(second.start, second.end)), [Place(path, first.start)]
                yield Finding("include-duplicate", Place(path, second.start), written, message, None, related, fix)


def _repeated_includes(inventory: Inventory, path: str, source: Source) -> Iterator[tuple[Directive, Directive, str]]:
    """Each two includes of one file of which the first is taken whenever the second is, with that file."""
    open_branches: list[dict[str, Directive]] = [{}]
    for directive in source.directives:
        if directive.kind in (*flow.BRANCHING, "endif") and len(open_branches) > 1:
            open_branches.pop()
        if directive.kind in (*flow.OPENING, *flow.BRANCHING):
            open_branches.append({})
        elif directive.kind == "include" and (target := inventory.includes.resolve(path, directive.text)):
            if first := next((branch[target] for branch in open_branches if target in branch), None):
                yield first, directive, target
            else:
                open_branches[-1][target] = directive


def _reach(edges: dict[str, list[str]], roots: Iterable[str]) -> set[str]:
    reached, pending = set(), list(roots)
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += edges.get(path, ())
    return reached


@kept
def _included(inventory: Inventory, batch: int) -> dict[str, list[str]]:
    return {
        path: inventory.includes.of(path, source.directives) for path, source in sources_in(inventory, batch).items()
    }


@check("header-unreachable", needs="headers.entry")
def unreachable(inventory: Inventory) -> Iterator[Finding]:
    headers = headers_of(inventory)
    if not in_library(inventory, [headers.entry]):
        return
    edges = {path: targets for batch in range(BATCHES) for path, targets in _included(inventory, batch).items()}
    is_backend = globs.pattern(glob for backend in headers.backends.values() for glob in backend.folders).fullmatch
    seen = [path for build in backends.all_builds(inventory) for path in build.visits]  # a macro may name a header
    from_entry = _reach(edges, [headers.entry, *seen])
    stranded = set(in_library(inventory, filter(is_backend, edges.keys() - from_entry)))
    # A header that a test, a kernel or an opt-in library header includes is in use, though not by default.
    opted_in = _reach(edges, (path for path in edges if not is_backend(path)))
    below = {path: _reach(edges, [path]) & stranded for path in stranded - opted_in}
    for path, held in sorted(below.items()):
        above = [other for other in below if path in below[other] and other != path]
        is_root = all(other in held and other > path for other in above)
        if is_root:
            related = [Place(each) for each in sorted(held - {path})]
            also = f", so neither are the {len(related)} headers that only it leads to" if related else ""
            message = (
                f"{path} is not reached from {headers.entry}{also}. Include it in its backend's list, or delete it."
            )
            subject = "/".join(path.split("/")[-2:])
            yield Finding(
                "header-unreachable",
                Place(path),
                subject,
                message,
                None,
                related,
                gap=_gap(inventory, path, from_entry),
            )


def _gap(inventory: Inventory, path: str, reached: set[str]) -> Gap | None:
    for name, backend in headers_of(inventory).backends.items():
        is_own = globs.pattern(backend.folders).fullmatch
        if is_own(path):
            return Gap(
                name, f"the include list of {name}", headers_of(inventory).entry, sum(map(bool, map(is_own, reached)))
            )
    return None


@check("include-internal", needs="headers.internal")
def internal_includes(inventory: Inventory) -> Iterator[Finding]:
    """Users have the public folders alone on their include path."""
    entrances = {
        spot: (text, target) for build in backends.all_builds(inventory) for spot, text, target in build.entrances
    }
    for spot, (text, target) in entrances.items():
        if "../" not in text:
            message = (
                f"A default build includes {target}, which is not on the public include path. "
                "Move that header, or put this line under a condition that is off by default."
            )
            place, subject = skeletons.place(inventory, spot), written_target(text) or text
            yield Finding("include-internal", place, subject, message, None, [Place(target)])


@kept
def _guards(inventory: Inventory, batch: int) -> dict[str, str]:
    """The guard of each of the library's headers that has one."""
    sources = sources_in(inventory, batch)
    guards = {path: flow.guard_of(sources[path].directives) for path in in_library(inventory, sources)}
    return {path: guard.text for path, guard in guards.items() if guard}


@check("guard-collision", needs="headers")
def guards(inventory: Inventory) -> Iterator[Finding]:
    owners = defaultdict(list)
    for batch in range(BATCHES):
        for path, name in _guards(inventory, batch).items():
            owners[name].append(path)
    original = inventory.original()
    for name, paths in owners.items():
        if len(paths) > 1:
            paths.sort(key=lambda path: (original(path), path))  # so that a rename does not move the finding
        for index, path in enumerate(paths):
            if rivals := [other for other in paths[:index] if _may_meet(inventory, path, other)]:
                message = (
                    f"The guard {name} is also that of {rivals[0]}, so whichever comes second is skipped. Rename one."
                )
                place, *related = (_place_of_guard(inventory, each) for each in (path, *rivals))
                yield Finding("guard-collision", place, name, message, None, related)


def _may_meet(inventory: Inventory, one: str, other: str) -> bool:
    (folder, name), (other_folder, other_name) = posixpath.split(one), posixpath.split(other)
    if name.lower() == other_name.lower() and folder != other_folder:
        return False  # one backend's version of a header masks another's on purpose
    known = headers_of(inventory).backends
    homes = [{backend for backend in known if globs.matches(path, known[backend].folders)} for path in (one, other)]
    apart = all(homes) and homes[0].isdisjoint(homes[1])
    return not apart or any(build.takes(one) and build.takes(other) for build in backends.all_builds(inventory))


def _place_of_guard(inventory: Inventory, path: str) -> Place:
    guard = flow.guard_of(read_sources(inventory, [path])[path].directives)
    return Place(path, guard.start if guard else 0)
