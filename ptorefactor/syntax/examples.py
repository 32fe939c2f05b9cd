"""Markdown together with the C++ that it quotes."""

import re

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.syntax import cpp, cpp_tree, markdown
from ptorefactor.syntax.base import Item, Span

_LANGUAGES = ("cpp", "c++", "c", "cxx")


class Document(Struct, array_like=True, gc=False):
    links: list[markdown.Link]
    headings: list[markdown.Heading]
    ids: list[str]
    cited: list[Span]
    declarations: list[Item]
    members: list[Span]  # uses of the given enums, as `Enum::NAME`


def document(data: bytes, markers: list[str], attributes: list[str], enums: list[str]) -> Document:
    page = markdown.page(data)
    declarations = []
    for language, start, end in page.fences:
        if language.strip().lower() in _LANGUAGES and any(each.encode() in data[start:end] for each in markers):
            start = data.find(b"\n", start, end) + 1
            code = re.sub(rb"[`~]{3,}\s*\Z", b"", data[start:end])
            found = cpp_tree.functions(code, markers, attributes, "")
            declarations += [replace(item, start=item.start + start) for item in found]
    members = [
        Span(f"{enum}::{match[1].decode()}", match.start())
        for enum in enums
        for match in cpp.member_pattern(enum).finditer(data)
    ]
    return Document(page.links, page.headings, page.ids, page.cited, declarations, members)
