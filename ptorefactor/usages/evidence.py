"""What the repository shows about each file's tie to an instruction."""

import re
from collections import defaultdict
from functools import cached_property

from ptorefactor.base import names
from ptorefactor.base.paths import lineage
from ptorefactor.inventory.core import Inventory
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.occurrences import Occurrence, Scanner


def is_strong(occurrence: Occurrence) -> bool:
    """TFOO and TFoo are never plain words; tfoo, Tfoo and tFoo may be."""
    spelled = occurrence.spelled
    return spelled[0].isupper() and not spelled[1:].islower()


class Evidence:
    def __init__(self, inventory: Inventory, scanner: Scanner, found: list[Occurrence]) -> None:
        self._inventory = inventory
        self._scanner = scanner
        self._qualifiers = tuple(f"{each}.".encode() for each in inventory.rules.rename.qualifiers)
        self.suffix = inventory.rules.headers.suffix if inventory.rules.headers else ""
        written = [each for each in found if each.text.kind == "content" and each.shape in ("clean", "split", "pasted")]
        # Files that call or define the instruction, and files that name it beyond doubt.
        self.using = {each.text.path for each in written if self._is_call(each)}
        self.using |= {each.text.path for each in written if each.shape == "pasted"}
        self.naming = self.using | {each.text.path for each in written if is_strong(each) or self.is_qualified(each)}
        self._own = self._own_units([each for each in found if each.text.kind == "name"])
        self._kin = {
            each.text.path for each in found if each.text.kind == "name" and each.start == 0 and not each.stem
        } - self._own
        self._cache: dict[str, bool] = {}
        self.by_token: defaultdict[str, list[Occurrence]] = defaultdict(list)
        for each in found:
            self.by_token[each.token].append(each)

    def _is_call(self, use: Occurrence) -> bool:
        is_name = use.spelled.isupper() and use.token in (use.spelled, use.spelled + self.suffix)
        return is_name and (use.text.language != "cpp" or use.after(20).lstrip()[:1] in (b"(", b"<", b",", b")"))

    def _own_units(self, named: list[Occurrence]) -> set[str]:
        """Files and folders that are named after the instruction, and are about it."""
        snapshot, key = self._inventory.snapshot, self._scanner.name
        surfaces = [name for name, spec in self._inventory.rules.surfaces.items() if spec.read == "path"]
        paths = [path for each in named for path in (each.text.path, *snapshot.under(each.text.path)[:1])]
        own = {
            entry.path
            for surface in surfaces
            for entry in self._inventory.entries_in(surface, self._inventory.among(surface, paths))
            if entry.key[1] == key
        }
        using, naming = ({folder for path in files for folder in lineage(path)} for files in (self.using, self.naming))
        for each in named:
            real = snapshot.resolve(each.text.path)
            is_exact = (
                each.shape == "clean" and each.start == 0 and each.text.data[each.end : each.end + 1] in (b"", b".")
            )
            if real in (naming if is_exact else using) and each.shape in ("clean", "glued"):
                own.add(each.text.path)
        return own

    def is_own(self, path: str) -> bool:
        if path not in self._cache:
            self._cache[path] = not self._own.isdisjoint(lineage(path))
        return self._cache[path]

    def is_kin(self, path: str) -> bool:
        """Whether a file belongs to a longer instruction or a helper whose name begins with ours."""
        return not self.is_own(path) and not self._kin.isdisjoint(lineage(path))

    def is_tied(self, path: str) -> bool:
        return path in self.naming or self.is_own(path)

    def is_qualified(self, occurrence: Occurrence) -> bool:
        return bool(self._qualifiers) and occurrence.before(40).endswith(self._qualifiers)

    @cached_property
    def _others(self) -> re.Pattern[bytes]:
        others = [name.lower() for name in self._inventory.known_names() if names.fold(name) != self._scanner.name]
        return re.compile(
            rb"(?<![A-Za-z0-9])(?:%b)(?![A-Za-z0-9])" % "|".join(map(re.escape, others or ["\0"])).encode()
        )

    def is_among_others(self, use: Occurrence) -> bool:
        """Whether the line names other instructions in lower case too."""
        return self._others.search(use.before() + b" " + use.after()) is not None

    def lists_instructions(self, text: Text) -> bool:
        """Whether a text names other instructions in lower case too, as a list of tests does."""
        if (key := f"\0{text.path}") not in self._cache:
            self._cache[key] = self._others.search(text.data) is not None
        return self._cache[key]
