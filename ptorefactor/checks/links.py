"""Links, anchors and cited paths in Markdown."""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace

from ptorefactor.base import globs
from ptorefactor.base.edits import Edit
from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.base.paths import relative
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import shared
from ptorefactor.syntax import markdown
from ptorefactor.syntax.base import Span, replacing
from ptorefactor.syntax.examples import Document

_FORGE_PAGE = re.compile(
    r"\.\./\.\.(?:/(?:-|actions|archive|blob|branches|commits?|compare|discussions|fork|graphs|issues|labels|milestones?"
    r"|network|projects|pulls?|pulse|raw|releases|security|settings|stargazers|tags|tree|wikis?|workflows)(?:/|$)|$)"
)


def _in_any_case(inventory: Inventory, path: str) -> str | None:
    alike = [other for other in inventory.snapshot.namesakes(path) if other.lower() == path.lower()]
    return alike[-1] if alike else None


def _retarget(link: markdown.Link, path: str) -> Fix | None:
    """Point a link at `path`, changing only as many of its last components as differ."""
    written = link.written_path.rstrip("/")
    if not link.inline or "%" in written:
        return None
    parts = written.split("/")
    for index, part in enumerate(reversed(path.split("/")), 1):
        if index > len(parts) or parts[-index] in ("", ".", ".."):
            break
        parts[-index] = part
    return _pointing(link, written, "/".join(parts))


def _pointing(link: markdown.Link, written: str, new: str) -> Fix:
    """A label that repeats the path changes with it."""
    edits = [replacing(Span(written, link.start), new)]
    if link.span and link.label.strip("`") == written:
        edits.append(replacing(Span(written, link.span[0] + 1 + link.image + link.label.index(written)), new))
    return Fix(edits)


@check("link-broken link-language", needs="links", parts=batches)
def links(inventory: Inventory, batch: int) -> Iterator[Finding]:
    for path, page in documents.markdown_in(inventory, batch).items():
        language = inventory.language(path)
        yield from _cited_paths(inventory, path, page)
        for link in page.links:
            if not (destination := documents.destination(path, link.target)):
                continue
            target, anchor = destination
            if (real := inventory.snapshot.resolve(target)) is None:
                yield from _missing(inventory, path, link, target)
            elif real.endswith(".md") and inventory.snapshot.is_file(real):
                if anchor:
                    yield from _anchor(inventory, path, link, real, anchor)
                if inventory.language(real) != language:
                    yield from _language(inventory, path, link, real)


def _missing(inventory: Inventory, page: str, link: markdown.Link, target: str) -> Iterator[Finding]:
    if documents.is_on_unknown_site(inventory, page):
        return
    if _is_on_the_forge(inventory, target):
        return
    finding = Finding("link-broken", Place(page, link.start), link.target.rpartition("/")[2] or link.target, "")
    finding.detail = _without_climb(link.target)
    finding.message = f"The link to {link.target} leads nowhere: there is no {target}. Correct or remove it."
    site = documents.site(inventory)
    if site and target.startswith(site.folder + "/"):
        path = target.removeprefix(site.folder + "/")  # on the site, the repository's files appear under this folder
        if behind := next(filter(site.source, (path, f"{path}.md")), None):
            if not behind.endswith(".md") or site.publishes(behind) or not site.is_read:
                return
            finding.message = (
                f"The link to {link.target} leads nowhere: the site does not publish {behind}. "
                "Publish the page, or link to it by its URL."
            )
    else:
        finding.fix = _only_target(inventory, page, link)
    if target.startswith("../"):
        finding.message = f"The link to {link.target} climbs out of the repository. Correct or remove it."
    elif right := _in_any_case(inventory, target):
        finding.message = f"The link to {link.target} has the wrong letter case: the path is {right}."
        finding.related, finding.fix = [Place(right)], _retarget(link, right)
    yield finding


def _only_target(inventory: Inventory, page: str, link: markdown.Link) -> Fix | None:
    """The one file whose path ends as the link does. If only its name does, it may be another file."""
    tail = _without_climb(link.written_path)
    namesakes = list(filter(inventory.snapshot.mode, inventory.snapshot.named(posixpath.basename(tail))))  # no folders
    alike = [path for path in namesakes if f"/{path}".endswith(f"/{tail}")]
    if len(alike or namesakes) != 1 or (alike or namesakes) == [page]:
        return None
    fix = redirected(inventory, page, link, (alike or namesakes)[0])
    return fix and replace(fix, is_unsafe=not alike)


