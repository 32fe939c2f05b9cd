"""One repository, opened with its rules."""

import os
from functools import cached_property
from pathlib import Path

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.load import OWN_RULES, load
from ptorefactor.rules.schema import Loaded
from ptorefactor.tree import snapshot
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.work_tree import WorkTree

GUIDE = "docs/your-repository.md"


class Project:
    def __init__(self, folder: str | os.PathLike[str] = ".", rules: str | os.PathLike[str] | None = None) -> None:
        start = Path(folder).resolve()
        if not start.is_dir():
            raise Refusal(f"{folder} is not a folder.")
        self.git = Git.find(start)
        self.private = self.git.directory / "ptorefactor" if self.git else None
        self.cache = Cache(self.private and self.private / "cache")
        self.rules_file = Path(rules) if rules else None
        self.root = self.git.root if self.git else self._archive_root(start)

    def _archive_root(self, start: Path) -> Path:
        """With no git to ask, the root is the nearest folder that has rules or the files that the rules expect."""
        if self.rules_file:
            return start
        marks = [OWN_RULES, *load("", b"", self.cache).rules.detect]
        return next((each for each in (start, *start.parents) if any((each / mark).exists() for mark in marks)), start)

    def require_git(self, purpose: str) -> Git:
        if not self.git:
            raise Refusal(
                f"{purpose} needs git, and {self.root} is not in a git repository. Run `git init` and commit first."
            )
        return self.git

    @cached_property
    def work_tree(self) -> WorkTree:
        return WorkTree(self.root, self.git, self.cache)

    def index(self) -> Snapshot:
        return snapshot.of_index(self.require_git("Reading the index"))

    def commit(self, revision: str) -> Snapshot:
        return snapshot.of_commit(self.require_git("Reading a commit"), revision)

    def rules(self, tree: Snapshot | None = None) -> Loaded:
        """The file that was given, else the tree's own rules, else the work tree's, else the shipped ones."""
        if not self.rules_file and tree and tree.is_file(OWN_RULES):
            return load(OWN_RULES, tree.read(OWN_RULES), self.cache)
        file = self.rules_file or self.root / OWN_RULES
        if not self.rules_file and not file.exists():
            return load("", b"", self.cache)
        try:
            return load(str(self.rules_file or OWN_RULES), file.read_bytes(), self.cache)
        except OSError as error:
            raise Refusal(f"cannot read the rules in {file}: {error.strerror}.") from None

    def is_described(self, tree: Snapshot) -> bool:
        """Whether the tree has rules of its own, or is the repository that the shipped ones describe."""
        loaded = self.rules(tree)
        return bool(loaded.source or globs.select(tree.paths, loaded.rules.detect))

    def inventory(self, tree: Snapshot | None = None, any_repository: bool = False) -> Inventory:
        tree = tree or self.work_tree
        loaded = self.rules(tree)
        if not any_repository and not self.is_described(tree):
            raise Refusal(
                f"{self.root} is not pto-isa (it has no {loaded.rules.detect[0]}), and has no {OWN_RULES}.\n"
                f'To describe this repository, see "Use it on your own repository" in ptorefactor\'s {GUIDE}.'
            )
        return Inventory(tree, loaded, self.cache)

    def refresh(self) -> None:
        """Keep what has been learnt, and look at the disk anew next time."""
        tree = self.__dict__.pop("work_tree", None)
        if tree:
            tree.remember_ids()
        self.cache.save()
