"""Whose a name in code is: a variable of its file, or something from another package or namespace."""

import re
from collections import defaultdict
from functools import cached_property

from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.python.bindings import Bindings, bindings
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.model import Use

_OWNER = re.compile(rb"(?<![\w.])(\w+)(?:\.\w+)*\.\Z")
_SCOPE = re.compile(rb"(\w+)::\Z")


def scope_of(use: Use) -> str:
    """The C++ namespace or type that is written before a use."""
    scope = use.before(2) == b"::" and _SCOPE.search(use.before(80))
    return scope[1].decode() if scope else ""


class Scopes:
    def __init__(self, inventory: Inventory, uses: list[Use]) -> None:
        self._inventory = inventory
        self._uses: defaultdict[tuple[Text, str], list[Use]] = defaultdict(list)
        for use in uses:
            self._uses[use.text, use.token].append(use)
        scripted = [use for use in uses if use.text.language == "python" and use.is_code]
        self.scripts = {text: _bindings(text) for text in {use.text for use in scripted}}
        self._imported = {token for script in self.scripts.values() if script for token in script.imports}
        self._declared: dict[tuple[Text, str], bool] = {}
        self._foreign = {use for use in scripted if not self._is_ours(self._package(use))}
        # A longer identifier of another package is that package's in prose too.
        self._foreign_tokens = {use.token for use in self._foreign if not use.is_bare}

    def is_foreign(self, use: Use) -> bool:
        """Whether it comes from a Python package whose source is not in the repository."""
        return use in self._foreign or use.token in self._foreign_tokens

    def module_of(self, use: Use) -> str:
        """How the path of an imported name would end, if it were a module."""
        script = self.scripts.get(use.text)
        dotted = script.imports.get(use.token, "") if script and use.is_code else ""
        return dotted.lstrip(".").replace(".", "/")

    def is_variable(self, use: Use) -> bool:
        """Whether it is code that no other file can refer to."""
        if not use.is_code or use.before(1) == b".":
            return False
        if use.text.language == "python":
            script = self.scripts.get(use.text)
            return bool(script and use.token in script.variables - script.definitions - self._imported)
        return not use.path.endswith(lexer.HEADERS) and self.is_declared(use) and use.after(1) != b"("

    def is_declared(self, use: Use) -> bool:
        """Whether the use's C++ file introduces its identifier."""
        key = use.text, use.token
        if key not in self._declared:
            in_code = [other for other in self._uses[key] if other.text.language == "cpp" and other.is_code]
            self._declared[key] = any(lexer.declares(use.text.code, other.token_start) for other in in_code)
        return self._declared[key]

    def _package(self, use: Use) -> str:
        script, before = self.scripts[use.text], use.before()
        owner = _OWNER.search(before)
        name = owner[1].decode() if owner else "" if before.endswith(b".") else use.token
        return script.imports.get(name, "").partition(".")[0] if script and name not in script.definitions else ""

    def _is_ours(self, package: str) -> bool:
        return not package or package in self._inventory.rules.rename.own_packages or package in self._modules

    @cached_property
    def _modules(self) -> set[str]:
        """The names by which the repository's Python files, and their folders, could be imported."""
        files = [path for path in self._inventory.snapshot.paths if path.endswith((".py", ".pyi"))]
        return {part for path in files for part in path.rpartition(".")[0].split("/")[-2:]}


def _bindings(text: Text) -> Bindings | None:
    try:
        return bindings(text.data)
    except Unreadable:
        return None
