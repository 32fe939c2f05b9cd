"""Intrinsics against their implementations, their stand-ins and the support table."""

from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import backends, skeletons
from ptorefactor.inventory.build import Body
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.reuse import kept
from ptorefactor.inventory.sources import (
    all_words,
    headers_of,
    in_library,
    sources_in,
)
from ptorefactor.rules.schema import Support
from ptorefactor.syntax.base import replacing


def _related(inventory: Inventory, name: str, target: str) -> bool:
    """Whether `name` may call `target`: one is a variant of the other, or the rules say so."""
    forwards = headers_of(inventory).forwards
    return any(
        f"_{one}_" in f"_{other}_" or other + "_" == one[: len(other) + 1] or forwards.get(one) == other
        for one in inventory.aliases(name)
        for other in inventory.aliases(target)
    )


def _may_be_declared(inventory: Inventory, name: str) -> bool:
    headers = headers_of(inventory)
    return any(
        inventory.may_hold(each, name.removesuffix(headers.suffix)) for each in (headers.api, *headers.stand_ins)
    )


@check("dispatch-mismatch", needs="headers.api")
def dispatch(inventory: Inventory) -> Iterator[Finding]:
    known, suffix = inventory.known_names(), headers_of(inventory).suffix
    for overloads in backends.declarations(inventory).values():
        for entry in overloads:
            called = [cell for cell in entry.item.cells if cell.text in known]
            if called and not any(_related(inventory, entry.name, cell.text) for cell in entry.item.cells):
                target = called[0]
                message = (
                    f"{entry.name} calls {target.text}{suffix}, another instruction's implementation. "
                    f"Call {entry.name}{suffix}."
                )
                yield Finding(
                    "dispatch-mismatch",
                    Place(entry.path, target.start),
                    f"{entry.name} to {target.text}",
                    message,
                    entry.name,
                    [entry.place],
                )


@check("impl-missing", needs="headers.api")
def missing(inventory: Inventory) -> Iterator[Finding]:
    suffix, builds = headers_of(inventory).suffix, backends.all_builds(inventory)
    if not all(build.complete and build.visits for build in builds):
        return
    # One that is written but never included is reported as an unreachable header.
    written = {name for words in all_words(inventory) for name in words.implementations}
    for key, overloads in backends.overloads(inventory).items():
        for callee in dict.fromkeys(callee for overload in overloads for callee, _ in overload.calls):
            function, name = callee + suffix, overloads[0].name
            if not any(build.bodies(function) or build.behind(function) in written for build in builds):
                message = f"{name} calls {function}, which no backend defines. Implement it, or remove the intrinsic."
                place = _place_of_call(inventory, key, callee)
                yield Finding("impl-missing", place, inventory.qualified(key, function), message, name, roaming=True)


def _place_of_call(inventory: Inventory, key: Key, callee: str) -> Place:
    """The last such call in the first overload that has one."""
    overloads = backends.declarations(inventory)[key]
    calls = ((entry, cell) for entry in overloads for cell in reversed(entry.item.cells))
    return next(Place(entry.path, cell.start) for entry, cell in calls if cell.text == callee)


@check("impl-orphan", needs="headers.api")
def orphans(inventory: Inventory) -> Iterator[Finding]:
    headers = headers_of(inventory)
    if not inventory.has_entries(headers.api):
        return
    defined = {name for words in all_words(inventory) for name in words.implementations}
    defined.update(_built(inventory))
    for function in sorted(defined - _used(inventory)):
        if function.isupper() and not _may_be_declared(inventory, function):
            first, *others = places = _definitions(inventory, function)
            message = (
                f"{function} is defined, but no intrinsic has that name and nothing calls it. Delete it, "
                "or declare its intrinsic."
            )
            name = function.removesuffix(headers.suffix)
            yield Finding("impl-orphan", first, function, message, name, others, count=len(places), roaming=True)


@kept
def _built(inventory: Inventory) -> list[str]:
    """The implementations that some build has, among them those that macros make."""
    return sorted({name for build in backends.all_builds(inventory) for name in build.defined})


def _used(inventory: Inventory) -> set[str]:
    names = set(inventory.ledger.retired())
    for overloads in backends.overloads(inventory).values():
        for overload in overloads:
            names.update([overload.name], (callee for callee, _ in overload.calls))
    used = {name + headers_of(inventory).suffix for name in names}
    for words in all_words(inventory):
        used.update(words.called, words.aliased)
    return used


def _definitions(inventory: Inventory, function: str) -> list[Place]:
    """The first in each file: where it is written out, and then where a macro makes it."""
    written = []
    for batch, words in enumerate(all_words(inventory)):
        sources = sources_in(inventory, batch) if function in words.implementations else {}
        for path in in_library(inventory, sources):
            written += [Place(path, each.start) for each in sources[path].definitions if each.name == function]
    written.sort(key=lambda place: place.path)
    bodies = [body for build in backends.all_builds(inventory) for body in build.defined.get(function, ())]
    first: dict[str, Place] = {}
    for place in (*written, *(skeletons.place(inventory, body.spot) for body in bodies)):
        first.setdefault(place.path, place)
    return list(first.values())


@check("support-overclaim support-underclaim", needs="headers support")
def support_table(inventory: Inventory) -> Iterator[Finding]:
    support = inventory.rules.support
    assert support
    wired = {column: backend for column, backend in support.columns.items() if backends.is_wired(inventory, backend)}
    real = {column: backends.implemented(inventory, backend) for column, backend in wired.items()}
    declared = backends.overloads(inventory)
    for row in inventory.entries(support.table):
        if any(overload.calls for overload in declared.get(row.key, ())) and not _may_be_declared(inventory, row.name):
            evidence = {column: found.get(row.key) for column, found in real.items() if column in row.item.fields}
            yield from _claims(inventory, support, row, evidence)


def _claims(inventory: Inventory, support: Support, row: Entry, evidence: dict[str, Body | None]) -> Iterator[Finding]:
    says = {column: row.item.fields[column].strip("*`").lower() for column in evidence}
    present, absent = ({word.lower() for word in words} for words in (support.present.values(), support.absent))
    name, subject = inventory.name(row.key), inventory.qualified(row.key)
    if over := [column for column, body in evidence.items() if says[column] in present and not body]:
        message = (
            f"The table says that {subject} is available on {', '.join(over)}, "
            "but that build has no implementation of it. Implement it, or correct the row."
        )
        related = [backends.declarations(inventory)[row.key][0].place]
        causes = [support.columns[column] for column in over]
        fix = _refilled(row, over, support.absent[0])
        yield Finding("support-overclaim", row.place, subject, message, name, related, fix, over, causes=causes)
    under = {
        column: skeletons.place(inventory, body.spot)
        for column, body in evidence.items()
        if says[column] in absent and body and body.is_sure and column not in support.unproven
    }
    if under:
        claims = ", ".join(f"{column} = {row.item.fields[column]}" for column in under)
        message = f"The table says {claims} for {subject}, but that build has an implementation of it. Correct the row."
        related = list({place.path: place for place in under.values()}.values())
        fix = _refilled(row, list(under), support.present.get(inventory.language(row.path), ""))
        yield Finding("support-underclaim", row.place, subject, message, name, related, fix, list(under))


def _refilled(row: Entry, columns: list[str], word: str) -> Fix | None:
    cells = dict(zip(row.item.fields, row.item.cells, strict=False))
    return Fix([replacing(cells[column], word) for column in columns], is_unsafe=True) if word else None
