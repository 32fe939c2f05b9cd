"""Every text in which a name may stand: file contents, symlink targets, and each file's or folder's own name."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import STATE, lineage
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.python import literals
from ptorefactor.tree.snapshot import LARGEST_FILE, SUBMODULE, SYMLINK, UTF16_MARKS, Snapshot, is_too_large

_LANGUAGES = {
    **dict.fromkeys(lexer.SUFFIXES, "cpp"),
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".md", ".markdown", ".rst", ".adoc", ".txt"), "prose"),
    **dict.fromkeys((".json", ".yaml", ".yml", ".csv", ".ipynb"), "data"),
    ".cmake": "cmake",
    ".svg": "svg",
}


def language_of(path: str) -> str:
    return "cmake" if path.endswith("CMakeLists.txt") else _LANGUAGES.get(os.path.splitext(path)[1], "other")


class Text:
    def __init__(self, path: str, kind: str, data: bytes) -> None:
        self.path = path
        self.kind = kind  # content, link or name
        self.data = data
        self.language = language_of(path) if kind == "content" else "path"

    @cached_property
    def lower(self) -> bytes:
        return self.data.lower()

    @cached_property
    def code(self) -> bytes:
        """The program text, at the same offsets, without comments, strings and included paths."""
        if self.language == "cpp":
            return lexer.without_includes(lexer.code_only(self.data))
        return literals.code_only(self.data) if self.language == "python" else b""

    def is_code(self, offset: int) -> bool:
        return self.code[offset : offset + 1] not in (b"", b" ")


class Corpus:
    """All names of a tree, and the contents of all its files or `only` some.

    It holds on to those alone in which a search succeeds.
    """

    def __init__(self, snapshot: Snapshot, exclude: list[str], only: Iterable[str] | None = None) -> None:
        self.snapshot = snapshot
        self.is_excluded = globs.pattern(exclude).fullmatch
        modes = snapshot.modes
        self._named = [path for path in snapshot.paths if modes[path] != SUBMODULE and not path.startswith(f"{STATE}/")]
        self._paths = dict.fromkeys(
            path for path in (self._named if only is None else only) if not self.is_excluded(path)
        )
        self._is_whole = only is None
        self._texts: dict[tuple[str, str], Text] = {}
        self._found: dict[bytes, list[Text]] = {}
        self._utf16: set[str] = set()
        self._oversized: set[str] = set()

    def _text(self, path: str, kind: str, data: bytes) -> Text:
        if (path, kind) not in self._texts:
            self._texts[path, kind] = Text(path, kind, data)
        return self._texts[path, kind]

    def has(self, path: str) -> bool:
        return path in self._paths

    def content(self, path: str, data: bytes | None = None) -> Text:
        kind = "link" if self.snapshot.modes[path] == SYMLINK else "content"
        return self._text(path, kind, self.snapshot.read(path) if data is None else data)

    @cached_property
    def _names(self) -> dict[str, str]:
        """Each file's and folder's own name, in lower case."""
        folders = {folder for parent in {path.rpartition("/")[0] for path in self._named} for folder in lineage(parent)}
        return {path: path.rpartition("/")[2].lower() for path in (*self._named, *sorted(folders))}

    def holding(self, needle: bytes) -> list[Text]:
        """The texts that hold a lower-case needle in any case. Binary files hold nothing."""
        if needle not in self._found:
            self.expect([needle])
        return self._found[needle]

    def expect(self, needles: Iterable[bytes]) -> None:
        """Search for several needles in one pass over the files."""
        with self.expecting(needles):
            pass

    @contextmanager
    def expecting(self, needles: Iterable[bytes]) -> Iterator[None]:
        """As `expect`, with as much of the search as possible done beside the `with` block."""
        wanted = sorted(set(needles) - self._found.keys(), key=len)
        # Whatever holds a needle holds each part of it, so only the shortest need the pass.
        roots = [each for each in wanted if not any(part in each for part in (*self._found, *wanted) if part != each)]
        is_worth_sifting = roots and self._is_whole
        with self.snapshot.sifting(roots) if is_worth_sifting else nullcontext(lambda: self._paths) as sifted:
            yield
            candidates = sifted()
        if roots:
            self._search(roots, [path for path in self._paths if path in candidates])
        for needle in (each for each in wanted if each not in roots):
            narrowest = min((texts for part, texts in self._found.items() if part in needle), key=len)
            self._found[needle] = [text for text in narrowest if needle in text.lower]

    def _search(self, needles: list[bytes], paths: list[str]) -> None:
        for needle in needles:
            word = needle.decode()
            named = [path for path, name in self._names.items() if word in name]
            self._found[needle] = [self._text(path, "name", os.fsencode(path.rpartition("/")[2])) for path in named]
        for path, data in self.snapshot.stream(paths):
            if data.startswith(UTF16_MARKS):
                self._utf16.add(path)
            elif is_too_large(data) and b"\0" not in data:
                self._oversized.add(path)
            lower = data.lower()
            for needle in needles:
                if needle in lower and b"\0" not in data:
                    text = self.content(path, data)
                    text.lower = lower
                    self._found[needle].append(text)

    def figures(self) -> list[Text]:
        paths = [path for path in self._paths if path.endswith(".svg")]
        return [self.content(path, data) for path, data in self.snapshot.stream(paths)]

    def in_utf16(self, needle: bytes) -> list[str]:
        wide = b"\0".join(bytes([byte]) for byte in needle)
        return [path for path in sorted(self._utf16) if wide in self.snapshot.read(path).lower()]

    def refuse_oversized(self, needle: bytes) -> None:
        """A file past the size limit is not read whole, so it must not hold the name."""
        for path in sorted(self._oversized):
            if self._holds_anywhere(path, needle):
                raise Refusal(
                    f"{path} holds {needle.decode()}, but is larger than the limit of {LARGEST_FILE >> 20} MiB. "
                    "Edit it by hand, or list it under `rename: exclude` in the rules."
                )

    def _holds_anywhere(self, path: str, needle: bytes) -> bool:
        overlap = b""
        for chunk in self.snapshot.chunks(path):
            if needle in (overlap + chunk).lower():
                return True
            overlap = chunk[-len(needle) :]
        return False
