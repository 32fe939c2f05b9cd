"""One repository, opened with its rules."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import STATE
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.load import OWN_RULES, load
from ptorefactor.rules.schema import Loaded
from ptorefactor.tree import committed
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import LARGEST_FILE, SYMLINK, Snapshot
from ptorefactor.tree.work_tree import WorkTree

GUIDE = "docs/your-repository.md"


def _refuse_links(links: Iterable[str]) -> None:
    for path in links:
        raise Refusal(f"{path} is a symlink, and ptorefactor's own files may not be. Put the real one in its place.")


class Project:
    def __init__(self, folder: str | os.PathLike[str] = ".", rules: str | os.PathLike[str] | None = None) -> None:
        start = Path(folder).resolve()
        if not start.is_dir():
            raise Refusal(f"{folder} is not a folder.")
        self.git = Git.find(start)
        self.private = self.git.directory / "ptorefactor" if self.git else None
        self.cache = Cache(self.private and self.private / "cache")
        self.rules_file = Path(rules) if rules else None
        self._index: Snapshot | None = None
        self._commits: dict[str, Snapshot] = {}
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

    @cached_property
    def tracked_tree(self) -> WorkTree:
        return WorkTree(self.root, self.git, self.cache, tracked_only=True)

    def index(self) -> Snapshot:
        self._index = self._index or committed.of_index(self.require_git("Reading the index"))
        return self._index

    def commit(self, revision: str) -> Snapshot:
        git = self.require_git("Reading a commit")
        commit = revision if revision in self._commits else git.require_commit(revision)
        if commit not in self._commits:
            self._commits[commit] = committed.of_commit(git, commit, self._index)
        return self._commits[commit]

    def rules(self, tree: Snapshot | None = None, as_committed: bool = False) -> Loaded:
        """The file that was given, else the tree's own rules, else those on disk, else the shipped ones.

        Rules that are only on disk do not judge a tree `as_committed`.
        """
        if tree:
            _refuse_links(path for path in (STATE, *tree.under(STATE)) if tree.mode(path) == SYMLINK)
        if self.rules_file:
            return self._rules_in(self.rules_file, str(self.rules_file))
        if tree and tree.is_file(OWN_RULES):
            return load(OWN_RULES, tree.read(OWN_RULES), self.cache)
        if not as_committed:
            _refuse_links(path for path in (STATE, OWN_RULES) if (self.root / path).is_symlink())
            if (self.root / OWN_RULES).is_file():
                return self._rules_in(self.root / OWN_RULES, OWN_RULES)
        return load("", b"", self.cache)

    def _rules_in(self, file: Path, name: str) -> Loaded:
        try:
            with file.open("rb") as stream:
                document = stream.read(LARGEST_FILE + 1)  # a device has no end
        except OSError as error:
            raise Refusal(f"cannot read the rules in {file}: {error.strerror}.") from None
        return load(name, document, self.cache)

    def is_described(self, tree: Snapshot, as_committed: bool = False) -> bool:
        """Whether the tree has rules of its own, or is the repository that the shipped ones describe."""
        loaded = self.rules(tree, as_committed)
        return bool(loaded.source or tree.matching(loaded.rules.detect))

    def inventory(
        self, tree: Snapshot | None = None, any_repository: bool = False, as_committed: bool = False
    ) -> Inventory:
        tree = tree or self.work_tree
        loaded = self.rules(tree, as_committed)
        if any_repository or self.is_described(tree, as_committed):
            return Inventory(tree, loaded, self.cache)
        if (self.root / OWN_RULES).exists():
            raise Refusal(f"{OWN_RULES} is not part of the commit. Run `git add {OWN_RULES}`.")
        raise Refusal(
            f"{self.root} is not pto-isa (it has no {loaded.rules.detect[0]}), and has no {OWN_RULES}.\n"
            f'To describe this repository, see "Use it on your own repository" in ptorefactor\'s {GUIDE}.'
        )

    def refresh(self) -> None:
        """Keep what has been learnt, and look at the disk anew next time."""
        for name in ("tracked_tree", "work_tree"):
            if tree := self.__dict__.pop(name, None):
                tree.remember_ids()
        self._index = None
        self._commits.clear()
        if self.git:
            self.git.blobs.close()
        self.cache.save()
