"""The list of checks."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from msgspec import Struct

from ptorefactor.base.findings import Finding
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.schema import Rules

F = TypeVar("F", bound=Callable[..., Iterable[Finding]])
_BATCHES = 8


class Check(Struct):
    """A check in parts takes one part as its second argument. After an edit, only the parts that read that file run."""

    function: Callable[..., Iterable[Finding]]
    rules: list[str]  # empty for a check that always runs
    needs: list[str]  # sections of the rules file, or keys such as `headers.api`
    parts: Callable[[Inventory], Iterable[object]] | None

    def applies(self, rules: Rules) -> bool:
        needed = [need.partition(".") for need in self.needs]
        return all((section := getattr(rules, name)) and (not key or getattr(section, key)) for name, _, key in needed)

    def jobs(self, inventory: Inventory) -> dict[str, Callable[[], Iterable[Finding]]]:
        name = f"{self.function.__module__}.{self.function.__name__}"
        if not self.parts:
            return {name: partial(self.function, inventory)}
        parts = enumerate(self.parts(inventory))
        return {f"{name} {index}": partial(self.function, inventory, part) for index, part in parts}


CHECKS: list[Check] = []


def check(
    rules: str, needs: str = "", parts: Callable[[Inventory], Iterable[object]] | None = None
) -> Callable[[F], F]:
    def register(function: F) -> F:
        CHECKS.append(Check(function, rules.split(), needs.split(), parts))
        return function

    return register


def batches(paths: list[str]) -> list[list[str]]:
    size = len(paths) // _BATCHES + 1
    return [paths[start : start + size] for start in range(0, len(paths), size)]
