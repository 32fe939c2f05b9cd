"""Computes what several checks need only once."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

if TYPE_CHECKING:
    from ptorefactor.inventory.core import Inventory

P = ParamSpec("P")
T = TypeVar("T")


def shared(function: Callable[Concatenate["Inventory", P], T]) -> Callable[Concatenate["Inventory", P], T]:
    """Compute once for each inventory, and charge every caller with the files that it took."""

    @wraps(function)
    def once(inventory: "Inventory", /, *arguments: P.args, **_: P.kwargs) -> T:
        key = (function, arguments)
        if key not in inventory.memo:
            with inventory.facts.traced() as trace:
                inventory.memo[key] = function(inventory, *arguments, **_), trace
        inventory.facts.depend_on(inventory.memo[key][1])
        value: T = inventory.memo[key][0]
        return value

    return once
