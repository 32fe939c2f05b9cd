"""Instruction x surface: every entry, with its byte span."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base import globs, names
from ptorefactor.base.findings import Place
from ptorefactor.inventory import readers
from ptorefactor.inventory.includes import Includes
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.rules.schema import Loaded, Surface
from ptorefactor.state.ledger import Ledger
from ptorefactor.syntax.base import Item, decode, salvaged
from ptorefactor.syntax.cpp import lexer, source
from ptorefactor.syntax.cpp.flow import Directive
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.facts import Facts, Reader
from ptorefactor.tree.results import Results
from ptorefactor.tree.snapshot import Head, Snapshot
from ptorefactor.tree.trace import Trace

Key = tuple[str, str]  # namespace and folded name


class Entry(Struct, gc=False):
    name: str  # as it is spelled there
    key: Key
    surface: str
    path: str
    start: int
    item: Item

    @property
    def place(self) -> Place:
        return Place(self.path, self.start)

    @property
    def content(self) -> list[str]:
        return [cell.text for cell in self.item.cells] + list(self.item.fields.values())

    @property
    def disabled(self) -> bool:
        return "disabled" in self.item.fields


class Inventory:
    def __init__(self, snapshot: Snapshot, loaded: Loaded, cache: Cache) -> None:
        self.snapshot = snapshot
        self.loaded = loaded
        self.rules = loaded.rules
        self.facts = Facts(snapshot, cache)
        self.ledger = Ledger.of(snapshot, cache)
        self.memo: dict[Hashable, tuple[Any, Trace]] = {}
        self.results: Results | None = None  # once checks have run
        self.fold: Callable[[str], str] = names.fold if self.rules.names.spellings == "all" else str
        self._namespaces = {name: re.compile(each) for name, each in self.rules.names.namespaces.items()}
        cache.capacity = max(cache.capacity, 2 * len(snapshot.modes))

    def of(self, snapshot: Snapshot) -> "Inventory":
        """The same rules on another tree."""
        return Inventory(snapshot, self.loaded, self.facts.cache)

    def namespace_of(self, text: str) -> str:
        """The namespace that a path, a scope or a line points to."""
        for name, pattern in self._namespaces.items():
            if pattern.search(text):
                return name
        return self.rules.names.namespace

    def qualified(self, key: Key, name: str = "") -> str:
        name = name or self.name(key)
        return name if key[0] == self.rules.names.namespace else f"{key[0]}::{name}"

    @shared
    def files(self, surface: str) -> list[str]:
        spec = self.rules.surfaces[surface]
        find = self.snapshot.matching if spec.read == "path" else self.snapshot.files
        return [*find(spec.files, spec.exclude), *sorted(self.included(surface) if spec.follow_includes else ())]

    def among(self, surface: str, paths: Iterable[str]) -> list[str]:
        """Those of `paths` that belong to a surface."""
        spec, paths = self.rules.surfaces[surface], sorted(paths)
        found = globs.select(paths, spec.files, spec.exclude)
        if spec.follow_includes and any(path.endswith(lexer.SUFFIXES) for path in paths):
            included = self.included(surface)
            found += [path for path in paths if path in included]
        return found if spec.read == "path" else list(filter(self.snapshot.is_file, found))

    @cached_property
    def includes(self) -> Includes:
        assert self.rules.headers, "only called when the rules describe headers"
        return Includes(self.snapshot, self.rules.headers)

    @kept
    def included(self, surface: str) -> dict[str, str]:
        """The headers with entries that a surface's own files include, each with the file that leads to it.

        The search stops at a backend's headers, and at a file that another surface names.
        """
        spec, headers = self.rules.surfaces[surface], self.rules.headers
        if not spec.follow_includes or not headers:
            return {}
        named = [glob for other in self.rules.surfaces.values() for glob in other.files if "*" not in glob]
        folders = [glob for backend in headers.backends.values() for glob in backend.folders]
        is_barrier = globs.pattern([*named, *folders, *spec.exclude]).fullmatch
        roots = {path: path for path in self.snapshot.files(spec.files, spec.exclude)}
        origins, pending = dict(roots), list(roots)
        while pending:
            read = self.facts.readable(Reader(source.includes, list[Directive]), pending)
            edges = [(path, target) for path, found in read.items() for target in self.includes.of(path, found)]
            new = {target: origins[path] for path, target in edges if target not in origins and not is_barrier(target)}
            origins |= new
            pending = list(new)
        others = [path for path in origins if path not in roots]
        with self.facts.forgiving():
            holders = {entry.path for entry in self.entries_in(surface, others)}
        return {path: origins[path] for path in others if path in holders}

    @shared
    def items(self, surface: str) -> dict[str, list[Item]]:
        return readers.items(self.facts, self.rules.surfaces[surface], self.rules, self.files(surface))

    @shared
    def entries(self, surface: str) -> list[Entry]:
        return self.entries_in(surface, self.files(surface))

    def entries_in(self, surface: str, paths: Iterable[str]) -> list[Entry]:
        spec = self.rules.surfaces[surface]
        if spec.read == "path":
            found = self._named_paths(surface, spec, paths)
        else:
            found = self._named_items(surface, spec, readers.items(self.facts, spec, self.rules, paths))
        ignored = globs.pattern(spec.ignore).fullmatch
        wanted = [entry for entry in found if not ignored(entry.name)]
        if spec.parallel_to:
            return self._named_by_position(wanted, self.entries(spec.parallel_to))
        may_be_bare = (
            self.rules.names.prefix.endswith(tuple(names.SEPARATORS)) and surface not in self.rules.names.source
        )
        return list(map(self._with_prefix, wanted)) if may_be_bare and wanted else wanted

    def _named_by_position(self, entries: list[Entry], leaders: list[Entry]) -> list[Entry]:
        """If the two differ in length, no position says anything."""
        if len(entries) != len(leaders):
            return entries
        return [
            replace(entry, name=leader.name, key=leader.key) for entry, leader in zip(entries, leaders, strict=True)
        ]

    def _with_prefix(self, entry: Entry) -> Entry:
        """An entry that is no name, but is one with the prefix, is that name."""
        name = self.rules.names.prefix + entry.name
        key, known = (entry.key[0], self.fold(name)), self.known()
        return replace(entry, name=name, key=key) if key in known and entry.key not in known else entry

    @shared
    def entries_of(self, path: str) -> list[Entry]:
        """The entries in one file's content, on any surface."""
        surfaces = [name for name, spec in self.rules.surfaces.items() if spec.read != "path" and not spec.optional]
        return [entry for surface in surfaces for entry in self.entries_in(surface, self.among(surface, [path]))]

    @shared
    def entry_starts(self, path: str, folded: str) -> set[int]:
        """Where one name's entries start in a file."""
        return {entry.start for entry in self.entries_of(path) if names.fold(entry.name) == folded}

    def _entry(self, surface: str, spec: Surface, path: str, item: Item, match: re.Match[str] | None) -> Entry:
        name, start = item.text, item.start
        if match:
            group = "name" if "name" in match.re.groupindex else "stem"
            name = match[group] if group == "name" else self.rules.names.prefix + match[group]
            start += match.start(group) if spec.read != "path" else 0
        namespace = spec.namespace or self.namespace_of(f"{path} {item.context} {item.text}")
        return Entry(name, (namespace, self.fold(name)), surface, path, start, item)

    def _named_paths(self, surface: str, spec: Surface, paths: Iterable[str]) -> Iterator[Entry]:
        """A match may stop at a folder, which is then the entry."""
        pattern = re.compile(spec.match or r"(?:.*/)?(?P<name>[^/.]+)[^/]*$")
        for path, match in {match[0]: match for match in map(pattern.match, paths) if match}.items():
            yield self._entry(surface, spec, path, Item("", 0, (0, 0)), match)

    def _named_items(self, surface: str, spec: Surface, files: dict[str, list[Item]]) -> Iterator[Entry]:
        pattern = re.compile(spec.match) if spec.match else None
        for path, items in files.items():
            for item in self._tests_run(items) if spec.read == "runs" else items:
                match = pattern.fullmatch(item.text) if pattern else None
                if item.text and not item.fields.get("computed") and (match or not pattern):
                    yield self._entry(surface, spec, path, item, match)

    def _tests_run(self, calls: list[Item]) -> Iterator[Item]:
        from ptorefactor.syntax.shell.options import option

        for call in calls:
            if self.rules.tests and (test := option(call, self.rules.tests.runners[call.text].test)):
                yield Item(test.text, test.start, call.unit, fields=call.fields, branch=call.branch)

    @shared
    def by_key(self, surface: str) -> dict[Key, list[Entry]]:
        found = defaultdict(list)
        for entry in self.entries(surface):
            if not entry.disabled:
                found[entry.key].append(entry)
        return dict(found)

    def main_file(self, surface: str) -> str:
        """The file that holds most of a surface's entries. The surface must have some."""
        return Counter(entry.path for entry in self.entries(surface)).most_common(1)[0][0]

    @kept
    def has_entries(self, surface: str) -> bool:
        return bool(self.entries(surface))

    @kept
    def whole(self, surface: str) -> bool:
        """Whether a surface was read in full. If not, its gaps prove nothing."""
        if self.rules.surfaces[surface].read != "path" and len(self.items(surface)) < len(self.files(surface)):
            return False
        return self.has_entries(surface)

    def may_hold(self, surface: str, name: str) -> bool:
        """Whether a name may be in a file of the surface that cannot be read. If so, its absence proves nothing."""
        texts = self._unread_texts(surface)
        stem = names.fold(names.stem(name, self.rules.names.prefix)) if texts else ""
        return any(text is None or stem in text for text in texts)

    @kept
    def _unread_texts(self, surface: str) -> list[str | None]:
        if self.rules.surfaces[surface].read == "path":
            return []
        unread = [self.snapshot.read(path) for path in self.files(surface) if path not in self.items(surface)]
        return [None if isinstance(data, Head) else names.fold(decode(salvaged(data))) for data in unread]

    @shared
    def instructions(self) -> dict[Key, Entry]:
        """Every instruction, with its entry on the first naming surface that has it."""
        found: dict[Key, Entry] = {}
        for surface in self.rules.names.source:
            for key, entries in self.by_key(surface).items():
                found.setdefault(key, entries[0])
        return found

    @kept
    def known(self) -> dict[Key, str]:
        """The name of every instruction. Unlike their entries, these outlast most edits."""
        return {key: entry.name for key, entry in self.instructions().items()}

    def name(self, key: Key) -> str:
        return self.known().get(key, key[1])

    def known_names(self) -> set[str]:
        return set(self.known().values())

    @shared
    def original(self) -> Callable[[str], str]:
        before_renames = self.ledger.original(self.known_names()) if self.ledger.renames else str.lower
        return (lambda text: before_renames(self.ledger.unmoved(text))) if self.ledger.moved else before_renames

    def aliases(self, name: str) -> list[str]:
        """The names by which the rules may speak of `name`."""
        if not self.ledger.renames or self.fold is not names.fold:
            return [name]
        return [name, *self.ledger.former(name), self.original()(name).upper()]

    def language(self, path: str) -> str:
        languages = self.rules.languages
        if not languages:
            return ""
        return languages.other if path.rpartition(".")[0].endswith(languages.suffix) else languages.main

    def translation(self, path: str) -> str:
        """The path of the same page in the other language."""
        suffix = self.rules.languages.suffix if self.rules.languages else ""
        base, dot, extension = path.rpartition(".")
        return (base.removesuffix(suffix) if base.endswith(suffix) else base + suffix) + dot + extension
