"""Runs tasks on several cores."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

T = TypeVar("T")
FEWEST_FILES = 300  # for work on fewer, starting the workers takes longer than it saves
_MOST = 8

_running: dict[int, Sequence[Callable[[], Any]]] = {}  # forked workers inherit the tasks, and all that they refer to


def for_files(files: int) -> int:
    """How many to use. Where there is no `fork` it is one, since a new interpreter would have to load all again."""
    return min(os.cpu_count() or 1, _MOST) if hasattr(os, "fork") and files >= FEWEST_FILES else 1


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it: a worker that outlived a kill would hold its output open."""
    from multiprocessing import parent_process

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


def _do(group: int, index: int) -> Any:
    return _running[group][index]()


def _pool(size: int) -> "Executor | None":
    """None in a program that may start no workers: one that is itself a daemon, or has no shared memory for locks."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import current_process, get_context

    with suppress(OSError, NotImplementedError):
        return None if current_process().daemon else ProcessPoolExecutor(size, get_context("fork"), _follow_parent)
    return None


@contextmanager
def running(tasks: Sequence[Callable[[], T]], cores: int) -> Iterator[Iterator[T]]:
    """The tasks' results, in order. Copies of this process work on them beside the `with` block.

    With one core, each task runs here, when its result is taken.
    """
    pool = _pool(min(cores, len(tasks))) if cores > 1 and tasks else None
    if not pool:
        yield (task() for task in tasks)
        return
    _running[id(tasks)] = tasks
    try:
        yield pool.map(partial(_do, id(tasks)), range(len(tasks)))
    finally:
        pool.shutdown(cancel_futures=True)
        del _running[id(tasks)]
