"""Decides each use once, by the first rule that applies: a rule about its place, or else one about its symbol.

The rules are in `place_rules.py` and `symbol_rules.py`. docs/how-a-rename-decides.md lists them, in this order.
"""

from collections.abc import Iterable
from typing import TypeVar

from ptorefactor.usages import place_rules, symbol_rules, symbols
from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Use, Verdict
from ptorefactor.usages.rule import Rule

T = TypeVar("T")


def decide(evidence: Evidence) -> None:
    """What points at something comes after it: a page, then its translation, then the links to both."""
    mode, uses = evidence.target.mode, evidence.scan.uses
    by_place = [rule for rule in place_rules.RULES if mode in rule.modes]
    by_symbol = [rule for rule in symbol_rules.RULES if mode in rule.modes]
    leading = [use for use in uses if not use.leaders]
    translations = [use for use in uses if use.leaders and use.is_name]
    pointing = [use for use in uses if use.leaders and not use.is_name]
    for stage in (leading, translations, pointing):
        undecided = [use for use in stage if not _apply(by_place, use, [use], evidence)]
        for symbol in symbols.group(undecided, evidence):
            _apply(by_symbol, symbol, symbol.uses, evidence)


def _apply(rules: list[Rule[T]], subject: T, uses: Iterable[Use], evidence: Evidence) -> bool:
    for rule in rules:
        if answer := rule.test(subject, evidence):
            verdict = answer if isinstance(answer, Verdict) else rule.verdict
            assert verdict, "a rule with no verdict of its own returns one"
            reason = rule.reason.replace("OLD", evidence.target.old)
            for use in uses:
                use.verdict, use.rule, use.reason = verdict, rule.name, reason
            return True
    return False
