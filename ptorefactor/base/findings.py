"""A finding, and its identity from one commit to the next."""

import hashlib
from collections import Counter
from collections.abc import Callable, Sequence

from msgspec import Struct

from ptorefactor.base.edits import Edit
from ptorefactor.base.names import fold

UNREADABLE = "unreadable"  # the subject of a finding about a file that cannot be read


class Place(Struct, array_like=True, gc=False):
    path: str
    offset: int = 0
    line: int = 1
    column: int = 1


class Fix(Struct, array_like=True, gc=False):
    """How to mend a finding in its own file: by edits, or by deleting, adding or regrouping an entry."""

    edits: list[Edit] = []
    delete: tuple[int, int] | None = None
    surface: str = ""
    namespace: str = ""
    regroups: bool = False  # the entry at the finding's place moves to its category
    is_unsafe: bool = False  # it overwrites what a person wrote, who may be right
    follows_row: bool = False  # the record is to change instead, since it was the row that moved


class Gap(Struct, array_like=True, frozen=True, gc=False):
    """The list in which a finding is one missing entry. If most of a list is missing, that is one finding."""

    key: str
    title: str
    path: str
    left: int  # how many entries it has


class Finding(Struct, array_like=True, gc=False):
    rule: str
    place: Place  # where to edit
    subject: str  # what disagrees, in words that hold no line number and no folder of `place`
    message: str
    instruction: str | None = None
    related: list[Place] = []
    fix: Fix | None = None
    members: list[str] = []  # the parts of a grouped finding: one more part makes it new
    count: int = 1  # of the bad uses that it stands for: one more makes it new
    detail: str = ""  # what tells it from another finding with the same subject
    roaming: bool = False  # its subject is unique in the repository, so it is the same finding in whichever file
    gap: Gap | None = None
    causes: list[str] = []  # the keys of other gaps from which it would follow
    together: str = ""  # the message for several such findings in one file, with {count} and {members}
    surface: str | None = None  # this and the next two are filled in when it is reported
    namespace: str = ""
    source: str = ""  # the line at its place
    severity: str = "error"
    fingerprint: str = ""

    @property
    def path(self) -> str:
        return self.place.path

    @property
    def is_unread(self) -> bool:
        """Whether it says that something could not be checked."""
        return self.rule == "surface-empty" or self.subject == UNREADABLE


def stamp(findings: Sequence[Finding], original: Callable[[str], str]) -> None:
    """Give fingerprints. Findings that differ only by place are told apart by their order."""
    seen: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda each: (original(each.path), each.place.offset)):
        identity = f"{finding.rule} {fold(original(finding.subject))}"
        seen[identity] += 1
        digest = hashlib.sha1(ascii((identity, seen[identity])).encode(), usedforsecurity=False)
        finding.fingerprint = digest.hexdigest()[:20]


class Undecided(Struct):
    token: str
    path: str
    line: int
    reason: str
    context: str = ""
