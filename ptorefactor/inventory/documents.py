"""Markdown pages, where their links lead, and what the documentation site publishes."""

import os
import posixpath
import re
from collections.abc import Callable
from functools import cache
from urllib.parse import quote, unquote, unquote_to_bytes

from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import join
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.syntax import data, examples, pattern
from ptorefactor.syntax.anchors import slugs
from ptorefactor.syntax.base import Item
from ptorefactor.syntax.python import literals
from ptorefactor.tree.facts import Reader
from ptorefactor.tree.trace import batch_of

_LEFT_OUT = ("exclude_docs", "draft_docs")
_EXTERNAL = re.compile(r"[A-Za-z][\w+.-]*:|//")


def read_documents(inventory: Inventory, paths: list[str]) -> dict[str, examples.Document]:
    pages, headers = inventory.rules.pages, inventory.rules.headers
    arguments = (
        pages.markers if pages else [],
        headers.attributes if headers else [],
        list(headers.enums if headers else []),
    )
    return inventory.facts.many(Reader(examples.document, examples.Document, *arguments), paths)


@shared
def markdown_in(inventory: Inventory, batch: int) -> dict[str, examples.Document]:
    """One batch of the pages whose links are checked."""
    links = inventory.rules.links
    return read_documents(inventory, inventory.snapshot.files(links.files, links.exclude, batch) if links else [])


@kept
def anchors(inventory: Inventory, path: str) -> list[str] | None:
    """What may follow `#` in a link to a page, or None if that cannot be told."""
    page = read_documents(inventory, [path]).get(path)
    return [*(slug for pair in slugs(page.headings) for slug in pair), *page.ids, "top"] if page else None


def destination(page: str, target: str) -> tuple[str, str] | None:
    """The path and the anchor that a link names, or None for a link that leaves the repository."""
    if not target or _EXTERNAL.match(target):
        return None
    path, _, anchor = target.partition("#")
    path = os.fsdecode(unquote_to_bytes(path.partition("?")[0]))
    if path.startswith("/"):
        return posixpath.normpath(path.lstrip("/")), unquote(anchor)
    return join(page.rpartition("/")[0], path) if path else page, unquote(anchor)


def as_target(path: str) -> str:
    """A path as a link must spell it."""
    return re.sub(r"[\s()<>#?%]", lambda match: quote(match[0]), path)


class Site:
    """A MkDocs site whose generator script mirrors some of the repository and writes some pages."""

    def __init__(self, inventory: Inventory, config: str) -> None:
        spec, facts = inventory.rules.site, inventory.facts
        assert spec
        self._snapshot = inventory.snapshot
        settings = facts.one(Reader(data.settings, dict[str, str]), config) or {}
        self.folder = join(posixpath.dirname(config), settings.get("docs_dir", "docs"))
        self._settings = settings
        names = spec.published_prefixes + spec.published_files
        read = facts.one(Reader(literals.constants, dict[str, list[str]], names), spec.generator)
        self.is_read = read is not None or not self._snapshot.is_file(spec.generator)
        constants = read or {}
        self._prefixes = tuple(each for name in spec.published_prefixes for each in constants.get(name, []))
        self._files = {each for name in spec.published_files for each in constants.get(name, [])}
        self._mirrors_all = not constants and self._snapshot.is_file(spec.generator)
        writes: Reader[list[Item]] = Reader(pattern.matches, list[Item], spec.writes or "(?!)", "", "#", False)
        self._written = {item.text for item in facts.one(writes, spec.generator) or []}
        self._generator = spec.generator

    def source(self, path: str) -> str | None:
        """The file behind a path of the site, whether or not it is published."""
        written = self._generator if path in self._written else None
        return next((each for each in (join(self.folder, path), path) if self._snapshot.resolve(each)), written)

    def publishes(self, path: str) -> bool:
        mirrored = self._mirrors_all or path in self._files or path.startswith(self._prefixes)
        source = self.source(path)
        return source is not None and (source != path or mirrored) and not self._is_among(path, *_LEFT_OUT)

    def needs_no_nav(self, source: str) -> bool:
        return self._is_among(source.removeprefix(f"{self.folder}/"), "not_in_nav", *_LEFT_OUT)

    def _is_among(self, path: str, *settings: str) -> bool:
        return any(_matcher(self._settings[each])(path) for each in settings if self._settings.get(each))


@cache
def _matcher(patterns: str) -> Callable[[str], bool]:
    """MkDocs reads these settings as a .gitignore, with the same library."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns.splitlines()).match_file
    except ValueError as error:
        raise Refusal(f"the site's configuration has a pattern that MkDocs refuses: {error}") from None


@shared
def site(inventory: Inventory) -> Site | None:
    configs = inventory.files(inventory.rules.site.nav) if inventory.rules.site else []
    return Site(inventory, configs[0]) if configs else None


def is_on_site(inventory: Inventory, page: str) -> bool:
    """Whether a page's links are meant for the site, where the repository's files appear beside it."""
    found = site(inventory)
    return found is not None and page.startswith(f"{found.folder}/")


def is_on_unknown_site(inventory: Inventory, page: str) -> bool:
    """Whether a page lies beside a site configuration that cannot be read, so that its links could mean anything."""
    spec = inventory.rules.site
    if not spec or inventory.whole(spec.nav):
        return False
    return page.startswith(tuple(f"{posixpath.dirname(each)}/" for each in inventory.rules.surfaces[spec.nav].files))


@shared
def _page_entries(inventory: Inventory) -> dict[int, list[Entry]]:
    found: dict[int, list[Entry]] = {}
    for surface in inventory.rules.pages.surfaces if inventory.rules.pages else []:
        for entry in inventory.entries(surface):
            found.setdefault(batch_of(entry.path), []).append(entry)
    return found


@shared
def instruction_pages(inventory: Inventory, batch: int) -> list[tuple[Entry, examples.Document]]:
    """One batch of the pages that are named after something."""
    entries = _page_entries(inventory).get(batch, [])
    read = read_documents(inventory, [each.path for each in entries if inventory.snapshot.is_file(each.path)])
    return [(entry, read[entry.path]) for entry in entries if entry.path in read]
