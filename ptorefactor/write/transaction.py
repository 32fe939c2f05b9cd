"""The only writer of the user's files: journal, apply, undo."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ptorefactor.base import progress
from ptorefactor.base.errors import Refusal
from ptorefactor.base.paths import STATE
from ptorefactor.base.wording import listing
from ptorefactor.inventory.project import Project
from ptorefactor.tree.draft import Change
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import EMPTY_BLOB, EXECUTABLE, SUBMODULE, SYMLINK, blob_id, promised
from ptorefactor.write.journal import Journal, Record, Staged, State, Step
from ptorefactor.write.plan import Plan

_SCRATCH = ".ptorefactor-writing"


def _state(file: Path) -> State | None:
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(status.st_mode):
        return State(os.fsencode(os.readlink(file)), 0, True)
    return State(file.read_bytes(), stat.S_IMODE(status.st_mode), False) if stat.S_ISREG(status.st_mode) else None


def _linked_parent(root: Path, path: str) -> str | None:
    folder = os.path.dirname(path)
    while folder and not os.path.islink(f"{root}/{folder}"):
        folder = os.path.dirname(folder)
    return folder or None


def _current(root: Path, path: str) -> State | None:
    """What is at a path, never looking through a symlink."""
    return None if _linked_parent(root, path) else _state(root / path)


def _write(file: Path, state: State) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = file.with_name(_SCRATCH)
    scratch.unlink(missing_ok=True)
    if state.link:
        os.symlink(state.content, scratch)
    else:
        scratch.write_bytes(state.content)
        scratch.chmod(state.permissions)
    scratch.replace(file)


def _remove(root: Path, path: str) -> None:
    """Delete a file, and the folders that this leaves empty."""
    if _linked_parent(root, path):
        return
    with suppress(FileNotFoundError, NotADirectoryError):
        (root / path).unlink()
    for folder in Path(path).parents[:-1]:
        try:
            (root / folder).rmdir()
        except FileNotFoundError:
            continue
        except OSError as error:
            if error.errno in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR, errno.EBUSY):
                break
            raise


def _index(git: Git, paths: set[str]) -> dict[str, Staged]:
    found = {}
    for record in git.records("ls-files", "-sz"):
        head, _, path = record.partition("\t")
        if head[-1] != "0":
            raise Refusal(f"{path} has a merge conflict. Resolve it first.")
        if path in paths or head.startswith(SUBMODULE):
            found[path] = Staged(*head.split()[:2])  # type: ignore[arg-type]
    for path in promised(git, [path for path, each in found.items() if each.id == EMPTY_BLOB]):
        found[path].promised = True
    return found


def _stage(git: Git, wanted: dict[str, Staged | None]) -> None:
    real = {path: each for path, each in wanted.items() if each and not each.promised}
    width = max((len(each.id) for each in real.values()), default=0) or len(git.run("hash-object", "--stdin").strip())
    lines = [f"0 {'0' * width}\t{path}\0" for path in wanted if path not in real]
    lines += [f"{each.mode} {each.id}\t{path}\0" for path, each in real.items()]
    git.run("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
    if new := [path for path, each in wanted.items() if each and each.promised]:
        promise = ("-c", "core.sparseCheckout=false", "add", "-N", "-f")  # wherever the file lies
        git.run(*promise, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=os.fsencode("\0".join(new)))


def _new_state(change: Change, old: State | None) -> State:
    if old:
        return State(change.after, old.permissions, old.link)
    mask = os.umask(0)
    os.umask(mask)
    permissions = {SYMLINK: 0, EXECUTABLE: 0o777}.get(change.mode, 0o666)
    return State(change.after, permissions & ~mask, change.mode == SYMLINK)


def require_whole(project: Project) -> None:
    if project.private and Journal(project.private).pending.exists():
        raise Refusal("a command that was changing files did not finish. Run `ptorefactor undo` to restore the tree.")


def prepare(project: Project, plan: Plan) -> list[Step]:
    """What applying a plan would do to each path. Refuses a plan that the tree no longer allows."""
    git, root = project.require_git("Changing files"), project.root
    require_whole(project)
    if operation := git.operation_in_progress():
        raise Refusal(f"a {operation} is in progress. Finish or abort it first.")
    index = _index(git, {path for change in plan.changes for path in (change.old, change.new) if path})
    steps = {change.old: _vacated(root, change.old, change.before, index) for change in plan.changes if change.old}
    leaving = {path.lower() for path in steps}
    sources = {path: (step.before, step.staged_before) for path, step in steps.items()}
    for change in plan.changes:
        if change.new:
            if change.new not in steps:
                _require_free(root, change.new, leaving, index)
                staged = index.get(change.new)
                steps[change.new] = Step(os.fsencode(change.new), None, None, staged, staged)
            state, staged = sources.get(change.old or "", (None, index.get(change.new)))
            if not staged and (not change.old or change.new.startswith(f"{STATE}/")):
                staged = Staged(change.mode, EMPTY_BLOB, True)
            steps[change.new].after, steps[change.new].staged_after = _new_state(change, state), staged
    return list(steps.values())


def _vacated(root: Path, path: str, expected: bytes, index: dict[str, Staged]) -> Step:
    if link := _linked_parent(root, path):
        raise Refusal(f"{path} lies behind the symlink {link}, and nothing is written through a symlink.")
    state = _state(root / path)
    if state is None and path in index:
        raise Refusal(
            f"{path} must change, but is not on disk. In a sparse checkout, run `git sparse-checkout disable` first."
        )
    if state is None or state.content != expected:
        raise Refusal(f"{path} changed after the plan was made. Run the command again.")
    return Step(os.fsencode(path), state, None, index.get(path), None)


def _require_free(root: Path, path: str, leaving: set[str], index: dict[str, Staged]) -> None:
    parents = [str(parent) for parent in Path(path).parents[:-1]]
    if os.path.isabs(path) or {"..", ".git"} & set(path.split("/")):
        raise Refusal(f"{path} is outside the repository's files.")
    if any(parent in index and index[parent].mode == SUBMODULE for parent in parents):
        raise Refusal(f"{path} is in a submodule.")
    if link := _linked_parent(root, path):
        if link.lower() not in leaving:
            raise Refusal(f"{path} lies behind the symlink {link}, and nothing is written through a symlink.")
    elif os.path.lexists(root / path):
        held = [
            os.path.relpath(os.path.join(folder, name), root)
            for folder, _, names in os.walk(root / path)
            for name in names
        ]
        if any(each.lower() not in leaving for each in held or [path]):
            raise Refusal(f"{path} already exists (git may be ignoring it). Move it away first.")


@contextmanager
def _locked(project: Project) -> Iterator[Journal]:
    folder = project.require_git("Changing files").directory / "ptorefactor"
    try:
        folder.mkdir(exist_ok=True)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise Refusal(f"cannot keep a journal in {folder}: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal("another ptorefactor is changing this repository. Wait for it to finish.") from None
        try:
            yield Journal(folder)
        finally:
            project.refresh()


def _perform(project: Project, steps: Sequence[Step], started: list[Step]) -> None:
    """Deletions come first, so that one path can be another's new name, or differ from it only in case."""
    root = project.root
    ordered = sorted(steps, key=lambda step: step.after is not None)
    for step in progress.track(ordered, len(ordered), "Writing"):
        if _current(root, step.path) != step.before:
            raise Refusal(f"{step.path} changed while the plan was being written")
        started.append(step)
        if step.after:
            _write(root / step.path, step.after)
        else:
            _remove(root, step.path)


