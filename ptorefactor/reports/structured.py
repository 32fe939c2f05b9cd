"""For programs: JSON, SARIF and GitLab code quality."""

from collections import Counter
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ptorefactor import __version__
from ptorefactor.base.findings import Finding, Place
from ptorefactor.rules.schema import Loaded

if TYPE_CHECKING:
    from ptorefactor.write.plan import Plan

Json = dict[str, Any]
_MOST_RELATED = 100
_LONGEST_DESCRIPTION = 1024


def findings(found: list[Finding], known: int) -> Json:
    return {"findings": list(map(_finding, found)), "known": known}


def _finding(each: Finding) -> Json:
    return {
        "rule": each.rule,
        "severity": each.severity,
        "path": each.path,
        "line": each.place.line,
        "column": each.place.column,
        "instruction": each.instruction,
        "surface": each.surface,
        "message": each.message,
        "members": each.members,
        "related": [{"path": place.path, "line": place.line} for place in each.related],
        "fingerprint": each.fingerprint,
        "fixable": each.fix is not None and not each.fix.is_unsafe,
        "fix": each.fix and ("unsafe" if each.fix.is_unsafe else "safe"),
    }


def plan(made: "Plan", applied: bool) -> Json:
    return {
        "edited": made.edited,
        "moved": [{"from": old, "to": new} for old, new in made.moved.items()],
        "created": made.created,
        "deleted": made.deleted,
        "undecided": [
            {"token": each.token, "path": each.path, "line": each.line, "reason": each.reason}
            for each in made.undecided
        ],
        "untracked": made.untracked,
        "spellings": made.spellings,
        "identifiers": [{"from": old, "to": new, "count": count} for old, new, count in made.identifiers],
        "notes": made.notes,
        "applied": applied,
    }


def gitlab(found: list[Finding]) -> list[Json]:
    return [
        {
            "description": each.message,
            "check_name": each.rule,
            "fingerprint": each.fingerprint,
            "severity": "major" if each.severity == "error" else "minor",
            "location": {"path": each.path, "lines": {"begin": each.place.line}},
        }
        for each in found
    ]


def sarif(found: list[Finding], loaded: Loaded) -> Json:
    rules = [_rule(name, loaded) for name in loaded.catalog]
    driver = {"name": "ptorefactor", "version": __version__, "rules": rules}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": list(map(_result, found))}
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(name: str, loaded: Loaded) -> Json:
    text = loaded.catalog[name]
    full = f"{text.what} {text.why}".strip()
    return {
        "id": name,
        "shortDescription": {"text": text.what[:_LONGEST_DESCRIPTION]},
        "fullDescription": {"text": full[:_LONGEST_DESCRIPTION]},
        "help": {"text": f"{full}\n\nBad:\n{text.bad}\n\nGood:\n{text.good}" if text.bad else full},
        "defaultConfiguration": {"level": loaded.severity(name).replace("off", "none")},
    }


def _location(place: Place) -> Json:
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.line,
        "endColumn": place.column + 1,
    }
    return {
        "physicalLocation": {"artifactLocation": {"uri": quote(place.path, errors="surrogateescape")}, "region": region}
    }


def _result(each: Finding) -> Json:
    return {
        "ruleId": each.rule,
        "level": each.severity,
        # In a SARIF message, square brackets make a link and braces a placeholder.
        "message": {"text": each.message.translate({91: "\\[", 93: "\\]", 123: "{{", 125: "}}"})},
        "locations": [_location(each.place)],
        "relatedLocations": [
            {"id": index, **_location(place)} for index, place in enumerate(each.related[:_MOST_RELATED])
        ],
        "partialFingerprints": {"ptorefactor/v1": each.fingerprint},
    }


def summary(found: list[Finding], known: int) -> Json:
    return {
        "rules": dict(Counter(each.rule for each in found).most_common()),
        "instructions": dict(Counter(each.instruction for each in found if each.instruction).most_common()),
        "errors": sum(each.severity == "error" for each in found),
        "warnings": sum(each.severity == "warning" for each in found),
        "fixable": sum(bool(each.fix and not each.fix.is_unsafe) for each in found),
        "known": known,
    }
