"""Every text in which a name may stand: file contents, symlink targets, and each file's or folder's own name."""

import os
from collections.abc import Iterable
from functools import cached_property

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import STATE
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.python import literals
from ptorefactor.tree.snapshot import LARGEST_FILE, SUBMODULE, SYMLINK, Snapshot, is_too_large

_LANGUAGES = {
    **dict.fromkeys(lexer.SUFFIXES, "cpp"),
    **dict.fromkeys((".py", ".pyi"), "python"),
    **dict.fromkeys((".md", ".markdown", ".rst", ".txt"), "prose"),
    ".cmake": "cmake",
    ".svg": "svg",
}


class Text:
    def __init__(self, path: str, kind: str, data: bytes, lower: bytes) -> None:
        self.path = path
        self.kind = kind  # content, link or name
        self.data = data
        self.lower = lower

    @cached_property
    def language(self) -> str:
        if self.kind != "content":
            return "path"
        return (
            "cmake" if self.path.endswith("CMakeLists.txt") else _LANGUAGES.get(os.path.splitext(self.path)[1], "other")
        )

    @cached_property
    def code(self) -> bytes:
        """The program text, at the same offsets, without comments, strings and included paths."""
        if self.language == "cpp":
            return lexer.without_includes(lexer.code_only(self.data))
        return literals.code_only(self.data) if self.language == "python" else b""

    def is_code(self, offset: int) -> bool:
        return self.code[offset : offset + 1] not in (b"", b" ")


class Corpus:
    def __init__(self, snapshot: Snapshot, exclude: list[str], only: list[str] | None = None) -> None:
        self.snapshot = snapshot
        skipped = globs.pattern([f"{STATE}/**", *exclude]).fullmatch
        paths = [path for path in only or snapshot.paths if snapshot.modes[path] != SUBMODULE and not skipped(path)]
        self._contents = snapshot.read_many(paths)
        self._lower = {path: data.lower() for path, data in self._contents.items()}
        self._names = {path: os.fsencode(path.rpartition("/")[2]) for path in _with_folders(paths)}
        self._texts: dict[tuple[str, str], Text] = {}
        self._found: dict[bytes, list[Text]] = {}

    def _text(self, path: str, kind: str, data: bytes) -> Text:
        if (path, kind) not in self._texts:
            self._texts[path, kind] = Text(path, kind, data, data.lower() if kind == "name" else self._lower[path])
        return self._texts[path, kind]

    def has(self, path: str) -> bool:
        return path in self._contents

    def content(self, path: str) -> Text:
        return self._text(path, "link" if self.snapshot.modes[path] == SYMLINK else "content", self._contents[path])

    def holding(self, needle: bytes) -> list[Text]:
        """The texts that hold a lower-case needle in any case. Binary files hold nothing."""
        if needle not in self._found:
            # Whatever holds this needle holds each part of it.
            narrower = [texts for part, texts in self._found.items() if part in needle]
            if narrower:
                return [text for text in min(narrower, key=len) if needle in text.lower]
            paths = [path for path, lower in self._lower.items() if needle in lower]
            found = [self.content(path) for path in paths if b"\0" not in self._contents[path]]
            names = [self._text(path, "name", name) for path, name in self._names.items() if needle in name.lower()]
            self._found[needle] = found + names
        return self._found[needle]

    def expect(self, needles: Iterable[bytes]) -> None:
        """Search for short needles first, since each narrows the search for those that hold it."""
        for needle in sorted(needles, key=len):
            self.holding(needle)

    def among(self, paths: list[str], phrases: list[str]) -> list[str]:
        """Those of `paths` that hold one of the phrases, in any case."""
        needles = [phrase.lower().encode() for phrase in phrases]
        return [path for path in paths if any(needle in self._lower.get(path, b"") for needle in needles)]

    def figures(self) -> list[Text]:
        return [self.content(path) for path in self._contents if path.endswith(".svg")]

    @cached_property
    def _utf16(self) -> list[str]:
        return [path for path, data in self._contents.items() if data[:2] in (b"\xff\xfe", b"\xfe\xff")]

    def in_utf16(self, needle: bytes) -> list[str]:
        wide = b"\0".join(bytes([byte]) for byte in needle)
        return [path for path in self._utf16 if wide in self._lower[path]]

    def refuse_oversized(self, needle: bytes) -> None:
        """A file past the size limit is not read whole, so it must not hold the name."""
        for path, data in self._contents.items():
            if is_too_large(data) and b"\0" not in data and self._holds_anywhere(path, needle):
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


def _with_folders(paths: list[str]) -> dict[str, None]:
    found: dict[str, None] = {}
    for path in paths:
        while path and path not in found:
            found[path] = None
            path = path.rpartition("/")[0]
    return found
