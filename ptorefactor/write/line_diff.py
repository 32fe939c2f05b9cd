"""Which lines two texts share, in time that grows with their length and not with its square."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

Pair = tuple[int, int]  # a line of the old text, and the same line in the new


class LineMatcher(SequenceMatcher[bytes]):
    """difflib's hunks, from lines that are matched around those which each text has only once."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        super().__init__(None, [], [])
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for old, new in _shared(self._old, self._new):
            if blocks and (old, new) == (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size):
                blocks[-1] = Match(blocks[-1].a, blocks[-1].b, blocks[-1].size + 1)
            else:
                blocks.append(Match(old, new, 1))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _shared(old: list[bytes], new: list[bytes]) -> Iterator[Pair]:
    start = 0, 0
    for anchor in _longest_rising(_unique_in_both(old, new)):
        yield from _between(old, new, start, anchor)
        yield anchor
        start = anchor[0] + 1, anchor[1] + 1
    yield from _between(old, new, start, (len(old), len(new)))


def _unique_in_both(old: list[bytes], new: list[bytes]) -> list[Pair]:
    in_old, in_new = Counter(old), Counter(new)
    position = {line: index for index, line in enumerate(new)}
    return [(index, position[line]) for index, line in enumerate(old) if in_old[line] == in_new[line] == 1]


def _longest_rising(pairs: list[Pair]) -> list[Pair]:
    """The most pairs that keep their order in the new text too (patience sorting)."""
    tops: list[Pair] = []
    previous: dict[Pair, Pair | None] = {}
    for pair in pairs:
        pile = bisect_left(tops, pair[1], key=lambda top: top[1])
        previous[pair] = tops[pile - 1] if pile else None
        tops[pile : pile + 1] = [pair]
    found = []
    last = tops[-1] if tops else None
    while last:
        found.append(last)
        last = previous[last]
    return found[::-1]


def _between(old: list[bytes], new: list[bytes], start: Pair, end: Pair) -> Iterator[Pair]:
    """In a gap, the lines that are equal when counted from its end, and before those, from its start."""
    shorter = min(end[0] - start[0], end[1] - start[1])
    tail = 0
    while tail < shorter and old[end[0] - tail - 1] == new[end[1] - tail - 1]:
        tail += 1
    is_even = end[0] - start[0] == end[1] - start[1]
    for step in range(shorter - tail):
        if old[start[0] + step] == new[start[1] + step]:
            yield start[0] + step, start[1] + step
        elif not is_even:
            break
    yield from ((end[0] - step, end[1] - step) for step in range(tail, 0, -1))
