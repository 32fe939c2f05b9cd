"""Writes a report to the file that the user names."""

import os
from pathlib import Path

from ptorefactor.base.errors import Refusal
from ptorefactor.write.disk import Disk, State, default_permissions

_MARK_WITHIN = 2000  # bytes from the start


def write_report(root: Path, file: Path, content: bytes, mark: bytes) -> None:
    """Only an empty file is overwritten, or an earlier report, which has `mark` near its start."""
    if not file.parent.is_dir():
        raise Refusal(f"cannot write {file}: there is no folder {file.parent}.")
    disk, path = _place(root, file)
    disk.guard(path)
    if file.is_symlink():
        raise Refusal(f"{file} is a symlink, and nothing is written through a symlink.")
    if file.exists() and not _is_replaceable(file, mark):
        raise Refusal(f"{file} exists, and is not an earlier report. Name another file, or delete it first.")
    earlier = disk.state(path)
    disk.write(path, State(content, earlier.permissions if earlier else default_permissions(0o666), False))


def _place(root: Path, file: Path) -> tuple[Disk, str]:
    """Inside the repository, every folder on the way is guarded. The folders outside it are the user's choice."""
    file = file.absolute()
    for folder in reversed(file.parents):
        real = folder.resolve()
        if real.is_relative_to(root) and ".." not in file.relative_to(folder).parts:
            return Disk(root), (real.relative_to(root) / file.relative_to(folder)).as_posix()
    return Disk(file.parent.resolve()), file.name


def _is_replaceable(file: Path, mark: bytes) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return not os.fstat(stream.fileno()).st_size or mark in stream.read(_MARK_WITHIN)
