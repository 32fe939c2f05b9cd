"""Two ways not to compute a thing twice: `shared` within one run, and `kept` from one run to the next."""

import json
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from msgspec import msgpack

if TYPE_CHECKING:
    from ptorefactor.inventory.core import Inventory

P = ParamSpec("P")
T = TypeVar("T")
Computation = Callable[Concatenate["Inventory", P], T]

_KEPT: dict[str, Callable[..., object]] = {}


def shared(function: Computation[P, T]) -> Computation[P, T]:
    """Compute once for each inventory, and charge every caller with the files that it took."""

    @wraps(function)
    def once(inventory: "Inventory", /, *arguments: P.args, **_: P.kwargs) -> T:
        key = (function, arguments)
        if key not in inventory.memo:
            with inventory.snapshot.traced() as trace:
                inventory.memo[key] = function(inventory, *arguments, **_), trace
        value: T
        value, trace = inventory.memo[key]
        inventory.snapshot.trace.include(trace)
        return value

    return once


def kept(function: Computation[P, T]) -> Computation[P, T]:
    """As `shared`, and while checks run, stored until something that it took changes.

    Its callers depend on its value alone, so a value with no offsets in it spares them most edits. The arguments are
    strings or numbers. The value is stored by the type that the function is annotated to return.
    """
    name = f"{function.__module__.removeprefix('ptorefactor.')}.{function.__name__}"

    @shared
    @wraps(function)
    def recalled(inventory: "Inventory", /, *arguments: P.args, **_: P.kwargs) -> T:
        results, caller = inventory.results, inventory.snapshot.trace
        if not results:
            return function(inventory, *arguments, **_)
        key = json.dumps([name, *arguments])
        value: T
        if (result := results.get(key)) and (encoded := results.value(result)):
            value = msgpack.decode(encoded, type=function.__annotations__["return"])
        else:
            with inventory.snapshot.traced() as trace:
                value = function(inventory, *arguments, **_)
            if not (result := results.put(key, f"values of {name}", value, trace)):
                caller.include(trace)
                return value
        caller.results[key] = result.digest
        caller.failures.update(result.failures)
        return value

    _KEPT[name] = recalled
    return recalled


def renew(inventory: "Inventory", key: str) -> None:
    """Make the call that a key stands for, on nobody's account. The function's module must have been imported."""
    name, *arguments = json.loads(key)
    with inventory.snapshot.traced():
        _KEPT[name](inventory, *arguments)
