"""The wording that messages share."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(r"[\0-\x08\n-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Text from the repository must not move the cursor, or start a line of its own."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def suggest(word: str, choices: Iterable[str], most: int = 3, cutoff: float = 0.6) -> str:
    """A sentence that offers the nearest choices, or nothing."""
    from difflib import get_close_matches

    folded = {choice.lower(): choice for choice in choices}
    near = [folded[match] for match in get_close_matches(word.lower(), folded, most, cutoff)]
    return f" Did you mean {' or '.join(near)}?" if near else ""


def listing(title: str, lines: Iterable[str], most: int = 20) -> str:
    """A title, then indented lines, cut short when there are many."""
    found = list(lines)
    rest = [f"and {len(found) - most} more"] if len(found) > most else []
    return "\n  ".join([title, *found[:most], *rest])


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
