"""Each command's result as text, in the format that the user chose."""

import json
from typing import TYPE_CHECKING

import msgspec

from ptorefactor.base.wording import plain
from ptorefactor.checks.engine.drift import Outcome
from ptorefactor.reports import findings as for_people
from ptorefactor.reports import plans, text
from ptorefactor.rules.schema import RuleText
from ptorefactor.write.plan import Plan

if TYPE_CHECKING:
    from ptorefactor.inventory.survey import Survey
    from ptorefactor.usages.refs import Refs


def summary(outcome: Outcome, output: str) -> str:
    from ptorefactor.reports import structured

    if output == "json":
        return json.dumps(structured.summary(outcome.findings, outcome.known))
    return "\n".join(for_people.summary(outcome))


def findings(outcome: Outcome, output: str, width: int = 0) -> str:
    """`width` is that of the terminal, if the text is for one."""
    if output == "text":
        return "\n".join(for_people.by_file(outcome, width) if width else for_people.as_lines(outcome))
    from ptorefactor.reports import github, structured

    if output == "github":
        return "\n".join(github.report(outcome))
    if output == "sarif":
        return json.dumps(structured.sarif(outcome.findings, outcome.loaded))
    if output == "gitlab":
        return json.dumps(structured.gitlab(outcome.findings))
    return json.dumps(structured.findings(outcome.findings, outcome.known))


def plan(made: Plan, applied: bool, output: str, left: Outcome | None = None, verbose: bool = False) -> str:
    """In JSON, a plan that was not applied comes with its patch, and a fix with the findings that it leaves."""
    if output != "json":
        return "\n".join(plans.plan(made, applied, verbose))
    from ptorefactor.reports import structured
    from ptorefactor.write import patch

    value = structured.plan(made, applied)
    if left:
        value = structured.findings(left.findings, left.known) | value
    elif not applied:
        value["patch"] = patch.render(made).decode(errors="surrogateescape")
    return json.dumps(value)


def refs(found: "Refs", output: str) -> str:
    if output == "json":
        return json.dumps({"name": found.name, "refs": msgspec.to_builtins(found.refs), "absent": found.absent})
    return "\n".join(text.refs(found))


def surfaces(found: list["Survey"], output: str) -> str:
    return json.dumps({"surfaces": msgspec.to_builtins(found)}) if output == "json" else "\n".join(text.surfaces(found))


def rules(described: dict[str, RuleText], in_full: bool, output: str) -> str:
    if output == "json":
        return json.dumps({"rules": [{"rule": name, **msgspec.to_builtins(rule)} for name, rule in described.items()]})
    if in_full:
        return "\n\n".join("\n".join(map(plain, text.rule(name, rule))) for name, rule in described.items())
    return "\n".join(plain(f"{name:<20} {rule.severity:<8} {rule.what}") for name, rule in described.items())
