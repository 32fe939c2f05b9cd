"""A plan as a patch that `git apply` accepts."""

import os
import re
from collections.abc import Iterator

from ptorefactor.tree.draft import Change
from ptorefactor.tree.snapshot import SYMLINK
from ptorefactor.write.line_diff import LineMatcher
from ptorefactor.write.plan import Plan


def _quoted(path: str) -> bytes:
    raw = os.fsencode(path)
    escaped = re.sub(rb'[\0-\x1f"\\\x7f-\xff]', lambda match: b"\\%03o" % match[0][0], raw)
    return raw if escaped == raw and b" " not in raw else b'"%b"' % escaped


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _range(start: int, end: int) -> bytes:
    return b"%d" % end if end - start == 1 else b"%d,%d" % (start + (end > start), end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line if line.endswith(b"\n") else mark + line + b"\n\\ No newline at end of file\n"


def _hunks(before: bytes, after: bytes) -> Iterator[bytes]:
    old, new = _lines(before), _lines(after)
    for group in LineMatcher(old, new).get_grouped_opcodes():
        yield b"@@ -%b +%b @@\n" % (_range(group[0][1], group[-1][2]), _range(group[0][3], group[-1][4]))
        for kind, old_start, old_end, new_start, new_end in group:
            yield from _marked(b" " if kind == "equal" else b"-", old[old_start:old_end])
            if kind != "equal":
                yield from _marked(b"+", new[new_start:new_end])


def _one(change: Change) -> Iterator[bytes]:
    old, new = _quoted(f"a/{change.old or change.new}"), _quoted(f"b/{change.new or change.old}")
    yield b"diff --git %b %b\n" % (old, new)
    if not change.old or not change.new:
        yield b"%b file mode %b\n" % (b"deleted" if change.old else b"new", change.mode.encode())
    elif change.old != change.new:
        yield b"rename from %b\nrename to %b\n" % (_quoted(change.old), _quoted(change.new))
    if change.before != change.after:
        if change.old and change.new and change.mode == SYMLINK:
            yield b"index 0000000..0000000 %b\n" % SYMLINK.encode()
        yield b"--- %b\n+++ %b\n" % (old if change.old else b"/dev/null", new if change.new else b"/dev/null")
        yield from _hunks(change.before, change.after)


def render(plan: Plan) -> bytes:
    return b"".join(line for change in plan.changes for line in _one(change))
