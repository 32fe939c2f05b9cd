"""What the repository shows about each file's tie to a name. The rules of the table ask it; it decides nothing."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from ptorefactor.base import names
from ptorefactor.base.paths import lineage
from ptorefactor.inventory.core import Inventory
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.model import Fit, Ground, Mode, Symbol, Use
from ptorefactor.usages.namesakes import Namesakes
from ptorefactor.usages.public import Public
from ptorefactor.usages.scan import Scan
from ptorefactor.usages.scopes import Scopes

_NAMING = (Fit.WORDS, Fit.SPLIT, Fit.PASTED)
_OPENS_QUOTE, _CLOSES_QUOTE = (b"`", b'"', b"'", b"/", b"[", b"="), (b"`", b"/", b"(")


def is_set_off(use: Use) -> bool:
    """Whether a word stands apart from running text: in quotes, in a path, in a build file, or alone on its line."""
    before, after = use.before(40), use.after(8)
    is_alone = not before.strip(b" \t#") and not after.strip()
    return before[-1:] in _OPENS_QUOTE or after[:1] in _CLOSES_QUOTE or is_alone or use.text.language == "cmake"


class Evidence:
    """`described` is the repository whose rules and instructions count. Only a migration reads another one."""

    def __init__(self, scan: Scan, described: Inventory, renamed: Collection[str] = ()) -> None:
        self.scan = scan
        self.target = scan.target
        self.described = described
        self.rules = described.rules
        self.suffix = self.rules.headers.suffix if self.rules.headers else ""
        self.renames_family = bool(scan.family) and scan.family <= set(renamed)
        self.taken: set[str] = set()  # identifiers that exist, and that a spelling of the new name would repeat
        self.live = [use for use in scan.uses if use.ground is Ground.LIVE and use.fit not in (Fit.INSIDE, Fit.LONGER)]
        self.scopes = Scopes(scan.inventory, self.live)
        self.namesakes = Namesakes(scan, self.live)
        self.public = Public(self)
        self._written = [use for use in self.live if use.text.kind == "content" and use.fit in _NAMING]
        self._named = [use for use in scan.uses if use.is_name]
        self._forms = [_form(pattern) for pattern in self._declared_forms()]
        self._owned: dict[str, bool] = {}
        self._listing: dict[Text, bool] = {}

    def _declared_forms(self) -> list[str]:
        rename = self.rules.rename
        return [*rename.contexts, *(rf"\b{re.escape(qualifier)}\." for qualifier in rename.qualifiers)]

    def is_in_form(self, use: Use) -> bool:
        """Whether the text around a use has a form in which, by the rules, only a name stands."""
        if use.text.kind != "content" or not use.is_bare:
            return False
        before = f"{use.path}:".encode(errors="replace") + use.before()
        return any(lead.search(before) and trail.match(use.after()) for lead, trail in self._forms)

    def is_entry(self, use: Use) -> bool:
        if use.is_name:
            return use.path in self._entry_paths
        return use.text.kind == "content" and use.start in self.scan.inventory.entry_starts(use.path, self.scan.name)

    @cached_property
    def _entry_paths(self) -> set[str]:
        inventory, snapshot = self.scan.inventory, self.scan.inventory.snapshot
        paths = [path for use in self._named for path in (use.path, *snapshot.under(use.path)[:1])]
        surfaces = [name for name, spec in self.rules.surfaces.items() if spec.read == "path"]
        entries = (entry for name in surfaces for entry in inventory.entries_in(name, inventory.among(name, paths)))
        return {entry.path for entry in entries if names.fold(entry.name) == self.scan.name}

    @cached_property
    def callers(self) -> set[str]:
        """The files that call or define the name."""
        return {use.path for use in self._written if use.fit is Fit.PASTED or self._is_call(use)}

    def _is_call(self, use: Use) -> bool:
        is_name = use.spelled.isupper() and use.token in (use.spelled, use.spelled + self.suffix)
        return is_name and (use.text.language != "cpp" or use.after(20).lstrip()[:1] in (b"(", b"<", b",", b")"))

    @cached_property
    def naming(self) -> set[str]:
        """The files that have the name beyond doubt."""
        found = self.callers | {use.path for use in self._written if use.is_strong}
        return found | {use.path for use in self._written if use.path not in found and self.is_in_form(use)}

    @cached_property
    def _own(self) -> set[str]:
        """The files and folders that are named after the name, and are about it."""
        own = set(self._entry_paths)
        calling, naming = ({part for path in files for part in lineage(path)} for files in (self.callers, self.naming))
        for use in self._named:
            is_exact = use.fit is Fit.WORDS and use.start == 0 and use.text.data[use.end : use.end + 1] in (b"", b".")
            real = self.scan.inventory.snapshot.resolve(use.path)
            if use.fit in (Fit.WORDS, Fit.GLUED) and real in (naming if is_exact else calling):
                own.add(use.path)
        return own

    def is_own(self, path: str) -> bool:
        if path not in self._owned:
            self._owned[path] = not self._own.isdisjoint(lineage(path))
        return self._owned[path]

    def is_tied(self, path: str) -> bool:
        return path in self.naming or self.is_own(path)

    @cached_property
    def _kin(self) -> set[str]:
        """A path whose name only runs on from ours is kin if it has a longer name in it."""
        words = [use for use in self.scan.uses if use.fit is Fit.LONGER and names.starts_word(use.text.data, use.start)]
        longer = {part for path in {use.path for use in words} for part in lineage(path)}
        named = [use for use in self._named if use.start == 0 and not use.stem]
        return {use.path for use in named if use.fit is not Fit.GLUED or use.path in longer} - self._own

    def is_kin(self, path: str) -> bool:
        """Whether a file belongs to a longer name or a helper whose name begins with ours."""
        return not self.is_own(path) and not self._kin.isdisjoint(lineage(path))

    @cached_property
    def is_one_word(self) -> bool:
        """Whether the name, past its prefix, is letters that no CamelCase in the repository cuts in two."""
        if self.target.mode is Mode.SYMBOL:
            return self.target.old.isalpha() and len(names.words(self.target.old)) == 1
        prefix = self.rules.names.prefix
        mixed = {names.stem(use.spelled, prefix) for use in self._written if use.spelled.isalpha()}
        return self.target.old.isalpha() and all(len(names.words(spelled)) <= 1 for spelled in mixed)

    @property
    def is_plain_word(self) -> bool:
        """Whether not even a prefix tells the name from a word."""
        return self.is_one_word and (self.target.mode is Mode.SYMBOL or not self.rules.names.prefix)

    @cached_property
    def is_ordinary(self) -> bool:
        """Whether running text that has nothing to do with the name has the word."""
        loose = [use for use in self._written if use.is_bare and not self.is_tied(use.path) and not use.is_code]
        return any(not self.is_among_names(use) and not self.lists_names(use) for use in loose)

    @cached_property
    def _other_names(self) -> re.Pattern[bytes]:
        others = [re.escape(name.lower()) for folded, name in self.scan.known.items() if folded != self.scan.name]
        return re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(others) or '(?!)'})(?![A-Za-z0-9])".encode())

    def is_among_names(self, use: Use) -> bool:
        """Whether the line has other names in lower case too."""
        return use.text.kind == "content" and self._other_names.search(use.before() + b" " + use.after()) is not None

    def lists_names(self, use: Use) -> bool:
        """Whether a use stands apart in a text that has other names in lower case too, as a list of tests does."""
        if use.is_bare and not is_set_off(use):
            return False
        if use.text not in self._listing:
            self._listing[use.text] = self._other_names.search(use.text.data) is not None
        return self._listing[use.text]

    def owners(self, symbol: Symbol) -> set[str]:
        """The names whose implementations use a symbol."""
        found = set()
        for use in symbol.uses:
            if use.text.language == "cpp" and use.is_code and self.is_own(use.path):
                found.add(self.scan.name)
            elif use.text.language == "cpp" and use.is_code and self.suffix:
                heads = re.findall(rb"(\w+)%b\s*\(" % self.suffix.encode(), use.text.code[: use.start])
                found.update(names.fold(head.decode()) for head in heads[-1:])
        return found

    def holds_uses(self, use: Use) -> bool:
        """Whether a path lies in a folder that is named by the stem alone, and has the name in its files."""
        folders = [
            part for part in lineage(use.path) if names.fold(posixpath.basename(part)) == names.fold(use.spelled)
        ]
        return bool(folders) and any(path.startswith(f"{folders[0]}/") for path in self.naming)

    @cached_property
    def twin_spellings(self) -> set[str]:
        """Where tfoo_bar and tfoobar lie side by side, the spelling without the underscore."""
        named = [use for use in self._named if use.fit is Fit.WORDS]
        regular = {names.fold(use.path) for use in named if "_" in use.spelled}
        return {use.spelled for use in named if use.spelled.isalnum() and names.fold(use.path) in regular}


def _form(pattern: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    """What must end before the name, and what must start after it."""
    lead, _, trail = pattern.encode().partition(b"{name}")
    return re.compile(rb"(?:%b)\Z" % lead if lead else b""), re.compile(trail)
