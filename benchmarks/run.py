"""Times ptorefactor and its peers on a copy of a pto-isa clone, and prints Markdown tables.

Needs ptorefactor, repren, pre-commit and lychee on PATH. docs/performance.md describes the method.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from enlarge import enlarge

SAMPLE = Path(__file__).parent.parent / "tests/fixtures/sample"
SCRIPTS = ("check_isa_consistency.py", "validate_op_coverage.py", "validate_testcase_names.py")
RENAMES = {
    "TMULADDDST TMULA": "TMULADDDST TMULA tmuladddst tmula TMulAddDst TMula",
    "TLOAD TFETCH": "TLOAD TFETCH tload tfetch TLoad TFetch",
    "TASSIGN TBIND": "TASSIGN TBIND tassign tbind TAssign TBind",
}
EDITED = ("docs/isa/TADD.md", "include/pto/common/event.hpp", "include/pto/common/pto_instr.hpp")
SYMBOLS = {"curl": "Curl_cmalloc Curl_calloc_fn", "slang": "IRBuilder IRMaker"}
AUTHOR = "-c user.name=bench -c user.email=bench@example.invalid"
COMMIT = f"git add -A && git {AUTHOR} commit --no-verify -qm bench"
CONFIG = """repos:
- repo: local
  hooks:
  - {id: drift, name: drift, entry: ptorefactor check --hook --strict, language: system, pass_filenames: false}
"""
_edits = count()


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Job(NamedTuple):
    command: str
    prepare: Callable[[], None] = lambda: None


def shell(command: str) -> None:
    subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)


def timed(command: str) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    # Findings are a result. A refusal or a missing program is not.
    if child.returncode > (1 if command.startswith("ptorefactor") else 2):
        raise SystemExit(f"`{command}` failed with status {child.returncode}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def in_turn(runs: int, *jobs: Job) -> list[Cost]:
    """Each job's median time and largest memory. The jobs alternate, so that noise falls on all alike."""
    costs: list[list[Cost]] = [[] for _ in jobs]
    for _ in range(runs):
        for job, found in zip(jobs, costs, strict=True):
            job.prepare()
            found.append(timed(job.command))
    return [Cost(statistics.median(each.seconds for each in found), max(each[1] for each in found)) for found in costs]


def reset() -> None:
    shell("git reset -q --hard && git clean -qfdx")


def cold() -> None:
    reset()
    shutil.rmtree(".git/ptorefactor", ignore_errors=True)


def warm(then: str = "true") -> Callable[[], None]:
    def prepare() -> None:
        reset()
        shell(f"(ptorefactor check; true) && {then}")

    return prepare


def edit(path: str) -> Callable[[], None]:
    """A new line near the top each time, so that every offset moves and no run finds the edit already cached."""

    def prepare() -> None:
        warm()()
        first, _, rest = Path(path).read_bytes().partition(b"\n")
        Path(path).write_bytes(b"%b\n// %d\n%b" % (first, next(_edits), rest))
        shell(f"git add {path}")

    return prepare


def add_file() -> None:
    warm()()
    Path(f"docs/new{next(_edits)}.md").write_text("# New\n")
    shell("git add docs")


def enter(folder: Path) -> None:
    os.chdir(folder)
    time.sleep(2)  # ptorefactor reads files that are younger than this again on every run


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def against(runs: int, label: str, ours: Job, name: str, theirs: Job) -> None:
    mine, other = in_turn(runs, ours, theirs)
    ratio = f"{other.seconds / mine.seconds:.1f}x" if other.seconds > mine.seconds else f"{other[0] / mine[0]:.2f}x"
    row(label, f"{mine.seconds:.2f} s", f"{mine.megabytes:.0f} MB", f"{name} {other.seconds:.2f} s", ratio)


