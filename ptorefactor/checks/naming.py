"""Names: records that are malformed, wrong letter case, and names that do not exist."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.reuse import kept
from ptorefactor.inventory.sources import (
    all_words,
    headers_of,
    includes_unseen,
    outside_library,
    sources_in,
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


@kept
def _in_wrong_case(inventory: Inventory, surface: str) -> list[Entry]:
    known = inventory.known()
    return [entry for entry in inventory.entries(surface) if entry.name != known.get(entry.key, entry.name)]


@check("name-case")
def letter_case(inventory: Inventory) -> Iterator[Finding]:
    wrong: defaultdict[Key, list[Entry]] = defaultdict(list)
    for surface, spec in inventory.rules.surfaces.items():
        for entry in _in_wrong_case(inventory, surface) if spec.exact else ():
            wrong[entry.key].append(entry)
    for key, (first, *others) in wrong.items():
        right = inventory.instructions()[key]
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


@check("name-unknown", needs="headers.api", parts=batches)
def names_in_pages(inventory: Inventory, batch: int) -> Iterator[Finding]:
    headers, pages = headers_of(inventory), documents.markdown_in(inventory, batch)
    known = inventory.known_names()
    for path, page in pages.items() if headers.called and inventory.has_entries(headers.api) else ():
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


@check("name-unknown", needs="headers.api headers.called")
def names_in_code(inventory: Inventory) -> Iterator[Finding]:
    headers, batched = headers_of(inventory), all_words(inventory)
    if not inventory.has_entries(headers.api):
        return
    known = inventory.known_names().union(*(words.declared for words in batched))
    for batch, words in enumerate(batched):
        unknown = [
            name
            for name in words.called
            if name not in known and re.fullmatch(headers.called, name) and not name.endswith(headers.suffix)
        ]
        unknown = [name for name in unknown if not inventory.may_hold(headers.api, name)]
        for name, path, start in _calls_outside(inventory, batch, *unknown) if unknown else ():
            message = f"This calls {name}, which nothing declares.{suggest(name, inventory.known_names(), 1, 0.8)}"
            related, count = [inventory.entries(headers.api)[-1].place], _calls(inventory, path, name)
            yield Finding("name-unknown", Place(path, start), name, message, name, related, count=count)


@kept
def _calls_outside(inventory: Inventory, batch: int, *names: str) -> list[tuple[str, str, int]]:
    """Each name's first call in each of the library's users, of which all includes can be seen."""
    sources = sources_in(inventory, batch)
    return [
        (name, path, sources[path].calls[name])
        for path in outside_library(inventory, sources)
        for name in names
        if name in sources[path].calls and not includes_unseen(inventory, sources[path])
    ]


def _calls(inventory: Inventory, path: str, name: str) -> int:
    data = inventory.snapshot.read(path)
    code = lexer.code_only(data) if path.endswith(lexer.SUFFIXES) else data
    return len(re.findall(rb"\b%b\s*[(<]" % name.encode(), code)) or 1


@check("name-unknown", needs="headers.api", parts=lambda rules: list(rules.headers.enums) if rules.headers else [])
def enumerators(inventory: Inventory, enum: str) -> Iterator[Finding]:
    """A batch of sources is read only if its words show that something in it is wrong."""
    headers = headers_of(inventory)
    surface = headers.enums[enum]
    if not inventory.has_entries(surface):
        return
    members = {item.text for items in inventory.items(surface).values() for item in items}
    registries = {path for each in headers.enums.values() for path in inventory.files(each)}
    for batch, words in enumerate(all_words(inventory)):
        if wrong := _strangers(inventory, enum, members, words.members):
            uses = {path: each.members for path, each in sources_in(inventory, batch).items() if path not in registries}
            yield from _unknown_members(inventory, surface, members, wrong, uses)
        uses = _members_in_pages(inventory, batch)
        if wrong := _strangers(inventory, enum, members, {span.text for spans in uses.values() for span in spans}):
            yield from _unknown_members(inventory, surface, members, wrong, uses)


@kept
def _members_in_pages(inventory: Inventory, batch: int) -> dict[str, list[Span]]:
    return {path: page.members for path, page in documents.markdown_in(inventory, batch).items() if page.members}


def _strangers(inventory: Inventory, enum: str, members: set[str], written: Iterable[str]) -> set[str]:
    """Those of some `Enum::NAME`s that are meant to be members of the enum, and are not."""
    headers, found = headers_of(inventory), set()
    for text in written:
        scope, _, name = text.partition("::")
        if scope != enum or name in members or inventory.may_hold(headers.enums[enum], name):
            continue
        # Any other name is a placeholder, or a member of another type that is called the same.
        if name.startswith(tuple(inventory.known_names())) or re.fullmatch(headers.called, name):
            found.add(text)
    return found


def _unknown_members(
    inventory: Inventory, surface: str, members: set[str], wrong: set[str], uses: dict[str, list[Span]]
) -> Iterator[Finding]:
    for path, spans in uses.items():
        for text in sorted(wrong.intersection(span.text for span in spans)):
            name, starts = text.partition("::")[2], [span.start for span in spans if span.text == text]
            near = [each for each in members if each.startswith(f"{name}_")] or members
            message = f"{text} is not in {inventory.loaded.title(surface)}.{suggest(name, near)}"
            related = [Place(inventory.main_file(surface))]
            yield Finding("name-unknown", Place(path, starts[0]), text, message, name, related, count=len(starts))
