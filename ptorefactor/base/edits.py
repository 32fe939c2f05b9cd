"""Replacing stretches of bytes."""

from collections.abc import Iterable

from msgspec import Struct

from ptorefactor.base.errors import Refusal


class Edit(Struct, array_like=True, frozen=True, gc=False, order=True):
    start: int
    end: int
    text: bytes


def spliced(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Edits at the same place keep the order in which they were given."""
    parts, position = [], 0
    for edit in sorted(edits, key=lambda each: (each.start, each.end)):
        if edit.start < position:
            raise Refusal(f"two edits overlap near {data[edit.start : edit.end][:60]!r}. Make them one at a time.")
        parts += [data[position : edit.start], edit.text]
        position = edit.end
    return b"".join([*parts, data[position:]])


def merged(edits: Iterable[Edit]) -> list[Edit]:
    """Deletions that overlap become one."""
    found: list[Edit] = []
    for edit in sorted(edits, key=lambda each: (each.start, each.end)):
        if found and edit.start < found[-1].end and not found[-1].text:
            found[-1] = Edit(found[-1].start, max(edit.end, found[-1].end), edit.text)
        else:
            found.append(edit)
    return found
