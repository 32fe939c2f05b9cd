"""Runs the checks, reusing the findings of any whose files have not changed."""

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress

from msgspec import Struct, msgpack

from ptorefactor import findings, globs, ledger, progress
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
    test_lists,
    test_runs,
)
from ptorefactor.checks.registry import CHECKS, Check
from ptorefactor.findings import Finding, Place
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.schema import Exemption
from ptorefactor.snapshot import line_and_column

_MEMORIES_PER_CHECK = 3


class _Memo(Struct, array_like=True):
    files: list[int]  # positions in the snapshot's sorted paths
    digest: str  # of those files' contents
    findings: list[Finding]


def _digest(parts: Collection[str]) -> str:
    return hashlib.sha1("\0".join(parts).encode(errors="surrogateescape"), usedforsecurity=False).hexdigest()


def _layout(inventory: Inventory) -> str:
    """All that a check can depend on without reading a file."""
    snapshot = inventory.snapshot
    recorded = snapshot.id(ledger.PATH) if snapshot.is_file(ledger.PATH) else ""
    symlinks = [text for link in sorted(snapshot.links.items()) for text in link]
    return _digest([inventory.loaded.digest, recorded, *snapshot.paths, *symlinks])


def _compute(inventory: Inventory, check: Check) -> tuple[list[Finding], set[str]]:
    snapshot = inventory.snapshot
    with inventory.facts.traced() as trace:
        found = list(check.function(inventory))
    for path, failure in trace.failures.items():
        message = f"This file cannot be checked: {failure.reason}."
        found.append(Finding(_failure_rule(inventory, path), Place(path, failure.offset), "unreadable", message))
    places = [place for each in found for place in (each.place, *each.related) if place.offset]
    contents = snapshot.read_many({place.path for place in places})
    for place in places:
        place.line, place.column = line_and_column(contents[place.path], place.offset)
    return found, trace.paths | contents.keys()


def _failure_rule(inventory: Inventory, path: str) -> str:
    is_records = any(
        spec.read == "records" and globs.matches(path, spec.files) for spec in inventory.rules.surfaces.values()
    )
    return "manifest-invalid" if is_records else "surface-empty"


def _findings(inventory: Inventory, checks: list[Check]) -> Iterator[Finding]:
    snapshot, cache, layout = inventory.snapshot, inventory.facts.cache, _layout(inventory)
    paths = snapshot.paths
    positions: dict[str, int] = {}

    def contents(files: list[int]) -> str:
        return _digest([snapshot.ids.get(paths[index]) or snapshot.id(paths[index]) for index in files])

    for check in progress.track(checks, len(checks), "Checking"):
        key = f"{check.function.__module__}.{check.function.__name__} {layout}"
        stored = cache.table("checks").get(key)
        memo = msgpack.decode(stored, type=_Memo) if stored else None
        if memo is None or memo.digest != contents(memo.files):
            found, read = _compute(inventory, check)
            positions = positions or {path: index for index, path in enumerate(paths)}
            files = sorted(positions[path] for path in read)
            memo = _Memo(files, contents(files), found)
            with suppress(UnicodeEncodeError):  # a path that is not UTF-8
                cache.put("checks", key, msgpack.encode(memo), most=_MEMORIES_PER_CHECK * len(CHECKS))
        yield from memo.findings


def _exempts(inventory: Inventory, exemption: Exemption, finding: Finding) -> bool:
    names = inventory.aliases(finding.instruction or finding.subject.partition(" ")[0])
    paths = [finding.path, *(place.path for place in finding.related)]
    original = inventory.original()
    return (
        exemption.rule == finding.rule
        and (not exemption.name or exemption.name.upper() in map(str.upper, names))
        and (
            not exemption.path
            or any(globs.matches(path, [exemption.path]) or original(path) == exemption.path.lower() for path in paths)
        )
        and (not exemption.target or exemption.target in finding.message)
    )


def _without_exempted(inventory: Inventory, found: list[Finding], active: Collection[str]) -> list[Finding]:
    loaded, exempted, unused = inventory.loaded, set(), []
    for index, exemption in enumerate(inventory.rules.exemptions):
        covered = {id(each) for each in found if each.rule == exemption.rule and _exempts(inventory, exemption, each)}
        exempted |= covered
        if not covered and exemption.rule in active and index < len(loaded.exemption_lines):
            subject = " ".join(filter(None, [exemption.rule, exemption.name, exemption.path, exemption.target]))
            message = f"The exemption for {subject} no longer covers any finding. Delete it."
            unused.append(
                Finding("exemption-unused", Place(loaded.source, 0, loaded.exemption_lines[index]), subject, message)
            )
    return [each for each in found if id(each) not in exempted] + unused


def run(inventory: Inventory, selected: Collection[str] | None = None) -> list[Finding]:
    """The findings of the `selected` rules, or of all that are not off, in the order of their places."""
    loaded = inventory.loaded
    wanted = {rule for rule in (loaded.catalog if selected is None else selected) if loaded.severity(rule) != "off"}
    # A file that cannot be read is noticed by whichever check reads it, and an exemption needs its own rule to run.
    active = set(loaded.catalog) if wanted & {"surface-empty", "exemption-unused"} else wanted
    checks = [
        check
        for check in CHECKS
        if (not check.rules or active.intersection(check.rules))
        and all(getattr(loaded.rules, each) for each in check.needs)
    ]
    unique = {(each.path, each.place.offset, each.rule, each.subject): each for each in _findings(inventory, checks)}
    found = [
        each
        for each in _without_exempted(inventory, [unique[key] for key in sorted(unique)], active)
        if each.rule in wanted
    ]
    for finding in found:
        finding.severity = loaded.severity(finding.rule)
    findings.stamp(found, inventory.original())
    return found
