"""The failures that users see as a message, never as a traceback, and the wording that messages share."""

from collections.abc import Iterable


class Refusal(Exception):
    """A command cannot run, and has changed nothing."""


class Unreadable(Exception):
    """A file's bytes make no sense to its reader."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.offset = offset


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
