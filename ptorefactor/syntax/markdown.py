"""Markdown, parsed by pyromark: links, headings, code, table rows and list items."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from msgspec import Struct

from ptorefactor.syntax.base import Item, Span, clean, decode, line_span

_FRONT_MATTER = re.compile(rb"\A\n{0,3}---\r?\n(?:[\w-]+:.*\n)(?:.*\n){0,50}?---\r?\n")
_HTML_ATTRIBUTE = re.compile(rb"""<!--.*?(?:-->|\Z)|\s(href|src|id|name)\s*=\s*["']([^"']*)["']""", re.DOTALL)
_HTML_HEADING = re.compile(rb"<!--.*?(?:-->|\Z)|<h([1-6])\b[^<>]*>(.*?)(?:</h[1-6]|\Z)", re.DOTALL | re.IGNORECASE)
_CITED_PATH = re.compile(r"([\w.-]+(?:/[\w.-]+)+)(?::\d.*)?")


class Link(Struct, array_like=True, gc=False):
    target: str
    start: int  # of the target, where it is written in the link; else of the link
    image: bool
    label: str
    inline: bool = True  # false if the target stands in a reference definition, or is escaped
    span: tuple[int, int] | None = None  # of the whole link, unless it is HTML

    @property
    def written_path(self) -> str:
        """The target without its anchor or query."""
        return re.split(r"[#?]", self.target, maxsplit=1)[0]


class Heading(Struct, array_like=True, gc=False):
    level: int
    text: str
    start: int
    explicit: str  # the id in `{#id}`
    is_html: bool = False


class Page(Struct, array_like=True, gc=False):
    links: list[Link]
    headings: list[Heading]
    ids: list[str]
    cited: list[Span]  # code spans that look like paths
    fences: list[tuple[str, int, int]]


def _events(data: bytes) -> Iterator[tuple[Any, Any]]:
    from pyromark import Options, events_with_range

    text = _FRONT_MATTER.sub(lambda match: b"\n" * len(match[0]), data).decode()
    options = Options.ENABLE_TABLES | Options.ENABLE_MATH | Options.ENABLE_FOOTNOTES
    return events_with_range(text, options=options | Options.ENABLE_HEADING_ATTRIBUTES)


def _link(data: bytes, tag: dict[str, Any], start: int, end: int, image: bool) -> Link:
    target = tag["dest_url"]
    split = data.rfind(b"](", start, end)
    written = data.find(target.encode(), split, end) if split >= 0 else -1
    label = decode(data[start + 1 + image : max(split, start)])
    return Link(target, written if written >= 0 else start, image, label, written >= 0, (start, end))


def _html(page: Page, data: bytes, start: int, end: int) -> None:
    for match in _HTML_HEADING.finditer(data, start, end):
        if match[1]:
            text = unescape(re.sub(r"<[^<>]*>", "", decode(match[2])))
            page.headings.append(Heading(int(match[1]), text, match.start(), "", is_html=True))
    for match in _HTML_ATTRIBUTE.finditer(data, start, end):
        if match[1] in (b"id", b"name"):
            page.ids.append(decode(match[2]))
        elif match[1]:
            page.links.append(
                Link(unescape(decode(match[2])), match.start(2), match[1] == b"src", "", b"&" not in match[2])
            )


def page(data: bytes) -> Page:
    data = clean(data)
    found = Page([], [], [], [], [])
    heading_end = 0
    for event, span in _events(data):
        if "Start" in event:
            tag = event["Start"]
            if tag.__class__ is dict:
                heading_end = _start(found, data, tag, span["start"], span["end"]) or heading_end
            elif tag == "HtmlBlock":
                _html(found, data, span["start"], span["end"])
        elif "Text" in event:
            if span["start"] < heading_end:
                found.headings[-1].text += event["Text"]
        elif "Code" in event:
            if span["start"] < heading_end:
                found.headings[-1].text += event["Code"]
            if "/" in event["Code"] and (path := _CITED_PATH.fullmatch(event["Code"])):
                found.cited.append(Span(path[1], data.find(path[1].encode(), span["start"])))
        elif "InlineHtml" in event:
            _html(found, data, span["start"], span["end"])
    return found


def _start(found: Page, data: bytes, tag: dict[str, Any], start: int, end: int) -> int:
    """Record an opening tag. For a heading, return where it ends."""
    if "Heading" in tag:
        found.headings.append(Heading(int(tag["Heading"]["level"][1]), "", start, tag["Heading"]["id"] or ""))
        return end
    if "CodeBlock" in tag:
        found.fences.append((tag["CodeBlock"]["Fenced"] if isinstance(tag["CodeBlock"], dict) else "", start, end))
    elif (link := tag.get("Link") or tag.get("Image")) and link["link_type"] != "Email":
        found.links.append(_link(data, link, start, end, "Image" in tag))
    return 0


def _trimmed(data: bytes, start: int, end: int) -> Span:
    text = data[start:end]
    return Span(decode(text.strip()), end - len(text.lstrip()))


def rows(data: bytes) -> Iterator[tuple[list[Span], list[str], tuple[int, int]]]:
    """The cells, column titles and extent of each table row and list item.

    A list item counts as three cells: its section's heading, its lead, and the text after the dash or colon.
    """
    data = clean(data)
    section, titles, cells = Span("", 0), [], []
    for event, span in _events(data):
        start, end = span["start"], span["end"]
        tag = event.get("Start") if isinstance(event, dict) else None
        if tag == "TableCell":
            cells.append(_trimmed(data, start, end))
        elif event == {"End": "TableHead"}:
            titles, cells = [cell.text for cell in cells], []
        elif event == {"End": "TableRow"}:
            yield cells, titles, (start, start + len(data[start:end].rstrip()))
            cells = []
        elif isinstance(tag, dict) and "Heading" in tag:
            section = _trimmed(data, end - len(data[start:end].lstrip(b"# ")), end)
        elif tag == "Item":
            end = start + len(data[start : line_span(data, start)[1]].rstrip())
            if parts := re.compile(rb"\s*\S+\s+(\[.*?\]\(\S*\)|\S+)\s*(?:-|:|\xef\xbc\x9a)?(.*)").match(
                data, start, end
            ):
                yield [section, _trimmed(data, *parts.span(1)), _trimmed(data, *parts.span(2))], [], (start, end)


def entries(data: bytes) -> list[Item]:
    """Rows and list items in which a cell is just one name, as a link or, in a table, as code."""
    found = []
    for cells, titles, unit in rows(data):
        for cell in cells[:2]:
            name = re.fullmatch(r"\[[*`]*(?:[a-z]+::)?(\w+)[*`]*\]\((\S*)\)|`(?:[a-z]+::)?(\w+)`", cell.text)
            if name and (name[1] or titles):
                context = name[2] if name[1] else (cell if "::" in cell.text else cells[-1]).text.strip("`")
                fields = {title: each.text for title, each in zip(titles, cells, strict=False)}
                start = cell.start + name.start(1 if name[1] else 3)
                found.append(Item(name[1] or name[3], start, unit, context, fields, cells))
                break
    return found


def table_text(text: str) -> str:
    """Text as one cell of a table."""
    return re.sub(r"(?<!\\)\|", r"\\|", " ".join(text.split()))
