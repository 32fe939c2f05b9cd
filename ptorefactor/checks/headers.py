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
from ptorefactor.inventory import backends
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.includes import written_target
from ptorefactor.inventory.sources import (
    consumers,
    headers_of,
    library,
    read_sources,
    source_files,
)
from ptorefactor.syntax.cpp import conditions, flow, lexer
from ptorefactor.syntax.cpp.flow import Directive
from ptorefactor.syntax.cpp.source import Source


@check("include-broken", needs="headers", parts=lambda inventory: batches(source_files(inventory)))
def broken_includes(inventory: Inventory, paths: list[str]) -> Iterator[Finding]:
    headers, includes = headers_of(inventory), inventory.includes
    suffix = posixpath.splitext(headers.entry)[1] or lexer.HEADERS
    for path, source in read_sources(inventory, paths).items():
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


@check("include-duplicate", needs="headers")
def duplicate_includes(inventory: Inventory) -> Iterator[Finding]:
    sources, resolve = library(inventory), inventory.includes.resolve
    for path, source in sources.items():
        open_branches: list[dict[str, Directive]] = [{}]
        for directive in source.directives:
            if directive.kind in (*flow.BRANCHING, "endif") and len(open_branches) > 1:
                open_branches.pop()
            if directive.kind in (*flow.OPENING, *flow.BRANCHING):
                open_branches.append({})
            elif directive.kind == "include" and (target := resolve(path, directive.text)) in sources:
                first = next((branch[target] for branch in open_branches if target in branch), None)
                if first is None:
                    open_branches[-1][target] = directive
                elif flow.is_included_once(
                    sources[target].directives
                ):  # a header with no guard is meant to be repeated
                    written = written_target(directive.text)
                    message = f"{written} is already included above. Remove this line."
                    fix = Fix(delete=(directive.start, directive.end))
                    yield Finding(
                        "include-duplicate",
                        Place(path, directive.start),
                        written,
                        message,
                        None,
                        [Place(path, first.start)],
                        fix,
                    )


def _reach(edges: dict[str, list[str]], roots: Iterable[str]) -> set[str]:
    reached, pending = set(), list(roots)
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += edges.get(path, ())
    return reached


@check("header-unreachable", needs="headers.entry")
def unreachable(inventory: Inventory) -> Iterator[Finding]:
    headers, sources = headers_of(inventory), library(inventory)
    everything, includes = sources | consumers(inventory), inventory.includes
    if headers.entry not in sources:
        return
    edges = {path: includes.of(path, source.directives) for path, source in everything.items()}
    is_backend = globs.pattern(glob for backend in headers.backends.values() for glob in backend.folders).fullmatch
    seen = [path for build in backends.all_builds(inventory) for path in build.visits]  # a macro may name a header
    from_entry = _reach(edges, [headers.entry, *seen])
    stranded = {path for path in sources if is_backend(path)} - from_entry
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


@check("include-internal", needs="headers")
def internal_includes(inventory: Inventory) -> Iterator[Finding]:
    """Users have the public folders alone on their include path."""
    internal = tuple(f"{folder}/" for folder in headers_of(inventory).internal)
    found: dict[tuple[str, int], Finding] = {}
    for build in backends.all_builds(inventory) if internal else ():
        for path, directive, target in build.edges:
            if target.startswith(internal) and not path.startswith(internal) and "../" not in directive.text:
                message = (
                    f"A default build includes {target}, which is not on the public include path. "
                    "Move that header, or put this line under a condition that is off by default."
                )
                subject = written_target(directive.text) or directive.text
                place = Place(path, directive.start)
                found[path, directive.start] = Finding(
                    "include-internal", place, subject, message, None, [Place(target)]
                )
    yield from found.values()


@check("guard-collision", needs="headers")
def guards(inventory: Inventory) -> Iterator[Finding]:
    owners = defaultdict(list)
    for path, source in library(inventory).items():
        if guard := flow.guard_of(source.directives):
            owners[guard.text].append(Place(path, guard.start))
    builds = backends.all_builds(inventory)
    folders = [globs.pattern(backend.folders).fullmatch for backend in headers_of(inventory).backends.values()]

    def clash(one: str, other: str) -> bool:
        if posixpath.basename(one).lower() == posixpath.basename(other).lower() and posixpath.dirname(
            one
        ) != posixpath.dirname(other):
            return False  # one backend's version of a header masks another's on purpose
        homes = [{index for index, holds in enumerate(folders) if holds(path)} for path in (one, other)]
        apart = all(homes) and homes[0].isdisjoint(homes[1])
        return not apart or any(build.takes(one) and build.takes(other) for build in builds)

    original = inventory.original()
    for name, places in owners.items():
        places.sort(key=lambda each: original(each.path))  # so that a rename does not move the finding
        for index, place in enumerate(places):
            if rivals := [other for other in places[:index] if clash(place.path, other.path)]:
                message = (
                    f"The guard {name} is also that of {rivals[0].path}, so whichever comes second is skipped. "
                    "Rename one."
                )
                yield Finding("guard-collision", place, name, message, None, rivals)
