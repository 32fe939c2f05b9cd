"""Which of the model's files and entries `add` copies."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.inventory import backends, ownership, suites
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.sources import headers_of
from ptorefactor.usages.footprint import Footprint


def narrow(
    inventory: Inventory, footprint: Footprint, model: Key, existing: Key | None, chosen: Sequence[str]
) -> list[str]:
    """Take out of the footprint what is not to be copied. Returns the measured paths among that."""
    wanted = [*footprint.units, *footprint.entries]
    if chosen:
        wanted = [entry for entry in wanted if _is_wanted(inventory, entry, existing, chosen)]
        _require_implemented(inventory, model, [each for each in chosen if not _has(inventory, existing, each)])
    measured = [entry for entry in wanted if _is_measured(inventory, entry)]
    footprint.keep(inventory, [entry for entry in wanted if not _is_measured(inventory, entry)])
    if not footprint.files and not footprint.registrations(inventory):
        lacking = f"that {inventory.name(existing)} lacks on {', '.join(chosen)}" if existing else "to copy"
        raise Refusal(f"{inventory.name(model)} has nothing {lacking}.")
    return list(dict.fromkeys(entry.path for entry in measured))


def _is_measured(inventory: Inventory, entry: Entry) -> bool:
    run = ownership.suite_run_by(inventory, entry)
    return globs.matches(f"{run}/{entry.name}" if run else entry.path, inventory.rules.measured)


def _has(inventory: Inventory, key: Key | None, backend: str) -> bool:
    return key in backends.implemented(inventory, backend)


def _require_implemented(inventory: Inventory, model: Key, chosen: list[str]) -> None:
    for backend in chosen:
        if not _has(inventory, model, backend):
            raise Refusal(f"{backend} does not implement {inventory.name(model)}. Give another with --like.")


def _is_wanted(inventory: Inventory, entry: Entry, existing: Key | None, chosen: Sequence[str]) -> bool:
    served = ownership.of_entry(inventory, entry)
    if not served or served.isdisjoint(chosen):
        return not served and not existing
    if not existing:
        return True
    if globs.matches(entry.path, headers_of(inventory).library):
        served = {backend for backend in served if not _has(inventory, existing, backend)}
    own = [each for each in inventory.entries(entry.surface) if each.key == existing]
    return not served.isdisjoint(chosen) and not any(_is_beside(inventory, each, entry) for each in own)


def _is_beside(inventory: Inventory, own: Entry, model: Entry) -> bool:
    """Whether an entry already stands where the copy of `model` would."""
    if inventory.rules.surfaces[own.surface].read == "path":
        return posixpath.dirname(own.path) == posixpath.dirname(model.path)
    if ownership.suite_run_by(inventory, own) != ownership.suite_run_by(inventory, model):
        return False
    return own.path == model.path and ownership.of_entry(inventory, own) == ownership.of_entry(inventory, model)


def best_model(inventory: Inventory, key: Key, chosen: Sequence[str]) -> str | None:
    """An instruction that the backends implement and test, with the most similar parameters, and then name."""
    declared = inventory.by_key(headers_of(inventory).api)
    found = suites.suites(inventory).values() if inventory.rules.tests else []
    tested = {
        backend: {
            inventory.fold(name)
            for each in found
            if backend in ownership.owners(inventory, each.folder)
            for name in each.cases
        }
        for backend in chosen
    }

    def shapes(other: Key) -> set[tuple[int, ...]]:
        signatures = filter(None, (entry.item.signature for entry in declared.get(other, ())))
        return {(each.fewest, each.most) for each in signatures}

    def likeness(other: Key) -> tuple[int, bool, float]:
        tests = sum(other[1] in tested[backend] for backend in chosen)
        return tests, shapes(other) == shapes(key), SequenceMatcher(None, key[1], other[1]).ratio()

    candidates = [each for each in declared if each != key and each[0] == key[0]]
    best = max(
        (each for each in candidates if all(_has(inventory, each, b) for b in chosen)), key=likeness, default=None
    )
    if best and sum(each[1] == best[1] for each in declared) > 1:
        return f"{best[0]}::{inventory.name(best)}"
    return best and inventory.name(best)


def camel_in_use(inventory: Inventory, key: Key) -> str | None:
    """How the instruction's own files are spelled."""
    of_files = [name for name, spec in inventory.rules.surfaces.items() if spec.read == "path"]
    names = [entry.name for surface in of_files for entry in inventory.by_key(surface).get(key, ())]
    mixed = Counter(name for name in names if not name.isupper() and not name.islower() and name.isidentifier())
    return mixed.most_common(1)[0][0] if mixed else None
