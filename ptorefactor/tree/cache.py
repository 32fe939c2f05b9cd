"""Private tables that map a content id to something computed from that content. Each table is one file."""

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

_PARSERS = (
    "tree_sitter",
    "tree_sitter_cpp",
    "cmake_parser",
    "pathspec",
    "tree_sitter_bash",
    "pyromark",
    "yaml",
    "msgspec",
)
MOST_TABLES = 200

T = TypeVar("T")
Table = dict[str, Raw]


def digest(data: bytes) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()


def _program_stamp() -> bytes:
    """Changes whenever this program or one of its parsers does, but not when it is only installed again."""
    stamp = zlib.crc32(repr(sys.version_info).encode())
    # An installed package's version is in the name of a folder beside it.
    homes = {Path(spec.origin).parent.parent for name in _PARSERS if (spec := find_spec(name)) and spec.origin}
    installed = [name.lower() for home in homes for name in os.listdir(home) if name.endswith(".dist-info")]
    stamp = zlib.crc32(
        repr(sorted(name for name in installed if name.startswith((*_PARSERS, "pyyaml")))).encode(), stamp
    )
    for folder, folders, names in os.walk(Path(__file__).parent.parent):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                stamp = zlib.crc32(file.read(), stamp)
    return b"format 1 %08x " % stamp


class Cache:
    """A table that cannot be read is empty, and one that cannot be written is not kept."""

    def __init__(self, folder: Path | None) -> None:
        # Saving deletes old tables, which must not be someone's files behind a link.
        self._folder = None if folder and (folder.is_symlink() or folder.parent.is_symlink()) else folder
        self._stamp = _program_stamp() if folder else b""
        self._open: dict[str, Table] = {}
        self._changed: dict[str, int] = {}
        self.added: list[tuple[str, str, Raw, int]] = []  # the arguments of each `put`, for a worker to hand back
        self.capacity = 1000

    def _header(self, body: bytes | memoryview) -> bytes:
        return self._stamp + b"%08x\n" % zlib.crc32(body)

    def _load(self, file: Path) -> Table:
        with suppress(OSError, msgspec.DecodeError):
            data = b"" if file.is_symlink() else file.read_bytes()
            body = memoryview(data)[data.find(b"\n") + 1 :]
            if data.startswith(self._header(body)):
                return msgpack.decode(body, type=Table)
        return {}

    def table(self, name: str) -> Table:
        if name not in self._open:
            self._open[name] = self._load(self._folder / digest(name.encode())) if self._folder else {}
        return self._open[name]

    def put(self, name: str, key: str, encoded: bytes | Raw, most: int = 0) -> None:
        """Store a value. On saving, the table keeps its newest `most` values, or `capacity` of them."""
        table = self.table(name)
        table.pop(key, None)
        table[key] = Raw(encoded)
        self._changed[name] = most
        self.added.append((name, key, table[key], most))

    def computed(self, name: str, source: bytes, result: type[T], compute: Callable[[], T], most: int = 4) -> T:
        """The value of a pure function of `source`."""
        if (key := digest(source)) in self.table(name):
            return msgpack.decode(self.table(name)[key], type=result)
        value = compute()
        self.put(name, key, msgpack.encode(value), most)
        return value

    def unsaved(self) -> set[str]:
        return set(self._changed)

    def save(self) -> None:
        changed, self._changed = self._changed, {}
        self.added.clear()
        for name, most in changed.items():
            table = self._open[name]
            self._open[name] = dict(islice(table.items(), max(len(table) - (most or self.capacity), 0), None))
        if self._folder and changed:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                for name in changed:
                    self._store(self._folder / digest(name.encode()), self._open[name])
                if len(files := list(self._folder.iterdir())) > MOST_TABLES:
                    for file in sorted(files, key=os.path.getmtime)[:-MOST_TABLES]:
                        file.unlink()

    def _store(self, file: Path, table: Table) -> None:
        body = msgpack.encode(table)
        scratch = file.with_suffix(f".{os.getpid()}")
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as stream:
            stream.writelines([self._header(body), body])
        scratch.replace(file)
