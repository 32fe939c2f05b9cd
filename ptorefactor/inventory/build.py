"""One run of the preprocessor from the entry header: what a backend's build sees."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ptorefactor.base.errors import Unreadable
from ptorefactor.base.findings import Place
from ptorefactor.inventory import sources
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import DEEPEST, Signature
from ptorefactor.syntax.cpp import conditions, flow, lexer, macros
from ptorefactor.syntax.cpp.flow import Directive, Taken
from ptorefactor.syntax.cpp.source import Definition, functions
from ptorefactor.tree.facts import Failure

_MOST_VISITS = 8  # of one header with no guard


class Body(NamedTuple):
    """A definition that a build has, or may have."""

    place: Place
    stub: bool
    is_sure: bool
    signature: Signature | None


class Visit(NamedTuple):
    """One pass through a file. From each offset on, its text is taken or not."""

    offsets: list[int]
    taken: list[Taken]


class Build(conditions.Setting):
    """Under a condition that cannot be told, text counts as possible: it proves neither presence nor absence."""

    def __init__(self, inventory: Inventory, defines: str) -> None:
        super().__init__()
        self._headers = sources.headers_of(inventory)
        self._sources = sources.library(inventory)
        self._includes = inventory.includes
        self._broken = sources.unbalanced(inventory)
        for define in defines.split():
            name, equals, value = define.partition("=")
            self.macros[name] = f"{name} {value if equals else 1}"
        self.all_macros = dict(self.macros)  # with those that were undefined again, since code is expanded at the end
        self.visits: dict[str, list[Visit]] = {}
        self.edges: list[tuple[str, Directive, str]] = []  # each include that is surely taken, with its two files
        self.failures: dict[str, Failure] = {}
        self.complete = True
        self._doubtful: set[str] = set()  # macros that were defined or undefined under such a condition
        self._files: list[str] = []  # those that are being read, outermost first
        self._times: Counter[str] = Counter()
        self._aliases: dict[str, Body] = {}
        self._defining: dict[str, bool] = {}
        if self._headers.entry in self._sources:
            self._enter(self._headers.entry, True)
        self.defined: defaultdict[str, list[Body]] = defaultdict(list)
        self.prototypes: defaultdict[str, list[Signature]] = defaultdict(list)
        for path in self.visits:
            for prototype in self._sources[path].prototypes:
                if prototype.signature and self.takes(path, prototype.start) is not False:
                    self.prototypes[prototype.name].append(prototype.signature)
            for name, body in self._definitions(path):
                self.defined[name].append(body)

    def is_defined(self, name: str) -> Taken:
        if name in self._doubtful:
            return None
        if name in self.macros or name == "__has_include":
            return True
        return None if conditions.is_predefined(name) else False

    def has_include(self, written: str) -> Taken:
        return self._includes.exists(self._files[-1], written)

    def takes(self, path: str, offset: int = 0) -> Taken:
        answers = [visit.taken[bisect_right(visit.offsets, offset) - 1] for visit in self.visits.get(path, ())]
        return True if True in answers else None if None in answers else False

    def _enter(self, path: str, reached: Taken) -> None:
        self._times[path] += 1
        self.complete &= path in self._sources or not path.endswith(lexer.SUFFIXES)
        if path not in self._sources or self._times[path] > _MOST_VISITS or len(self._files) > DEEPEST:
            return
        directives = self._sources[path].directives
        if path in self.visits and self._is_guarded(path, directives, reached):
            return
        self._files.append(path)
        self._read(path, directives, reached)
        self._files.pop()

    def _is_guarded(self, path: str, directives: list[Directive], reached: Taken) -> bool:
        """Whether a file that has been read would give nothing more. One that was only possible may now be sure."""
        guard = flow.guard_of(directives)
        is_once = guard.text in self.macros if guard else flow.is_included_once(directives)
        if is_once and reached and not self.takes(path) and path not in self._files:
            if guard:
                self._doubtful.discard(guard.text)
                del self.macros[guard.text]
            return False
        return is_once

    def _read(self, path: str, directives: list[Directive], reached: Taken) -> None:
        visit = Visit([0], [reached])
        self.visits.setdefault(path, []).append(visit)
        is_broken = path in self._broken
        for directive, inside in flow.walk(directives, (lambda _: None) if is_broken else self._holds):
            taken = flow.both(reached, inside)
            if taken is not visit.taken[-1]:
                visit.offsets.append(directive.end)
                visit.taken.append(taken)
            if taken is not False:
                try:
                    self._obey(path, directive, taken)
                except Unreadable as error:
                    self.failures[path] = Failure(str(error), directive.start)

    def _holds(self, directive: Directive) -> Taken:
        try:
            return flow.holds(directive, self)
        except Unreadable as error:
            self.failures[self._files[-1]] = Failure(str(error), directive.start)
            return None

    def _obey(self, path: str, directive: Directive, taken: Taken) -> None:
        if directive.kind == "include":
            if target := self._includes.resolve(path, conditions.header(directive.text, self)):
                if taken:
                    self.edges.append((path, directive, target))
                self._enter(target, taken)
        elif directive.kind in ("define", "undef"):
            name = macros.name_of(directive.text)
            (self._doubtful.discard if taken else self._doubtful.add)(name)
            if directive.kind == "define":
                self.macros[name] = self.all_macros[name] = directive.text
                if name.endswith(self._headers.suffix):
                    self._aliases[name] = Body(Place(path, directive.start), False, bool(taken), None)
            elif taken:
                self.macros.pop(name, None)

    def _definitions(self, path: str) -> Iterator[tuple[str, Body]]:
        source = self._sources[path]
        found = [(definition, definition.start) for definition in source.definitions]
        for call in source.invocations:
            if self.takes(path, call.start) is not False and self._may_define(macros.name_of(call.text)):
                found += [(definition, call.start) for definition in self._pasted(path, call.text, call.start)]
        for definition, start in found:
            if (taken := self.takes(path, start)) is not False:
                yield definition.name, Body(Place(path, start), definition.stub, bool(taken), definition.signature)

    def _may_define(self, name: str) -> bool:
        """Whether a macro is no statement, and it or those that it uses hold an implementation's suffix and a body."""
        if name not in self._defining:
            text = "".join(macros.used_by([name], self.all_macros).values())
            is_statement = "do" in macros.parse(self.all_macros.get(name, ""))[2][:1]
            self._defining[name] = self._headers.suffix in text and "{" in text and not is_statement
        return self._defining[name]

    def _pasted(self, path: str, call: str, start: int) -> list[Definition]:
        try:
            code = lexer.code_only(" ".join(macros.expand(call, self.all_macros)).encode())
        except Unreadable as error:
            self.failures[path] = Failure(str(error), start)
            return []
        return [function for function, has_body in functions(code, self._headers.suffix) if has_body]

    def behind(self, function: str) -> str:
        """The function that a name stands for, through any `#define`."""
        for _ in range(DEEPEST):
            if function not in self.all_macros:
                break
            function = "".join(macros.parse(self.all_macros[function])[2])
        return function

    def bodies(self, function: str) -> list[Body]:
        """Where a function is defined. An alias for an ordinary function is taken on trust."""
        real = self.behind(function)
        if function in self._aliases and not real.endswith(self._headers.suffix):
            return [self._aliases[function]]
        return self.defined.get(real, [])
