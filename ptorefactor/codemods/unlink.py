"""Takes out the links to files that a draft deletes. A list entry goes with its link, and prose keeps its words."""

import posixpath
import re
from collections.abc import Iterator

from ptorefactor.base.edits import Edit, merged, spliced
from ptorefactor.codemods import entries
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import line_span
from ptorefactor.syntax.examples import Document
from ptorefactor.syntax.markdown import Link
from ptorefactor.tree.draft import Draft

_STARTS_ENTRY = re.compile(rb"[ \t]*(?:[-*+]|\|)[ \t]+[*_]*")
# What may follow the link of an entry: nothing, or its description.
_DESCRIBES = re.compile(r"[*_]*[ \t]*(?:$|[-:|\u2013\u2014：])")
_HTML_LINK = rb"<a\b[^<>]*%b[^<>]*>(.*?)</a>|<img\b[^<>]*%b[^<>]*>"


def without_dead_links(before: Inventory, draft: Draft) -> Draft:
    after = before.of(draft)
    gone = {
        posixpath.basename(path)
        for path in (*before.snapshot.modes, *before.snapshot.folders)
        if not draft.exists(path)
    }
    named = re.compile("|".join(map(re.escape, gone)).encode(errors="surrogateescape") or b"(?!)")
    paths = [
        path for path, data in draft.stream(draft.files(["**/*.md"], before.rules.rename.exclude)) if named.search(data)
    ]
    contents = {}
    for path, page in documents.read_documents(after, paths).items():
        contents[path] = spliced(draft.read(path), _apart(merged(_edits(before, draft, path, page))))
    return Draft(draft, contents)


def _edits(before: Inventory, draft: Draft, path: str, page: Document) -> Iterator[Edit]:
    data = draft.read(path)

    def is_gone(target: str) -> bool:
        return before.snapshot.resolve(target) is not None and draft.resolve(target) is None

    dead = []
    for link in page.links:
        places = [
            documents.destination(each, link.target) for each in (path, "")[: 1 + documents.is_on_site(before, path)]
        ]
        if any(place and is_gone(place[0]) for place in places):
            dead.append(link)
    for link in dead:
        yield from _unlinked(data, link, [each for each in page.links if each not in dead])
    for cited in page.cited:
        start, end = cited.start - 1, data.find(b"`", cited.start) + 1
        if is_gone(cited.text) and not any(link.span and link.span[0] <= start < link.span[1] for link in page.links):
            yield _entry_with(data, start, end) or Edit(start, end, data[start + 1 : end - 1])


def _unlinked(data: bytes, link: Link, alive: list[Link]) -> Iterator[Edit]:
    target = re.escape(link.target.encode())
    if not link.span:
        tags = re.finditer(_HTML_LINK % (target, target), data)
        yield from (Edit(*tag.span(), tag[1] or b"") for tag in tags if tag.start() <= link.start < tag.end())
        return
    start, end = link.span
    first, stop = line_span(data, start)
    shares_line = any(first <= each.start < stop for each in alive)
    label = b"" if link.image else link.label.encode() or data[start + 1 : end].partition(b"]")[0]
    is_alone = link.image and data[first:stop].strip() == data[start:end]
    whole = entries.deletion(data, link.span) if is_alone else None if shares_line else _entry_with(data, start, end)
    yield whole or Edit(start, end, label)
    if not link.inline:
        for definition in re.finditer(rb"(?m)^ {0,3}\[[^\]\n]+\]:[ \t]*<?%b>?(?=\s|\Z).*\n?" % target, data):
            yield Edit(*definition.span(), b"")


def _entry_with(data: bytes, start: int, end: int) -> Edit | None:
    """The deletion of the one-line list item or table row that a link leads."""
    first, stop = line_span(data, start)
    lead = _STARTS_ENTRY.fullmatch(data, first, start)
    below = data[stop : line_span(data, stop)[1]]
    goes_on = below.strip() and len(below) - len(below.lstrip()) > len(data[first:start]) - len(
        data[first:start].lstrip()
    )
    if not lead or goes_on or not _DESCRIBES.match(data[end:stop].decode(errors="replace").rstrip()):
        return None
    return Edit(first, stop, b"")


def _apart(edits: list[Edit]) -> Iterator[Edit]:
    """Of a link around an image, the outer edit alone."""
    done = 0
    for edit in edits:
        if edit.start >= done:
            done = edit.end
            yield edit
