"""What each backend implements."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.inventory import skeletons
from ptorefactor.inventory.build import Body, Build
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.preprocessor import preprocessed
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.inventory.skeletons import Spot
from ptorefactor.inventory.sources import headers_of


class Overload(Struct, array_like=True, gc=False):
    """An intrinsic's declaration, as a build meets it."""

    name: str
    spot: Spot
    calls: list[tuple[str, int]]  # the name of each implementation that it calls, with the call's rank


def builds(inventory: Inventory, backend: str) -> list[Build]:
    return [preprocessed(inventory, defines) for defines in headers_of(inventory).backends[backend].builds]


def all_builds(inventory: Inventory) -> list[Build]:
    return [build for backend in headers_of(inventory).backends for build in builds(inventory, backend)]


@kept
def is_wired(inventory: Inventory, backend: str) -> bool:
    """Whether the backend's builds reach a header of its own, and could read all that they reach."""
    own = globs.pattern(headers_of(inventory).backends[backend].folders or ["**"]).fullmatch
    found = builds(inventory, backend)
    is_read = inventory.has_entries(headers_of(inventory).api) and all(build.complete for build in found)
    return is_read and any(own(path) for build in found for path in build.visits)


@shared
def declarations(inventory: Inventory) -> dict[Key, list[Entry]]:
    """Each intrinsic's overloads, in the real header and in those that stand in for it."""
    headers = headers_of(inventory)
    found: defaultdict[Key, list[Entry]] = defaultdict(list)
    for surface in (headers.api, *headers.stand_ins):
        for key, entries in inventory.by_key(surface).items():
            found[key] += entries
    return dict(found)


@kept
def overloads(inventory: Inventory) -> dict[Key, list[Overload]]:
    """The `declarations`, in the same order."""
    return {key: [_overload(inventory, entry) for entry in entries] for key, entries in declarations(inventory).items()}


def _overload(inventory: Inventory, entry: Entry) -> Overload:
    calls = [(cell.text, skeletons.spot(inventory, entry.path, cell.start).rank) for cell in entry.item.cells]
    return Overload(entry.name, skeletons.spot(inventory, entry.path, entry.start), calls)


@shared
def _ambiguous(inventory: Inventory) -> set[str]:
    """The names that may belong to intrinsics of two namespaces."""
    times, api = Counter(name for _, name in overloads(inventory)), headers_of(inventory).api
    return {name for name in times if times[name] > 1 or inventory.may_hold(api, name)}


def bodies(inventory: Inventory, build: Build, key: Key, function: str) -> list[Body]:
    """The definitions that an intrinsic reaches. Those of its namesake in another namespace do not count."""
    found = build.bodies(function)
    if found and key[1] in _ambiguous(inventory):
        return [body for body in found if inventory.namespace_of(body.spot.path) == key[0]]
    return found


@kept
def implemented(inventory: Inventory, backend: str) -> dict[Key, Body]:
    """The intrinsics that the backend declares and defines, or may, each with one definition: a sure one if any is."""
    found: dict[Key, Body] = {}
    for build in builds(inventory, backend):
        for key, declared in overloads(inventory).items():
            for body in _reached(inventory, build, key, declared):
                if not body.stub and (key not in found or body.is_sure > found[key].is_sure):
                    found[key] = body._replace(signature=None)
    return found


def _reached(inventory: Inventory, build: Build, key: Key, declared: list[Overload]) -> Iterator[Body]:
    live = [each for each in declared if build.takes(*each.spot) is not False]
    calls = [(name, each.spot.path, rank) for each in live for name, rank in each.calls]
    if live and not calls:  # it forwards to another intrinsic, which calls this
        calls = [(live[0].name, *live[0].spot)]
    for name, path, rank in calls:
        if (taken := build.takes(path, rank)) is not False:
            for body in bodies(inventory, build, key, name + build.suffix):
                yield body if taken else body._replace(is_sure=False)
