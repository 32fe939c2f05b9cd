"""The identifier around a stretch of text."""

import re
from string import ascii_letters, digits

from ptorefactor.usages.corpus import Text
from ptorefactor.usages.model import Fit, Use

LONGEST_TOKEN = 400
_WORD_BYTES = (ascii_letters + digits + "_").encode()
_REST = re.compile(rb"\w*")
_HYPHENATED_BEFORE = re.compile(rb"(?:\w+-)*\Z")
_HYPHENATED_AFTER = re.compile(rb"(?:-\w+)*")
# Letters and digits that touch a word without being part of it: escapes of C, regexes, roff, terminals and URLs.
_ESCAPE = re.compile(
    rb"(?:\\(?:f[BIPR]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[abfnrtvABdDsSwW])|\[[\d;]*m"
    rb"|%[0-9][0-9a-fA-F]|(?<=%[0-9a-fA-F]{2})%[0-9a-fA-F]{2})"
)
_DEFINE_FLAG = re.compile(rb"(?<![\w-])-[DU]")


def use_at(text: Text, start: int, end: int, fit: Fit) -> Use:
    data = text.data
    lead = data[max(start - LONGEST_TOKEN, 0) : start]
    first = start - len(lead) + len(lead.rstrip(_WORD_BYTES))
    if first < start:
        first = _after_escape(data, first, start)
    rest = _REST.match(data, end, end + LONGEST_TOKEN)
    use = Use(
        text, start, end, fit, data[start:end].decode(), data[first : rest.end() if rest else end].decode(), first
    )
    if "-" in use.spelled:
        use.token_start, use.token = hyphenated(use)
    return use


def _after_escape(data: bytes, first: int, start: int) -> int:
    """Where a token really starts. `\\test_x` may be a path, so an escape counts only right before the name."""
    if first and data[first - 1] in b"\\%[;-":
        if _DEFINE_FLAG.match(data, first - 1):
            return first + 1
        escape = _ESCAPE.match(data, data.rfind(b"[", 0, first) if data[first - 1] == ord(";") else first - 1)
        if escape and (escape.end() == start or (escape.end() < start and data[first - 1] != ord("\\"))):
            return max(escape.end(), first)
    return first


def hyphenated(use: Use) -> tuple[int, str]:
    """The token with the words that hyphens join to it, and where that starts."""
    before, after = use.before(80), _HYPHENATED_AFTER.match(use.after(80))
    lead = _HYPHENATED_BEFORE.search(before) if before.endswith(b"-") else None
    head, tail = (match[0].decode() if match else "" for match in (lead, after))
    return use.token_start - len(head), head + use.token + tail


def drop_escapes(uses: list[Use]) -> None:
    """In `"\\nrun_foo"` the token is `run_foo`, if that is an identifier elsewhere."""
    tokens = {use.token for use in uses}
    for use in uses:
        is_escaped = use.token_start < use.start and use.text.data[use.token_start - 1 : use.token_start] == b"\\"
        if is_escaped and use.token[1:] in tokens:
            use.token, use.token_start = use.token[1:], use.token_start + 1
