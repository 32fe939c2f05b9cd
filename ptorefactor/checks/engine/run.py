"""Runs the checks, and applies exemptions and severities."""

from collections.abc import Collection, Iterable, Iterator

from ptorefactor.base import findings, globs, progress
from ptorefactor.base.findings import UNREADABLE, Finding, Place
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
from ptorefactor.checks.engine.cache import Memo
from ptorefactor.checks.engine.registry import CHECKS, Check
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.schema import Exemption


def _findings(inventory: Inventory, checks: list[Check]) -> Iterator[Finding]:
    memo = Memo(inventory)
    # Checks that read whole sets of files go first: on a cold cache they parse them in parallel.
    jobs = [job for check in sorted(checks, key=lambda each: bool(each.parts)) for job in check.jobs(inventory).items()]
    for name, work in progress.track(jobs, len(jobs), "Checking"):
        yield from memo.findings(name, work)


def _distinct(found: Iterable[Finding]) -> list[Finding]:
    """In order, and one for each cause: a name that is reported as retired is not also unknown."""
    unique = {
        (each.path, 0 if each.subject == UNREADABLE else each.place.offset, each.rule, each.subject): each
        for each in found
    }
    back = {(each.path, each.instruction) for each in unique.values() if each.rule == "name-retired"}
    ordered = (unique[key] for key in sorted(unique))
    return [each for each in ordered if each.rule != "name-unknown" or (each.path, each.instruction) not in back]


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
        if (not check.rules or active.intersection(check.rules)) and check.applies(loaded.rules)
    ]
    found = _without_exempted(inventory, _distinct(_findings(inventory, checks)), active)
    found = [each for each in found if each.rule in wanted]
    for finding in found:
        finding.severity = loaded.severity(finding.rule)
    findings.stamp(found, inventory.original())
    return found
