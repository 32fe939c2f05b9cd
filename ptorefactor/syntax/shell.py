"""Command lines that call a given program, in scripts, workflows and documentation alike."""

import re

from ptorefactor.syntax.base import Item, Span, decode, line_span

_REST = re.compile(rb"""(?:[^\n\\`;|&#'"]|\\\r?\n|\\.|'[^'\n]*'|"[^"\n]*")*+""")
_WORD = re.compile(rb"""(?:[^\s\\'"]|\\[^\r\n]|'[^'\n]*'|"[^"\n]*")+""")


def invocations(data: bytes, programs: list[str]) -> list[Item]:
    """Each call. The cells are its arguments, unquoted. One that is commented out is marked disabled."""
    found = []
    for call in re.finditer(rb"(?:%b)(?=\s)" % b"|".join(re.escape(each.encode()) for each in programs), data):
        start = line_span(data, call.start())[0]
        lead = data[start : call.start()]
        if re.search(rb"[\w-]\Z", lead):
            continue
        rest = _REST.match(data, call.end())
        end = rest.end() if rest else call.end()
        words = [span for word in _WORD.finditer(data, call.end(), end) for span in _unquoted(word)]
        unit = start + len(lead) - len(lead.lstrip()), start + len(data[start:end].rstrip())
        fields = {"disabled": "yes"} if re.search(rb"(?:^|\s)#", lead) else {}
        found.append(Item(call[0].decode(), call.start(), unit, fields=fields, cells=words))
    return found


def _unquoted(word: re.Match[bytes]) -> list[Span]:
    text = decode(word[0])
    parts = text.split("=", 1) if text.startswith("--") else [text]
    starts = [word.start(), word.start() + len(parts[0]) + 1]
    return [
        Span(re.sub(r"""['"\\]""", "", part), start + part.startswith(("'", '"')))
        for part, start in zip(parts, starts, strict=False)
    ]


def option(call: Item, flags: list[str]) -> Span | None:
    """The value after the last of `flags` in a call."""
    values = [value for flag, value in zip(call.cells, call.cells[1:], strict=False) if flag.text in flags]
    return values[-1] if values else None


def is_literal(value: str) -> bool:
    """False for a variable or a placeholder."""
    return bool(re.fullmatch(r"[\w./:*?-]+", value)) and "..." not in value
