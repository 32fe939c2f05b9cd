"""Applies upstream's renames to code that still uses the old names."""

import re
from collections.abc import Iterator
from pathlib import Path

from ptorefactor.base.edits import Edit, spliced
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Undecided
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.project import Project
from ptorefactor.state import ledger
from ptorefactor.syntax.base import line_and_column
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.draft import Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages import public, untracked
from ptorefactor.write.plan import Plan


def migrate(upstream: Inventory, consumer: Snapshot, cache: Cache) -> Plan:
    """Only public spellings change: the consumer's own identifiers are its own."""
    local = upstream if consumer is upstream.snapshot else Inventory(consumer, upstream.loaded, cache)
    successors = legacy.retired(upstream)
    plan = Plan("migrate", notes=list(_reused(upstream, successors)))
    if not successors:
        return plan
    plan.untracked = untracked.holding(consumer, successors)
    found = public.uses(local, _paths(upstream, local, successors, plan), public.vocabulary(upstream, successors))
    declared = {use.old: path for path, uses in found.items() for use in uses if use.form == "declared"}
    own_files = {path.rpartition("/")[2].encode(errors="replace") for path in consumer.paths}
    contents = {}
    for path, uses in found.items():
        data, edits = consumer.read(path), []
        for use in (each for each in uses if not local.ledger.leaves(each.old, path)):
            file_name = re.compile(rb"\w+\.\w+").match(data, use.start)
            if use.form == "name" and file_name and file_name[0] in own_files:
                continue
            if reason := _obstacle(use, successors[use.old], declared):
                plan.undecided.append(Undecided(use.old, path, line_and_column(data, use.start)[0], reason))
                plan.stale |= not (use.form in ("name", "declared") and use.old in declared)
            else:
                edits.append(Edit(use.start, use.end, use.replacement.encode()))
                plan.spellings[data[use.start : use.end].decode()] = use.replacement
        contents[path] = spliced(data, edits)
    plan.changes = Draft(consumer, contents).changes()
    plan.stale |= bool(plan.changes)
    return plan


def _obstacle(use: public.Use, successor: str, declared: dict[str, str]) -> str:
    if use.form in ("name", "declared") and use.old in declared:
        return f"{declared[use.old]} declares a {use.old} of its own"
    if not successor:
        return "the instruction was removed"
    return "" if use.replacement else f"upstream has no header of {successor} in that folder"


def _paths(upstream: Inventory, local: Inventory, successors: dict[str, str], plan: Plan) -> list[str]:
    """On a branch that has yet to merge the renames, upstream's own files are left for that merge."""
    paths = public.searched(local)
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


def upstream_of(project: Project, source: str | None) -> Inventory:
    """Where the renames are recorded: in a folder, in a revision of this repository, or else in its work tree."""
    if source and Path(source).is_dir():
        return Project(source, project.rules_file).inventory()
    if source:
        if not (project.git and project.git.commit(source)):
            raise Refusal(f"{source} is neither a folder nor a revision. Clone upstream, and give that folder.")
        return project.inventory(project.commit(source))
    if not project.is_described(project.tracked_tree):
        raise Refusal("this repository is not upstream. Say where the renames are recorded, with --from UPSTREAM.")
    return project.inventory(project.tracked_tree)
