"""Path globs: `*` stays within a folder, `**` crosses folders, `{a,b}` is a choice."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import filterfalse

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def _translate(glob: str) -> str:
    return "".join(
        f"(?:{'|'.join(map(_translate, piece[1:-1].split(',')))})"
        if piece.endswith("}") and len(piece) > 1
        else _WILDCARDS.get(piece) or re.escape(piece)
        for piece in re.findall(r"\{[^{}]*\}|\*\*/?|.", glob)
    )


@cache
def _compile(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(_translate, globs)) or "(?!)", re.DOTALL)


def pattern(globs: Iterable[str]) -> re.Pattern[str]:
    return _compile(tuple(globs))


def matches(path: str, globs: Iterable[str]) -> bool:
    return pattern(globs).fullmatch(path) is not None


def with_prefix(paths: Sequence[str], prefix: str) -> Sequence[str]:
    """The run of sorted `paths` that start with `prefix`."""
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]


@cache
def _literal_start(glob: str) -> str:
    return re.split(r"[*?{]", glob, maxsplit=1)[0]


def select(paths: Sequence[str], globs: Iterable[str], exclude: Sequence[str] = ()) -> list[str]:
    """The sorted `paths` that match a glob and no exclusion."""
    found: set[str] = set()
    for glob in globs:
        literal = _literal_start(glob)
        candidates = with_prefix(paths, literal)
        # Compiling a glob takes longer than most searches do.
        if literal == glob:
            found.update(path for path in candidates[:1] if path == glob)
        elif candidates:
            found.update(filter(pattern([glob]).fullmatch, candidates))
    return sorted(filterfalse(pattern(exclude).fullmatch, found) if found and exclude else found)
