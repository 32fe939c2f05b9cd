"""A finding, and its identity from one commit to the next."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from msgspec import Struct

from ptorefactor.base.edits import Edit
from ptorefactor.base.names import fold


class Place(Struct, array_like=True, gc=False):
    path: str
    offset: int = 0
    line: int = 1
    column: int = 1


class Fix(Struct, array_like=True, gc=False):
    """How to mend a finding in its own file: by edits, by deleting an entry, or by adding one to a surface."""

    edits: list[Edit] = []
    delete: tuple[int, int] | None = None
    surface: str = ""
    namespace: str = ""


class Finding(Struct, array_like=True, gc=False):
    rule: str
    place: Place  # where to edit
    subject: str  # what disagrees, in words that hold no line number and no folder of `place`
    message: str
    instruction: str | None = None
    related: list[Place] = []
    fix: Fix | None = None
    members: list[str] = []  # the parts of a grouped finding: one more part makes it new
    severity: str = "error"
    fingerprint: str = ""

    @property
    def path(self) -> str:
        return self.place.path


class Known(Struct, forbid_unknown_fields=True, omit_defaults=True, order=True):
    """A finding that has been seen before."""

    rule: str
    path: str
    subject: str
    members: list[str] = []


def known(finding: Finding) -> Known:
    return Known(finding.rule, finding.path, finding.subject.lower(), sorted(each.lower() for each in finding.members))


def stamp(findings: Sequence[Finding], original: Callable[[str], str]) -> None:
    """Give fingerprints. Findings that differ only by place are told apart by their order."""
    seen: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda each: (original(each.path), each.place.offset)):
        identity = f"{finding.rule} {fold(original(finding.subject))}"
        seen[identity] += 1
        digest = hashlib.sha1(ascii((identity, seen[identity])).encode(), usedforsecurity=False)
        finding.fingerprint = digest.hexdigest()[:20]


class Memory:
    """Findings seen before, which say whether one of today's is new."""

    def __init__(self, seen: Iterable[Known], original: Callable[[str], str]) -> None:
        self._seen: defaultdict[tuple[str, str], list[tuple[str, set[str]]]] = defaultdict(list)
        for each in seen:
            members = {fold(original(member)) for member in each.members}
            self._seen[each.rule, fold(original(each.subject))].append((each.path, members))

    def new(
        self, findings: Iterable[Finding], original: Callable[[str], str], exists: Callable[[str], bool]
    ) -> list[Finding]:
        """Each old finding accounts for one of today's: in its own file, or elsewhere if that file has gone."""
        left = {identity: list(places) for identity, places in self._seen.items()}

        def accounted(finding: Finding, moved: bool) -> bool:
            places = left.get((finding.rule, fold(original(finding.subject))), [])
            members = {fold(original(member)) for member in finding.members}
            for path, had in places:
                if members <= had and (not exists(path) if moved else path == finding.path):
                    places.remove((path, had))
                    return True
            return False

        unmatched = [finding for finding in findings if not accounted(finding, moved=False)]
        return [finding for finding in unmatched if not accounted(finding, moved=True)]


class Undecided(Struct):
    token: str
    path: str
    line: int
    reason: str
    context: str = ""
