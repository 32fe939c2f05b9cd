"""What each backend implements."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ptorefactor.base import globs
from ptorefactor.inventory.build import Body, Build
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.inventory.reuse import shared
from ptorefactor.inventory.sources import headers_of


@shared
def builds(inventory: Inventory, backend: str) -> list[Build]:
    found = [Build(inventory, defines) for defines in headers_of(inventory).backends[backend].builds]
    for build in found:
        inventory.facts.trace.failures.update(build.failures)
    return found


def all_builds(inventory: Inventory) -> list[Build]:
    return [build for backend in headers_of(inventory).backends for build in builds(inventory, backend)]


@shared
def is_wired(inventory: Inventory, backend: str) -> bool:
    """Whether the backend's builds reach a header of its own, and could read all that they reach."""
    own = globs.pattern(headers_of(inventory).backends[backend].folders or ["**"]).fullmatch
    found = builds(inventory, backend)
    is_read = bool(inventory.entries(headers_of(inventory).api)) and all(build.complete for build in found)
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


@shared
def _namesakes(inventory: Inventory) -> set[str]:
    return {name for name, times in Counter(name for _, name in declarations(inventory)).items() if times > 1}


def bodies(inventory: Inventory, build: Build, key: Key, function: str) -> list[Body]:
    """The definitions that an intrinsic reaches. Those of its namesake in another namespace do not count."""
    found = build.bodies(function)
    if key[1] in _namesakes(inventory) or inventory.may_hold(headers_of(inventory).api, key[1]):
        return [body for body in found if inventory.namespace_of(body.place.path) == key[0]]
    return found


@shared
def implemented(inventory: Inventory, backend: str) -> dict[Key, Body]:
    """The intrinsics that the backend declares and defines, or may, each with one definition: a sure one if any is."""
    found: dict[Key, Body] = {}
    for build in builds(inventory, backend):
        for key, overloads in declarations(inventory).items():
            for body in _reached(inventory, build, key, overloads):
                if not body.stub and (key not in found or body.is_sure > found[key].is_sure):
                    found[key] = body
    return found


def _reached(inventory: Inventory, build: Build, key: Key, overloads: list[Entry]) -> Iterator[Body]:
    live = [entry for entry in overloads if build.takes(entry.path, entry.start) is not False]
    calls = [(cell.text, entry.path, cell.start) for entry in live for cell in entry.item.cells]
    if live and not calls:  # it forwards to another intrinsic, which calls this
        calls = [(live[0].name, live[0].path, live[0].start)]
    for name, path, offset in calls:
        if (taken := build.takes(path, offset)) is not False:
            for body in bodies(inventory, build, key, name + headers_of(inventory).suffix):
                yield body if taken else body._replace(is_sure=False)
