"""Reads blobs from a `git cat-file` that stays open, since starting one takes longer than most reads do."""

import os
import subprocess
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO

from ptorefactor.base.errors import Refusal

_CHUNK = 1 << 20

Read = Callable[[int], bytes]
Process = subprocess.Popen[bytes]


class _Blob:
    """One object in the output of `git cat-file --batch`."""

    def __init__(self, stream: IO[bytes], size: int) -> None:
        self._stream = stream
        self._left = size

    def read(self, most: int) -> bytes:
        data = self._stream.read(min(most, self._left))
        self._left -= len(data)
        return data

    def skip_rest(self) -> None:
        while self._left and self.read(_CHUNK):
            pass
        if not self._stream.read(1):  # the line end after it
            raise Refusal("git stopped in the middle of an object: the clone is damaged.")


def _feed(stream: IO[bytes], ids: Sequence[str]) -> None:
    with suppress(OSError, ValueError):  # git may have stopped early, which its reader reports
        stream.write("".join(f"{oid}\n" for oid in ids).encode())
        stream.flush()


def _stop(process: Process) -> None:
    with suppress(OSError), process:
        process.kill()


def _stop_all(idle: dict[int, list[Process]]) -> None:
    for process in idle.pop(os.getpid(), []):
        _stop(process)


class Blobs:
    def __init__(self, start: Callable[[], Process]) -> None:
        self._start = start
        self._idle: dict[int, list[Process]] = {}  # by our own process id: a forked worker must start its own
        weakref.finalize(self, _stop_all, self._idle)

    def read(self, ids: Sequence[str], take: Callable[[Read, int], bytes]) -> Iterator[bytes]:
        """What `take` keeps of each blob, given a way to read it and its size. The rest is never held in memory."""
        idle = self._idle.setdefault(os.getpid(), [])
        process = idle.pop() if idle else self._start()
        assert process.stdin and process.stdout
        feeder = Thread(target=_feed, args=(process.stdin, ids))
        feeder.start()
        try:
            for oid in ids:
                size = process.stdout.readline().rpartition(b" ")[2].strip()
                if not size.isdigit():
                    raise Refusal(f"git has no object {oid}: the clone is partial or damaged.")
                blob = _Blob(process.stdout, int(size))
                kept = take(blob.read, int(size))
                blob.skip_rest()
                yield kept
        except BaseException:  # also if the caller stops early, and leaves output unread
            _stop(process)
            raise
        feeder.join()
        idle.append(process)

    def close(self) -> None:
        _stop_all(self._idle)
