"""Makes a repository several times its size."""

import os
import shutil
import subprocess
from pathlib import Path

_COMMENTS = {".md": "<!-- {} -->", ".svg": "<!-- {} -->", ".py": "# {}", ".sh": "# {}", ".txt": "# {}"}
_COMMENTS |= dict.fromkeys((".h", ".hpp", ".cpp"), "// {}")


def enlarge(clone: Path, target: Path, times: int) -> None:
    """Each top folder gains copies of itself, where the rules' globs still find them.

    A comment makes each copied file's content unique, so that no cache can share work between the copies.
    """
    subprocess.run(["git", "-c", "advice.detachedHead=false", "clone", "-q", clone, target], check=True)
    for top in [each for each in target.iterdir() if each.is_dir() and each.name != ".git"]:
        for number in range(1, times):
            copy = top / f"copy{number}"
            shutil.copytree(top, copy, symlinks=True, ignore=shutil.ignore_patterns("copy[0-9]*"))
            _mark(copy, number)


def _mark(folder: Path, number: int) -> None:
    for file in (Path(parent, name) for parent, _, names in os.walk(folder) for name in names):
        if file.suffix in _COMMENTS and not file.is_symlink():
            with file.open("a") as stream:
                stream.write(f"\n{_COMMENTS[file.suffix].format(number)}\n")
