"""Turns a plan into what must happen to each path, and refuses one that the tree does not allow."""

import os
from functools import partial

from ptorefactor.base import cores
from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import STATE
from ptorefactor.tree.draft import Change
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import EXECUTABLE, SYMLINK
from ptorefactor.write.disk import Disk, State, default_permissions
from ptorefactor.write.index import Index, Staged
from ptorefactor.write.journal import Step, Write
from ptorefactor.write.plan import Plan
from ptorefactor.write.readable import require_readable


def prepare(git: Git, plan: Plan) -> Write:
    edited = [each for each in plan.changes if each.old and each.before != each.after and each.mode != SYMLINK]
    workers = cores.for_files(len(edited))
    tasks = [partial(_require_readable, edited[first::workers]) for first in range(workers)]
    with cores.running(tasks, workers) as parsed:
        write = _steps(git, plan)
        list(parsed)
    return write


def _require_readable(changes: list[Change]) -> None:
    for change in changes:
        if change.new:
            require_readable(change.new, change.before, change.after)


def _steps(git: Git, plan: Plan) -> Write:
    disk = Disk(git.root)
    index = Index(git, {path for change in plan.changes for path in (change.old, change.new) if path})
    if not plan.settles_merge:
        index.require_settled()
    index.require_unflagged()
    sources = {
        change.old: _source(disk, index, plan, change.old, change.before) for change in plan.changes if change.old
    }
    leaving = {path.lower() for path in sources}
    steps = {
        path: Step(os.fsencode(path), state, None, index.entries.get(path), None) for path, state in sources.items()
    }
    for change in plan.changes:
        if not change.new:
            continue
        if change.new not in steps:
            index.require_outside_submodules(change.new)
            disk.require_free(change.new, leaving)
            steps[change.new] = Step(os.fsencode(change.new), None, None, index.entries.get(change.new), None)
        steps[change.new].after = _new_state(change, sources.get(change.old or ""))
        steps[change.new].staged_after = _new_entry(git, index, change, change.new)
    carried = [(os.fsencode(old), os.fsencode(new)) for old, new in _carried(disk, plan, steps).items()]
    return Write(2, plan.command, list(steps.values()), carried, os.fsencode(git.branch()), git.commit("HEAD") or "")


def _source(disk: Disk, index: Index, plan: Plan, path: str, expected: bytes) -> State:
    disk.guard(path)
    if path not in index.entries and path not in plan.adopted and not path.startswith(f"{STATE}/"):
        raise Refusal(f"{path} must change, but git does not track it. Run `git add --intent-to-add` on it first.")
    state = disk.state(path)
    if state is None or state.content != expected:
        raise Refusal(f"{path} changed after the plan was made. Run the command again.")
    return state


def _new_state(change: Change, old: State | None) -> State:
    if old:
        return State(change.after, old.permissions, old.link)
    most = {SYMLINK: 0, EXECUTABLE: 0o777}.get(change.mode, 0o666)
    return State(change.after, default_permissions(most), change.mode == SYMLINK)


def _new_entry(git: Git, index: Index, change: Change, path: str) -> Staged | None:
    """A moved file takes its entry along, a new one is intent-to-add, and one that was in conflict is resolved."""
    if path in index.conflicts:
        oid = git.run("hash-object", "-w", "--stdin", f"--path={path}", stdin=change.after)
        return Staged(change.mode, oid.decode().strip())
    return index.entries.get(change.old or path) or Staged(change.mode, git.empty_blob, promised=True)


def _carried(disk: Disk, plan: Plan, steps: dict[str, Step]) -> dict[str, str]:
    """What else lies in the folders that move: untracked and ignored files, and whole folders of them."""
    found = {}
    for old_folder, new_folder in plan.folders.items():
        for name in sorted(os.listdir(disk.root / old_folder)):
            old, new = f"{old_folder}/{name}", f"{new_folder}/{name}"
            if old in plan.folders or (old in steps and steps[old].before):
                continue
            if new in steps or new in plan.folders.values():
                raise Refusal(f"{old} would move with its folder to {new}, which is taken. Move it away first.")
            disk.require_free(new)
            found[old] = new
    return found
