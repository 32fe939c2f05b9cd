"""Each intrinsic's parameters, against its implementations, its stand-ins and the pages that quote it."""

from collections.abc import Iterator

from ptorefactor.base.edits import Edit
from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.base.wording import count, suggest
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import backends, dispatch, documents, skeletons
from ptorefactor.inventory.build import Body, Build
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.reuse import kept
from ptorefactor.inventory.sources import headers_of
from ptorefactor.syntax.base import Item, Signature, Span, line_span, replacing
from ptorefactor.syntax.cpp import comparison, lexer, signature
from ptorefactor.syntax.cpp.signature import Call

Mismatch = tuple[Call, list[Body]]


def _gaps(item: Item, overloads: list[Entry]) -> tuple[dict[str, str], Entry]:
    """How a declaration differs from the nearest of `overloads`. Nothing, if it fits one or that cannot be told."""
    real = [(entry.item.signature, entry) for entry in overloads if entry.item.signature]
    if not item.signature or len(real) < len(overloads) or any(theirs == item.signature for theirs, _ in real):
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
    fitting = next((entry for theirs, entry in alike if not comparison.differences(item.signature, theirs)), None)
    return ({}, fitting) if fitting else (comparison.differences(item.signature, alike[0][0]), alike[0][1])


def _finding(rule: str, path: str, item: Item, gaps: dict[str, str], real: Entry, advice: str) -> Finding:
    subject = f"{item.text} with {item.signature.most if item.signature else 0}"
    message = f"{item.text} {'; and '.join(gaps.values())}. {advice}"
    return Finding(
        rule, Place(path, item.start), subject, message, real.name, [real.place], members=sorted(filter(None, gaps))
    )


@check("header-signature", needs="headers.api")
def stand_ins(inventory: Inventory) -> Iterator[Finding]:
    headers = headers_of(inventory)
    real = inventory.by_key(headers.api)
    for entry in (each for surface in headers.stand_ins for each in inventory.entries(surface) if each.key in real):
        gaps, nearest = _gaps(entry.item, real[entry.key])
        if gaps:
            advice = "Give it the real intrinsic's parameters."
            finding = _finding("header-signature", entry.path, entry.item, gaps, nearest, advice)
            others = [each.item for each in inventory.by_key(entry.surface).get(entry.key, ())]
            meant = _meant(entry.item, others, real[entry.key])
            if meant and entry.item.signature and meant.item.signature:
                keeps_body = comparison.keeps_names(entry.item.signature, meant.item.signature)
                finding.fix = _copying(inventory, meant, entry.path, entry.item) if keeps_body else None
            yield finding


def _meant(item: Item, beside: list[Item], overloads: list[Entry]) -> Entry | None:
    """The overload that a stale declaration stands for: the nearest that nothing `beside` it is nearer to."""
    pairs = [(other, real) for other in beside for real in overloads if other.signature and real.item.signature]
    pairs.sort(
        key=lambda pair: (
            bool(_gaps(pair[0], [pair[1]])[0]),
            comparison.distance(pair[0].signature, pair[1].item.signature),
        )
    )
    while pairs:
        other, real = pairs[0]
        if other is item:
            return real
        pairs = [pair for pair in pairs if pair[0] is not other and pair[1] is not real]
    return None


def _copying(inventory: Inventory, real: Entry, path: str, item: Item) -> Fix:
    """Write the header's declaration over another, with that one's indentation and line ends."""
    header, data = inventory.snapshot.read(real.path), inventory.snapshot.read(path)
    text = header[real.item.unit[0] : _end_of_parameters(header, real.item)]
    first, stop = line_span(data, item.unit[0])
    indent = data[first : item.unit[0]]
    ending = (b"\r\n" if data.endswith(b"\r\n", 0, stop) else b"\n") + (b"" if indent.strip() else indent)
    return Fix([Edit(item.unit[0], _end_of_parameters(data, item), ending.join(text.splitlines()))], is_unsafe=True)


def _end_of_parameters(data: bytes, item: Item) -> int:
    code = lexer.code_only(data[item.start : item.unit[1]])
    return item.start + lexer.closing(code, code.index(b"("))


