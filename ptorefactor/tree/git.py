"""Every call to git."""

import hashlib
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path

from ptorefactor.base.errors import Refusal
from ptorefactor.tree.blobs import Blobs

# A hook inherits these. They describe the repository that is being committed, and would damage any other.
_LOCAL_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_OPERATION_FILES = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}  # under reftable these are no files


def blob_id(data: bytes, algorithm: str) -> str:
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _start(
    folder: Path, environment: dict[str, str], arguments: Sequence[str], errors: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            ["git", *arguments], cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=errors
        )
    except FileNotFoundError:
        raise Refusal("git is not installed, or is not on PATH.") from None


def _finish(process: subprocess.Popen[bytes], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    with process:
        try:
            out, errors = process.communicate(stdin)
        except BaseException:
            process.kill()  # as `subprocess.run` does: git must not go on writing during a rollback
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, out, errors)


def _run(
    folder: Path, environment: dict[str, str], arguments: Sequence[str], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    return _finish(_start(folder, environment, arguments), stdin)


def _output(result: subprocess.CompletedProcess[bytes]) -> bytes:
    if result.returncode:
        raise Refusal(f"git failed: {os.fsdecode(result.stderr).strip()}")
    return result.stdout


def _records(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _environment(folder: Path) -> dict[str, str]:
    """Keep the hook's variables only where they speak of the repository that holds `folder`."""
    environment = {**os.environ, "GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    inherited = {name: environment.pop(name) for name in _LOCAL_VARIABLES if name in environment}
    if "GIT_INDEX_FILE" in inherited:
        index = Path(inherited["GIT_INDEX_FILE"]).resolve()
        own = _run(folder, environment, ["rev-parse", "--absolute-git-dir"]).stdout
        if own and _is_index_of(index, Path(os.fsdecode(own.rstrip(b"\n"))).resolve(), environment):
            environment["GIT_INDEX_FILE"] = str(index)
    return environment


def _is_index_of(index: Path, directory: Path, environment: dict[str, str]) -> bool:
    """An index in a git directory is that repository's. Any other is of the repository in which the hook runs."""
    if (index.parent / "HEAD").exists():
        return index.parent == directory
    here = _run(Path.cwd(), environment, ["rev-parse", "--absolute-git-dir"]).stdout
    return bool(here) and Path(os.fsdecode(here.rstrip(b"\n"))).resolve() == directory


class Git:
    def __init__(self, root: Path, directory: Path, algorithm: str, environment: dict[str, str]) -> None:
        self.root = root
        self.directory = directory
        self.algorithm = algorithm
        self.empty_blob = blob_id(b"", algorithm)
        self.blobs = Blobs(partial(_start, root, environment, ["cat-file", "--batch"], subprocess.DEVNULL))
        self._environment = environment

    @classmethod
    def find(cls, folder: Path) -> "Git | None":
        """The repository that holds `folder`, if there is one."""
        environment = _environment(folder)
        result = _run(
            folder, environment, ["rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-object-format"]
        )
        if b"not a git repository" in result.stderr:
            return None
        if result.returncode:
            raise Refusal(f"git cannot open {folder}: {os.fsdecode(result.stderr).strip()}")
        root, directory, algorithm = os.fsdecode(result.stdout).splitlines()
        return cls(Path(root), Path(directory), algorithm, environment)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return _output(_run(self.root, self._environment, arguments, stdin))

    def ask(self, *arguments: str) -> str | None:
        """One line of output, or None where git answers no."""
        result = _run(self.root, self._environment, arguments)
        return None if result.returncode else os.fsdecode(result.stdout).strip()

    def records(self, *arguments: str) -> list[str]:
        """The NUL-separated output of a command that was given `-z`."""
        return _records(self.run(*arguments))

    @contextmanager
    def meanwhile(self, *arguments: str) -> Iterator[list[str]]:
        """As `records`, but git runs beside the `with` block. The list is filled when that ends."""
        records: list[str] = []
        with _start(self.root, self._environment, arguments) as process:
            yield records
            records += _records(_output(_finish(process)))

    @contextmanager
    def grepping(self, needles: Sequence[bytes], skipped: Sequence[str]) -> Iterator[Callable[[], list[str] | None]]:
        """Search beside the `with` block, for the tracked files on disk that hold some needle in any letter case.

        The function that it gives returns their paths, or None if git could not read every file.
        """
        options = ["-lziF", "--text", "--no-color", "--no-textconv", "--no-recurse-submodules", "-f", "-", "--"]
        arguments = ["--no-literal-pathspecs", "grep", *options, *(f":(exclude,literal){path}" for path in skipped)]
        with _start(self.root, self._environment, arguments) as process:
            assert process.stdin
            with suppress(OSError), process.stdin as patterns:
                patterns.write(b"\n".join(needles))
            process.stdin = None

            def paths() -> list[str] | None:
                result = _finish(process)
                return None if result.stderr or result.returncode not in (0, 1) else _records(result.stdout)

            yield paths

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

    @cached_property
    def _promisor(self) -> str | None:
        """In a partial clone, the remote that has the blobs."""
        setting = self.ask("config", "--type=bool", "--get-regexp", r"^remote\..*\.promisor$", "true")
        return setting and setting.split()[0].removeprefix("remote.").removesuffix(".promisor")

    def fetch_missing(self, commit: str) -> None:
        """Left to itself, git fetches a partial clone's blobs one by one. If this fails, it still does."""
        if not self._promisor or os.environ.get("GIT_NO_LAZY_FETCH"):
            return
        listed = self.run("rev-list", "--objects", "--missing=print", "--no-walk", commit).splitlines()
        if missing := [line[1:] for line in listed if line.startswith(b"?")]:
            options = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin"]
            command = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, self._promisor]
            _run(self.root, self._environment, command, b"\n".join(missing))

    def hook_path(self, name: str) -> Path:
        return self.root / (self.ask("rev-parse", "--git-path", f"hooks/{name}") or name)

    def branch(self) -> str:
        """The branch that is checked out, or "" on a detached HEAD."""
        return (self.ask("symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/")

    def has_staged_changes(self) -> bool:
        return self.ask("diff-index", "--cached", "--quiet", "--ita-invisible-in-index", "HEAD", "--") is None

    def uncommitted(self) -> set[str]:
        """The tracked paths that differ from HEAD, in the index or on disk."""
        records = self.records("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
        return {record[3:] for record in records}

    def last_commit_with(self, path: str) -> str | None:
        """The newest commit in HEAD's history that has a path, if the clone reaches back that far."""
        last_change = self.ask("rev-list", "-1", "HEAD", "--", path)
        for commit in ["HEAD", f"{last_change}^", f"{last_change}^2"] if last_change else []:
            if self.ask("rev-parse", "--quiet", "--verify", f"{commit}:{path}"):
                return self.commit(commit)
        return None

    def renames(self, old: str, new: str | None = None, staged: bool = False) -> dict[str, str]:
        """Each file that moved between a commit and another, or else the index or the work tree."""
        if not (
            new or staged or self.records("diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", old, "--")
        ):
            return {}  # nothing has come, and git need not look at every file
        compared = ["diff-tree", "-r", old, new] if new else ["diff-index", *(["--cached"] if staged else []), old]
        fields = self.records(*compared, "-z", "-M", "--diff-filter=R", "--name-status", "--")
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def deleting(self, paths: Sequence[str], revision: str) -> list[str]:
        """The commits in which any of `paths` went, newest first."""
        found = self.run(
            "log",
            "--format=%H",
            "-s",
            "--no-show-signature",
            "--no-follow",
            "--no-renames",
            "--diff-filter=D",
            revision,
            "--",
            *paths,
        )
        return found.decode().split()

    def merge_heads(self) -> list[str]:
        file = self.directory / "MERGE_HEAD"
        # A merge with no conflict runs its hook before it writes that file, and names its heads in variables.
        named = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
        return file.read_text().split() if file.exists() else list(filter(self.commit, named))

    def operation_in_progress(self) -> str | None:
        for marker, name in _OPERATION_FILES.items():
            if (self.directory / marker).exists():
                return name
        for ref, name in _OPERATION_REFS.items():
            if self.commit(ref):
                return name
        return "cherry-pick or revert" if (self.directory / "sequencer").exists() else None
