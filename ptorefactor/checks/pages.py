"""An instruction's pages and figures."""

import posixpath
import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from ptorefactor.base.edits import Edit
from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.rules.schema import Pages
from ptorefactor.syntax import svg
from ptorefactor.syntax.base import Span
from ptorefactor.tree.facts import Reader
from ptorefactor.tree.trace import BATCHES


def _spec(inventory: Inventory) -> Pages:
    assert inventory.rules.pages
    return inventory.rules.pages


def _is_main(inventory: Inventory, entry: Entry) -> bool:
    """Whether this is the reference page of a recorded instruction, in either language."""
    spec = _spec(inventory)
    main = inventory.by_key(spec.surfaces[0]).get(entry.key, [])
    paths = [path for each in main for path in (each.path, inventory.translation(each.path))]
    return entry.path in paths and entry.key in inventory.by_key(spec.reference)


@check("page-title page-section", needs="pages", parts=batches)
def outline(inventory: Inventory, batch: int) -> Iterator[Finding]:
    known, sections = inventory.known(), _spec(inventory).sections
    for entry, page in documents.instruction_pages(inventory, batch):
        if entry.key not in known:
            continue
        name = known[entry.key]
        title = next((heading for heading in page.headings if heading.level == 1), None)
        if title is None:
            stray = inventory.snapshot.read(entry.path).startswith(2 * BOM_UTF8)
            cause = "It starts with two byte order marks: delete one." if stray else f"Start it with `# {name}`."
            fix = Fix([Edit(0, len(BOM_UTF8), b"")]) if stray else None
            message = f"The page of {name} has no title. {cause}"
            yield Finding("page-title", Place(entry.path), name, message, name, fix=fix)
        elif entry.key[1] not in [
            inventory.fold(word.removeprefix(f"{entry.key[0]}.")) for word in _title_words(title.text)
        ]:
            message = f"The page of {name} has the title {title.text!r}, which does not name it."
            yield Finding("page-title", Place(entry.path, title.start), name, message, name)
        headings = "\n".join(heading.text for heading in page.headings)
        absent = [label for label, pattern in sections.items() if not re.search(pattern, headings)]
        if absent and _is_main(inventory, entry):
            message = f"The page of {name} has no section {' or '.join(absent)}. Add what is missing."
            place = Place(entry.path, page.headings[-1].start if page.headings else 0)
            yield Finding("page-section", place, name, message, name, members=absent)


def _title_words(title: str) -> list[str]:
    """Each word, and each tail of a dotted one."""
    dotted = [word.split(".") for word in re.findall(r"[\w.-]+", title, re.ASCII)]
    return [".".join(parts[start:]) for parts in dotted for start in range(len(parts))]


@check("translation-missing", needs="languages")
def translations(inventory: Inventory) -> Iterator[Finding]:
    assert inventory.rules.languages
    snapshot = inventory.snapshot
    for path in snapshot.matching(inventory.rules.languages.translated):
        other = inventory.translation(path)
        if not snapshot.exists(other):
            name, wanted = posixpath.basename(path), posixpath.basename(other)
            yield Finding(
                "translation-missing", Place(path), name, f"{name} has no {wanted} beside it. Write that page."
            )


@shared
def _drawn(inventory: Inventory) -> dict[str, Entry]:
    entries = inventory.entries(_spec(inventory).figures)
    return {entry.path: entry for entry in entries if inventory.snapshot.is_file(entry.path)}


@check("figure-mismatch", needs="pages.figures")
def labels(inventory: Inventory) -> Iterator[Finding]:
    known, drawn = inventory.known(), _drawn(inventory)
    for path, texts in inventory.facts.many(Reader(svg.labels, list[Span]), drawn).items():
        entry, stem = drawn[path], posixpath.basename(path).rpartition(".")[0]
        right = (entry.key[1], inventory.fold(stem))
        wrong = [label for label in texts if label.text.isupper() and inventory.fold(label.text) not in right]
        if wrong and entry.key in known:
            name = known[entry.key]
            fix = Fix([Edit(label.start, label.start + len(label.text), name.encode()) for label in wrong])
            message = f"The figure of {name} is labelled {wrong[0].text}. Label it {name}."
            yield Finding(
                "figure-mismatch",
                Place(path, wrong[0].start),
                f"label of {stem}",
                message,
                name,
                [],
                fix,
                count=len(wrong),
            )


@check("figure-mismatch figure-missing", needs="pages.figures", parts=batches)
def embeds(inventory: Inventory, batch: int) -> Iterator[Finding]:
    surface, drawn = _spec(inventory).figures, _drawn(inventory)
    for entry, page in documents.instruction_pages(inventory, batch):
        own = inventory.by_key(surface).get(entry.key)
        if not own or entry.key not in inventory.known():
            continue
        name, figure = inventory.name(entry.key), posixpath.basename(own[0].path)
        shown = {
            (documents.destination(entry.path, link.target) or ("",))[0]: link for link in page.links if link.image
        }
        if any(
            inventory.fold(posixpath.basename(path)).startswith(inventory.fold(posixpath.basename(each.path)))
            for path in shown
            for each in own
        ):
            continue  # a wrong folder or letter case is a broken link
        if other := next((path for path in shown if path in drawn), None):
            message = (
                f"The page of {name} shows {posixpath.basename(other)}, the figure of {drawn[other].name}. "
                f"Show {figure}."
            )
            yield Finding(
                "figure-mismatch",
                Place(entry.path, shown[other].start),
                f"figure of {name}",
                message,
                name,
                [own[0].place],
            )
        elif _is_main(inventory, entry):
            message = f"The page of {name} does not show its figure. Embed {figure}."
            yield Finding("figure-missing", Place(entry.path), f"figure of {name}", message, name, [own[0].place])


@check("figure-orphan", needs="pages.figures")
def orphans(inventory: Inventory) -> Iterator[Finding]:
    known, drawn = inventory.known(), _drawn(inventory)
    strays = {posixpath.basename(path): entry for path, entry in drawn.items() if entry.key not in known}
    if not strays or not all(map(inventory.has_entries, inventory.rules.names.source)):
        return
    shown = {file for batch in range(BATCHES) for file in _linked_files(inventory, batch)}
    for file, entry in strays.items():
        if file not in shown and not any(inventory.may_hold(each, entry.name) for each in inventory.rules.names.source):
            near = suggest(entry.name, inventory.known_names(), 1, 0.85)
            message = f"{entry.name} is no instruction, and no page shows {file}. Rename or delete it.{near}"
            yield Finding("figure-orphan", entry.place, file, message, entry.name)


@kept
def _linked_files(inventory: Inventory, batch: int) -> list[str]:
    pages = documents.markdown_in(inventory, batch).values()
    return sorted({link.target.rpartition("/")[2] for page in pages for link in page.links})
