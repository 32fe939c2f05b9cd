"""What shows that a use is of a retired name, and not of something else that is called the same."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from ptorefactor.base import globs
from ptorefactor.syntax.base import decode
from ptorefactor.usages.model import Fit, Use
from ptorefactor.usages.scopes import scope_of

if TYPE_CHECKING:
    from ptorefactor.usages.evidence import Evidence

_INCLUDE = re.compile(rb'#\s*include\s*["<]([^">]*)\Z')
_MEMBER = re.compile(rb"\w(?:\.|->|::)\Z")
_DEFINITION = re.compile(rb"\b(?:def|class)\s+\Z")


def included(use: Use) -> str:
    """The path of the include that a use is the file name of, if it is."""
    lead, rest = _INCLUDE.search(use.before()), re.match(rb"\.\w+", use.after(8))
    return decode(lead[1]) + use.token + decode(rest[0]) if lead and rest and use.is_bare else ""


class Public:
    def __init__(self, evidence: "Evidence") -> None:
        self._evidence = evidence
        self._old = evidence.target.old
        self._rules = evidence.rules
        self.is_downstream = False
        self.renamed: Collection[str] = ()  # what the identifiers that the rename changed have become
        self.beside: Collection[str] = ()  # those of them that also stayed in some places

    def is_spelling(self, use: Use) -> bool:
        """Whether an identifier is just the name, in any spelling that the rules allow, or its implementation."""
        if use.spelled == self._old:
            return use.token in (self._old, self._old + self._evidence.suffix)
        return use.is_bare and self._rules.names.spellings == "all"

    def is_unmistakable(self, use: Use) -> bool:
        return use.spelled == self._old and (use.is_strong or not self._evidence.is_one_word)

    def is_qualified(self, use: Use) -> bool:
        scope, enums = scope_of(use), self._rules.headers.enums if self._rules.headers else {}
        if not scope or use.spelled != self._old or use.fit is not Fit.WORDS:
            return False
        if scope in enums:  # an enumerator may be the name with a suffix
            return use.is_bare or use.token.startswith(f"{self._old}_")
        return scope in (self._rules.names.namespace, *self._rules.names.namespaces) and self.is_spelling(use)

    def is_include(self, use: Use) -> bool:
        headers = self._rules.headers
        return bool(headers and globs.matches(included(use), headers.own_includes))

    def is_member(self, use: Use) -> bool:
        is_ours = self._evidence.is_in_form(use) or self.was_renamed(use)
        return _MEMBER.search(use.before(3)) is not None and not is_ours

    def was_renamed(self, use: Use) -> bool:
        """A bare word counts only where the other rules take it: it may have been written since, as a word."""
        if self.is_downstream or (use.is_bare and not use.is_strong and self._evidence.is_one_word):
            return False
        return use.token not in self.beside and use.new_token in self.renamed

    def is_shadowed(self, use: Use) -> bool:
        """With a declaration in C++, any use may be of that. With another sign of a definition, all but C++ may."""
        if not self.is_spelling(use):
            return False
        if use.spelled in self._declared:
            return True
        return use.spelled in self._defined and not (use.text.language == "cpp" and use.is_code)

    @cached_property
    def _declared(self) -> set[str]:
        scopes = self._evidence.scopes
        named = [use for use in self._evidence.live if use.token == self._old and not self._evidence.is_entry(use)]
        return {use.spelled for use in named if scopes.is_declared(use) and not scopes.is_variable(use)}

    @cached_property
    def _defined(self) -> set[str]:
        uses = self._evidence.live if self.is_downstream else []
        return {use.spelled for use in uses if use.is_bare and self._is_sign_of_definition(use)}

    def _is_sign_of_definition(self, use: Use) -> bool:
        scopes = self._evidence.scopes
        if use.text.kind != "content" or use.is_prose or scopes.is_foreign(use):
            return False
        if use.spelled == self._old and use.is_strong:
            is_member = self.is_member(use) and not self.is_qualified(use)
            is_ours = is_member and scope_of(use) not in self._rules.rename.outside
            return is_ours or (use.text.language == "python" and use.is_code)
        return use.is_whole_string or _DEFINITION.search(use.before(12)) is not None
