"""Each intrinsic's parameters, against its implementations, its stand-ins and the pages that quote it."""

from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.wording import count
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import backends, dispatch, documents
from ptorefactor.inventory.build import Body, Build
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.sources import headers_of
from ptorefactor.syntax.base import Item, Signature
from ptorefactor.syntax.cpp import comparison, signature
from ptorefactor.syntax.cpp.signature import Call


def _gaps(item: Item, overloads: list[Entry]) -> tuple[dict[str, str], Entry]:
    """How a declaration differs from the nearest of `overloads`. Nothing, if it fits one or that cannot be told."""
    real = [(entry.item.signature, entry) for entry in overloads if entry.item.signature]
    if not item.signature or len(real) < len(overloads):
        return {}, overloads[0]
    alike = [(theirs, entry) for theirs, entry in real if comparison.fits_count(item.signature, theirs)]
    if not alike:
        counts = " or ".join(map(str, sorted({n for each, _ in real for n in range(each.fewest, each.most + 1)})))
        gap = (
            f"takes {item.signature.most} parameters here, but {counts} in {overloads[0].path} (parameter packs aside)"
        )
        return {"": gap}, overloads[0]
    ours = {parameter.name for parameter in item.signature.parameters}
    alike.sort(key=lambda pair: len(ours ^ {parameter.name for parameter in pair[0].parameters}))
    compared = [(comparison.differences(item.signature, theirs), entry) for theirs, entry in alike]
    return min(compared, key=lambda pair: bool(pair[0]))


def _finding(rule: str, path: str, item: Item, gaps: dict[str, str], real: Entry, advice: str) -> Finding:
    subject = f"{item.text} with {item.signature.most if item.signature else 0}"
    message = f"{item.text} {'; and '.join(gaps.values())}. {advice}"
    return Finding(
        rule, Place(path, item.start), subject, message, real.name, [real.place], members=sorted(filter(None, gaps))
    )


@check("header-signature", needs="headers")
def stand_ins(inventory: Inventory) -> Iterator[Finding]:
    headers = headers_of(inventory)
    real = inventory.by_key(headers.api)
    for entry in (each for surface in headers.stand_ins for each in inventory.entries(surface) if each.key in real):
        gaps, nearest = _gaps(entry.item, real[entry.key])
        if gaps:
            yield _finding(
                "header-signature", entry.path, entry.item, gaps, nearest, "Give it the real intrinsic's parameters."
            )


@check("doc-signature", needs="pages headers")
def quoted(inventory: Inventory) -> Iterator[Finding]:
    if not inventory.entries(headers_of(inventory).api):
        return
    known = inventory.known_names() | set(inventory.ledger.retired())
    known |= {entry.name for entry in inventory.entries(headers_of(inventory).api)}
    for entry, page in documents.instruction_pages(inventory):
        found: dict[tuple[str, ...], Finding] = {}
        for finding in filter(None, (_quote(inventory, entry, item, known) for item in page.declarations)):
            first = found.setdefault((finding.subject, *finding.members), finding)
            first.count += first is not finding
        yield from found.values()


def _quote(inventory: Inventory, page: Entry, item: Item, known: set[str]) -> Finding | None:
    headers, advice = headers_of(inventory), "Copy the declaration from the header."
    real, markers = inventory.by_key(headers.api), inventory.rules.surfaces[headers.api].markers
    if inventory.may_hold(headers.api, item.text):
        return None
    overloads = real.get((page.key[0], inventory.fold(item.text)))
    if overloads and overloads[0].name == item.text:
        gaps, nearest = _gaps(item, overloads)
        return _finding("doc-signature", page.path, item, gaps, nearest, advice) if gaps else None
    if item.text in known or item.fields["marker"] not in markers or item.text.endswith(headers.suffix):
        return None
    meant = (overloads or real.get(page.key, []))[:1]
    hint = f"the header declares {meant[0].name}" if meant else "no header declares it"
    message = f"{item.text} is declared here, but {hint}. {advice}"
    name = meant[0].name if meant else item.text
    return Finding(
        "doc-signature", Place(page.path, item.start), item.text, message, name, [each.place for each in meant]
    )


@check("impl-signature", needs="headers")
def implementations(inventory: Inventory) -> Iterator[Finding]:
    refused: dict[tuple[str, int], dict[str, tuple[Call, list[Body]]]] = {}
    overloads = {}
    for backend in (name for name in headers_of(inventory).backends if backends.is_wired(inventory, name)):
        implemented = backends.implemented(inventory, backend)
        for build in backends.builds(inventory, backend):
            for entry, calls in dispatch.calls(inventory, build):
                if entry.key in implemented and (refusal := _refusal(inventory, build, entry, calls)):
                    refused.setdefault((entry.path, entry.start), {})[backend] = refusal
                    overloads[entry.path, entry.start] = entry
    for place, by_backend in refused.items():
        yield _unusable(inventory, overloads[place], by_backend)


def _refusal(inventory: Inventory, build: Build, entry: Entry, calls: list[Call]) -> tuple[Call, list[Body]] | None:
    """A call and the definitions that it does not fit, if no call of an overload fits any."""
    found = None
    for call in calls:
        bodies = backends.bodies(inventory, build, entry.key, call.function)
        for body in bodies:
            if not body.signature or signature.takes(_with_defaults(build, call, body.signature), call):
                return None
        if bodies and not found:
            found = call, bodies
    return found


def _with_defaults(build: Build, call: Call, defined: Signature) -> Signature:
    """A definition cannot repeat the defaults that an earlier declaration gave."""
    declared = [each for each in build.prototypes.get(call.function, ()) if each.most == defined.most]
    alike = [each for each in declared if len(each.templates or ()) == len(defined.templates or ())]
    return next((each for each in alike if signature.takes(each, call)), defined)


def _unusable(inventory: Inventory, entry: Entry, refusals: dict[str, tuple[Call, list[Body]]]) -> Finding:
    call, _ = next(iter(refusals.values()))
    bodies = [body for _, found in refusals.values() for body in found]
    passed = count(call.arguments, "argument")
    if any(body.signature and signature.takes_arguments(body.signature, call) for body in bodies):
        passed += f" and {count(call.templates, 'explicit template argument')}"
    message = (
        f"This overload of {entry.name} passes {call.function} {passed}, which no definition on "
        f"{', '.join(refusals)} takes, so it does not build there. Add that definition, or guard the overload."
    )
    subject = f"{inventory.qualified(entry.key)} with {call.arguments} and {call.templates}"
    related = list({body.place.path: body.place for body in reversed(bodies)}.values())[::-1]
    return Finding(
        "impl-signature", entry.place, subject, message, entry.name, related, members=list(refusals), roaming=True
    )
