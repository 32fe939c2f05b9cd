"""Two instructions of one name, in different namespaces: which is meant where."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from ptorefactor.base import names
from ptorefactor.syntax.base import decode, line_span
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.model import Use
from ptorefactor.usages.scan import Scan
from ptorefactor.usages.scopes import scope_of

_OPENED = re.compile(rb"using\s+namespace\s+([\w:]+)")


class Namesakes:
    def __init__(self, scan: Scan, uses: list[Use]) -> None:
        self._scan = scan
        self._inventory = scan.inventory
        self._default = scan.inventory.rules.names.namespace
        self._uses = uses

    def meant(self, use: Use) -> str | None:
        """The namespace of a use, or None if nothing shows it and its file speaks of more than the default one."""
        return self._meant.get(use, self._default)

    @cached_property
    def _meant(self) -> dict[Use, str | None]:
        texts: defaultdict[Text, dict[Use, str | None]] = defaultdict(dict)
        for use in self._uses:
            texts[use.text][use] = self._shown(use)
        found: dict[Use, str | None] = {}
        for text, shown in texts.items():
            opened = {self._inventory.namespace_of(decode(name)) for name in _OPENED.findall(text.code)}
            mentioned = self._namespaces_in(text.data) if text.language == "prose" else set()
            is_mixed = {*shown.values(), *opened, *mentioned} - {None, self._default}
            found |= {use: namespace or (None if is_mixed else self._default) for use, namespace in shown.items()}
        return found

    def _shown(self, use: Use) -> str | None:
        """The namespace that the qualifier, the entry, the path, the line, or the other names on it show."""
        if scope_of(use) == self._default:
            return self._default
        start, end = line_span(use.text.data, use.start)
        for entry in self._inventory.entries_of(use.path) if use.text.kind == "content" else ():
            if start <= entry.start < end and entry.key[1] == self._scan.name:
                return entry.key[0]
        line = use.text.data[start:end]
        if named := {self._inventory.namespace_of(text) for text in (use.path, decode(line))} - {self._default}:
            return min(named)
        if use.before(1) == b"/" or names.fold(use.spelled) in names.fold(use.path):
            return self._default
        neighbours = self._namespaces_in(line) if use.text.language == "prose" else set()
        return neighbours.pop() if len(neighbours) == 1 else None

    def _namespaces_in(self, data: bytes) -> set[str]:
        words = {names.fold(decode(word)) for word in set(re.findall(rb"\w+", data))}
        return {self._homes[word] for word in words & self._homes.keys()}

    @cached_property
    def _homes(self) -> dict[str, str]:
        """The namespace of each name that has only one."""
        keys = self._inventory.instructions()
        times = Counter(name for _, name in keys)
        return {name: namespace for namespace, name in keys if times[name] == 1}
