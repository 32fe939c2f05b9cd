"""A plan as a patch that `git apply` accepts."""

import difflib
import os
import re
from collections.abc import Iterator

from ptorefactor.tree.draft import Change
from ptorefactor.tree.snapshot import SYMLINK
from ptorefactor.write.plan import Plan


def _quoted(path: str) -> bytes:
    raw = os.fsencode(path)
    escaped = re.sub(rb'[\0-\x1f"\\\x7f-\xff]', lambda match: b"\\%03o" % match[0][0], raw)
    return raw if escaped == raw and b" " not in raw else b'"%b"' % escaped


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _hunks(before: bytes, after: bytes) -> Iterator[bytes]:
    for line in list(difflib.diff_bytes(difflib.unified_diff, _lines(before), _lines(after)))[2:]:
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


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
