"""Intrinsics against their implementations, their stand-ins and the support table."""

from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import backends
from ptorefactor.inventory.build import Body
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.sources import (
    consumers,
    headers_of,
    library,
)
from ptorefactor.rules.schema import Support
from ptorefactor.syntax.base import replacing
from ptorefactor.syntax.cpp import macros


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
    written = {each.name for source in library(inventory).values() for each in source.definitions}
    for key, overloads in backends.declarations(inventory).items():
        calls = {
            cell.text + suffix: Place(entry.path, cell.start)
            for entry in reversed(overloads)
            for cell in entry.item.cells
        }
        for function, place in calls.items():
            if not any(build.bodies(function) or build.behind(function) in written for build in builds):
                name = overloads[0].name
                message = f"{name} calls {function}, which no backend defines. Implement it, or remove the intrinsic."
                yield Finding("impl-missing", place, inventory.qualified(key, function), message, name, roaming=True)


@check("impl-orphan", needs="headers.api")
def orphans(inventory: Inventory) -> Iterator[Finding]:
    headers, sources = headers_of(inventory), library(inventory)
    everything = sources | consumers(inventory)
    if not inventory.entries(headers.api):
        return
    overloads = [entry for entries in backends.declarations(inventory).values() for entry in entries]
    used = {cell.text + headers.suffix for entry in overloads for cell in entry.item.cells}
    used |= {entry.name + headers.suffix for entry in overloads} | {
        name + headers.suffix for name in inventory.ledger.retired()
    }
    for source in everything.values():
        used.update(source.calls)
    aliases = [
        each.text
        for source in sources.values()
        for each in source.directives
        if each.kind == "define" and headers.suffix in each.text
    ]
    used.update(token for text in aliases for token in macros.parse(text)[2])
    places: dict[str, dict[str, Place]] = {}
    written = [(each.name, Place(path, each.start)) for path, source in sources.items() for each in source.definitions]
    pasted = [
        (name, body.place)
        for build in backends.all_builds(inventory)
        for name, found in build.defined.items()
        for body in found
    ]
    for function, place in written + pasted:
        if function not in used and function.isupper() and not _may_be_declared(inventory, function):
            places.setdefault(function, {}).setdefault(place.path, place)
    for function, found in places.items():
        first, *others = found.values()
        message = (
            f"{function} is defined, but no intrinsic has that name and nothing calls it. Delete it, "
            "or declare its intrinsic."
        )
        yield Finding(
            "impl-orphan",
            first,
            function,
            message,
            function.removesuffix(headers.suffix),
            others,
            count=len(found),
            roaming=True,
        )


@check("support-overclaim support-underclaim", needs="headers support")
def support_table(inventory: Inventory) -> Iterator[Finding]:
    support = inventory.rules.support
    assert support
    wired = {column: backend for column, backend in support.columns.items() if backends.is_wired(inventory, backend)}
    real = {column: backends.implemented(inventory, backend) for column, backend in wired.items()}
    declared = backends.declarations(inventory)
    for row in inventory.entries(support.table):
        if any(entry.item.cells for entry in declared.get(row.key, ())) and not _may_be_declared(inventory, row.name):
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
        column: body.place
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