def redirected(inventory: Inventory, page: str, link: markdown.Link, path: str) -> Fix | None:
    """Point a link at `path`, or at its translation into the page's language."""
    other = inventory.translation(path)
    if (
        inventory.language(other) == _language_of(inventory, page)
        and other != page
        and inventory.snapshot.is_file(other)
    ):
        path = other
    written, anchor = link.written_path, link.target.partition("#")[2]
    if not link.inline or (
        anchor and path.endswith(".md") and anchor not in (documents.anchors(inventory, path) or ())
    ):
        return None
    return _pointing(link, written, documents.as_target(relative(path, posixpath.dirname(page))))


def _is_on_the_forge(inventory: Inventory, target: str) -> bool:
    """Two folders above the files lie the project's own pages, and above those, other projects."""
    if target.startswith("../../../"):
        return not inventory.snapshot.exists(_without_climb(target))
    return bool(_FORGE_PAGE.match(target))


def _without_climb(target: str) -> str:
    """What stays the same in a link when its page moves."""
    return re.sub(r"^(?:\.\.?/)+", "", target)


def _anchor(inventory: Inventory, page: str, link: markdown.Link, path: str, anchor: str) -> Iterator[Finding]:
    known = documents.anchors(inventory, path)
    if known and {anchor, anchor.lower()}.isdisjoint(known) and not re.fullmatch(r"L\d+(?:-L\d+)?", anchor):
        message = f"The link to {link.target} names a section that {path} does not have. Correct the anchor."
        yield Finding(
            "link-broken",
            Place(page, link.start),
            f"#{anchor}",
            message,
            None,
            [Place(path)],
            detail=_without_climb(link.target),
        )


@shared
def _language_of(inventory: Inventory, path: str) -> str:
    """A page with no suffix is in the other language all the same if it is written in that script."""
    languages = inventory.rules.languages
    if not languages or not languages.script or inventory.language(path) != languages.main:
        return inventory.language(path)
    if inventory.snapshot.is_file(inventory.translation(path)):
        return languages.main
    prose = re.sub(r"(?s)```.*?```|\]\([^)\n]*\)", "", inventory.snapshot.read(path).decode(errors="replace"))
    is_foreign = len(re.findall(languages.script, prose)) > len(re.findall(r"[a-z]{2,}", prose))
    return languages.other if is_foreign else languages.main


def _language(inventory: Inventory, page: str, link: markdown.Link, target: str) -> Iterator[Finding]:
    languages, right = inventory.rules.languages, inventory.translation(target)
    if not languages or right == page or not inventory.snapshot.is_file(right):
        return
    if (languages.switch and re.search(languages.switch, link.label)) or _language_of(
        inventory, page
    ) == inventory.language(target):
        return
    name, wanted = posixpath.basename(target), posixpath.basename(right)
    message = f"This page links to {name}, in the other language, although {wanted} exists. Link to that."
    anchor = link.target.partition("#")[2]
    fix = _retarget(link, right) if not anchor or anchor in (documents.anchors(inventory, right) or ()) else None
    yield Finding("link-language", Place(page, link.start), name, message, None, [Place(right)], fix)


def _cited_paths(inventory: Inventory, path: str, page: Document) -> Iterator[Finding]:
    cited = inventory.rules.links.cited if inventory.rules.links else []
    generated = inventory.rules.headers.generated if inventory.rules.headers else []
    for text in dict.fromkeys(span.text for span in page.cited):
        if (
            inventory.snapshot.exists(text)
            or not globs.matches(text, cited)
            or globs.matches(text, generated)
            or "..." in text
        ):
            continue
        starts = [span.start for span in page.cited if span.text == text]
        finding = Finding(
            "link-broken", Place(path, starts[0]), text, f"This cites {text}, which does not exist. Correct the path."
        )
        finding.count = len(starts)
        if right := _in_any_case(inventory, text):
            finding.message = f"This cites {text} in the wrong letter case: the path is {right}."
            finding.fix = Fix([Edit(start, start + len(text.encode()), right.encode()) for start in starts])
        yield finding
