"""The list of checks."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from ptorefactor.findings import Finding
from ptorefactor.inventory.core import Inventory

Function = Callable[[Inventory], Iterable[Finding]]


class Check(Struct):
    function: Function
    rules: list[str]  # empty for a check whose rules the rules file names
    needs: list[str]  # sections of the rules file


CHECKS: list[Check] = []


def check(rules: str, needs: str = "") -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        CHECKS.append(Check(function, rules.split(), needs.split()))
        return function

    return register
