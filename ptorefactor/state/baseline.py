"""The committed list of accepted findings."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from ptorefactor.base.findings import Known
from ptorefactor.base.paths import STATE
from ptorefactor.rules.load import stored
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.snapshot import Snapshot

PATH = f"{STATE}/baseline.yaml"
_COMMENT = "Accepted drift. Rewrite it with `ptorefactor check --update-baseline`."


class _Document(Struct, forbid_unknown_fields=True):
    format: Literal[1]
    accepted: list[Known] = []


def read(snapshot: Snapshot, cache: Cache) -> list[Known]:
    if not snapshot.is_file(PATH):
        return []
    data = snapshot.read(PATH)
    return cache.computed("baseline", data, _Document, lambda: stored(PATH, data, _Document)).accepted


def dump(accepted: Iterable[Known]) -> bytes:
    from ptorefactor.syntax import data

    return data.dump(msgspec.to_builtins(_Document(1, sorted(accepted))), _COMMENT)
