"""Keeps what points at a file or a heading in step with it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable

from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import join
from ptorefactor.inventory.documents import destination
from ptorefactor.syntax import markdown
from ptorefactor.syntax.base import decode
from ptorefactor.usages.corpus import Corpus, Text
from ptorefactor.usages.occurrences import Occurrence

_PATH_BEFORE = re.compile(rb"[\w./-]*\Z")
_NAME_AFTER = re.compile(rb"(?:[.-]+\w+)*")
_PINNED_URL = re.compile(r"^//.*/(?:[0-9a-f]{7,40}|v\d[^/]*)/")


def _written_path(use: Occurrence) -> tuple[str, bool]:
    """The path that an occurrence is part of, cut after its own component, and whether more follows."""
    lead, rest = _PATH_BEFORE.search(use.before()), _NAME_AFTER.match(use.after())
    trail = rest[0] if rest else b""
    return decode(lead[0] if lead else b"") + use.token + decode(trail), use.after()[len(trail) :].startswith(b"/")


def follow_paths(corpus: Corpus, found: list[Occurrence], excluded: set[Occurrence]) -> None:
    """A reference changes exactly when the file or folder that it names does."""
    named: defaultdict[str, dict[str, Occurrence]] = defaultdict(dict)
    for each in found:
        if each.text.kind == "name" and each.shape not in ("inside", "longer"):
            named[decode(each.text.data)][each.text.path] = each
    tokens = {each.token for paths in named.values() for each in paths.values()}
    for use in found:
        if use.text.kind == "name" or use.token not in tokens or use.shape in ("inside", "longer", "anchor"):
            continue
        written, continues = _written_path(use)
        candidates = named.get(written.rpartition("/")[2], {})
        if (
            candidates
            and (continues or use.text.kind == "link" or written != use.token)
            and not _PINNED_URL.search(written)
        ):
            verdicts = {candidates[path].verdict == "change" for path in _resolve(use.text, written, candidates)}
            if verdicts == {True} and use in excluded:
                place = corpus.snapshot.where(use.text.path, use.start)
                raise Refusal(f"{place} is excluded, and would still point at {written}, which moves.")
            if verdicts == {True}:
                use.settle("change")
            elif verdicts == {False} and use.verdict == "change":
                use.settle("keep")


def _resolve(text: Text, written: str, candidates: dict[str, Occurrence]) -> list[str]:
    beside = join(posixpath.dirname(text.path), written)
    if beside in candidates:
        return [beside]
    if written.startswith("//"):  # a URL that ends with a path of this repository
        return [path for path in candidates if written.endswith(f"/{path}")]
    tail = "/" + re.sub(r"^(?:\.*/)+", "", written)
    return [path for path in candidates if f"/{path}".endswith(tail)]


def follow_anchors(corpus: Corpus, found: list[Occurrence], rewritten: Callable[[Text], bytes]) -> None:
    """An anchor changes when its heading does. Its occurrences already carry their usual replacements."""
    links: defaultdict[tuple[Text, int], list[Occurrence]] = defaultdict(list)
    for each in found:
        if each.shape == "anchor":
            links[each.text, each.text.data.rfind(b"](", 0, each.start) + 2].append(each)
    for (text, start), uses in links.items():
        target = re.split(rb"[\s)]", text.data[start : start + 1000], maxsplit=1)[0]
        path, anchor = destination(text.path, decode(target)) or ("", "")
        if corpus.has(path):
            page = corpus.content(path)
            old, new = (markdown.slugs(markdown.page(data).headings) for data in (page.data, rewritten(page)))
            moved = {
                was: now for pairs in zip(old, new, strict=False) for was, now in zip(*pairs, strict=True) if was != now
            }
            if anchor.lower() in moved:
                _respell_anchor(uses, start + target.index(b"#") + 1, anchor, moved[anchor.lower()])
            elif anchor in markdown.page(page.data).ids and anchor not in markdown.page(rewritten(page)).ids:
                for each in uses:
                    each.settle("change")


def _respell_anchor(uses: list[Occurrence], start: int, old: str, new: str) -> None:
    """Read each occurrence's replacement off the new anchor, by the text between the occurrences."""
    raw, uses = old.encode(), sorted(uses, key=lambda each: each.start)
    cuts = [0, *(edge - start for each in uses for edge in (each.start, each.end)), len(raw)]
    between = [re.escape(decode(raw[left:right]).lower()) for left, right in zip(cuts[::2], cuts[1::2], strict=True)]
    match = re.fullmatch(r"([\w-]+?)".join(between), new)
    for index, each in enumerate(uses, 1):
        if not match:
            each.settle("undecided", f"its heading changes: the anchor becomes #{new}")
        elif match[index] != each.spelled.lower():
            each.settle("change")
            each.replacement = match[index]
