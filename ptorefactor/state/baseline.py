"""The committed list of accepted findings."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding
from ptorefactor.base.paths import STATE
from ptorefactor.rules.load import stored
from ptorefactor.syntax.base import has_conflict
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.snapshot import Snapshot

PATH = f"{STATE}/baseline.yaml"
ANY_COUNT = 0
_COMMENT = "Accepted drift. Rewrite it with `ptorefactor check --update-baseline`."


class Known(Struct, forbid_unknown_fields=True, omit_defaults=True, order=True):
    """A finding that has been seen before."""

    rule: str
    path: str
    subject: str
    members: list[str] = []
    count: int = 1
    detail: str = ""
    renewed: int = 0  # how often it was accepted again after it had been mended


class _Document(Struct, forbid_unknown_fields=True):
    format: Literal[1, 2]
    accepted: list[Known] = []


def known(finding: Finding, renewed: int = 0) -> Known:
    members = sorted(member.lower() for member in finding.members)
    return Known(finding.rule, finding.path, finding.subject.lower(), members, finding.count, finding.detail, renewed)


def parse(data: bytes) -> list[Known]:
    document = stored(PATH, data, _Document, newest=2)
    if document.format == 1:  # it did not count uses
        return [replace(entry, count=ANY_COUNT) for entry in document.accepted]
    return document.accepted


def read(snapshot: Snapshot, cache: Cache) -> list[Known]:
    if not snapshot.is_file(PATH):
        return []
    data = snapshot.read(PATH)
    if has_conflict(data):
        raise Refusal(f"{PATH}:1: it has a merge conflict. `ptorefactor check --update-baseline` resolves it.")
    return cache.computed("baseline", data, list[Known], lambda: parse(data))


def offsets(snapshot: Snapshot) -> list[int]:
    """Where each entry is written."""
    from ptorefactor.syntax import data

    accepted = data.parse(snapshot.read(PATH)).get("accepted")
    return [entry.start for entry in accepted.children] if accepted else []


def dump(accepted: Iterable[Known]) -> bytes:
    from ptorefactor.syntax import data

    return data.dump(msgspec.to_builtins(_Document(2, sorted(accepted))), _COMMENT)
