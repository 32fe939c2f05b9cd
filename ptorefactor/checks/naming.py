"""Names: records that are malformed, wrong letter case, and names that do not exist."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import check
from ptorefactor.checks.links import page_batches
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.sources import (
    consumers,
    declared_names,
    headers_of,
    includes_unseen,
    library,
)
from ptorefactor.syntax import data
from ptorefactor.syntax.base import Item, Span
from ptorefactor.syntax.cpp import lexer
from ptorefactor.tree.facts import Reader


@check("manifest-invalid")
def records(inventory: Inventory) -> Iterator[Finding]:
    for surface, spec in inventory.rules.surfaces.items():
        if spec.read == "records":
            for path, items in inventory.items(surface).items():
                yield from (found for item in items for found in _record(inventory, surface, path, item))
            for path, errors in inventory.facts.many(
                Reader(data.json_error, list[Span]), inventory.items(surface)
            ).items():
                for error in errors:
                    message = f"This file is written as JSON, but {error.text}."
                    yield Finding("manifest-invalid", Place(path, error.start), "json", message)


def _record(inventory: Inventory, surface: str, path: str, item: Item) -> Iterator[Finding]:
    spec, place = inventory.rules.surfaces[surface], Place(path, item.start)
    if not re.fullmatch(r"\w+", item.text):
        message = (
            f"An entry of {inventory.loaded.title(surface)} has {item.text!r} as its `{spec.name}`. Give it a name."
        )
        yield Finding("manifest-invalid", place, f"name {item.text}", message)
    elif absent := [field for field in spec.required if not item.fields.get(field, "").strip()]:
        message = f"The entry for {item.text} has no {', '.join(absent)}. Fill that in."
        yield Finding("manifest-invalid", place, f"{item.text} fields", message, item.text, members=absent)


@check("name-case")
def letter_case(inventory: Inventory) -> Iterator[Finding]:
    known = inventory.instructions()
    wrong: defaultdict[Key, list[Entry]] = defaultdict(list)
    for surface, spec in inventory.rules.surfaces.items():
        for entry in inventory.entries(surface) if spec.exact else ():
            if entry.key in known and entry.name != known[entry.key].name:
                wrong[entry.key].append(entry)
    for key, (first, *others) in wrong.items():
        right = known[key]
        spelled = " and ".join(dict.fromkeys(entry.name for entry in (first, *others)))
        message = (
            f"{spelled} is spelled {right.name} in {inventory.loaded.title(right.surface)}. "
            f"Run `ptorefactor rename {first.name} {right.name}`."
        )
        related = [right.place, *(entry.place for entry in others)]
        members = sorted({entry.surface for entry in (first, *others)})
        yield Finding(
            "name-case",
            first.place,
            inventory.qualified(key),
            message,
            right.name,
            related,
            None,
            members,
            roaming=True,
        )


@check("name-unknown", needs="headers.api", parts=page_batches)
def names_in_pages(inventory: Inventory, paths: list[str]) -> Iterator[Finding]:
    headers, pages = headers_of(inventory), documents.read_documents(inventory, paths)
    yield from _enumerators(inventory, {path: page.members for path, page in pages.items()})
    known = inventory.known_names()
    for path, page in pages.items() if headers.called and inventory.entries(headers.api) else ():
        for name in sorted(page.calls.keys() - known):
            # An example may call a placeholder. Only a near miss proves that an instruction was meant.
            is_like_ours = re.fullmatch(headers.called, name) and not name.endswith(headers.suffix)
            if is_like_ours and not inventory.may_hold(headers.api, name) and (near := suggest(name, known, 1, 0.75)):
                message = f"This example calls {name}, which is no instruction.{near}"
                yield Finding(
                    "name-unknown",
                    Place(path, page.calls[name]),
                    name,
                    message,
                    name,
                    count=_calls(inventory, path, name),
                )


@check("name-unknown", needs="headers.api")
def names_in_code(inventory: Inventory) -> Iterator[Finding]:
    headers = headers_of(inventory)
    outside = consumers(inventory)
    everything = library(inventory) | outside
    registries = {path for surface in headers.enums.values() for path in inventory.files(surface)}
    uses = {path: each.members for path, each in everything.items() if path not in registries}
    yield from _enumerators(inventory, uses)
    if not headers.called or not inventory.entries(headers.api):
        return
    looks_public = re.compile(headers.called).fullmatch
    known = inventory.known_names() | declared_names(everything.values())
    unknown = [
        (path, name) for path, source in outside.items() for name in source.calls.keys() - known if looks_public(name)
    ]
    for path, name in sorted(unknown):
        may_exist = name.endswith(headers.suffix) or inventory.may_hold(headers.api, name)
        if not may_exist and not includes_unseen(inventory, outside[path]):
            message = f"This calls {name}, which nothing declares.{suggest(name, inventory.known_names(), 1, 0.8)}"
            related = [inventory.entries(headers.api)[-1].place]
            yield Finding(
                "name-unknown",
                Place(path, outside[path].calls[name]),
                name,
                message,
                name,
                related,
                count=_calls(inventory, path, name),
            )


def _calls(inventory: Inventory, path: str, name: str) -> int:
    data = inventory.facts.read(path)
    code = lexer.code_only(data) if path.endswith(lexer.SUFFIXES) else data
    return len(re.findall(rb"\b%b\s*[(<]" % name.encode(), code)) or 1


def _enumerators(inventory: Inventory, uses: dict[str, list[Span]]) -> Iterator[Finding]:
    headers, known = headers_of(inventory), tuple(inventory.known_names())
    for enum, surface in headers.enums.items():
        if not inventory.entries(surface):
            continue
        members = {item.text for items in inventory.items(surface).values() for item in items}
        related = [Place(inventory.main_file(surface))]
        for path, spans in uses.items():
            times = Counter(span.text for span in spans) if spans else {}
            for text, start in {span.text: span.start for span in reversed(spans)}.items():
                scope, _, name = text.partition("::")
                if scope != enum or name in members or inventory.may_hold(surface, name):
                    continue
                # Any other name is a placeholder, or a member of another type that is called the same.
                if name.startswith(known) or re.fullmatch(headers.called, name):
                    near = [each for each in members if each.startswith(f"{name}_")] or members
                    message = f"{text} is not in {inventory.loaded.title(surface)}.{suggest(name, near)}"
                    yield Finding("name-unknown", Place(path, start), text, message, name, related, count=times[text])
