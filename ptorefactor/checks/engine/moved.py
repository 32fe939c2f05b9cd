"""Gives a broken link the fix that git knows of: its target has moved, or its page has."""

import posixpath
from collections.abc import Collection

from ptorefactor.base.findings import Finding
from ptorefactor.checks import links
from ptorefactor.inventory import documents
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.markdown import Link
from ptorefactor.tree.git import Git

_MOST_HOPS = 5


def follow(inventory: Inventory, git: Git, head: str, found: list[Finding], uncommitted: dict[str, str]) -> None:
    """`uncommitted` holds the moves from the commit `head` to the tree that is checked."""
    broken = _broken_links(inventory, found)
    origins = {new: old for old, new in uncommitted.items()}
    targets = [
        (documents.destination(origins.get(each.path, each.path), link.target) or ("",))[0] for each, link in broken
    ]
    lost = sorted(
        {path for path in targets if path and not path.startswith("..") and not inventory.snapshot.exists(path)}
    )
    wanted = [path for path in lost if path not in uncommitted]
    source = ascii((head, wanted)).encode()
    committed = inventory.facts.cache.computed("moves", source, dict[str, str], lambda: _history(git, head, wanted), 20)
    for (finding, link), target in zip(broken, targets, strict=True):
        path = committed.get(target, target)
        path = uncommitted.get(path, path)
        has_moved = path != target or finding.path in origins
        if has_moved and inventory.snapshot.exists(path) and not documents.is_on_site(inventory, finding.path):
            finding.fix = links.redirected(inventory, finding.path, link, path)


def _broken_links(inventory: Inventory, found: list[Finding]) -> list[tuple[Finding, Link]]:
    wanted = {(each.path, each.place.offset): each for each in found if each.rule == "link-broken"}
    pages = documents.read_documents(inventory, sorted({path for path, _ in wanted}))
    return [
        (wanted[path, link.start], link)
        for path, page in pages.items()
        for link in page.links
        if (path, link.start) in wanted and posixpath.basename(link.target)
    ]


def _history(git: Git, head: str, paths: Collection[str]) -> dict[str, str]:
    """Where the commits up to `head` have taken each path."""
    found = {path: path for path in paths}
    pending = set(paths)
    for _ in range(_MOST_HOPS):
        moves: dict[str, str] = {}
        for commit in git.deleting(sorted(pending), head) if pending else ():
            moves = git.renames(f"{commit}^", commit) | moves
        found = {old: moves.get(now, now) if now in pending else now for old, now in found.items()}
        pending = {moves[path] for path in pending if path in moves}
    return {old: new for old, new in found.items() if old != new}
