"""One cause gives one finding: where a list has lost most of its entries, all that follows from it is held back."""

from collections import defaultdict

from msgspec.structs import replace

from ptorefactor.base.findings import Finding, Fix, Gap, Place
from ptorefactor.inventory.core import Inventory

RULE = "surface-empty"
_FEWEST = 5  # a few findings are clearer one by one
_MOST_NAMED = 8


def collapsed(inventory: Inventory, found: list[Finding], has_past: bool) -> list[Finding]:
    """`found` are the new findings. The baseline and `--fix` go by each of them, so only the report is shortened.

    Files that are missing are a loss only if an earlier state is known. Otherwise they may be yet to be written.
    """
    gaps: defaultdict[Gap, list[Finding]] = defaultdict(list)
    for finding in found:
        if finding.gap and (has_past or not _is_of_files(inventory, finding.gap)):
            gaps[finding.gap].append(finding)
    for gap, findings in sorted(gaps.items(), key=lambda pair: -len(pair[1])):
        present = set(map(id, found))
        missing = [finding for finding in findings if id(finding) in present]
        if len(missing) >= _FEWEST and len(missing) > gap.left:
            held = _following(inventory, gap, missing, found)
            held_ids = set(map(id, held))
            found = [_cause(gap, missing, held), *(finding for finding in found if id(finding) not in held_ids)]
    return found


def grouped(found: list[Finding]) -> list[Finding]:
    """Findings of one kind in one file become one, with each as a member."""
    groups: dict[object, list[Finding]] = {}
    for finding in found:
        groups.setdefault((finding.path, finding.together) if finding.together else id(finding), []).append(finding)
    return [_group(members) if len(members) > 1 else members[0] for members in groups.values()]


def _group(findings: list[Finding]) -> Finding:
    first, members = findings[0], [finding.subject for finding in findings]
    message = first.together.format(count=len(members), members=", ".join(members))
    return replace(first, subject=f"several in {first.path}", message=message, members=members, fingerprint="")


def _is_of_files(inventory: Inventory, gap: Gap) -> bool:
    surface = inventory.rules.surfaces.get(gap.key)
    return surface is not None and surface.read == "path"


def _following(inventory: Inventory, gap: Gap, missing: list[Finding], found: list[Finding]) -> list[Finding]:
    """When names go from the list that says which exist, whatever is said of those names follows too."""
    is_source = gap.key in inventory.rules.names.source
    lost, known = {finding.instruction for finding in missing}, inventory.known_names()

    def follows(finding: Finding) -> bool:
        if finding.gap == gap or gap.key in finding.causes:
            return True
        name = finding.instruction
        return is_source and name is not None and (name in lost or name not in known)

    return list(filter(follows, found))


def _cause(gap: Gap, missing: list[Finding], held: list[Finding]) -> Finding:
    names = list(dict.fromkeys(finding.instruction or finding.subject.partition(" ")[0] for finding in missing))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    rules = ", ".join(sorted({finding.rule for finding in held}))
    message = (
        f"Most of {gap.title} is missing: it has {gap.left} entries, and lacks {', '.join(names[:_MOST_NAMED])}{more}. "
        f"Restore them, or tell the rules where they went. The {len(held)} findings that follow ({rules}) are held "
        f"back; `--ignore {RULE}` lists them."
    )
    severity = "error" if any(finding.severity == "error" for finding in held) else "warning"
    fixes = [finding.fix for finding in held if finding.fix]
    fix = Fix(is_unsafe=any(each.is_unsafe for each in fixes)) if len(fixes) == len(held) else None
    return Finding(RULE, Place(gap.path), f"most of {gap.key}", message, fix=fix, severity=severity)
