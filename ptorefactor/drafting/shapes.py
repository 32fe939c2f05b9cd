"""The shapes in which some names are written, each as a surface that may be one."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ptorefactor.base import names
from ptorefactor.rules.schema import Surface
from ptorefactor.syntax.base import decode, line_span
from ptorefactor.syntax.cpp import lexer, parsed
from ptorefactor.usages import history
from ptorefactor.usages.corpus import Corpus, Text

_TOKEN = re.compile(r'"[^"]*"|\w+|\s+|\S')
_TOP_LEVEL = re.compile(rb"(?m)^(?:[A-Za-z_][^\n(=;{]*[(=]|\})")
_HEADING = re.compile(rb"(?m)^#+ \S[^\n]*")
_MOST_TOKENS = 14  # before a name on its line; more is a sentence or an expression
_MOST_USES = 20  # of one name in one file, that are looked at
_MOST_HOLDERS = 5  # files that have one name in one shape; more are scattered uses
_MOST_LINES_ABOVE = 6  # from a name up to the line that opens its record
_LONGEST_LINE = 400
_QUOTES = ('"', "'")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_WITH_C_COMMENTS = (*lexer.SUFFIXES, ".td", ".rs", ".go", ".java", ".js", ".ts")


class Shape(NamedTuple):
    pattern: str = ""
    within: str = ""
    enum: str = ""
    is_record: bool = False  # its pattern takes several lines


def in_texts(corpus: Corpus, like: list[str], prefix: str) -> Iterator[Surface]:
    """Each shape that all of the names have in one file, or in the files of one kind under one folder."""
    holders: defaultdict[tuple[Shape, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name in like:
        for text in corpus.holding(names.needle(names.stem(name, prefix))):
            if text.kind == "content" and text.language != "svg" and not history.is_log(text.path):
                for start, end, is_bare in _foremost(text, list(_spans(text, name, prefix))):
                    for shape in _shapes(text, start, end, "" if is_bare else prefix):
                        holders[shape, posixpath.splitext(text.path)[1]][name].add(text.path)
    for (shape, extension), paths in holders.items():
        if len(paths) < len(like):
            continue
        comments = "c" if extension in _WITH_C_COMMENTS else ""
        for glob in _globs(shape, extension, list(paths.values())):
            if shape.enum:
                yield Surface(files=[glob], read="cpp-enum", enum=shape.enum)
            else:
                yield Surface(files=[glob], pattern=shape.pattern, within=shape.within, comments=comments)


def _globs(shape: Shape, extension: str, holders: list[set[str]]) -> Iterator[str]:
    """Each file that has all the names, and then all files of its kind under the folder that has them."""
    yield from sorted(map(_literal, set.intersection(*holders)))
    is_scattered = any(len(paths) > _MOST_HOLDERS for paths in holders)
    if extension and not (shape.within or shape.enum or is_scattered):
        folder = posixpath.commonpath([posixpath.dirname(path) for path in set.union(*holders)])
        if folder:
            yield f"{_literal(folder)}/**/*{extension}"
        if "/" in folder and shape.is_record:  # definitions are often spread over a whole package
            yield f"{_literal(folder.partition('/')[0])}/**/*{extension}"


def in_paths(corpus: Corpus, like: list[str], prefix: str) -> Iterator[Surface]:
    """Files or folders that are named alike, in one folder or in sibling folders."""
    found: defaultdict[tuple[str, str, str, bool], set[str]] = defaultdict(set)
    for name in like:
        for text in corpus.holding(names.needle(names.stem(name, prefix))):
            for start, end, _ in _spans(text, name, prefix) if text.kind == "name" else ():
                folder, is_folder = posixpath.dirname(text.path), text.path in corpus.snapshot.folders
                lead, trail = decode(text.data[:start]), decode(text.data[end:])
                for parent in (folder, posixpath.join(posixpath.dirname(folder), "*") if folder else ""):
                    found[parent, lead, trail, is_folder].add(name)
    for (parent, lead, trail, is_folder), named in found.items():
        if len(named) == len(like):
            yield _path_surface(parent, lead, trail, is_folder)


def _path_surface(parent: str, lead: str, trail: str, is_folder: bool) -> Surface:
    """`lead` and `trail` stand before and after the name, in the file's or folder's own name."""
    glob = posixpath.join(parent, f"{lead}*{trail}")
    if not is_folder and not lead and re.fullmatch(r"(?:\.\w+)?", trail):
        return Surface(files=[glob], read="path")  # by default, the name is the file's own up to its dot
    above = "".join(("[^/]+" if part == "*" else _escaped(part)) + "/" for part in parent.split("/") if part)
    match = f"{above}{_escaped(lead)}(?P<name>[^/]+){_escaped(trail)}"
    if is_folder:
        return Surface(files=[f"{glob}/**"], read="path", match=f"{match}(?=/)")
    return Surface(files=[glob], read="path", match=f"{match}$")


def _foremost(text: Text, spans: list[tuple[int, int, bool]]) -> list[tuple[int, int, bool]]:
    """A list has its names near the start of the line."""
    return sorted(spans, key=lambda span: span[0] - line_span(text.data, span[0])[0])[:_MOST_USES]


def _spans(text: Text, name: str, prefix: str) -> Iterator[tuple[int, int, bool]]:
    """Where a text has the name, and whether it lacks its prefix there."""
    for written in dict.fromkeys([name, names.stem(name, prefix)]):
        for match in names.finder(written).finditer(text.lower):
            start, end = match.span()
            before, after = text.data[start - 1 : start] if start else b"", text.data[end : end + 2]
            goes_on = re.match(rb"[_-][A-Za-z0-9]|[0-9]", after) or (written != name and re.match(rb"[\w-]", before))
            if names.is_whole(text.data, start, end) and not goes_on:
                yield start, end, written != name


def _shapes(text: Text, start: int, end: int, prefix: str) -> Iterator[Shape]:
    first, stop = line_span(text.data, start)
    if stop - first > _LONGEST_LINE:
        return
    before, after = decode(text.data[first:start]), decode(text.data[end:stop]).rstrip()
    written = decode(text.data[start:end])
    may_enumerate = text.language == "cpp" and not before.strip() and re.match(r"\s*(?:[,=]|/[/*]|$)", after)
    if may_enumerate and (enum := _enum_around(text, start)):
        yield Shape(enum=enum)
    letters = r"[\w-]" if "-" in written or text.language == "prose" else r"\w"
    if before.endswith((".", '"', "`")) and after.startswith(('"', "`")):
        letters = r"[\w.-]"
    group = f"(?P<name>{_escaped(written[: len(prefix)])}{letters}+)"
    within = _block_around(text, start)
    for lead in _leads(before, text.language == "prose"):
        for trail in _trails(after):
            whole_line = ".*" if lead.startswith("^") and not trail.endswith("$") else ""
            yield Shape(lead + group + trail + whole_line)
            if within:
                yield Shape(lead + group + trail + whole_line, within)
    if text.language != "prose" and before.strip() in _QUOTES and after.rstrip(",") == before.strip():
        yield from _records(text.data, first, before.strip() + group + before.strip())


def _records(data: bytes, line: int, element: str) -> Iterator[Shape]:
    """A name in quotes, alone on its line, may be one element of a record or call that has a line for each."""
    earlier = data[max(line - _MOST_LINES_ABOVE * _LONGEST_LINE, 0) : line].splitlines()[-_MOST_LINES_ABOVE:]
    own = _indent(data[line : line + _LONGEST_LINE])
    opening = next((decode(each).rstrip() for each in reversed(earlier) if _indent(each) < own), "")
    if closer := _CLOSERS.get(opening[-1:]):
        head = "".join(_general(token, True) for token in _TOKEN.findall(opening.lstrip()[:-1]))
        start = rf"^([ \t]*){head}{_escaped(opening[-1])}\n+(?:\1[ \t].*\n+){{0,{_MOST_LINES_ABOVE}}}?"
        yield Shape(rf"{start}[ \t]*{element},.*\n+(?:\1[ \t].*\n+)*\1{_escaped(closer)}", is_record=True)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" \t"))


def _leads(before: str, is_prose: bool) -> Iterator[str]:
    """Patterns for what stands before a name, from the most literal to the most general."""
    tokens = _TOKEN.findall(before.lstrip())
    indent = r"^[ \t]*" if before[:1].isspace() else "^"
    words = [index for index, token in enumerate(tokens) if token[0].isalnum() or token[0] == "_"]
    glued = {len(tokens) - 1} & set(words)  # the name is the end of this word
    if len(tokens) <= _MOST_TOKENS and not (is_prose and len(words) > 1):
        for literal in (set(words), {*words[:1], *glued}, {*words[-1:]}, glued):
            yield indent + "".join(_general(token, index in literal) for index, token in enumerate(tokens))
    if words and not is_prose:
        yield r"\b" + "".join(_general(token, True) for token in tokens[words[-1] :])
    elif tokens[-1:] == ['"'] and not is_prose:
        yield '"'


def _general(token: str, is_literal: bool) -> str:
    if token.isspace():
        return r"\s+"
    if token.startswith('"') and len(token) > 1:
        return '"[^"]*"'
    if token[0].isalnum() or token[0] == "_":
        return token if is_literal and not token.isdigit() else r"\w+"
    # A formatter may break the line after these.
    return _escaped(token) + (r"\s*" if token in "(<" else "")


def _trails(after: str) -> Iterator[str]:
    word = re.match(r"\w*", after)
    glued = word[0] if word else ""
    rest = after[len(glued) :]
    if not rest:
        yield glued + r"[ \t]*$"
    elif not rest.lstrip()[0].isalnum():
        yield glued + (r"\s*" if rest[0].isspace() else "") + _escaped(rest.lstrip()[0])
    yield glued + r"\b"


def _enum_around(text: Text, offset: int) -> str:
    heads = list(parsed.ENUM_HEAD.finditer(text.code, 0, offset))
    if not heads or (end := lexer.closing(text.code, heads[-1].end() - 1)) < offset:
        return ""
    alias = parsed.ENUM_ALIAS.match(text.code, end)
    return decode(heads[-1][1] or (alias[1] if alias else b""))


def _block_around(text: Text, offset: int) -> str:
    """A pattern for the function, table or section that holds `offset`."""
    opening = {"cpp": _TOP_LEVEL, "prose": _HEADING}.get(text.language)
    heads = opening.findall(text.data, 0, line_span(text.data, offset)[0]) if opening else []
    head = decode(heads[-1]).rstrip() if heads else ""
    if head.startswith("#"):
        return rf"^{_escaped(head)}\s.*?(?=^{head.partition(' ')[0]} |\Z)"
    return rf"^{_escaped(head)}[^;{{]*\{{.*?^\}}" if head[:1].isidentifier() else ""


def _escaped(text: str) -> str:
    return re.sub(r"[][\\^$.|?*+(){}]", r"\\\g<0>", text)


def _literal(path: str) -> str:
    return re.sub(r"[][*?{}]", "?", path)
