"""Includes and include guards."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ptorefactor.base import globs
from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.base.paths import join
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import backends
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.cpp import lexer


@check("include-broken", needs="headers", parts=lambda inventory: batches(backends.source_files(inventory)))
def broken_includes(inventory: Inventory, paths: list[str]) -> Iterator[Finding]:
    headers, resolve = backends.headers_of(inventory), backends.includes(inventory).resolve
    ours, generated = globs.pattern(headers.own_includes).fullmatch, globs.pattern(headers.generated).fullmatch
    suffix = posixpath.splitext(headers.entry)[1]
    for path, source in backends.read_sources(inventory, paths).items():
        for directive in (each for each in source.directives if each.kind == "include"):
            written = backends.written_target(directive)
            is_sibling = directive.text.startswith('"') and "/" not in written and written.endswith(suffix)
            # Any other include may come from a toolchain that we cannot see.
            is_ours = ours(written) or (is_sibling and globs.matches(path, headers.library))
            if is_ours and not resolve(path, directive) and not generated(written):
                yield _broken(inventory, path, directive, written)


def _broken(inventory: Inventory, path: str, directive: lexer.Directive, written: str) -> Finding:
    roots = [posixpath.dirname(path), *backends.headers_of(inventory).include_dirs]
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
    sources, resolve = backends.library(inventory), backends.includes(inventory).resolve
    for path, source in sources.items():
        open_branches: list[dict[str, lexer.Directive]] = [{}]
        for directive in source.directives:
            if directive.kind in ("elif", "else", "endif") and len(open_branches) > 1:
                open_branches.pop()
            if directive.kind in ("if", "ifdef", "ifndef", "elif", "else"):
                open_branches.append({})
            elif directive.kind == "include" and (target := resolve(path, directive)) in sources:
                first = next((branch[target] for branch in open_branches if target in branch), None)
                if first is None:
                    open_branches[-1][target] = directive
                elif _includes_once(sources[target]):  # a header with no guard is meant to be repeated
                    written = backends.written_target(directive)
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


def _includes_once(source: lexer.Source) -> bool:
    return lexer.guard_of(source.directives) is not None or any(each.text == "once" for each in source.directives[:1])


def _reach(edges: dict[str, list[str]], roots: Iterable[str]) -> set[str]:
    reached, pending = set(), list(roots)
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += edges.get(path, ())
    return reached


@check("header-unreachable", needs="headers")
def unreachable(inventory: Inventory) -> Iterator[Finding]:
    headers, sources = backends.headers_of(inventory), backends.library(inventory)
    everything, includes = sources | backends.consumers(inventory), backends.includes(inventory)
    if headers.entry not in sources:
        return
    edges = {path: includes.of(path, source) for path, source in everything.items()}
    is_backend = globs.pattern(glob for backend in headers.backends.values() for glob in backend.folders).fullmatch
    from_entry = _reach(edges, [headers.entry])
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
            yield Finding("header-unreachable", Place(path), "/".join(path.split("/")[-2:]), message, None, related)


@check("guard-collision", needs="headers")
def guards(inventory: Inventory) -> Iterator[Finding]:
    owners = defaultdict(list)
    for path, source in backends.library(inventory).items():
        if guard := lexer.guard_of(source.directives):
            owners[guard.text].append(Place(path, guard.start))
    builds = backends.all_builds(inventory)
    folders = [globs.pattern(backend.folders).fullmatch for backend in backends.headers_of(inventory).backends.values()]

    def clash(one: str, other: str) -> bool:
        if posixpath.basename(one).lower() == posixpath.basename(other).lower() and posixpath.dirname(
            one
        ) != posixpath.dirname(other):
            return False  # one backend's version of a header masks another's on purpose
        homes = [{index for index, holds in enumerate(folders) if holds(path)} for path in (one, other)]
        apart = all(homes) and homes[0].isdisjoint(homes[1])
        return not apart or any(one in build.live and other in build.live for build in builds)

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
