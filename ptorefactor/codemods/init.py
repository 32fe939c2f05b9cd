"""Adopts the tool in a repository: the hook, and a baseline of today's drift."""

import json
import re
from collections.abc import Iterable
from importlib import metadata

from ptorefactor.base.edits import Edit, spliced
from ptorefactor.base.errors import Refusal, Unreadable
from ptorefactor.base.findings import Finding
from ptorefactor.codemods import entries
from ptorefactor.codemods.accept import plan_of
from ptorefactor.state import baseline
from ptorefactor.syntax import data
from ptorefactor.syntax.base import line_span
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.write.plan import Plan

CONFIG = ".pre-commit-config.yaml"
_HOOK = "ptorefactor"
_LOCAL_HOOK = [
    "name: ptorefactor (new drift)",
    "entry: ptorefactor check --hook --strict",
    "language: system",
    "always_run: true",
    "pass_filenames: false",
    "stages: [pre-commit, pre-merge-commit, manual]",
]


def installed_from() -> tuple[str, str] | None:
    """The git URL and commit that this copy was installed from, if it was."""
    try:
        origin = json.loads(metadata.distribution(_HOOK).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    return (origin["url"], origin["vcs_info"]["commit_id"]) if "vcs_info" in origin else None


def init(snapshot: Snapshot, found: Iterable[Finding], source: tuple[str, str] | None) -> Plan:
    plan = Plan("init", adopted=[CONFIG])
    if CONFIG in snapshot.links:
        raise Refusal(f"{CONFIG} is a symlink, and nothing is written through one. Add the hook by hand.")
    config = snapshot.read(CONFIG) if snapshot.is_file(CONFIG) else b"repos:\n"
    try:
        changed = _with_hook(config, source)
    except Unreadable as error:
        raise Refusal(f"{snapshot.where(CONFIG, error.offset)}: {error}.") from None
    plan.changes += Draft(snapshot, {CONFIG: changed}).changes()
    how = f"from {source[0]}" if source else "as a local hook, which runs the ptorefactor on PATH"
    plan.notes.append(f"Added the hook to {CONFIG}, {how}." if plan.changes else f"{CONFIG} already has the hook.")
    if snapshot.is_file(baseline.PATH):
        plan.notes.append(f"{baseline.PATH} already exists.")
    else:
        accepted = plan_of(snapshot, map(baseline.known, found))
        plan.changes += accepted.changes
        plan.notes += accepted.notes
    if plan.changes:
        plan.notes.append("Next: `pre-commit install`, then `git commit -a`.")
    return plan


def _with_hook(config: bytes, source: tuple[str, str] | None) -> bytes:
    root = data.parse(config)
    key, repos = next(((key, value) for key, value in root.pairs() if key.text == "repos"), (None, None))
    if not key or not repos:
        ending = entries.line_end(config, 0)
        if root.kind != "map" or root.flow:
            raise Unreadable("it has no `repos` list")
        return _with_hook(
            config + (ending if config and not config.endswith(b"\n") else b"") + b"repos:" + ending, source
        )
    if repos.kind == "map" or repos.text:
        raise Unreadable("it has no `repos` list", repos.start)
    hooks = [hook.get("id") for repo in repos.children if (listed := repo.get("hooks")) for hook in listed.children]
    if any(each and each.text in (_HOOK, f"{_HOOK}-all") for each in hooks):
        return config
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


def _lines(config: bytes, repos: data.Node, source: tuple[str, str] | None) -> list[str]:
    model = repos.children[-1] if repos.children else None
    hooks = model.get("hooks") if model else None
    repo = _lead(config, model, " " * (repos.start - line_span(config, repos.start)[0]) + "- " if model else "  - ")
    hook = _lead(config, hooks.children[0] if hooks and hooks.children else None, " " * len(repo) + "  - ")
    keys = [f"repo: {_scalar(source[0])}", f"rev: {json.dumps(source[1])}"] if source else ["repo: local"]
    lines = [repo + keys[0], *(" " * len(repo) + each for each in (*keys[1:], "hooks:")), f"{hook}id: {_HOOK}"]
    return lines + [" " * len(hook) + each for each in ([] if source else _LOCAL_HOOK)]


def _scalar(text: str) -> str:
    return text if re.fullmatch(r"[a-z/][\w@:/.~+-]*[\w/]", text) else json.dumps(text)
