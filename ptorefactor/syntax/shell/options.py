"""The options of a command line."""

import re

from ptorefactor.syntax.base import Item, Span


def option(call: Item, flags: list[str]) -> Span | None:
    """The value after the last of `flags` in a call."""
    values = [value for flag, value in zip(call.cells, call.cells[1:], strict=False) if flag.text in flags]
    return values[-1] if values else None


def is_literal(value: str) -> bool:
    """False for a variable or a placeholder."""
    return bool(re.fullmatch(r"[\w./:*?-]+", value)) and "..." not in value