def _restore(project: Project, steps: Sequence[Step]) -> None:
    root, git = project.root, project.require_git("Changing files")
    for step in sorted(steps, key=lambda each: each.before is not None):
        _remove(root, os.path.join(os.path.dirname(step.path), _SCRATCH))
        if (now := _current(root, step.path)) != step.before:
            if step.before:
                _write(root / step.path, step.before)
            elif now:
                _remove(root, step.path)
    index = _index(git, {step.path for step in steps})
    restaged = [step for step in steps if step.staged_before != step.staged_after]
    if wanted := {step.path: step.staged_before for step in restaged if index.get(step.path) != step.staged_before}:
        _stage(git, wanted)


def apply(project: Project, plan: Plan) -> None:
    """Write a plan to the work tree and the index, or leave both as they were."""
    if not plan.changes:
        return
    with _locked(project) as journal:
        steps = prepare(project, plan)
        started: list[Step] = []
        try:
            journal.begin(Record(1, plan.command, steps))
            _perform(project, steps, started)
            if wanted := {step.path: step.staged_after for step in steps if step.staged_before != step.staged_after}:
                _stage(project.require_git("Changing files"), wanted)
            journal.pending.replace(journal.finished)
        except (OSError, Refusal, KeyboardInterrupt) as error:
            cause = str(error) or "it was interrupted"
            try:
                _restore(project, started)
                journal.pending.unlink(missing_ok=True)
            except (OSError, Refusal, KeyboardInterrupt):
                raise Refusal(
                    f"{plan.command} stopped half way ({cause}). Run `ptorefactor undo` to restore the tree."
                ) from None
            raise Refusal(f"{plan.command} stopped ({cause}). Everything is as it was before.") from None


def _edited_since(project: Project, record: Record) -> Iterator[str]:
    index = _index(project.require_git("Undo"), {step.path for step in record.steps})
    for step in record.steps:
        staged = index.get(step.path)
        ours = [blob_id(state.content) for state in (step.before, step.after) if state]
        restaged = step.staged_before != step.staged_after and staged not in (
            None,
            step.staged_before,
            step.staged_after,
        )
        if _current(project.root, step.path) not in (step.before, step.after):
            yield step.path
        elif (
            restaged
            and staged
            and staged.id not in ours
            and project.git
            and project.git.ask("diff", "--quiet", "--", step.path) is None
        ):
            yield f"{step.path} (in the index)"


def undo(project: Project, dry_run: bool = False) -> Plan:
    """Restore the bytes from before the last write, whether it finished or not. Returns what that changes."""
    with _locked(project) as journal:
        record = journal.last()
        if edited := list(_edited_since(project, record)):
            advice = "Set those edits aside, or use `ptorefactor revert`, which keeps later work."
            raise Refusal(
                listing(f"undoing `{record.command}` would overwrite later edits to:", edited) + f"\n{advice}"
            )
        plan = Plan(f"undo {record.command}", list(_reversal(project.root, record.steps)))
        if not dry_run:
            try:
                if not journal.pending.exists():
                    journal.finished.replace(journal.pending)
                _restore(project, record.steps)
                journal.pending.unlink()
            except OSError as error:
                raise Refusal(
                    f"undo stopped half way ({error}). Mend that, and run `ptorefactor undo` again."
                ) from None
        return plan


def _reversal(root: Path, steps: Sequence[Step]) -> Iterator[Change]:
    for step in steps:
        now, wanted = _current(root, step.path), step.before
        if now != wanted and (state := wanted or now):
            mode = SYMLINK if state.link else f"100{0o755 if state.permissions & stat.S_IXUSR else 0o644:o}"
            paths = (step.path if now else None), (step.path if wanted else None)
            yield Change(*paths, now.content if now else b"", wanted.content if wanted else b"", mode)