def peers(runs: int, scratch: Path) -> None:
    heading("Job", "Time", "Memory", "Peer", "Speed-up")
    for names, spellings in RENAMES.items():
        words = spellings.split()
        (scratch / "patterns").write_text("".join(map("{}\t{}\n".format, words[::2], words[1::2])))
        repren = Job(f"repren --full -p '{scratch}/patterns' .", reset)
        against(runs, f"`rename {names}`, empty cache", Job(f"ptorefactor rename {names}", cold), "repren", repren)
    scripts = [f"python '{next(Path().rglob(name))}'" for name in SCRIPTS]
    checkers = Job("; ".join([*scripts, "lychee --offline --root-dir \"$PWD\" '**/*.md'"]), reset)
    against(runs, "`check`, empty cache", Job("ptorefactor check", cold), "checkers", checkers)

    def after_edits(command: str) -> None:
        for path in EDITED:
            label = f"`{command}` after editing {Path(path).name}"
            against(runs, label, Job(f"ptorefactor {command}", edit(path)), "checkers", checkers)
        against(runs, f"`{command}` after adding a file", Job(f"ptorefactor {command}", add_file), "checkers", checkers)

    after_edits("check")
    # The hook runs where it would in practice: beside a baseline and a ledger.
    reset()
    Path(".pre-commit-config.yaml").write_text(CONFIG)
    shell(f"ptorefactor check --update-baseline && ptorefactor rename TMULADDDST TMULA && {COMMIT}")
    after_edits("check --hook")
    as_in_ci = Job("ptorefactor check --base HEAD~", cold)
    against(runs, "`check --base`, empty cache, as in CI", as_in_ci, "checkers", checkers)
    shell("pre-commit install")
    commit = Job(f"git {AUTHOR} commit -qm bench && git reset -q --soft HEAD~", edit(EDITED[1]))
    against(runs, "`git commit` of event.hpp, through pre-commit", commit, "checkers", checkers)
    shell("pre-commit uninstall && git reset -q --hard HEAD~")


def symbols(runs: int, scratch: Path, clones: list[Path]) -> None:
    for clone in clones:
        names = SYMBOLS[clone.name]
        subprocess.run(
            ["git", "-c", "advice.detachedHead=false", "clone", "-q", clone, scratch / clone.name], check=True
        )
        enter(scratch / clone.name)
        (scratch / "patterns").write_text("\t".join(names.split()) + "\n")
        repren = Job(f"repren --full -p '{scratch}/patterns' .", reset)
        against(runs, f"`rename {names}` on {clone.name}", Job(f"ptorefactor rename {names}", cold), "repren", repren)


def commands(runs: int, clone: Path, sample: Path) -> None:
    renamed = "ptorefactor rename TMUL TPRODUCT"
    jobs = {
        "--help": "true",
        "check": "true",
        "check --since HEAD": "true",
        "check --fix --unsafe-fixes": "true",
        "rename TMUL TPRODUCT": "true",
        "revert": renamed,
        "undo": renamed,
        "migrate": renamed,
        "refs TMUL": "true",
        "add TNEW --like TMUL": "true",
        "add TNEW --like TMUL --backend cpu": "true",
        "remove TMUL --force": "true",
        "move include/pto/cpu include/pto/host": "true",
        "surfaces": "true",
        "report --html report.html": "true",
        "init --repo URL --rev REV": "true",
        "explain": "true",
    }
    heading("Command, warm cache", "Sample", "pto-isa")
    for command, first in jobs.items():
        cells = []
        for folder in sample, clone:
            os.chdir(folder)
            (cost,) = in_turn(runs, Job(f"ptorefactor {command}", warm(first)))
            cells.append(f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
        row(f"`{command}`", *cells)


def growth(runs: int, clone: Path, large: Path) -> None:
    enlarge(clone, large, 10)
    os.chdir(large)
    shell(COMMIT)
    enter(large)
    jobs = {
        "`check`, empty cache": Job("ptorefactor check", cold),
        "`check` after an edit": Job("ptorefactor check", edit(EDITED[1])),
        "`rename TMULADDDST TMULA`": Job("ptorefactor rename TMULADDDST TMULA", cold),
    }
    heading("Job, ten times the size", "Time", "Memory", "Growth in time", "Growth in memory")
    for label, job in jobs.items():
        os.chdir(clone)
        (small,) = in_turn(runs, job)
        os.chdir(large)
        (big,) = in_turn(min(runs, 3), job)
        factors = [f"{one / other:.1f}x" for one, other in zip(big, small, strict=True)]
        row(label, f"{big.seconds:.2f} s", f"{big.megabytes:.0f} MB", *factors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="clones named curl and slang")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--only", choices=["peers", "commands", "growth"])
    options = parser.parse_args()
    if missing := [name for name in ("ptorefactor", "repren", "lychee", "pre-commit") if not shutil.which(name)]:
        parser.error(f"not on PATH: {', '.join(missing)}")
    others = [each.resolve() for each in options.also]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        clone, sample = scratch / "clone", shutil.copytree(SAMPLE, scratch / "sample", symlinks=True)
        subprocess.run(["git", "-c", "advice.detachedHead=false", "clone", "-q", options.clone, clone], check=True)
        os.chdir(sample)
        shell(f"git init -q && {COMMIT}")
        enter(clone)
        if options.only in (None, "peers"):
            peers(options.runs, scratch)
            symbols(options.runs, scratch, others)
        if options.only in (None, "commands"):
            commands(options.runs, clone, sample)
        if options.only in (None, "growth"):
            growth(options.runs, clone, scratch / "large")


if __name__ == "__main__":
    main()
