"""The spellings that a rename replaced, kept in the ledger so that a revert is exact."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable

from ptorefactor.base.paths import portable
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.base import decode, line_at
from ptorefactor.usages.model import Fit, Ground, Use, Verdict

_ANOTHER_NAMES = (Fit.INSIDE, Fit.LONGER)
_DOTTED_BEFORE = re.compile(rb"(?:\w+[.-])*\Z")
_DOTTED_AFTER = re.compile(rb"(?:[.-]\w+)*")


def _word(use: Use) -> str:
    """The token with what dots and hyphens join to it: `pto.tfoo` and `tfoo.md` may each have their own past."""
    before, after = use.before(60), _DOTTED_AFTER.match(use.after(60))
    lead = _DOTTED_BEFORE.search(before) if before.endswith((b".", b"-")) else None
    token = use.spelled if use.pieces else use.token
    return decode(lead[0] if lead else b"") + token + decode(after[0] if after else b"")


def _line(use: Use) -> str:
    """Names a line by its content, so that edits elsewhere in the file do not matter."""
    return "name" if use.text.kind == "name" else f"{zlib.crc32(line_at(use.text.data, use.start).strip()):08x}"


def _recalled(found: Iterable[Use], tokens: set[str]) -> list[Use]:
    live = [use for use in found if use.ground is Ground.LIVE]
    relevant = [use for use in live if use.token in tokens or use.fit not in _ANOTHER_NAMES]
    return sorted(relevant, key=lambda each: (each.text.path, each.text.kind, each.start))


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each key its commonest value, preferring one that can stand in an identifier."""
    ranked = sorted(Counter(pairs).items(), key=lambda each: (bool(re.search(r"[.-]", each[0][1])), -each[1], each[0]))
    return dict(sorted(dict(reversed([pair for pair, _ in ranked])).items()))


def remember(record: Record, found: list[Use], was: dict[tuple[str, str, int], str]) -> None:
    """`found` holds the new name's uses after the rename; `was`, the old spelling of each that it made."""

    def place(use: Use) -> tuple[str, str, int]:
        return use.text.path, use.text.kind, use.start

    made = [each for each in found if place(each) in was]
    record.tokens = sorted({each.token for each in made})
    record.spellings = _commonest((each.spelled, was[place(each)]) for each in made)
    uses = [(each, _word(each), was.get(place(each), each.spelled)) for each in _recalled(found, set(record.tokens))]
    spelled = {word: each.spelled for each, word, _ in uses}
    words = _commonest((word, old) for _, word, old in uses)
    record.words = {word: old for word, old in words.items() if record.spellings.get(spelled[word]) != old}
    by_file = defaultdict(list)
    for use in uses:
        by_file[use[0].text.path].append(use)
    for path, own in by_file.items():
        if any(words[word] != old for _, word, old in own):
            _remember_file(record, path, own, words)


def _remember_file(record: Record, path: str, uses: list[tuple[Use, str, str]], words: dict[str, str]) -> None:
    usual = _commonest((word, old) for _, word, old in uses)
    if special := {word: old for word, old in usual.items() if words[word] != old}:
        record.files[path] = special
    odd = {_line(each) for each, word, old in uses if usual[word] != old}
    for each, _, old in uses if odd else ():
        if _line(each) in odd:
            record.lines.setdefault(path, {}).setdefault(_line(each), []).append(old)


def recall(record: Record, found: list[Use]) -> None:
    """Note what the record says of each use that it knows. Newer ones get the usual old spelling."""
    tokens = set(record.tokens)
    queues = {(path, line): olds[::-1] for path, lines in record.lines.items() for line, olds in lines.items()}
    for use in _recalled(found, tokens):
        path, word = portable(use.text.path), _word(use)
        queue = queues.get((path, _line(use))) if path in record.lines else None
        old = queue.pop() if queue else record.files.get(path, {}).get(word) or record.words.get(word)
        use.replacement = old or record.spellings.get(use.spelled) or use.replacement
        if old or use.token in tokens:
            use.recorded = Verdict.KEEP if use.replacement == use.spelled else Verdict.CHANGE
