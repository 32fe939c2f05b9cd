"""Runs the checks, and applies exemptions and severities."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from ptorefactor.base import findings, globs, progress
from ptorefactor.base.findings import UNREADABLE, Finding, Place
from ptorefactor.checks.engine import jobs, parallel
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept
from ptorefactor.rules.schema import Exemption


def _active(inventory: Inventory, wanted: Collection[str]) -> set[str]:
    """A file that cannot be read is noticed by whichever check reads it, and an exemption needs its own rule to run."""
    return set(inventory.loaded.catalog if "surface-empty" in wanted or "exemption-unused" in wanted else wanted)


def _findings(inventory: Inventory, active: set[str]) -> Iterator[Finding]:
    chosen = jobs.for_rules(inventory, active)
    for name, part in progress.track(chosen, len(chosen), "Checking"):
        yield from jobs.findings(inventory, name, part)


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


@kept
def _of_rules(inventory: Inventory, *wanted: str) -> list[Finding]:
    loaded, active = inventory.loaded, _active(inventory, wanted)
    found = _without_exempted(inventory, _distinct(_findings(inventory, active)), active)
    found = [replace(each, severity=loaded.severity(each.rule)) for each in found if each.rule in wanted]
    findings.stamp(found, inventory.original())
    return found


def run(inventory: Inventory, selected: Collection[str] | None = None) -> list[Finding]:
    """The findings of the `selected` rules, or of all that are not off, in the order of their places."""
    loaded = inventory.loaded
    wanted = {rule for rule in (loaded.catalog if selected is None else selected) if loaded.severity(rule) != "off"}
    with jobs.keeping(inventory) as results:
        parallel.prepare(inventory, results, _active(inventory, wanted))
        return list(map(replace, _of_rules(inventory, *sorted(wanted))))  # copies, which the caller may change
