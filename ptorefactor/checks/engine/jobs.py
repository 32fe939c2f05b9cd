"""Runs one part of one check, or recalls its findings."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from ptorefactor.base import globs
from ptorefactor.base.findings import UNREADABLE, Finding, Place
from ptorefactor.checks.engine.registry import CHECKS, Check
from ptorefactor.inventory import reuse
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import Lines
from ptorefactor.tree.cache import digest
from ptorefactor.tree.results import Results

Job = tuple[str, int]  # a check and one of its parts


def checks() -> dict[str, Check]:
    """They are imported late, since a run that recalls everything needs none of them."""
    from ptorefactor.checks import (  # noqa: F401 - importing a module registers its checks
        golden,
        headers,
        implementations,
        indexes,
        links,
        naming,
        pages,
        relations,
        repository,
        retired,
        signatures,
        test_lists,
        test_runs,
        values,
    )

    return CHECKS


def for_rules(inventory: Inventory, active: set[str]) -> list[Job]:
    rules = inventory.rules
    return [
        (name, part)
        for name, check in sorted(checks().items())
        if (not check.rules or active.intersection(check.rules)) and check.applies(rules)
        for part in range(check.number_of_parts(rules))
    ]


@contextmanager
def keeping(inventory: Inventory) -> Iterator[Results]:
    """From now on, recall what is `kept`. What has been computed by the end is stored."""
    if not inventory.results:
        loaded = inventory.loaded
        setting = ascii((loaded.digest, loaded.source, loaded.exemption_lines, inventory.ledger.digest))
        inventory.results = Results(
            inventory.snapshot, inventory.facts.cache, digest(setting.encode()), partial(_renew, inventory)
        )
    yield inventory.results
    inventory.results.store()


def _renew(inventory: Inventory, key: str) -> None:
    checks()
    reuse.renew(inventory, key)


@reuse.kept
def findings(inventory: Inventory, check: str, part: int) -> list[Finding]:
    snapshot = inventory.snapshot
    found = list(checks()[check].run(inventory, part))
    failures = snapshot.trace.failures  # a kept function has a trace of its own
    # Offsets in what was salvaged from a binary file mean nothing.
    garbled = {path for path in failures if b"\0" in snapshot.read(path)}
    found = [finding for finding in found if finding.path not in garbled]
    for path, failure in failures.items():
        message = f"This file cannot be checked: {failure.reason}."
        found.append(Finding(_failure_rule(inventory, path), Place(path, failure.offset), UNREADABLE, message))
    _count_lines(inventory, [place for each in found for place in (each.place, *each.related) if place.offset])
    return found


def _count_lines(inventory: Inventory, places: list[Place]) -> None:
    contents = inventory.snapshot.read_many({place.path for place in places})
    lines = {path: Lines(data) for path, data in contents.items()}
    for place in sorted(places, key=lambda place: place.offset):
        place.line, place.column = lines[place.path].at(place.offset)


def _failure_rule(inventory: Inventory, path: str) -> str:
    surfaces = inventory.rules.surfaces.values()
    is_records = any(spec.read == "records" and globs.matches(path, spec.files) for spec in surfaces)
    return "manifest-invalid" if is_records else "surface-empty"
