"""Applies upstream's renames to code that still uses the old names."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from ptorefactor.base.edits import spliced
from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import join, relative
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.includes import written_target
from ptorefactor.inventory.project import Project
from ptorefactor.state import ledger
from ptorefactor.syntax.base import Span, replacing
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.cpp.source import includes as includes_of
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages import engine, holders, retired, untracked, vanished
from ptorefactor.usages.rewrite import Rewrite, changing
from ptorefactor.write.plan import Plan


def upstream_of(project: Project, source: str | None) -> Inventory:
    """Where the renames are recorded: in a folder, in a revision of this repository, or else in its work tree."""
    if source and Path(source).is_dir():
        other = Project(source, project.rules_file)
        return other.inventory(any_repository=bool(ledger.paths(other.work_tree)))
    if source:
        if not (project.git and project.git.commit(source)):
            raise Refusal(f"{source} is neither a folder nor a revision. Clone upstream, and give that folder.")
        return project.inventory(project.commit(source))
    if not project.is_described(project.tracked_tree):
        raise Refusal("this repository is not upstream. Say where the renames are recorded, with --from UPSTREAM.")
    return project.inventory(project.tracked_tree)


def migrate(upstream: Inventory, consumer: Snapshot, cache: Cache) -> Plan:
    local = upstream if consumer is upstream.snapshot else Inventory(consumer, upstream.loaded, cache)
    successors = legacy.retired(upstream)
    plan = Plan("migrate", notes=list(_reused(upstream, successors)), untracked=untracked.holding(consumer, successors))
    paths = _paths(upstream, local, successors, plan)
    scans = list(retired.find_all(upstream, local, successors, holders.holders(local, paths, successors)))
    stale = [use for scan in scans for use in changing(scan.uses)]
    rewrite = Rewrite(use for use in stale if use.replacement)
    draft = rewrite.draft(consumer)
    includes = _moved_includes(upstream, draft, paths)
    plan.changes = Draft(draft, includes).changes()
    plan.spellings = rewrite.spellings()
    for scan in scans:
        lack = "upstream has no such header of its successor" if scan.target.new else "the instruction was removed"
        plan.undecided += engine.listed((use for use in changing(scan.uses) if not use.replacement), lack)
    if local is not upstream:
        gone = vanished.find(upstream, local, paths, successors)
        plan.undecided += [each for each in gone if not _include_now(upstream, each.token)]
    plan.stale = bool(plan.changes or plan.undecided)
    plan.undecided += engine.undecided(scans)
    return plan


def _moved_includes(upstream: Inventory, draft: Draft, paths: list[str]) -> dict[str, bytes]:
    contents = {}
    sources = [path for path in paths if path.endswith(lexer.SUFFIXES) and draft.is_file(path)]
    for path, data in draft.stream(sources if upstream.ledger.moved else []):
        edits = []
        for directive in includes_of(data) if b"\0" not in data else ():
            written = written_target(directive.text)
            if (new := _include_now(upstream, written)) and not draft.is_file(join(posixpath.dirname(path), written)):
                edits.append(replacing(Span(written, data.index(written.encode(), directive.start)), new))
        if edits:
            contents[path] = spliced(data, edits)
    return contents


def _include_now(upstream: Inventory, written: str) -> str | None:
    """How to include a header that upstream has moved."""
    is_described = upstream.rules.headers and any(map(upstream.snapshot.exists, upstream.rules.headers.include_dirs))
    folders = upstream.rules.headers.include_dirs if upstream.rules.headers and is_described else ["include", ""]
    for old in (join(folder, written) for folder in folders):
        new = upstream.ledger.now_at(old)
        if written and not upstream.snapshot.exists(old) and upstream.snapshot.is_file(new):
            return next((relative(new, each) for each in folders if not each or new.startswith(f"{each}/")), None)
    return None


def _paths(upstream: Inventory, local: Inventory, successors: dict[str, str], plan: Plan) -> list[str]:
    """On a branch that has yet to merge the renames, upstream's own files are left for that merge."""
    paths = holders.searched(local)
    if local is upstream or not successors.keys() & local.known_names():
        return paths
    follow = ledger.translator({old: new for old, new in successors.items() if new}, local.known_names())
    theirs = {path.lower() for path in upstream.snapshot.paths}
    plan.notes.append(
        "This branch still defines the old names. Only its own files changed: merge upstream for the rest."
    )
    return [path for path in paths if path.lower() not in theirs and follow(path) not in theirs]


def _reused(upstream: Inventory, successors: dict[str, str]) -> Iterator[str]:
    for record in (each for each in upstream.ledger.renames if not each.symbol):
        is_back = upstream.ledger.current(record.old) == record.old.upper()
        if record.old not in successors and not is_back:
            yield f"{record.old} became {record.new}, but is also an instruction today. Check its uses by hand."
