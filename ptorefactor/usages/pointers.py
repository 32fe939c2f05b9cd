"""Ties each use that points at a file, a folder or a heading to what it points at."""

import posixpath
import re
from collections import defaultdict
from contextlib import suppress

from ptorefactor.base.errors import Unreadable
from ptorefactor.base.paths import join
from ptorefactor.inventory.documents import destination
from ptorefactor.syntax import anchors, markdown
from ptorefactor.syntax.base import decode, line_span
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Use
from ptorefactor.usages.tokens import hyphenated

_PATH_BEFORE = re.compile(rb"[\w./-]*\Z")
_NAME_AFTER = re.compile(rb"(?:[.-]+\w+)*")
_PINNED_URL = re.compile(r"^//.*/(?:[0-9a-f]{7,40}|v\d[^/]*)/")

Paths = dict[str, list[Use]]  # the uses in the name of each path


def tie(evidence: Evidence) -> None:
    paths: defaultdict[str, Paths] = defaultdict(dict)  # by their last component
    stems: defaultdict[str, Paths] = defaultdict(dict)  # by that, up to its first dot
    for use in evidence.live:
        if use.is_name:
            name = decode(use.text.data)
            paths[name].setdefault(use.path, []).append(use)
            stems[name.partition(".")[0]].setdefault(use.path, []).append(use)
    tokens = {use.token for found in paths.values() for uses in found.values() for use in uses}
    for use in evidence.live:
        if use.is_name:
            use.leaders = _original(evidence, use, paths)
        elif use.token in tokens and not use.is_anchor:
            named = _written_out(use, paths) or _by_stem(evidence, use, stems)
            use.leaders = [leader for uses in named for leader in uses if leader.token == use.token]
    _tie_anchors(evidence)


def _original(evidence: Evidence, use: Use, paths: dict[str, Paths]) -> list[Use]:
    """A translation goes where its page goes."""
    inventory, languages = evidence.described, evidence.rules.languages
    if not languages or inventory.language(use.path) == languages.main:
        return []
    page = inventory.translation(use.path)
    return [leader for leader in paths.get(posixpath.basename(page), {}).get(page, []) if leader.start == use.start]


def _written_out(use: Use, paths: dict[str, Paths]) -> list[list[Use]]:
    """The paths that a use names as a path: with a folder, an extension or a slash after it."""
    before, after = use.before(), use.after()
    lead = _PATH_BEFORE.search(before) if before.endswith((b"/", b".", b"-")) else None
    rest = _NAME_AFTER.match(after)
    trail = rest[0] if rest else b""
    written = decode(lead[0] if lead else b"") + use.token + decode(trail)
    candidates = paths.get(written.rpartition("/")[2])
    is_path = written != use.token or use.text.kind == "link" or after[len(trail) :].startswith(b"/")
    if not candidates or not is_path or _PINNED_URL.search(written):
        return []
    if (beside := join(posixpath.dirname(use.path), written)) in candidates:
        return [candidates[beside]]
    if written.startswith("//"):  # a URL that ends with a path of this repository
        return [uses for path, uses in candidates.items() if written.endswith(f"/{path}")]
    tail = "/" + re.sub(r"^(?:\.*/)+", "", written)
    return [uses for path, uses in candidates.items() if f"/{path}".endswith(tail)]


def _by_stem(evidence: Evidence, use: Use, stems: dict[str, Paths]) -> list[list[Use]]:
    """The paths that a use names without their extension: a Python module, or a build's target or folder."""
    if module := evidence.scopes.module_of(use):
        named = stems.get(use.token, {}).items()
        return [uses for path, uses in named if f"/{path}".removesuffix(".py").endswith(f"/{module}")]
    if use.text.language not in ("cmake", "other", "data") or use.is_strong:
        return []
    word = hyphenated(use)[1]
    if word != use.token:
        return list(stems.get(word, {}).values())
    folder = posixpath.dirname(use.path)
    beside = [uses for path, uses in stems.get(word, {}).items() if posixpath.dirname(path) == folder]
    return beside if use.text.language == "cmake" else []


def _tie_anchors(evidence: Evidence) -> None:
    """The uses in an anchor are those in its heading, in the same order."""
    links: defaultdict[tuple[Text, int], list[Use]] = defaultdict(list)
    pages: defaultdict[str, list[Use]] = defaultdict(list)
    for use in evidence.scan.uses:
        if use.text.language == "prose" and not use.stem:
            pages[use.path].append(use)
            if use.is_anchor:
                links[use.text, use.text.data.rfind(b"](", 0, use.start) + 2].append(use)
    places: dict[str, dict[str, tuple[int, int]]] = {}
    for (text, start), uses in links.items():
        written = re.split(rb"[\s)]", text.data[start : start + 1000], maxsplit=1)[0]
        path, anchor = destination(text.path, decode(written)) or ("", "")
        if path in pages and path not in places:
            places[path] = _anchors(pages[path][0].text.data)
        first, last = places.get(path, {}).get(anchor.lower(), (0, 0))
        leaders = [use for use in pages.get(path, ()) if first <= use.start < last and not use.is_anchor]
        for use, leader in zip(uses, leaders, strict=False):
            use.leaders = [leader]


def _anchors(data: bytes) -> dict[str, tuple[int, int]]:
    """The stretch of a page from which each anchor is made."""
    found = {}
    with suppress(Unreadable):
        page = markdown.page(data)
        for heading, slugs in zip(page.headings, anchors.slugs(page.headings), strict=True):
            found.update(dict.fromkeys(slugs, line_span(data, heading.start)))
        for name in [*page.ids, *(heading.explicit for heading in page.headings if heading.explicit)]:
            if written := re.search(rb"""(?:=\s*["']|\{[ :]*#)(%b)""" % re.escape(name.encode()), data):
                found[name.lower()] = written.span(1)
    return found
