"""Words that are one slip of the finger away from a name. They are reported, never guessed at."""

import re
from collections.abc import Iterator

from ptorefactor.base import names
from ptorefactor.usages.corpus import Corpus, Text
from ptorefactor.usages.model import Fit, Mode, Target, Use
from ptorefactor.usages.scan import Scan
from ptorefactor.usages.tokens import use_at

_SHORTEST = 8  # shorter names are one letter away from each other


def halves(target: Target) -> list[bytes]:
    """One slip leaves one half of the name whole, and that half is quick to search for."""
    name = target.old.lower().encode()
    may_slip = len(name) >= _SHORTEST and target.mode is Mode.NAME
    return [name[: len(name) // 2], name[len(name) // 2 :]] if may_slip else []


def find(scan: Scan) -> list[Use]:
    if not (parts := halves(scan.target)):
        return []
    taken = {(use.text, use.start) for use in scan.uses if use.fit is not Fit.INSIDE}
    near = [
        use_at(text, start, end, Fit.MISSPELT)
        for text, start, end in dict.fromkeys(_near(scan.corpus, *parts))
        if names.is_whole(text.data, start, end) and (text, start) not in taken
    ]
    meant = {names.fold(use.spelled) for use in near if _is_another_word(use.spelled, scan.target.old)}
    found = [
        use
        for use in near
        if (word := names.fold(use.spelled)) not in meant
        and scan.name not in word
        and not any(known.startswith(word) for known in scan.known)
    ]
    scan.mark_grounds(found)
    return found


def _near(corpus: Corpus, head: bytes, tail: bytes) -> Iterator[tuple[Text, int, int]]:
    early, late = (
        re.compile(rb"%b(?:%b)\Z" % (head[:1], _slips(head[1:]))),
        re.compile(b"%b(?:%b)" % (head, _slips(tail))),
    )
    for text in corpus.holding(head):
        yield from ((text, *match.span()) for match in late.finditer(text.lower))
    for text in corpus.holding(tail):
        for match in re.finditer(tail, text.lower):
            if slip := early.search(text.lower, max(match.start() - len(head) - 1, 0), match.start()):
                yield text, slip.start(), match.end()


def _slips(part: bytes) -> bytes:
    """A pattern for `part` with one letter added, changed, dropped or swapped with the next."""
    cuts = [(part[:index], part[index:]) for index in range(len(part))]
    ways = [way for left, right in cuts for way in (left + b"[a-z]" + right, left + b"[a-z]?" + right[1:])]
    return b"|".join(ways + [left + right[1::-1] + right[2:] for left, right in cuts])


def _is_another_word(spelled: str, name: str) -> bool:
    """A different capital at the head of a word is a different word, as Bin is from Min."""
    index = next(
        (place for place, (one, other) in enumerate(zip(spelled.upper(), name.upper(), strict=False)) if one != other),
        0,
    )
    return len(spelled) == len(name) and spelled[index : index + 2].istitle() and index > 1
