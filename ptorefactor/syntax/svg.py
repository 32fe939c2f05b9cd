"""The text in an SVG figure."""

import re
from collections.abc import Iterator

from ptorefactor.syntax.base import Span, decode

_LABEL = re.compile(rb"""aria-label\s*=\s*["']\s*(\w*)|<text\b[^>]*\bclass\s*=\s*["']title["'][^>]*>\s*(\w*)""")
_PIECE = re.compile(rb"<(?:text|tspan)\b([^<>]*)>(\w+)(?=</)")
_BETWEEN = re.compile(rb"</(?:text|tspan)>\s*")
_COLUMN = re.compile(rb"""\sx\s*=\s*["']([^"']*)""")


def labels(data: bytes) -> list[Span]:
    """The first word of the accessible label and of the title."""
    return [
        Span(decode(match[1] or match[2] or b""), match.start(match.lastindex or 0)) for match in _LABEL.finditer(data)
    ]


def stacks(data: bytes) -> Iterator[list[Span]]:
    """Runs of one-word text elements, set one under another: a label that was cut up to fit its box."""
    run: list[Span] = []
    end, column = 0, None
    for piece in _PIECE.finditer(data):
        here = _COLUMN.findall(piece[1])
        if here != column or not _BETWEEN.fullmatch(data, end, piece.start()):
            if len(run) > 1:
                yield run
            run = []
        run.append(Span(piece[2].decode(), piece.start(2)))
        end, column = piece.end(), here
    if len(run) > 1:
        yield run
