"""The list of checks."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from msgspec import Struct

from ptorefactor.base.findings import Finding
from ptorefactor.inventory.core import Inventory
from ptorefactor.rules.schema import Rules
from ptorefactor.tree.trace import BATCHES

F = TypeVar("F", bound=Callable[..., Iterable[Finding]])
Parts = Callable[[Rules], Sequence[object]]


class Check(Struct):
    """A check in parts takes one part as its second argument. After an edit, only the parts that read that file run."""

    function: Callable[..., Iterable[Finding]]
    rules: list[str]  # empty for a check that always runs
    needs: list[str]  # sections of the rules file, or keys such as `headers.api`
    parts: Parts | None

    def applies(self, rules: Rules) -> bool:
        needed = [need.partition(".") for need in self.needs]
        return all((section := getattr(rules, name)) and (not key or getattr(section, key)) for name, _, key in needed)

    def number_of_parts(self, rules: Rules) -> int:
        return len(self.parts(rules)) if self.parts else 1

    def run(self, inventory: Inventory, part: int) -> Iterable[Finding]:
        return self.function(inventory, self.parts(inventory.rules)[part]) if self.parts else self.function(inventory)


CHECKS: dict[str, Check] = {}


def check(rules: str, needs: str = "", parts: Parts | None = None) -> Callable[[F], F]:
    def register(function: F) -> F:
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        CHECKS[name] = Check(function, rules.split(), needs.split(), parts)
        return function

    return register


def batches(_: Rules) -> range:
    return range(BATCHES)
