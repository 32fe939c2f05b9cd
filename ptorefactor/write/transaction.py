"""The only writer of the user's files: it journals a plan, then applies all of it or none."""

from collections.abc import Sequence

from ptorefactor.base import progress
from ptorefactor.base.errors import Refusal, Unfinished
from ptorefactor.tree.git import Git
from ptorefactor.write import journal
from ptorefactor.write.disk import Disk
from ptorefactor.write.index import Index, stage
from ptorefactor.write.journal import FORGET, Journal, Step, Write
from ptorefactor.write.plan import Plan


def journal_of(git: Git) -> Journal:
    return Journal(git.directory / "ptorefactor")


def require_whole(git: Git) -> None:
    """Refuse to work on a tree that is half written. One that has been restored by other means is whole."""
    pending = journal_of(git).pending
    if pending.exists() and has_remains(git, write := journal.read(pending)):
        raise Refusal(
            f"`{write.command}` did not finish. Run `ptorefactor undo` to restore the tree.\n"
            f"If you have put it right yourself, {FORGET}"
        )


def has_remains(git: Git, write: Write) -> bool:
    """Whether anything that a write did is still there."""
    disk = Disk(git.root)
    for step in write.steps:
        if disk.was_cut_short(step.path) or (step.before != step.after and disk.state(step.path) == step.after):
            return True
    if any(disk.was_cut_short(new) or (disk.exists(new) and not disk.exists(old)) for old, new in write.carries):
        return True
    restaged = {step.path: step.staged_after for step in write.steps if step.staged_before != step.staged_after}
    entries = Index(git, restaged).entries
    return any(entries.get(path) == staged for path, staged in restaged.items())


def apply(git: Git, plan: Plan) -> None:
    from ptorefactor.write.steps import prepare

    book = journal_of(git)
    with book.locked():
        require_whole(git)
        write = prepare(git, plan)
        started: list[Step] = []
        try:
            book.begin(write)
            _perform(git, write, started)
            book.finish()
        except BaseException as error:
            cause = str(error) or "it was interrupted"
            try:
                restore(git, started, write.carries)
                book.abandon()
            except (OSError, Refusal, KeyboardInterrupt):
                if has_remains(git, write):
                    advice = "Run `ptorefactor undo` to restore the tree."
                    raise Unfinished(f"{plan.command} stopped half way ({cause}). {advice}") from None
            raise Refusal(f"{plan.command} stopped ({cause}). Everything is as it was before.") from None
        book.trim()


def _perform(git: Git, write: Write, started: list[Step]) -> None:
    """Deletions come first, so that one path can be another's new name, or differ from it only in case."""
    disk = Disk(git.root)
    for old, new in write.carries:
        disk.move(old, new)
    ordered = sorted(write.steps, key=lambda step: step.after is not None)
    for step in progress.track(ordered, len(ordered), "Writing"):
        if disk.state(step.path) != step.before:
            raise Refusal(f"{step.path} changed while the plan was being written")
        started.append(step)
        if step.after:
            disk.write(step.path, step.after)
        else:
            disk.remove(step.path)
    stage(git, {step.path: step.staged_after for step in write.steps if step.staged_before != step.staged_after})


def restore(git: Git, steps: Sequence[Step], carries: Sequence[tuple[str, str]]) -> None:
    """Put back what was there before a write, from any point in it. It can be run again if it is cut short."""
    disk = Disk(git.root)
    for old, new in carries:
        if disk.exists(new) and not disk.exists(old):
            disk.move(new, old)
        disk.clear_scratch(new)
    for step in sorted(steps, key=lambda step: step.before is not None):
        disk.clear_scratch(step.path)
        if (now := disk.state(step.path)) != step.before:
            if step.before:
                disk.write(step.path, step.before)
            elif now:
                disk.remove(step.path)
    entries = Index(git, {step.path for step in steps}).entries
    stage(git, {step.path: step.staged_before for step in steps if entries.get(step.path) != step.staged_before})