@check("doc-signature", needs="pages headers.api", parts=batches)
def quoted(inventory: Inventory, batch: int) -> Iterator[Finding]:
    if not inventory.entries(headers_of(inventory).api):
        return
    known = inventory.known_names() | set(inventory.ledger.retired())
    known |= {entry.name for entry in inventory.entries(headers_of(inventory).api)}
    for entry, page in documents.instruction_pages(inventory, batch):
        found: dict[tuple[str, ...], Finding] = {}
        for finding in filter(
            None, (_quote(inventory, entry, item, page.declarations, known) for item in page.declarations)
        ):
            first = found.setdefault((finding.subject, *finding.members), finding)
            if first is not finding:
                first.count += 1
                first.fix = first.fix and finding.fix and Fix([*first.fix.edits, *finding.fix.edits], is_unsafe=True)
        yield from found.values()


def _quote(inventory: Inventory, page: Entry, item: Item, quoted: list[Item], known: set[str]) -> Finding | None:
    headers, advice = headers_of(inventory), "Copy the declaration from the header."
    real, markers = inventory.by_key(headers.api), inventory.rules.surfaces[headers.api].markers
    if inventory.may_hold(headers.api, item.text):
        return None
    overloads = real.get((page.key[0], inventory.fold(item.text)))
    if overloads and overloads[0].name == item.text:
        gaps, nearest = _gaps(item, overloads)
        if not gaps:
            return None
        finding = _finding("doc-signature", page.path, item, gaps, nearest, advice)
        if original := _meant(item, [each for each in quoted if each.text == item.text], overloads):
            finding.fix = _copying(inventory, original, page.path, item)
        return finding
    if item.text in known or item.fields["marker"] not in markers or item.text.endswith(headers.suffix):
        return None
    meant = (overloads or real.get(page.key, []))[:1]
    hint = f"the header declares {meant[0].name}" if meant else "no header declares it"
    message = f"{item.text} is declared here, but {hint}. {advice}"
    name = meant[0].name if meant else item.text
    place, related = Place(page.path, item.start), [each.place for each in meant]
    is_misspelt = meant and not _gaps(item, real[meant[0].key])[0] and suggest(item.text.upper(), [name], 1, 0.8)
    fix = Fix([replacing(Span(item.text, item.start), name)], is_unsafe=not overloads) if is_misspelt else None
    return Finding("doc-signature", place, item.text, message, name, related, fix)


@check("impl-signature", needs="headers.api")
def implementations(inventory: Inventory) -> Iterator[Finding]:
    refused: dict[tuple[Key, int], dict[str, Mismatch]] = {}
    for backend in headers_of(inventory).backends:
        for overload, mismatch in _refusals(inventory, backend).items():
            refused.setdefault(overload, {})[backend] = mismatch
    for (key, position), by_backend in refused.items():
        yield _unusable(inventory, backends.declarations(inventory)[key][position], by_backend)


@kept
def _refusals(inventory: Inventory, backend: str) -> dict[tuple[Key, int], Mismatch]:
    """The overloads, by key and position, that do not build on a backend which implements their instruction."""
    if not backends.is_wired(inventory, backend):
        return {}
    found, implemented = {}, backends.implemented(inventory, backend)
    for build in backends.builds(inventory, backend):
        for key, position, calls in dispatch.calls(inventory, build):
            if key in implemented and (mismatch := _refusal(inventory, build, key, calls)):
                found[key, position] = mismatch
    return found


def _refusal(inventory: Inventory, build: Build, key: Key, calls: list[Call]) -> Mismatch | None:
    """A call and the definitions that it does not fit, if no call of an overload fits any."""
    found = None
    for call in calls:
        bodies = backends.bodies(inventory, build, key, call.function)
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


def _unusable(inventory: Inventory, entry: Entry, refusals: dict[str, Mismatch]) -> Finding:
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
    spots = list({body.spot.path: body.spot for body in reversed(bodies)}.values())[::-1]
    related = [skeletons.place(inventory, spot) for spot in spots]
    return Finding(
        "impl-signature", entry.place, subject, message, entry.name, related, members=list(refusals), roaming=True
    )
