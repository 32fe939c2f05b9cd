"""What belongs to one instruction: its own files, and its entries in shared ones."""

from collections import defaultdict

from ptorefactor.base.errors import Refusal
from ptorefactor.inventory import suites
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.usages.model import Fit, Use
from ptorefactor.usages.rewrite import changing


class Footprint:
    def __init__(self, inventory: Inventory, keys: list[Key], uses: list[Use], more_tests: bool = False) -> None:
        """With `more_tests`, tests that have the name among other words, such as `tadd_large`, belong too."""
        surfaces = inventory.rules.surfaces
        self._tests = _tests_named(inventory, uses) if more_tests and inventory.rules.tests else {}
        self.changing: defaultdict[str, list[Use]] = defaultdict(list)
        misspelt = [use for use in uses if use.fit is Fit.MISSPELT and use.token in self._tests.values()]
        for use in (*changing(uses), *misspelt):
            if not use.is_name:
                self.changing[use.path].append(use)
        self._starts = {(use.path, use.start) for uses in self.changing.values() for use in uses}
        self.units = [
            entry
            for name, spec in surfaces.items()
            if spec.read == "path"
            for entry in inventory.entries(name)
            if entry.key in keys or entry.path in self._tests
        ]
        self.files = _files_of(inventory, self.units)
        self.entries = [
            entry
            for name, spec in surfaces.items()
            if spec.read != "path"
            for entry in inventory.entries_in(name, inventory.among(name, self.changing))
            if not spec.parallel_to and self._belongs(inventory, keys, entry)
        ]
        for name, spec in surfaces.items():
            if spec.parallel_to and any(entry.surface == spec.parallel_to for entry in self.entries):
                if len(inventory.entries(name)) != len(inventory.entries(spec.parallel_to)):
                    raise Refusal(f"{name} is out of step with {spec.parallel_to}, which it follows by position.")
                self.entries += [entry for entry in inventory.entries(name) if entry.key in keys]

    def keep(self, inventory: Inventory, wanted: list[Entry]) -> None:
        ids = set(map(id, wanted))
        self.units = [entry for entry in self.units if id(entry) in ids]
        self.entries = [entry for entry in self.entries if id(entry) in ids]
        self.files = _files_of(inventory, self.units)

    def _belongs(self, inventory: Inventory, keys: list[Key], entry: Entry) -> bool:
        if not any((entry.path, entry.start + offset) in self._starts for offset in range(len(entry.name))):
            return False
        if entry.name in self._tests.values() and inventory.rules.surfaces[entry.surface].read in (
            "cmake-list",
            "runs",
        ):
            return True
        # An enumerator may be the name with a suffix.
        is_variant = inventory.rules.surfaces[entry.surface].exact and entry.name.upper().startswith(
            f"{inventory.name(keys[0]).upper()}_"
        )
        return entry.key in keys or (is_variant and entry.key[0] in {key[0] for key in keys})

    def registrations(self, inventory: Inventory) -> list[Entry]:
        """The entries in shared files, each once."""
        shared = [
            each
            for each in self.entries
            if each.path not in self.files
            and inventory.rules.surfaces[each.surface].role != "use"
            and "embedded" not in each.item.fields
        ]
        return list({(each.path, each.item.unit): each for each in reversed(shared)}.values())[::-1]

    def covers(self, entries: list[Entry], use: Use) -> bool:
        if use.text.path in self.files:
            return True
        return any(
            each.path == use.text.path and each.item.unit[0] <= use.start < each.item.unit[1] for each in entries
        )


def _files_of(inventory: Inventory, units: list[Entry]) -> set[str]:
    return {path for entry in units for path in inventory.snapshot.under(entry.path) or [entry.path]}


def _tests_named(inventory: Inventory, uses: list[Use]) -> dict[str, str]:
    """Each test's folder, with its name, if that starts with the instruction's. One that calls it may misspell it."""
    named = {use.path for use in changing(uses) if use.is_name and use.start == 0}
    calling = {use.path.rpartition("/")[0] for use in changing(uses) if use.is_code}
    named |= calling & {use.path for use in uses if use.is_name and use.is_bare and use.fit is Fit.MISSPELT}
    cases = {f"{suite.folder}/{name}": name for suite in suites.suites(inventory).values() for name in suite.cases}
    return {folder: name for folder, name in cases.items() if folder in named}
