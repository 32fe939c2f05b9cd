"""Paths of the repository, which always use `/`."""

import posixpath
from collections.abc import Iterable

STATE = ".ptorefactor"  # the folder of this program's own files


def join(folder: str, target: str) -> str:
    path = f"{folder}/{target}" if folder and not target.startswith("/") else target
    is_plain = path and "./" not in path and "//" not in path and path[-1] not in "./"
    return path if is_plain else posixpath.normpath(path)


def relative(path: str, folder: str) -> str:
    """`path` as it is written from `folder`."""
    return posixpath.relpath(f"/{path}", f"/{folder}")


def lineage(path: str) -> Iterable[str]:
    """A path, then each folder above it."""
    while path:
        yield path
        path = path.rpartition("/")[0]


def portable(path: str) -> str:
    """A path as it is stored in a text file. Bytes that are not UTF-8 are spelled out."""
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")
