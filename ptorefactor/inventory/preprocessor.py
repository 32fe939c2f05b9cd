"""One run of the preprocessor from the entry header, which makes a `Build`."""

from collections import Counter
from collections.abc import Iterator

from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory import skeletons
from ptorefactor.inventory.build import Body, Build, Visit
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept
from ptorefactor.inventory.skeletons import Skeleton, Spot
from ptorefactor.inventory.sources import headers_of
from ptorefactor.syntax.base import DEEPEST
from ptorefactor.syntax.cpp import conditions, flow, lexer, macros
from ptorefactor.syntax.cpp.flow import Directive, Taken
from ptorefactor.syntax.cpp.source import Definition, functions
from ptorefactor.tree.trace import Failure

_MOST_VISITS = 8  # of one header with no guard


@kept
def preprocessed(inventory: Inventory, defines: str) -> Build:
    return _Preprocessor(inventory, defines).run()


class _Preprocessor(conditions.Setting):
    def __init__(self, inventory: Inventory, defines: str) -> None:
        super().__init__()
        self._inventory = inventory
        self._headers = headers_of(inventory)
        self._internal = tuple(f"{folder}/" for folder in self._headers.internal)
        for define in defines.split():
            name, equals, value = define.partition("=")
            self.macros[name] = f"{name} {value if equals else 1}"
        self._build = Build(self._headers.suffix, macros=dict(self.macros))
        self._doubtful: set[str] = set()  # macros that were defined or undefined under a condition that cannot be told
        self._files: list[str] = []  # those that are being read, outermost first
        self._skeletons: dict[str, Skeleton] = {}  # of those that have been
        self._times: Counter[str] = Counter()
        self._defining: dict[str, bool] = {}

    def run(self) -> Build:
        build = self._build
        if skeletons.of(self._inventory, self._headers.entry):
            self._enter(self._headers.entry, True)
        for path, skeleton in self._skeletons.items():
            for prototype in skeleton.prototypes:
                if prototype.signature and build.takes(path, prototype.start) is not False:
                    build.prototypes.setdefault(prototype.name, []).append(prototype.signature)
            for name, body in self._definitions(path, skeleton):
                build.defined.setdefault(name, []).append(body)
        return build

    def is_defined(self, name: str) -> Taken:
        if name in self._doubtful:
            return None
        if name in self.macros or name == "__has_include":
            return True
        return None if conditions.is_predefined(name) else False

    def has_include(self, written: str) -> Taken:
        return self._inventory.includes.exists(self._files[-1], written)

    def _fail(self, at: Spot, error: Unreadable) -> None:
        failure = Failure(str(error), skeletons.place(self._inventory, at).offset)
        self._inventory.snapshot.trace.failures[at.path] = failure

    def _enter(self, path: str, reached: Taken) -> None:
        self._times[path] += 1
        skeleton = self._skeletons.get(path) or skeletons.of(self._inventory, path)
        if not skeleton:
            self._build.complete &= not path.endswith(lexer.SUFFIXES)
            return
        if self._times[path] > _MOST_VISITS or len(self._files) > DEEPEST:
            return
        if path in self._skeletons and self._is_guarded(path, skeleton.directives, reached):
            return
        self._skeletons[path] = skeleton
        self._files.append(path)
        self._read(path, skeleton, reached)
        self._files.pop()

    def _is_guarded(self, path: str, directives: list[Directive], reached: Taken) -> bool:
        """Whether a file that has been read would give nothing more. One that was only possible may now be sure."""
        guard = flow.guard_of(directives)
        is_once = guard.text in self.macros if guard else flow.is_included_once(directives)
        if is_once and reached and not self._build.takes(path) and path not in self._files:
            if guard:
                self._doubtful.discard(guard.text)
                del self.macros[guard.text]
            return False
        return is_once

    def _read(self, path: str, skeleton: Skeleton, reached: Taken) -> None:
        visit = Visit([0], [reached])
        self._build.visits.setdefault(path, []).append(visit)
        for directive, inside in flow.walk(
            skeleton.directives, self._holds if skeleton.is_balanced else lambda _: None
        ):
            taken = flow.both(reached, inside)
            if taken is not visit.taken[-1]:
                visit.ranks.append(directive.end)
                visit.taken.append(taken)
            if taken is not False:
                try:
                    self._obey(path, directive, taken)
                except Unreadable as error:
                    self._fail(Spot(path, directive.start), error)

    def _holds(self, directive: Directive) -> Taken:
        try:
            return flow.holds(directive, self)
        except Unreadable as error:
            self._fail(Spot(self._files[-1], directive.start), error)
            return None

    def _obey(self, path: str, directive: Directive, taken: Taken) -> None:
        if directive.kind == "include":
            if target := self._inventory.includes.resolve(path, conditions.header(directive.text, self)):
                if taken and target.startswith(self._internal) and not path.startswith(self._internal):
                    self._build.entrances.append((Spot(path, directive.start), directive.text, target))
                self._enter(target, taken)
        elif directive.kind in ("define", "undef"):
            name = macros.name_of(directive.text)
            (self._doubtful.discard if taken else self._doubtful.add)(name)
            if directive.kind == "define":
                self.macros[name] = self._build.macros[name] = directive.text
                if name.endswith(self._headers.suffix):
                    self._build.aliases[name] = Body(Spot(path, directive.start), False, bool(taken), None)
            elif taken:
                self.macros.pop(name, None)

    def _definitions(self, path: str, skeleton: Skeleton) -> Iterator[tuple[str, Body]]:
        found = [(definition, definition.start) for definition in skeleton.definitions]
        for call in skeleton.invocations:
            if self._may_define(macros.name_of(call.text)) and self._build.takes(path, call.start) is not False:
                found += [(definition, call.start) for definition in self._pasted(Spot(path, call.start), call.text)]
        for definition, rank in found:
            if (taken := self._build.takes(path, rank)) is not False:
                yield definition.name, Body(Spot(path, rank), definition.stub, bool(taken), definition.signature)

    def _may_define(self, name: str) -> bool:
        """Whether a macro is no statement, and it or those that it uses hold an implementation's suffix and a body."""
        if name not in self._defining:
            text = "".join(macros.used_by([name], self._build.macros).values())
            is_statement = "do" in macros.parse(self._build.macros.get(name, ""))[2][:1]
            self._defining[name] = self._headers.suffix in text and "{" in text and not is_statement
        return self._defining[name]

    def _pasted(self, at: Spot, call: str) -> list[Definition]:
        try:
            code = lexer.code_only(" ".join(macros.expand(call, self._build.macros)).encode())
        except Unreadable as error:
            self._fail(at, error)
            return []
        return [function for function, has_body in functions(code, self._headers.suffix) if has_body]
