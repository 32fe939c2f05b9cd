"""Finds the file that a C++ include names."""

from ptorefactor.base import globs
from ptorefactor.base.paths import join
from ptorefactor.rules.schema import Headers
from ptorefactor.syntax.cpp.flow import Directive
from ptorefactor.tree.snapshot import Snapshot


def written_target(text: str) -> str:
    """The path between the quotes or angle brackets of an include, if it has one."""
    return text[1:].partition(">" if text[0] == "<" else '"')[0] if text[:1] in ("<", '"') else ""


class Includes:
    def __init__(self, snapshot: Snapshot, headers: Headers) -> None:
        self._snapshot = snapshot
        self._roots = headers.include_dirs
        self.is_ours = globs.pattern(headers.own_includes).fullmatch
        self.is_generated = globs.pattern(headers.generated).fullmatch
        self._rooted: dict[str, tuple[str, list[str]]] = {}

    def resolve(self, path: str, text: str) -> str | None:
        """`text` is what follows `#include` in the file `path`."""
        if text not in self._rooted:
            written = written_target(text)
            self._rooted[text] = written, [join(root, written) for root in self._roots]
        written, rooted = self._rooted[text]
        if text[:1] == '"' and self._snapshot.is_file(beside := join(path.rpartition("/")[0], written)):
            return beside
        return next(filter(self._snapshot.is_file, rooted), None)

    def of(self, path: str, directives: list[Directive]) -> list[str]:
        """The files that one file includes, under any condition."""
        return [found for each in directives if each.kind == "include" and (found := self.resolve(path, each.text))]

    def exists(self, path: str, text: str) -> bool | None:
        """As `__has_include`. Only a compiler knows of the headers that are not the repository's."""
        written = written_target(text)
        if self.resolve(path, text):
            return True
        return False if self.is_ours(written) and not self.is_generated(written) else None
