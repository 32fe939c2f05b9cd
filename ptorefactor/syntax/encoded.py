"""Base64 and hashes, whose letters spell a name only by chance."""

import re
from string import ascii_letters, digits

_ALPHABET = (ascii_letters + digits + "+/_-").encode()
_REST = re.compile(rb"[\w+/-]*")
_REACH = 200  # how far to look on either side
_SHORTEST = 16
_HASH = re.compile(rb"(?=[a-f-]*\d)[0-9a-f-]+")
_ANNOUNCED = re.compile(rb"(?:base64,|\bh1:)\Z")
_SWITCH = re.compile(rb"[a-z](?=[A-Z\d])|[A-Z](?=[a-z\d])|\d(?=[A-Za-z])")
_LONG_WORD = re.compile(rb"[a-z]{5,}")
_FULL_LINE = re.compile(rb"(?:\A|\n)[ \t]*[A-Za-z0-9+/]{60,}\r?\n[ \t]*\Z")


def is_encoded(data: bytes, start: int, end: int) -> bool:
    """Whether a stretch lies in a run of characters that a program made."""
    lead = data[max(start - _REACH, 0) : start]
    before = lead.rstrip(_ALPHABET)
    rest = _REST.match(data, end, end + _REACH)
    run = lead[len(before) :] + data[start : rest.end() if rest else end]
    if len(run) < _SHORTEST:
        return before.endswith(b"\n") and _FULL_LINE.search(before) is not None and b"_" not in run
    if _HASH.fullmatch(run.lower()) or _ANNOUNCED.search(before[-8:]) or re.match(rb"sha\d+-", run):
        return True
    if b"_" not in run and b"-" not in run and (len(run) >= _REACH or _FULL_LINE.search(before)):
        return True
    return len(run) >= 2 * _SHORTEST and _is_random(run)


def _is_random(run: bytes) -> bool:
    """In base64, two neighbours in three differ in kind, and there are few separators and almost no words."""
    separators = sum(map(run.count, b"+/_-"))
    in_words = sum(map(len, _LONG_WORD.findall(run)))
    return len(_SWITCH.findall(run)) > 0.4 * len(run) and separators < 0.2 * len(run) and in_words < 0.25 * len(run)
