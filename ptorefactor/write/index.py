"""Reads and changes git's index."""

import os
from collections.abc import Collection

from msgspec import Struct

from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import lineage
from ptorefactor.base.wording import listing
from ptorefactor.tree.committed import promised
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import SUBMODULE


class Staged(Struct):
    """What the index has for a path."""

    mode: str
    id: str
    promised: bool = False  # intent-to-add


class Index:
    """The entries of some paths, and what in the index stands in the way of changing them."""

    def __init__(self, git: Git, paths: Collection[str]) -> None:
        self.entries: dict[str, Staged] = {}
        self.conflicts: set[str] = set()
        self._git = git
        self._flags: dict[str, str] = {}
        self._submodules: set[str] = set()
        for record in git.records("ls-files", "-svz"):
            head, _, path = record.partition("\t")
            if head[-1] != "0":
                self.conflicts.add(path)
            elif head.startswith(SUBMODULE, 2):
                self._submodules.add(path)
            elif path in paths:
                self._add(path, *head.split()[:3])
        for path in promised(git, [path for path, staged in self.entries.items() if staged.id == git.empty_blob]):
            self.entries[path].promised = True

    def _add(self, path: str, tag: str, mode: str, oid: str) -> None:
        self.entries[path] = Staged(mode, oid)
        if tag in "Ss":
            self._flags[path] = "skip-worktree"
        elif tag.islower():
            self._flags[path] = "assume-unchanged"

    def require_settled(self) -> None:
        if operation := self._git.operation_in_progress():
            raise Refusal(f"a {operation} is in progress. Finish or abort it first.")
        if self.conflicts:
            raise Refusal(f"{min(self.conflicts)} has a merge conflict. Resolve it first.")

    def require_unflagged(self) -> None:
        """git would not see a change to a flagged file, so the commit would hold only a part of the write."""
        for path, flag in self._flags.items():
            if flag == "skip-worktree" and not os.path.lexists(self._git.root / path):
                raise Refusal(
                    f"{path} must change, but is not on disk. "
                    "In a sparse checkout, run `git sparse-checkout disable` first."
                )
        if self._flags:
            flagged = listing("git would not see the change to:", (f"{p} ({flag})" for p, flag in self._flags.items()))
            options = " or ".join(f"`git update-index --no-{flag} PATH`" for flag in sorted(set(self._flags.values())))
            raise Refusal(f"{flagged}\nClear the flag with {options}.")

    def require_outside_submodules(self, path: str) -> None:
        if not self._submodules.isdisjoint(lineage(path)):
            raise Refusal(f"{path} is in a submodule.")


def stage(git: Git, wanted: dict[str, Staged | None]) -> None:
    if not wanted:
        return
    real = {path: staged for path, staged in wanted.items() if staged and not staged.promised}
    lines = [f"0 {'0' * len(git.empty_blob)}\t{path}\0" for path in wanted if path not in real]
    lines += [f"{staged.mode} {staged.id}\t{path}\0" for path, staged in real.items()]
    git.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
    if new := [path for path, staged in wanted.items() if staged and staged.promised]:
        promise = ("-c", "core.sparseCheckout=false", "add", "-N", "-f")  # wherever the file lies
        git.run(*promise, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(new)))
