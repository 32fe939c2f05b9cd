"""A real git repository to run the command line in."""

import json
import os
import pty
import shutil
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner

from ptorefactor.cli import cli

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests/fixtures"
EXAMPLES = ROOT / "examples"

MANIFEST = "docs/isa/manifest.yaml"
NAV = "docs/mkdocs/mkdocs.yml"
EVENT = "include/pto/common/event.hpp"
INTRINSICS = "include/pto/common/pto_instr.hpp"
INCLUDES = "include/pto/common/pto_instr_impl.hpp"
RUNS = "tests/run_st.sh"
CPU = "tests/cpu/st/testcase"
A3 = "tests/npu/a2a3/src/st/testcase"
A5 = "tests/npu/a5/src/st/testcase"
RULES = ".ptorefactor/rules.yaml"
LEDGER = ".ptorefactor/renames"
STEP = f"{LEDGER}/0001-by-hand.yaml"
BASELINE = ".ptorefactor/baseline.yaml"
PIPE = "PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_V);\n"


class Result(NamedTuple):
    status: int
    out: str
    err: str


def require(found, what):
    """Skip for lack of a tool, unless CI has promised to install it."""
    if not found:
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"needs {what}")
    return found


def _bytes(text):
    return text.encode() if isinstance(text, str) else text


class Repo:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, files=None, fixture=None):
        repo = cls(root)
        if fixture:
            shutil.copytree(FIXTURES / fixture, root, symlinks=True)
        for path, text in (files or {}).items():
            repo.write(path, text)
        repo.git("init", "--quiet", "--initial-branch=main", "--template=")
        repo.commit()
        return repo

    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        return Repo(root)

    def clone(self, root, *options):
        self.git("clone", "--quiet", *options, self.root.as_uri(), root)
        return Repo(root)

    def __truediv__(self, path):
        return self.root / path

    def read(self, path):
        return (self / path).read_bytes().decode()

    def write(self, path, text):
        """A new file becomes intent-to-add, since writers leave untracked ones alone."""
        is_new = not os.path.lexists(self / path)
        self.write_untracked(path, text)
        if is_new:
            self._promise(path)

    def _promise(self, path):
        if (self / ".git").exists():
            self.call("git", "add", "--intent-to-add", "--", path)  # git declines an ignored file

    def write_untracked(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).write_bytes(_bytes(text))

    def append(self, path, text):
        self.write(path, (self / path).read_bytes() + _bytes(text))

    def replace(self, path, old, new):
        data = (self / path).read_bytes()
        assert _bytes(old) in data, f"{path} lacks {old!r}"
        self.write(path, data.replace(_bytes(old), _bytes(new), 1))

    def delete(self, *paths):
        self.git("rm", "-rqf", *paths)

    def link(self, path, target):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        (self / path).symlink_to(target)
        self._promise(path)

    def call(self, *command, env=None, stdin=None):
        done = subprocess.run(
            list(map(str, command)), cwd=self.root, env=os.environ | (env or {}), input=stdin, capture_output=True
        )
        return Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))

    def git(self, *arguments, stdin=None):
        result = self.call("git", *arguments, stdin=stdin)
        assert result.status == 0, result
        return result.out

    def commit(self, message="work"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--no-verify", "--message", message)

    def run(self, *arguments, stdin=None):
        """The command line, in this process. An exception that would be a traceback fails the test."""
        arguments = ["-C", str(self.root), *map(str, arguments)]
        result = CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)
        return Result(result.exit_code, os.fsdecode(result.stdout_bytes), result.stderr)

    def spawn(self, *arguments, env=None):
        """The command line, in a process of its own."""
        return self.call(sys.executable, "-m", "ptorefactor", *arguments, env=env)

    def ok(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.status == 0, result
        return result.out

    def refused(self, *arguments, stdin=None):
        """The reason for a refusal, which must have changed nothing."""
        before = self.state()
        result = self.run(*arguments, stdin=stdin)
        assert result.status == 2, result
        assert self.state() == before
        return result.err

    def json(self, *arguments):
        result = self.run(*arguments, "--format", "json")
        assert result.status in (0, 1), result
        return json.loads(result.out)

    def findings(self, *arguments):
        return self.json("check", *arguments)["findings"]

    def rules(self, *arguments):
        return sorted(each["rule"] for each in self.findings(*arguments))

    def patch(self, *arguments):
        result = self.run(*arguments, "--dry-run")
        assert result.status in (0, 1), result
        return os.fsencode(result.out)

    def tree(self):
        """Every file, link and folder on disk, with its content and its mode."""
        found = {}
        for folder, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name != ".git"]
            for name in {*folders, *files} - {".git"}:
                path = Path(folder, name)
                mode = path.lstat().st_mode
                content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
                found[str(path.relative_to(self.root))] = content, mode
        return found

    def state(self):
        return self.tree(), self.call("git", "ls-files", "--stage", "-v").out

    def steps(self):
        """The files of the ledger."""
        return sorted(f"{LEDGER}/{file.name}" for file in (self / LEDGER).glob("*.yaml"))

    def holding(self, text):
        """The paths whose name, content or link target has `text` in any case. The ledger is left out."""
        return sorted(
            path
            for path, (content, _) in self.tree().items()
            if _bytes(text).lower() in (os.fsencode(path) + b"\0" + _bytes(content or b"")).lower()
            and not path.startswith(LEDGER)
        )

    def run_cpu_tests(self):
        """Compile the sample's listed CPU tests into one program, and return what it prints."""
        compiler = require(shutil.which("g++"), "g++")
        listed = self.read(f"{CPU}/CMakeLists.txt").partition("set(ALL_TESTCASES")[2].partition(")")[0].split()
        unit, program = self.root.parent / "all.cpp", self.root.parent / "all"
        files = [f"{CPU}/{name}/{file}" for name in listed for file in (f"{name}_kernel.cpp", "main.cpp")]
        unit.write_text("".join(f'#include "{self / file}"\n' for file in files))
        built = self.call(compiler, "-std=c++20", "-D__CPU_SIM", "-Iinclude", "-Itests/common", unit, "-o", program)
        assert built.status == 0, built.err
        result = self.call(program)
        assert result.status == 0, result
        return result.out.strip()


def on_a_terminal(repo, *command, env=None):
    ours, theirs = pty.openpty()
    options = {"cwd": repo.root, "env": os.environ | (env or {}), "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([sys.executable, *command], **options):
        os.close(theirs)
        output = b""
        with suppress(OSError):  # the other end has closed
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode()
