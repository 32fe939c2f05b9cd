"""Writes drafted rules as a commented file, and says what was found."""

import posixpath
import re
from collections.abc import Iterator

from ptorefactor.drafting.choice import Candidate, Chosen
from ptorefactor.rules.load import OWN_RULES

_ONLY_NAMES = 0.85  # the share of a surface's entries that are names, for the rest to count as orphans


def rules(chosen: Chosen) -> str:
    labels = _labels(chosen)
    source, strong = labels[0], list(zip(labels[1:], chosen.strong, strict=False))
    lines = [
        "# Drafted by `ptorefactor init --like`. Edit it freely: `ptorefactor surfaces` shows what it matches.",
        "names:",
        f"  from: [{source}]  # the surface that says which names exist",
        *([f"  prefix: {_quoted(chosen.prefix)}"] if chosen.prefix else []),
        *(["  spellings: exact  # some names differ only in letter case"] if chosen.is_exact else []),
        *(["  valid: '[A-Za-z_][\\w.-]*'"] if not all(map(str.isidentifier, chosen.source.written.values())) else []),
        "",
        "surfaces:",
        *_surface(source, chosen.source, f"{len(chosen.source.written)} names"),
        "    role: definition",
    ]
    for label, candidate in strong:
        lines += _surface(label, candidate, f"has {_share(candidate)}")
    for label, candidate in zip(labels[1 + len(strong) :], chosen.weak, strict=True):
        lines += [f"#{line}" for line in _surface(label, candidate, f"has only {_share(candidate)}")]
    relations = [f"  - {{rule: {label}-missing, each: [{source}], in: [{label}]}}" for label, _ in strong]
    if pure := [label for label, candidate in strong if candidate.purity >= _ONLY_NAMES]:
        relations.append(f"  - {{rule: {source}-unknown, each: [{', '.join(pure)}], in: [{source}], at: source}}")
    return "\n".join([*lines, "", "relations:" if relations else "relations: []", *relations, ""])


def summary(chosen: Chosen) -> str:
    labels, found = _labels(chosen), [chosen.source, *chosen.strong, *chosen.weak]
    width = max(map(len, labels))
    lines = [f"Drafted {OWN_RULES}. {labels[0]} says which of the {len(chosen.source.written)} names exist:"]
    for index, (label, candidate) in enumerate(zip(labels, found, strict=True)):
        remark = " (commented out)" if index > len(chosen.strong) else ""
        lines.append(f"  {label:<{width}}  {candidate.coverage:4.0%}  {candidate.surface.files[0]}{remark}")
    return "\n".join(lines)


def _share(candidate: Candidate) -> str:
    return f"{candidate.coverage:.0%} of the names"


def _surface(label: str, candidate: Candidate, remark: str) -> Iterator[str]:
    surface = candidate.surface
    yield f"  {label}:  # {remark}"
    yield f"    files: [{_quoted(surface.files[0])}]"
    if surface.read != "pattern":
        yield f"    read: {surface.read}"
    for key in ("enum", "within", "pattern", "match", "comments"):
        if value := getattr(surface, key):
            yield f"    {key}: {_quoted(value)}"
    if surface.ignore:
        yield f"    ignore: [{', '.join(map(_quoted, surface.ignore))}]"


def _labels(chosen: Chosen) -> list[str]:
    """A name for each surface, from its enum, function, file or folder."""
    found: list[str] = []
    for candidate in (chosen.source, *chosen.strong, *chosen.weak):
        surface = candidate.surface
        block = re.findall(r"[A-Za-z_]\w+", re.split(r"\\[\[(s]|=", surface.within)[0])[-1:]
        path = [part for part in surface.files[0].split("/") if "*" not in part][-1:]
        word = surface.enum or "".join(block) or posixpath.splitext("".join(path))[0]
        label = re.sub(r"[^a-z0-9]+", "-", word.lower()).strip("-")
        # YAML would read some words and all numbers as something other than text.
        label = (
            label
            if label[:1].isalpha() and label not in ("null", "true", "false", "yes", "no", "on", "off")
            else f"list-{label}".strip("-")
        )
        found.append(f"{label}-{len(found)}" if label in found else label)
    return found


def _quoted(text: str) -> str:
    printable = re.sub(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "?", text)
    return "'" + printable.replace("'", "''") + "'"
