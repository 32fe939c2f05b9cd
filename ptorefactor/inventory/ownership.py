"""Which backend a file or an entry is for."""

from ptorefactor.base import globs
from ptorefactor.inventory import backends, skeletons, suites
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.reuse import shared
from ptorefactor.inventory.sources import headers_of


def owners(inventory: Inventory, path: str) -> set[str]:
    """The backends that have a path among their folders or suites, or give their name to a folder above it."""
    known = headers_of(inventory).backends
    found = {name for name, backend in known.items() if name in path.split("/") or globs.matches(path, backend.folders)}
    tested = inventory.rules.tests.backends if inventory.rules.tests else {}
    return found | {name for folder, name in tested.items() if f"{path}/".startswith(f"{folder}/")}


def of_file(inventory: Inventory, path: str, offset: int = 0) -> set[str]:
    """The backends whose builds take a place in the library, or else those that own its file.

    There are none for what all of them share.
    """
    known = headers_of(inventory).backends
    spot = skeletons.spot(inventory, path, offset)
    taking = {
        name for name in known if any(build.takes(*spot) is not False for build in backends.builds(inventory, name))
    }
    own = owners(inventory, path)
    return set() if taking == set(known) else taking | (set() if offset and taking else own)


def of_entry(inventory: Inventory, entry: Entry) -> set[str]:
    if entry.surface == headers_of(inventory).api:
        return set()
    if suite := suite_run_by(inventory, entry):
        return owners(inventory, suite)
    return of_file(inventory, entry.path, entry.start)


def suite_run_by(inventory: Inventory, entry: Entry) -> str | None:
    return _suites_run(inventory).get((entry.path, entry.item.start))


@shared
def _suites_run(inventory: Inventory) -> dict[tuple[str, int], str]:
    runs = suites.scripted_runs(inventory) if inventory.rules.tests else []
    return {(run.path, run.written.start): run.suite for run in runs}
