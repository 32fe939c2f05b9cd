"""A plan: the changes that a codemod wants, before any is written."""

from msgspec import Struct

from ptorefactor.base.findings import Undecided
from ptorefactor.tree.draft import Change


class Plan(Struct):
    command: str
    changes: list[Change] = []
    undecided: list[Undecided] = []
    spellings: dict[str, str] = {}
    notes: list[str] = []
    untracked: list[str] = []  # files that hold the name, and are left because git does not track them
    folders: dict[str, str] = {}  # each folder that moves, with all that is in it
    adopted: list[str] = []  # settings files that it edits and adds, even if git does not track them yet
    private_hook: str = ""  # where to install a git hook for this clone alone
    identifiers: list[tuple[str, str, int]] = []  # each old and new identifier, and how often it changes
    settles_merge: bool = False  # it may be written while a merge is in progress
    stale: bool = False  # of a migration: something still uses an old name

    @property
    def edited(self) -> list[str]:
        return [each.new for each in self.changes if each.new and (each.before != each.after or not each.old)]

    @property
    def moved(self) -> dict[str, str]:
        return {each.old: each.new for each in self.changes if each.old and each.new and each.old != each.new}

    @property
    def created(self) -> list[str]:
        return [each.new for each in self.changes if each.new and not each.old]

    @property
    def deleted(self) -> list[str]:
        return [each.old for each in self.changes if each.old and not each.new]
