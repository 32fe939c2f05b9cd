"""A progress bar that shows only on a terminal, and only once a command has run for a second."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_PATIENCE = 1.0
_WIDTH = 30
_show_after = float("inf")


def enable() -> None:
    global _show_after
    if sys.stderr.isatty():
        _show_after = time.monotonic() + _PATIENCE


def track(items: Iterable[T], total: int, label: str) -> Iterator[T]:
    drawn = -1
    try:
        for done, item in enumerate(items):
            filled = _WIDTH * done // total
            if filled != drawn and time.monotonic() > _show_after:
                drawn = filled
                print(f"\r{label} [{'#' * filled:<{_WIDTH}}] {done}/{total}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        if drawn >= 0:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
