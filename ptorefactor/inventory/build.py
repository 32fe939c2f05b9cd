"""What one build of a backend sees, once the preprocessor has run from the entry header."""

from bisect import bisect_right
from typing import NamedTuple

from msgspec import Struct

from ptorefactor.inventory.skeletons import Spot
from ptorefactor.syntax.base import DEEPEST, Signature
from ptorefactor.syntax.cpp import macros
from ptorefactor.syntax.cpp.flow import Taken


class Body(NamedTuple):
    """A definition that a build has, or may have."""

    spot: Spot
    stub: bool
    is_sure: bool
    signature: Signature | None


class Visit(Struct, array_like=True, gc=False):
    """One pass through a file. From each rank on, its text is taken or not."""

    ranks: list[int]
    taken: list[Taken]


class Build(Struct, array_like=True):
    """Under a condition that cannot be told, text counts as possible: it proves neither presence nor absence."""

    suffix: str
    visits: dict[str, list[Visit]] = {}
    macros: dict[str, str] = {}  # with those that were undefined again, since code is expanded at the end
    aliases: dict[str, Body] = {}  # the macros that are named like an implementation
    defined: dict[str, list[Body]] = {}
    prototypes: dict[str, list[Signature]] = {}
    entrances: list[tuple[Spot, str, str]] = []  # each sure include of an internal header: its text, and that header
    complete: bool = True

    def takes(self, path: str, rank: int = 0) -> Taken:
        found: Taken = False
        for visit in self.visits.get(path, ()):
            if taken := visit.taken[bisect_right(visit.ranks, rank) - 1]:
                return True
            if taken is None:
                found = None
        return found

    def behind(self, function: str) -> str:
        """The function that a name stands for, through any `#define`."""
        for _ in range(DEEPEST):
            if function not in self.macros:
                break
            function = "".join(macros.parse(self.macros[function])[2])
        return function

    def bodies(self, function: str) -> list[Body]:
        """Where a function is defined. An alias for an ordinary function is taken on trust."""
        real = self.behind(function)
        if function in self.aliases and not real.endswith(self.suffix):
            return [self.aliases[function]]
        return self.defined.get(real, [])
