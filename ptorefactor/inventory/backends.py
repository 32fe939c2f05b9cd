"""What each backend's build sees: its include closure, under its `#if` conditions."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ptorefactor.base import globs
from ptorefactor.base.errors import Unreadable
from ptorefactor.base.findings import Place
from ptorefactor.base.paths import join
from ptorefactor.inventory.core import Entry, Inventory, Key, shared
from ptorefactor.rules.schema import Headers
from ptorefactor.syntax.base import DEEPEST
from ptorefactor.syntax.cpp import lexer, macros
from ptorefactor.tree.facts import Failure, Reader

_MOST_VISITS = 8  # of one header with no guard, in one build
_END = 1 << 62  # of any file


def headers_of(inventory: Inventory) -> Headers:
    assert inventory.rules.headers, "only called when the rules describe headers"
    return inventory.rules.headers


def read_sources(inventory: Inventory, paths: list[str]) -> dict[str, lexer.Source]:
    """A file that cannot be read is reported. What it includes, defines and calls still counts for the others."""
    headers = headers_of(inventory)
    arguments = headers.suffix, list(headers.enums)
    found = inventory.facts.many(Reader(lexer.source, lexer.Source, *arguments), paths)
    if unread := [path for path in paths if path not in found]:
        found |= inventory.facts.many(Reader(lexer.salvaged_source, lexer.Source, *arguments), unread)
    return found


@shared
def source_files(inventory: Inventory) -> list[str]:
    headers, snapshot = headers_of(inventory), inventory.snapshot
    paths = [path for path in snapshot.paths if path.endswith(lexer.SUFFIXES) and snapshot.is_file(path)]
    return globs.select(paths, headers.library + headers.sources)


@shared
def library(inventory: Inventory) -> dict[str, lexer.Source]:
    return read_sources(inventory, globs.select(source_files(inventory), headers_of(inventory).library))


@shared
def consumers(inventory: Inventory) -> dict[str, lexer.Source]:
    """The C++ outside the library: tests, kernels, demos."""
    return read_sources(inventory, globs.select(source_files(inventory), ["**"], headers_of(inventory).library))


def written_target(directive: lexer.Directive) -> str:
    """The path between the quotes or angle brackets of an include, if it has one."""
    text = directive.text
    return text[1:].partition(">" if text[0] == "<" else '"')[0] if text[:1] in ("<", '"') else ""


class Includes:
    """Finds the file that an include names."""

    def __init__(self, inventory: Inventory) -> None:
        self._snapshot = inventory.snapshot
        self._roots = headers_of(inventory).include_dirs
        self._rooted: dict[str, tuple[str, str | None]] = {}

    def resolve(self, path: str, directive: lexer.Directive) -> str | None:
        return self._target(path.rpartition("/")[0], directive)

    def of(self, path: str, source: lexer.Source) -> list[str]:
        """The files that one file includes, under any condition."""
        folder = path.rpartition("/")[0]
        return [found for each in source.directives if each.kind == "include" and (found := self._target(folder, each))]

    def _target(self, folder: str, directive: lexer.Directive) -> str | None:
        if (found := self._rooted.get(directive.text)) is None:
            written = written_target(directive)
            rooted = next(filter(self._snapshot.is_file, [join(root, written) for root in self._roots]), None)
            found = self._rooted[directive.text] = written, rooted
        if directive.text[:1] == '"' and self._snapshot.is_file(beside := join(folder, found[0])):
            return beside
        return found[1]


@shared
def includes(inventory: Inventory) -> Includes:
    return Includes(inventory)


def _joined(stretches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, and with no overlap."""
    found: list[tuple[int, int]] = []
    for start, end in sorted(stretches):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


