"""What belongs to one instruction: its own files, and its entries in shared ones."""

from collections import defaultdict

from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.usages.model import Use
from ptorefactor.usages.rewrite import changing


class Footprint:
    def __init__(self, inventory: Inventory, keys: list[Key], uses: list[Use]) -> None:
        snapshot, surfaces = inventory.snapshot, inventory.rules.surfaces
        self.changing: defaultdict[str, list[Use]] = defaultdict(list)
        for use in changing(uses):
            if not use.is_name:
                self.changing[use.path].append(use)
        self._starts = {(use.path, use.start) for uses in self.changing.values() for use in uses}
        self.units = [
            entry
            for name, spec in surfaces.items()
            if spec.read == "path"
            for entry in inventory.entries(name)
            if entry.key in keys
        ]
        self.files = {path for entry in self.units for path in snapshot.under(entry.path) or [entry.path]}
        self.entries = [
            entry
            for name, spec in surfaces.items()
            if spec.read != "path"
            for entry in inventory.entries_in(name, inventory.among(name, self.changing))
            if self._belongs(inventory, keys, entry)
        ]

    def _belongs(self, inventory: Inventory, keys: list[Key], entry: Entry) -> bool:
        if not any((entry.path, entry.start + offset) in self._starts for offset in range(len(entry.name))):
            return False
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
