"""Adds the hook to pre-commit's configuration, in that file's own layout."""

import json
import re

from ptorefactor.base.edits import Edit, spliced
from ptorefactor.base.errors import Unreadable
from ptorefactor.codemods import entries
from ptorefactor.syntax import data
from ptorefactor.syntax.base import line_span

CONFIG = ".pre-commit-config.yaml"
_HOOK = "ptorefactor"


def has_hook(config: bytes) -> bool:
    repos = data.parse(config).get("repos")
    lists = [listed for repo in (repos.children if repos else ()) if (listed := repo.get("hooks"))]
    ids = [hook.get("id") for listed in lists for hook in listed.children]
    return any(each and each.text in (_HOOK, f"{_HOOK}-all") for each in ids)


def with_hook(config: bytes, source: tuple[str, str]) -> bytes:
    root = data.parse(config)
    key, repos = next(((key, value) for key, value in root.pairs() if key.text == "repos"), (None, None))
    if not key or not repos:
        ending = entries.line_end(config, 0)
        if root.kind != "map" or root.flow:
            raise Unreadable("it has no `repos` list")
        return with_hook(
            config + (ending if config and not config.endswith(b"\n") else b"") + b"repos:" + ending, source
        )
    if repos.kind == "map" or repos.text:
        raise Unreadable("it has no `repos` list", repos.start)
    if root.flow or (repos.flow and repos.children):
        raise Unreadable("its `repos` list is written in brackets; add the hook by hand", repos.start)
    ending = entries.line_end(config, key.start)
    text = b"".join(ending + line.encode() for line in _lines(config, repos, source))
    # The new entry follows the last line that belongs to the list, before any comment that closes the file.
    last = len(config[: repos.end].rstrip()) - 1 if repos.children else key.start
    end = len(config[: line_span(config, last)[1]].rstrip(b"\r\n"))
    emptied = [Edit(repos.start - 1, repos.end, b"")] if repos.flow else []
    spaced = len(repos.children) > 1 and re.search(
        rb"\n\s*\n", config[repos.children[-2].end : repos.children[-1].start]
    )
    return spliced(config, [*emptied, Edit(end, end, (ending if spaced else b"") + text)])


def _lead(config: bytes, node: data.Node | None, default: str) -> str:
    """The indentation and dash before a list item."""
    lead = config[line_span(config, node.start)[0] : node.start].decode(errors="replace") if node else ""
    return lead if re.fullmatch(r" *- +", lead) else default


def _lines(config: bytes, repos: data.Node, source: tuple[str, str]) -> list[str]:
    model = repos.children[-1] if repos.children else None
    hooks = model.get("hooks") if model else None
    repo = _lead(config, model, " " * (repos.start - line_span(config, repos.start)[0]) + "- " if model else "  - ")
    hook = _lead(config, hooks.children[0] if hooks and hooks.children else None, " " * len(repo) + "  - ")
    keys = [f"repo: {_scalar(source[0])}", f"rev: {json.dumps(source[1])}"]
    return [repo + keys[0], *(" " * len(repo) + each for each in (*keys[1:], "hooks:")), f"{hook}id: {_HOOK}"]


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[a-z/][\w@:/.~+-]*[\w/]", text) else json.dumps(text)
