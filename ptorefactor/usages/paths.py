"""Says how each mention of a path must be written after a move."""

import os
import posixpath
import re
from collections.abc import Iterator

from ptorefactor.base.edits import Edit
from ptorefactor.base.findings import Undecided
from ptorefactor.base.paths import join, lineage, relative
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import excerpt, line_and_column
from ptorefactor.usages import history
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.mentions import Mention, mentions

_OWN_FOLDER = re.compile(rb"""(?:CURRENT_(?:SOURCE|LIST)_DIR\}|dirname [^()]*\))["']?\Z""")


class Moves:
    def __init__(self, inventory: Inventory, given: dict[str, str]) -> None:
        self._inventory, self._tree, self._given = inventory, inventory.snapshot, given
        self._last_parts = {posixpath.basename(old) for old in given}

    def of(self, path: str) -> str:
        """Where a path will be, whether or not it exists."""
        old = next((each for each in lineage(path) if each in self._given), None)
        return self._given[old] + path[len(old) :] if old else path

    def link_target(self, path: str, target: str) -> str:
        """What a symlink must hold."""
        folder = posixpath.dirname(path)
        if target.startswith("/"):
            return target
        return self._rewritten(target, folder, posixpath.dirname(self.of(path)), join(folder, target))

    def edits(self, text: Text) -> Iterator[Edit | Undecided]:
        is_moving, is_log = self.of(text.path) != text.path, history.is_log(text.path)
        for mention in mentions(text, None if is_moving else self._last_parts):
            names_it = not self._last_parts.isdisjoint(mention.written.split("/"))
            if (is_log and mention.kind != "link") or not (names_it or is_moving):
                continue
            new = self._respelled(text, mention)
            if new is None and names_it and self._may_be_ours(text, mention):
                line, context = line_and_column(text.data, mention.start)[0], excerpt(text.data, mention.start, 80)
                yield Undecided(mention.written, text.path, line, "it may name what moved", context)
            elif new is not None and new != mention.written:
                spelled = documents.as_target(new) if mention.kind == "link" else new
                yield Edit(mention.start, mention.end, os.fsencode(spelled))

    def _respelled(self, text: Text, mention: Mention) -> str | None:
        """None if the mention cannot be tied to a path."""
        written = mention.written
        if mention.kind == "word" and "/" not in written:
            if text.language not in ("other", "data"):
                return self._renamed_file(posixpath.dirname(text.path), written)
            if "." not in written:
                return None
        for base in self._bases(text, mention):
            target = join(base, written.lstrip("/"))
            if self._is_meant(mention, base, target):
                return self._rewritten(written, base, self._new_base(text, mention, base, target), target)
        return None

    def _is_meant(self, mention: Mention, base: str, target: str) -> bool:
        """Whether the path exists, or lies in a folder that moves, or is a link's way out of the repository."""
        is_inside = self.of(target) != target and self.of(base) == base and "/" in mention.written.strip("/")
        return bool(self._tree.resolve(target)) or is_inside or (mention.kind == "link" and target.startswith("../"))

    def _new_base(self, text: Text, mention: Mention, base: str, target: str) -> str:
        """The folder from which the path is to be written afterwards."""
        folder, new_path = posixpath.dirname(text.path), self.of(text.path)
        if mention.kind == "include" and base != folder:
            return self._include_folder(new_path, self.of(base), self.of(target))
        if not folder and mention.kind in ("word", "tail") and text.language != "cmake":
            return ""  # it is run from the root, wherever it lies
        return posixpath.dirname(new_path) if base == folder else self.of(base)

    def _bases(self, text: Text, mention: Mention) -> Iterator[str]:
        """The folders from which a mention may be meant, the likeliest first."""
        folder, written, kind = posixpath.dirname(text.path), mention.written, mention.kind
        if kind == "link":
            yield from self._bases_of_link(text.path, written)
            return
        if kind == "word" and written.startswith("/"):
            return
        if kind != "tail" or _OWN_FOLDER.search(text.data, max(mention.start - 100, 0), mention.start):
            yield folder
        site = documents.site(self._inventory)
        if site and site.folder.startswith(f"{folder}/") and text.language == "data":
            yield site.folder  # the site's configuration names pages from there
        if "/" in written.strip("/") or kind in ("include", "tail"):
            yield from self._by_ending(text.path, posixpath.normpath(written.strip("/") or "."), kind)
            if kind != "include":
                yield from ["", *lineage(folder)]

    def _bases_of_link(self, page: str, written: str) -> list[str]:
        if written.startswith("/"):
            return [""]
        folder = posixpath.dirname(page)
        return [folder, ""] if documents.is_on_site(self._inventory, page) else [folder]

    def _by_ending(self, path: str, ending: str, kind: str) -> list[str]:
        """The folder under which a path ends so: the root, the only one, or the one that is nearest to `path`."""
        found = [each for each in self._tree.namesakes(ending) if f"/{each}".endswith(f"/{ending}")]
        bases = [each[: -len(ending)].rstrip("/") for each in found]
        if "" in bases and kind != "include":
            return [""]
        nearness = {base: len(posixpath.commonpath([base, path])) for base in bases}
        nearest = [base for base in bases if nearness[base] == max(nearness.values())]
        return nearest if len(nearest) == 1 else []

    def _include_folder(self, path: str, base: str, target: str) -> str:
        """The same folder of the include path if the header stays under it, else another, else the includer's own."""
        headers = self._inventory.rules.headers
        folders = [base, *(headers.include_dirs if headers else [])]
        return next((each for each in folders if not each or target.startswith(f"{each}/")), posixpath.dirname(path))

    def _rewritten(self, written: str, base: str, new_base: str, target: str) -> str:
        if join(new_base, written.lstrip("/")) == self.of(target):
            return written
        new = relative(self.of(target), new_base)
        if target.startswith("../"):  # outside the repository
            new = posixpath.normpath(f"{relative(base, new_base)}/{written}")
        lead = "/" if written.startswith("/") else "./" if written.startswith("./") and not new.startswith(".") else ""
        return lead + new + ("/" if written.endswith("/") else "")

    def _renamed_file(self, folder: str, written: str) -> str | None:
        """A file's bare name, in prose or in code, follows a change of that name alone."""
        namesakes = self._tree.named(written)
        meant = [path for path in namesakes if path == join(folder, written)] or namesakes
        return posixpath.basename(self.of(meant[0])) if len(meant) == 1 and "." in written else None

    def _may_be_ours(self, text: Text, mention: Mention) -> bool:
        """A bare word counts only where it is a whole string, as in a path that a program joins."""
        if "/" in mention.written:
            parts = f"/{mention.written.strip('./')}/"
            return any(f"/{'/'.join(old.split('/')[-2:])}/" in parts for old in self._given)
        around = text.data[mention.start - 1 : mention.start] + text.data[mention.end : mention.end + 1]
        if around in (b'""', b"''") and text.language not in ("prose", "data", "svg"):
            return True
        return "." in mention.written and mention.written not in map(posixpath.basename, self._given.values())
