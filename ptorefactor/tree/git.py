"""Every call to git."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ptorefactor.base.errors import Refusal

# A hook inherits these. They describe the repository that is being committed, and would damage any other.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}


def _run(
    folder: Path, environment: dict[str, str], arguments: Sequence[str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", *arguments], cwd=folder, env=environment, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise Refusal("git is not installed, or is not on PATH.") from None


def _environment(folder: Path) -> dict[str, str]:
    """Keep the hook's variables only where they speak of the repository that holds `folder`."""
    environment = {**os.environ, "GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    inherited = {name: environment.pop(name) for name in _LOCAL_VARIABLES if name in environment}
    if "GIT_INDEX_FILE" in inherited:
        index = Path(inherited["GIT_INDEX_FILE"]).resolve()
        own = _run(folder, environment, ["rev-parse", "--absolute-git-dir"]).stdout
        if own and index.parent == Path(os.fsdecode(own.rstrip(b"\n"))).resolve():
            environment["GIT_INDEX_FILE"] = str(index)
    return environment


class Git:
    def __init__(self, root: Path, directory: Path, environment: dict[str, str]) -> None:
        self.root = root
        self.directory = directory
        self._environment = environment

    @classmethod
    def find(cls, folder: Path) -> "Git | None":
        """The repository that holds `folder`, if there is one."""
        environment = _environment(folder)
        result = _run(folder, environment, ["rev-parse", "--show-toplevel", "--absolute-git-dir"])
        if b"not a git repository" in result.stderr:
            return None
        if result.returncode:
            raise Refusal(f"git cannot open {folder}: {os.fsdecode(result.stderr).strip()}")
        root, directory = os.fsdecode(result.stdout).splitlines()
        return cls(Path(root), Path(directory), environment)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        result = _run(self.root, self._environment, arguments, stdin)
        if result.returncode:
            raise Refusal(f"git failed: {os.fsdecode(result.stderr).strip()}")
        return result.stdout

    def ask(self, *arguments: str) -> str | None:
        """One line of output, or None where git answers no."""
        result = _run(self.root, self._environment, arguments)
        return None if result.returncode else os.fsdecode(result.stdout).strip()

    def records(self, *arguments: str) -> list[str]:
        """The NUL-separated output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def require_commit(self, revision: str) -> str:
        return self.commit(revision) or self._lacks(f"{revision} is not a commit in this clone.")

    def merge_base(self, one: str, other: str) -> str:
        base = self.ask("merge-base", self.require_commit(one), self.require_commit(other))
        return base or self._lacks(f"{one} and {other} have no common ancestor in this clone.")

    def _lacks(self, problem: str) -> str:
        if self.ask("rev-parse", "--is-shallow-repository") == "true":
            problem += (
                " The clone is shallow: run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"
                " (with actions/checkout, set `fetch-depth: 0`)."
            )
        raise Refusal(problem)

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        output = self.run("cat-file", "--batch", "--buffer", stdin="".join(f"{oid}\n" for oid in ids).encode())
        blobs, position = [], 0
        for oid in ids:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise Refusal(f"git has no object {oid}: the clone is partial or damaged.")
            blobs.append(output[start : start + int(size)])
            position = start + int(size) + 1
        return blobs

    def merge_heads(self) -> list[str]:
        file = self.directory / "MERGE_HEAD"
        # A merge with no conflict runs its hook before it writes that file, and names its heads in variables.
        named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        return file.read_text().split() if file.exists() else list(filter(self.commit, named))

    def operation_in_progress(self) -> str | None:
        return next((name for marker, name in _OPERATIONS.items() if (self.directory / marker).exists()), None)
