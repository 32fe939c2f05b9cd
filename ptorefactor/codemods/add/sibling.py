"""Makes the renamed copy of a header fit into one build with its original."""

import re

from ptorefactor.base.edits import Edit, merged, spliced
from ptorefactor.codemods import entries
from ptorefactor.syntax.base import clean, line_span
from ptorefactor.syntax.cpp import flow, lexer, outline


def fitted(copy: bytes, original: bytes, include: str, name: str, attributes: list[str]) -> bytes:
    """What the copy would define a second time, it gets by including the original, whose path is `include`."""
    original = clean(original)
    theirs = list(lexer.directives(original, lexer.code_only(original)))
    guard = flow.guard_of(theirs)
    if guard:  # one that does not hold the instruction's name is still the same, and would hide the copy
        copy = re.sub(rb"\b%b\b" % re.escape(guard.text.encode()), f"{guard.text}_{name.upper()}".encode(), copy)
    taken = {each.head for each in outline.declarations(original, attributes)}
    found = outline.declarations(copy, attributes)
    code = lexer.code_only(clean(copy))
    repeated = [each.unit for each in found if each.head in taken and _is_whole(code[slice(*each.unit)])]
    edits = merged(_deletion(code, unit) for unit in repeated)
    if edits and flow.is_included_once(theirs):
        edits.append(_inclusion(copy, code, include))
    return spliced(copy, edits)


def _is_whole(code: bytes) -> bool:
    """Whether every `#if` that starts in a declaration also ends there."""
    return flow.opened(lexer.directives(code, code)) == 0


def _deletion(code: bytes, unit: entries.Unit) -> Edit:
    """A declaration goes with the comments and empty lines above it."""
    start, end = unit
    above = code.find(b"\n", len(code[:start].rstrip()), start) + 1
    stop = line_span(code, end - 1)[1]
    return Edit(above, stop, b"") if above and not code[end:stop].strip() else Edit(start, end, b"")


def _inclusion(data: bytes, code: bytes, include: str) -> Edit:
    """After the directives that open the file."""
    plain = lexer.code_only(lexer.without_directives(data))
    first = len(plain) - len(plain.lstrip())
    opening = [each.end for each in lexer.directives(data, code) if each.start < first]
    at = line_span(code, opening[-1] - 1)[1] if opening else line_span(code, first)[0]
    return Edit(at, at, f'#include "{include}"'.encode() + entries.line_end(data, at))
