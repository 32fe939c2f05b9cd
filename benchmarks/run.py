"""Times ptorefactor and its peers on a copy of a pto-isa clone, and prints Markdown tables.

Needs ptorefactor, repren, pre-commit and lychee on PATH. docs/performance.md describes the method.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

from enlarge import enlarge
from library import CALLS

SAMPLE = Path(__file__).parent.parent / "tests/fixtures/sample"
LIBRARY = Path(__file__).resolve().with_name("library.py")
SCRIPTS = ("check_isa_consistency.py", "validate_op_coverage.py", "validate_testcase_names.py")
RENAMES = {
    "TMULADDDST TMULA": "TMULADDDST TMULA tmuladddst tmula TMulAddDst TMula",
    "TLOAD TFETCH": "TLOAD TFETCH tload tfetch TLoad TFetch",
    "TASSIGN TBIND": "TASSIGN TBIND tassign tbind TAssign TBind",
}
EVENT = "include/pto/common/event.hpp"
# Edits as people make them, of the files that they edit most: what to find, and what to put before it. `%d` is a number
# that differs each time, so that no run finds the edit already cached.
EDITS = {
    "docs/isa/TADD.md": {"## ": "A paragraph, number %d.\n\n"},
    "include/pto/cpu/TStore.hpp": {"template": "constexpr int K%d = 1;\n"},
    "tests/cpu/st/testcase/tadd/main.cpp": {"TEST_F": "TEST_F(TADDTest, case%d) {}\n"},
    "tests/run_st.sh": {"python3": "python3 tests/script/run_st.py -v a3 -t tadd # %d\n"},
    EVENT: {
        "OP_COUNT": "TADD_VEC, // %d\n",
        "PTO_DEFINE_OP_PIPE(Op::": "PTO_DEFINE_OP_PIPE(Op::TADD_VEC, PIPE_V); // %d\n",
    },
    "include/pto/common/pto_instr_impl.hpp": {"#include": "#include <new%d>\n"},
    "include/pto/common/pto_instr.hpp": {
        "template <": "PTO_INST void TADD(int a%d) { MAP_INSTR_IMPL(TADD, a, a, a); }\n"
    },
}
ADDED = {"a page": "docs/new%d.md", "a header": "include/pto/cpu/New%d.hpp"}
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
    def prepare() -> None:
        warm()()
        text = Path(path).read_text("utf-8")
        for mark, added in EDITS[path].items():
            start = text.index(mark)
            text = text[:start] + added % next(_edits) + text[start:]
        Path(path).write_text(text, "utf-8")
        shell(f"git add {path}")

    return prepare


def add_file(pattern: str) -> Callable[[], None]:
    def prepare() -> None:
        warm()()
        path = pattern % next(_edits)
        Path(path).write_text(f"// {path}\n")
        shell(f"git add {path}")

    return prepare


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
        for path in EDITS:
            label = f"`{command}` after editing {Path(path).name}"
            against(runs, label, Job(f"ptorefactor {command}", edit(path)), "checkers", checkers)
        for kind, pattern in ADDED.items():
            label = f"`{command}` after adding {kind}"
            against(runs, label, Job(f"ptorefactor {command}", add_file(pattern)), "checkers", checkers)

    after_edits("check")
    # The hook runs where it would in practice: beside a baseline and a ledger.
    reset()
    Path(".pre-commit-config.yaml").write_text(CONFIG)
    shell(f"ptorefactor check --update-baseline && ptorefactor rename TMULADDDST TMULA && {COMMIT}")
    after_edits("check --hook")
    as_in_ci = Job("ptorefactor check --base HEAD~", cold)
    against(runs, "`check --base`, empty cache, as in CI", as_in_ci, "checkers", checkers)
    shell("pre-commit install")
    commit = Job(f"git {AUTHOR} commit -qm bench && git reset -q --soft HEAD~", edit(EVENT))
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


def through_the_api(runs: int, command: str, prepare: Callable[[], None]) -> float:
    times = []
    for _ in range(runs):
        prepare()
        times.append(float(subprocess.check_output([sys.executable, LIBRARY, command])))
    return statistics.median(times)


def commands(runs: int, clone: Path, sample: Path) -> None:
    heading("Command, warm cache", "Sample", "pto-isa", "pto-isa, through the API")
    for command in CALLS:
        prepare = warm("ptorefactor rename TMUL TPRODUCT" if command in ("revert", "undo", "migrate") else "true")
        cells = []
        for folder in sample, clone:
            os.chdir(folder)
            (cost,) = in_turn(runs, Job(f"ptorefactor {command}", prepare))
            cells.append(f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
        row(f"`{command}`", *cells, f"{through_the_api(runs, command, prepare):.2f} s")


def growth(runs: int, clone: Path, large: Path) -> None:
    enlarge(clone, large, 10)
    os.chdir(large)
    shell(COMMIT)
    enter(large)
    jobs = {
        "`check`, empty cache": Job("ptorefactor check", cold),
        "`check` after an edit": Job("ptorefactor check", edit(EVENT)),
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
