"""Takes back the last write, unless that would undo something which the user cannot have meant."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from ptorefactor.base.errors import Refusal, Unfinished
from ptorefactor.base.wording import listing
from ptorefactor.tree import committed
from ptorefactor.tree.draft import Change
from ptorefactor.tree.git import Git, blob_id
from ptorefactor.tree.snapshot import EXECUTABLE, FILE, SYMLINK
from ptorefactor.write import journal
from ptorefactor.write.disk import Disk
from ptorefactor.write.index import Index
from ptorefactor.write.journal import FORGET, Journal, Step, Write
from ptorefactor.write.plan import Plan
from ptorefactor.write.transaction import has_remains, journal_of, restore

_REVERT = "To take back a committed rename, use `ptorefactor revert`."


def undo(git: Git, dry_run: bool, forget: bool) -> Plan:
    """Returns what that changes. With `forget`, only the record of the write goes."""
    book = journal_of(git)
    with book.locked():
        file = _last(git, book)
        if reason := "The record of the last write is dropped." if forget else _why_nothing_to_do(git, book, file):
            if not dry_run:
                file.unlink()
            return Plan("undo", notes=[f"{reason} No file has changed."])
        write = journal.read(file)
        try:
            _require_safe(git, write)
        except Refusal as obstacle:
            raise Refusal(f"cannot undo `{write.command}`: {obstacle}\n{FORGET}") from None
        plan = Plan(f"undo {write.command}", list(_reversal(Disk(git.root), write.steps)))
        if not dry_run:
            _take_back(git, book, file, write)
        return plan


def _last(git: Git, book: Journal) -> Path:
    """The record of the last write. One that was made on another branch, and stayed there, is passed over."""
    for file in (book.pending, book.rolled_back):
        if file.exists():
            return file
    elsewhere = ""
    for file in book.finished():
        try:
            write = journal.read(file)
        except Refusal:
            return file  # so that it can be named, or forgotten
        if _is_of_this_branch(git, write) or has_remains(git, write):
            return file
        elsewhere = elsewhere or f" `{write.command}` was run on {_branch_name(write)}."
    raise Refusal(f"there is nothing to undo.{elsewhere} {_REVERT}")


def _is_of_this_branch(git: Git, write: Write) -> bool:
    return write.branch in (None, os.fsencode(git.branch()))


def _branch_name(write: Write) -> str:
    return f"the branch {os.fsdecode(write.branch)}" if write.branch else "a detached HEAD"


def _why_nothing_to_do(git: Git, book: Journal, file: Path) -> str:
    """Such a write still takes its turn, or this undo would take back an earlier one in its place."""
    again = "Another undo takes back the write before it."
    if file == book.rolled_back:
        return f"The last write stopped, and left the tree as it was. {again}"
    write, disk = journal.read(file), Disk(git.root)
    is_as_before = all(disk.state(step.path) == step.before for step in write.steps)
    if (file == book.pending and not is_as_before) or (file != book.pending and is_as_before):
        return "" if has_remains(git, write) else f"Nothing is left of `{write.command}`. {again}"
    return ""


def _require_safe(git: Git, write: Write) -> None:
    disk, index = Disk(git.root), Index(git, {step.path for step in write.steps})
    index.require_settled()
    if not _is_of_this_branch(git, write):
        raise Refusal(f"it was run on {_branch_name(write)}. Switch back to undo it.")
    if _is_committed(git, write):
        raise Refusal(f"files that it changed have been committed since. {_REVERT}")
    index.require_unflagged()
    if edited := list(_edited_since(git, index, write)):
        raise Refusal(listing("that would overwrite later edits to:", edited) + "\nSet those edits aside first.")
    leaving = {step.path.lower() for step in write.steps if not step.before}
    for step in write.steps:
        if step.before and not disk.state(step.path):
            index.require_outside_submodules(step.path)
            disk.require_free(step.path, leaving)
    for old, new in write.carries:
        if disk.exists(new):
            disk.require_free(old)


def _is_committed(git: Git, write: Write) -> bool:
    head = git.commit("HEAD")
    if not head or head == write.head:
        return False
    now = committed.of_commit(git, head).ids
    if write.head is None:  # all that can be told is whether HEAD has the write's own bytes
        written = [step for step in write.steps if step.after and step.after != step.before]
        return any(step.after and now.get(step.path) == blob_id(step.after.content, git.algorithm) for step in written)
    then = committed.of_commit(git, write.head).ids if write.head and git.commit(write.head) else {}
    for step in write.steps:
        own_work = step.staged_before and step.staged_before.id  # which the user may commit by itself
        if now.get(step.path) != then.get(step.path) and (not own_work or now.get(step.path) != own_work):
            return True
    return False


def _edited_since(git: Git, index: Index, write: Write) -> Iterator[str]:
    disk = Disk(git.root)
    for step in write.steps:
        if disk.state(step.path) not in (step.before, step.after):
            yield step.path
        elif _has_other_work_staged(git, index, step):
            yield f"{step.path} (in the index)"


def _has_other_work_staged(git: Git, index: Index, step: Step) -> bool:
    staged = index.entries.get(step.path)
    if not staged or staged.promised or staged in (step.staged_before, step.staged_after):
        return False
    if staged.id in [blob_id(state.content, git.algorithm) for state in (step.before, step.after) if state]:
        return False
    return git.ask("diff", "--quiet", "--", step.path) is None  # a filter may make the blob differ from the file


def _take_back(git: Git, book: Journal, file: Path, write: Write) -> None:
    file.replace(book.pending)
    try:
        restore(git, write.steps, write.carries)
        book.pending.unlink()
    except (OSError, Refusal, KeyboardInterrupt) as error:
        cause = str(error) or "it was interrupted"
        raise Unfinished(f"undo stopped half way ({cause}). Run `ptorefactor undo` again.") from None


def _reversal(disk: Disk, steps: list[Step]) -> Iterator[Change]:
    for step in steps:
        now, wanted = disk.state(step.path), step.before
        if now != wanted and (state := wanted or now):
            mode = SYMLINK if state.link else EXECUTABLE if state.permissions & stat.S_IXUSR else FILE
            old, new = (step.path if now else None), (step.path if wanted else None)
            yield Change(old, new, now.content if now else b"", wanted.content if wanted else b"", mode)
