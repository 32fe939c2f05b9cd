"""Runs tasks on several cores."""

import os
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
_MOST = 8

_work: Callable[[int], Any]  # forked workers inherit it, with all that it refers to


def available() -> int:
    """One where there is no `fork`: a new interpreter would have to load everything again."""
    return min(os.cpu_count() or 1, _MOST) if hasattr(os, "fork") else 1


def _do(task: int) -> Any:
    return _work(task)


def share(work: Callable[[int], T], tasks: int) -> Iterator[T]:
    """`work(0)`, `work(1)` and so on, each in a copy of this process."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    global _work
    _work = work
    pool = ProcessPoolExecutor(available(), get_context("fork"))
    try:
        yield from pool.map(_do, range(tasks))
    finally:
        pool.shutdown(cancel_futures=True)
        del _work
