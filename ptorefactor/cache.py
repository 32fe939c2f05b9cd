"""One private file of tables that map a content id to something computed from that content."""

import hashlib
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Raw, msgpack

_PARSERS = ("tree_sitter", "tree_sitter_cpp", "tree_sitter_cmake", "pyromark", "yaml", "msgspec")
_MOST_TABLES = 150

T = TypeVar("T")
Table = dict[str, Raw]


def _program_stamp() -> bytes:
    """Changes whenever this program or one of its parsers does."""
    files = [spec.origin for name in _PARSERS if (spec := find_spec(name)) and spec.origin]
    for folder, folders, names in os.walk(os.path.dirname(__file__)):
        folders[:] = [name for name in folders if name != "__pycache__"]
        files += [os.path.join(folder, name) for name in names]
    stats = [(stat.st_size, stat.st_ctime_ns) for stat in map(os.stat, sorted(files))]
    return b"format 1 %08x " % zlib.crc32(repr((stats, sys.version)).encode())


class Cache:
    """A cache that cannot be read is empty, and one that cannot be written is not kept."""

    def __init__(self, file: Path | None) -> None:
        self._file = file
        self._stamp = _program_stamp() if file else b""
        self._stored: Table = self._load(file) if file else {}
        self._open: dict[str, Table] = {}
        self._changed: dict[str, int] = {}
        self.capacity = 1000

    def _header(self, body: bytes | memoryview) -> bytes:
        return self._stamp + b"%08x\n" % zlib.crc32(body)

    def _load(self, file: Path) -> Table:
        with suppress(OSError, msgspec.DecodeError):
            data = file.read_bytes()
            body = memoryview(data)[data.find(b"\n") + 1 :]
            if data.startswith(self._header(body)):
                return msgpack.decode(body, type=Table)
        return {}

    def table(self, name: str) -> Table:
        if name not in self._open:
            self._open[name] = msgpack.decode(self._stored[name], type=Table) if name in self._stored else {}
        return self._open[name]

    def put(self, name: str, key: str, encoded: bytes, most: int = 0) -> None:
        """Store a value. On saving, the table keeps its newest `most` values, or `capacity` of them."""
        table = self.table(name)
        table.pop(key, None)
        table[key] = Raw(encoded)
        self._changed[name] = most

    def computed(self, name: str, source: bytes, result: type[T], compute: Callable[[], T]) -> T:
        """The value of a pure function of `source`."""
        key = hashlib.sha1(source, usedforsecurity=False).hexdigest()
        if key in self.table(name):
            return msgpack.decode(self.table(name)[key], type=result)
        value = compute()
        self.put(name, key, msgpack.encode(value), most=4)
        return value

    def save(self) -> None:
        if not self._file or not self._changed:
            return
        for name, most in self._changed.items():
            self._stored.pop(name, None)
            self._stored[name] = Raw(msgpack.encode(_newest(self._open[name], most or self.capacity)))
        self._changed.clear()
        body = msgpack.encode(_newest(self._stored, _MOST_TABLES))
        scratch = self._file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):
            self._file.parent.mkdir(exist_ok=True)
            try:
                scratch.write_bytes(self._header(body) + body)
                scratch.replace(self._file)
            finally:
                scratch.unlink(missing_ok=True)


def _newest(table: Table, most: int) -> Table:
    return table if len(table) <= most else dict(islice(table.items(), len(table) - most, None))
