"""One row of the table that decides."""

from collections.abc import Callable
from typing import Generic, TypeVar

from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Mode, Verdict

T = TypeVar("T")
Test = Callable[[T, Evidence], object]

CHANGE, KEEP, ASK = Verdict
NAMES = (Mode.NAME, Mode.CASE)
IDENTIFIERS = (Mode.EXACT, Mode.SYMBOL)
RETIRED = (Mode.RETIRED,)
LIVE = (*NAMES, *IDENTIFIERS)
ALL = (*LIVE, *RETIRED)


class Rule(Generic[T]):
    """It has the name of its test. If it has no verdict of its own, the test returns one."""

    def __init__(self, test: Test[T], verdict: Verdict | None, modes: tuple[Mode, ...], reason: str) -> None:
        self.name = test.__name__.replace("_", "-")
        self.test = test
        self.verdict = verdict
        self.modes = modes
        self.reason = reason


class Rules(list[Rule[T]]):
    def rule(self, verdict: Verdict | None, modes: tuple[Mode, ...], reason: str) -> Callable[[Test[T]], Test[T]]:
        def register(test: Test[T]) -> Test[T]:
            self.append(Rule(test, verdict, modes, reason))
            return test

        return register