class Build:
    """One run of the preprocessor from the entry header."""

    def __init__(self, inventory: Inventory, defines: str) -> None:
        self._headers = headers_of(inventory)
        self._sources = library(inventory)
        self._includes = includes(inventory)
        self._visits: defaultdict[str, int] = defaultdict(int)
        self.macros = {
            each.partition("=")[0]: each.replace("=", " ") if "=" in each else f"{each} 1" for each in defines.split()
        }
        self.live: dict[str, list[tuple[int, int]]] = {}
        self.defined: dict[str, list[tuple[Place, bool]]] = {}
        self.failures: dict[str, Failure] = {}
        self.complete = True
        self._defining: dict[str, bool] = {}
        self._aliases: dict[str, Place] = {}
        if self._headers.entry in self._sources:
            self._enter(self._headers.entry, 0)
        for path in self.live:
            for name, start, stub in self._definitions(path):
                self.defined.setdefault(name, []).append((Place(path, start), stub))

    def is_live(self, path: str, offset: int) -> bool:
        stretches = self.live.get(path, [])
        after = bisect_right(stretches, (offset, _END))
        return after > 0 and offset < stretches[after - 1][1]

    def _enter(self, path: str, depth: int) -> None:
        self._visits[path] += 1
        self.complete &= path in self._sources or not path.endswith(lexer.SUFFIXES)
        if path in self._sources and self._visits[path] <= _MOST_VISITS and depth <= DEEPEST:
            directives = self._sources[path].directives
            guard = directives[0] if directives else None
            if not (guard and path in self.live and (guard.kind == "pragma" or guard.text in self.macros)):
                self._read(path, directives, depth)

    def _read(self, path: str, directives: list[lexer.Directive], depth: int) -> None:
        live = self.live.setdefault(path, [])
        branches: list[list[bool]] = []  # for each open `#if`: was the text around it live, and was a branch taken
        active, since = True, 0
        for directive in directives:
            kind = directive.kind
            if kind in ("if", "ifdef", "ifndef") or (branches and kind in ("elif", "else", "endif")):
                if active:
                    live.append((since, directive.start))
                if kind.startswith("if"):
                    branches.append([active, False])
                around, taken = branches.pop() if kind == "endif" else branches[-1]
                active = around and (kind == "endif" or (not taken and self._holds(path, directive)))
                if active and kind != "endif":
                    branches[-1][1] = True
                since = directive.end
            elif active:
                self._obey(path, directive, depth)
        if active:
            live.append((since, _END))
        if self._visits[path] > 1:
            live[:] = _joined(live)

    def _holds(self, path: str, directive: lexer.Directive) -> bool:
        if directive.kind in ("ifdef", "ifndef"):
            return (directive.text in self.macros) == (directive.kind == "ifdef")
        try:
            return directive.kind == "else" or macros.holds(directive.text, self.macros)
        except Unreadable as error:
            self.failures[path] = Failure(str(error), directive.start)
            return False

    def _obey(self, path: str, directive: lexer.Directive, depth: int) -> None:
        if directive.kind == "include":
            if target := self._includes.resolve(path, directive):
                self._enter(target, depth + 1)
        elif directive.kind == "define":
            self.macros[name := macros.name_of(directive.text)] = directive.text
            if name.endswith(self._headers.suffix):
                self._aliases[name] = Place(path, directive.start)
        elif directive.kind == "undef" and self._headers.suffix not in self.macros.get(directive.text, ""):
            self.macros.pop(directive.text, None)  # those that define implementations are expanded at the end

    def _definitions(self, path: str) -> Iterator[tuple[str, int, bool]]:
        source = self._sources[path]
        yield from ((each.name, each.start, each.stub) for each in source.definitions if self.is_live(path, each.start))
        for call in source.invocations:
            macro = self.macros.get(macros.name_of(call.text), "")
            if macro and self._may_define(macro) and self.is_live(path, call.start):
                yield from ((each.name, call.start, each.stub) for each in self._pasted(path, call.text, call.start))

    def _may_define(self, macro: str) -> bool:
        """Whether a macro is no statement, and it or those that it uses hold an implementation's suffix and a body."""
        if macro not in self._defining:
            used, pending = {macro}, [macro]
            while pending:
                found = {self.macros[token] for token in macros.parse(pending.pop())[2] if token in self.macros}
                pending += found - used
                used |= found
            text = "".join(used)
            is_statement = "do" in macros.parse(macro)[2][:1]
            self._defining[macro] = self._headers.suffix in text and "{" in text and not is_statement
        return self._defining[macro]

    def _pasted(self, path: str, call: str, start: int) -> Iterator[lexer.Definition]:
        try:
            yield from lexer.definitions(" ".join(macros.expand(call, self.macros)).encode(), self._headers.suffix)
        except Unreadable as error:
            self.failures[path] = Failure(str(error), start)

    def behind(self, function: str) -> str:
        """The function that a name stands for, through any `#define`."""
        for _ in range(DEEPEST):
            if function not in self.macros:
                break
            function = "".join(macros.parse(self.macros[function])[2])
        return function

    def bodies(self, function: str) -> list[tuple[Place, bool]]:
        """Where a function is defined, and whether as a stub. An alias for an ordinary function is taken on trust."""
        real = self.behind(function)
        if function in self._aliases and not real.endswith(self._headers.suffix):
            return [(self._aliases[function], False)]
        return self.defined.get(real, [])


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
    return is_read and any(own(path) for build in found for path in build.live)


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
def implemented(inventory: Inventory, backend: str) -> dict[Key, Place]:
    """The intrinsics that the backend declares and defines, each with one definition as evidence."""
    suffix = headers_of(inventory).suffix
    namesakes = Counter(name for _, name in declarations(inventory))
    found = {}
    for build in builds(inventory, backend):
        for key, overloads in declarations(inventory).items():
            live = [each for each in overloads if build.is_live(each.path, each.start)]
            wanted = [
                cell.text + suffix for each in live for cell in each.item.cells if build.is_live(each.path, cell.start)
            ]
            if live and not any(each.item.cells for each in live):
                wanted = [live[0].name + suffix]  # it forwards to another intrinsic, which calls this
            places = [place for name in wanted for place, stub in build.bodies(name) if not stub]
            if namesakes[key[1]] > 1:
                places = [place for place in places if inventory.namespace_of(place.path) == key[0]]
            if places:
                found[key] = places[0]
    return found


def includes_unseen(inventory: Inventory, source: lexer.Source) -> bool:
    """Whether a file includes a local header that is made at build time, and so could declare anything."""
    local = [written_target(each) for each in source.directives if each.kind == "include" and each.text[:1] == '"']
    return not {target for target in local if "/" not in target} <= _file_names(inventory)


@shared
def _file_names(inventory: Inventory) -> set[str]:
    return {path.rpartition("/")[2] for path in inventory.snapshot.paths}


def declared_names(sources: Iterable[lexer.Source]) -> set[str]:
    """The upper-case functions, and the macros, that some files introduce."""
    found = set()
    for source in sources:
        found |= source.declared
        found.update(macros.name_of(directive.text) for directive in source.directives if directive.kind == "define")
    return found
