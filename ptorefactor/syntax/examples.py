"""Markdown together with the C++ that it quotes."""

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.syntax import markdown
from ptorefactor.syntax.base import Item, Span
from ptorefactor.syntax.cpp import lexer, parsed

_LANGUAGES = ("cpp", "c++", "c", "cxx")


class Document(Struct, array_like=True, gc=False):
    links: list[markdown.Link]
    headings: list[markdown.Heading]
    ids: list[str]
    cited: list[Span]
    declarations: list[Item]
    members: list[Span]  # uses of the given enums, as `Enum::NAME`
    calls: dict[str, int]  # of upper-case names, in examples


def document(data: bytes, markers: list[str], attributes: list[str], enums: list[str]) -> Document:
    page = markdown.page(data)
    declarations: list[Item] = []
    calls: dict[str, int] = {}
    for language, start, end in reversed(page.fences):
        if language.strip().lower() in _LANGUAGES:
            start = data.find(b"\n", start, end) + 1
            code = data[start:end].rstrip().rstrip(b"`~")
            calls.update({name: start + offset for name, offset in lexer.capitals(lexer.code_only(code))[0].items()})
            if any(each.encode() in code for each in markers):
                found = parsed.functions(code, markers, attributes, "")
                declarations[:0] = [
                    replace(item, start=item.start + start, unit=(item.unit[0] + start, item.unit[1] + start))
                    for item in found
                ]
    return Document(page.links, page.headings, page.ids, page.cited, declarations, lexer.members(data, enums), calls)
