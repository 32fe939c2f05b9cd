"""The calls of some programs. The cells of each item are its arguments, as the program gets them.

One that is commented out is marked disabled. One that cannot be copied or deleted as a line is marked embedded.
"""

import re
from collections.abc import Iterator

from ptorefactor.syntax import data as structured
from ptorefactor.syntax.base import Item, Span, clean, line_span
from ptorefactor.syntax.shell import words
from ptorefactor.syntax.shell.trace import Command, Trace

_ONLY_PRINT = ("echo", "printf", ":", "true", "false")
_LINE_IN_PROSE = re.compile(rb"(?:[^\n\\`]+|\\\r?\n|\\.)*")
_PLAIN_LEAD = re.compile(rb"""[\s#]*(?:\w+=\S*\s+)*(?:\S*python\S*\s+)?[\w./${}"'-]*""", re.IGNORECASE)
_TAIL = re.compile(rb"[ \t]*((?:\|[^\n;{#\\]*)?)(?:#[^\n]*)?(?:\r?\n|\Z)")
_SUBSTITUTED = re.compile(rb"\$\{\{[^\n]*?\}\}")  # what a workflow fills in before the shell starts
_LONE_WORD = re.compile(rb"(?m)(?<!\\\n)^ +(?=\w+\r?$)")


def in_script(data: bytes, programs: list[str]) -> list[Item]:
    return _merged(_in_shell(data, 0, data, programs))


def in_page(data: bytes, programs: list[str]) -> list[Item]:
    return _merged(_in_prose(data, 0, len(data), programs))


def in_workflow(data: bytes, programs: list[str]) -> list[Item]:
    found: list[Item] = []
    pending = [structured.parse(data)]
    while pending:
        node = pending.pop()
        pending += node.children
        if any(program in node.text for program in programs):
            found += _in_shell(data, node.start, _as_script(data[node.start : node.end]), programs)
    for comment in re.finditer(rb"(?m)^[ \t]*#.*", data):
        found += map(_disabled, _in_prose(data, *comment.span(), programs))
    return _merged(found)


def _as_script(scalar: bytes) -> bytes:
    """A YAML value as the shell gets it, at the same offsets."""
    scalar = _SUBSTITUTED.sub(lambda match: b"$".ljust(len(match[0]), b"_"), scalar)
    header = re.match(rb"[|>].*", scalar)
    if header:
        scalar = scalar[header.end() :].rjust(len(scalar))
    elif scalar.startswith((b'"', b"'")):
        scalar = b" " + scalar[1:-1] + b" "
    if header and header[0].startswith(b"|"):
        # The word that ends a here-document must start its line.
        return _LONE_WORD.sub(lambda match: b"\n" * len(match[0]), scalar)
    return scalar.translate(bytes.maketrans(b"\r\n", b"  "))


def _in_shell(data: bytes, offset: int, script: bytes, programs: list[str]) -> Iterator[Item]:
    trace = Trace(script)
    for command in trace.commands:
        yield from _call(data, offset, command, programs)
    for start, end in trace.comments.items():
        yield from map(_disabled, _in_prose(data, offset + start, offset + end, programs))


def _in_prose(data: bytes, start: int, end: int, programs: list[str]) -> Iterator[Item]:
    """Here a command runs from the program's name to the end of its line or code span."""
    names = re.compile(rb"(?<![\w-])(?:%b)(?=\s)" % b"|".join(re.escape(each.encode()) for each in programs))
    while (name := names.search(data, start, end)) and (line := _LINE_IN_PROSE.match(data, name.start(), end)):
        for command in Trace(clean(line[0]) + b"\n").commands:
            yield from _call(data, line.start(), command, programs)
        start = line.end()


def _call(data: bytes, offset: int, command: Command, programs: list[str]) -> Iterator[Item]:
    found = command.words
    if found[0].text in _ONLY_PRINT:
        return
    if found[0].text == "eval" or (found[0].text.endswith("sh") and any(word.text == "-c" for word in found)):
        found = words.split(found)
    for index, word in enumerate(found):
        if (program := word.text.rpartition("/")[2]) in programs:
            start, end = offset + command.start, offset + command.end
            cells = [Span(part.text, offset + part.start) for each in found[index + 1 :] for part in _parts(each)]
            item = Item(program, max(data.find(program.encode(), start, end), start), (start, end), cells=cells)
            _widen(data, item)
            yield _disabled(item) if command.is_dead else item
            return


def _parts(word: Span) -> list[Span]:
    flag, equals, value = word.text.partition("=")
    if not equals or not flag.startswith("--"):
        return [word]
    return [Span(flag, word.start), Span(value, word.start + len(flag) + 1)]


def _widen(data: bytes, item: Item) -> None:
    """Make the unit the whole line, and mark the item if the line holds more than this call."""
    start, end = line_span(data, item.start)[0], item.unit[1]
    lead, tail = data[start : item.start], _TAIL.match(data, end)
    is_plain = data.startswith(item.text.encode(), item.start) and _PLAIN_LEAD.fullmatch(lead)
    if not tail or not is_plain or data.endswith((b"\\\n", b"\\\r\n"), 0, start):
        item.fields["embedded"] = "yes"
    item.unit = item.start - len(lead.lstrip()), start + len(data[start : tail.end(1) if tail else end].rstrip())


def _disabled(item: Item) -> Item:
    item.fields["disabled"] = "yes"
    return item


def _merged(items: list[Item] | Iterator[Item]) -> list[Item]:
    """In the order of the file, and each once however often a loop repeats it."""
    found = {(item.start, *item.cells): item for item in items}
    return sorted(found.values(), key=lambda item: item.start)
