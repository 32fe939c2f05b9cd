"""Lists the trees that git holds: a commit, and the index."""

from collections.abc import Sequence

from ptorefactor.base.errors import Refusal
from ptorefactor.tree.git import Git
from ptorefactor.tree.snapshot import Snapshot


def of_commit(git: Git, commit: str, index: Snapshot | None = None) -> Snapshot:
    """Given the `index`, git need only say how the commit differs from it, which is quicker."""
    git.fetch_missing(commit)
    if index:
        return _without_staged(git, commit, index)
    modes, ids = {}, {}
    for record in git.records("ls-tree", "-rz", "--full-tree", commit):
        head, _, path = record.partition("\t")
        modes[path], _, ids[path] = head.split()
    return Snapshot(modes, ids, git)


def _without_staged(git: Git, commit: str, index: Snapshot) -> Snapshot:
    modes, ids = dict(index.modes), dict(index.ids)
    options = ("--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none")
    fields = git.records("diff-index", *options, commit, "--")
    for change, path in zip(fields[::2], fields[1::2], strict=True):
        modes[path], _, ids[path], _, status = change.lstrip(":").split()
        if status == "A":
            del modes[path], ids[path]
    return Snapshot(modes, ids, git)


def of_index(git: Git) -> Snapshot:
    modes, ids = {}, {}
    for record in git.records("ls-files", "-sz"):
        head, _, path = record.partition("\t")
        modes[path], ids[path], stage = head.split()
        if stage != "0":
            raise Refusal(f"{path} has a merge conflict in the index. Resolve it and `git add` it.")
    # An intent-to-add entry is not part of the commit.
    for path in promised(git, [path for path, oid in ids.items() if oid == git.empty_blob]):
        del modes[path], ids[path]
    return Snapshot(modes, ids, git)


def promised(git: Git, empty: Sequence[str]) -> set[str]:
    """Those of the index's empty entries that are only intent-to-add."""

    def added(how: str) -> set[str]:
        query = ("diff", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A")
        return set(git.records(*query, f"--ita-{how}-in-index", "--", *empty))

    visible = added("visible") if empty else set()
    return visible and visible - added("invisible")
