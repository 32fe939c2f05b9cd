"""Memory, exit statuses and the terminal, under input that nobody planned for."""

import random
import sys
import time

import pytest

from ptorefactor import api
from ptorefactor.tree import work_tree
from ptorefactor.tree.draft import Change

from helpers import EVENT, PIPE, RULES, STEP, Repo, on_a_terminal

PEAK = """
import atexit, re, sys
from ptorefactor.cli import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], file=sys.stderr))
main()
"""


@pytest.mark.parametrize("command", ["check", "check --staged", "rename TMULA TFMA --dry-run"])
def test_memory_does_not_grow_with_unrelated_binaries(repo, command):
    def kilobytes():
        return int(repo.call(sys.executable, "-c", PEAK, *command.split()).err.split()[-1])

    without = kilobytes()
    for number in range(8):
        repo.write(f"out/test_{number}", b"%d" % number + bytes(10 << 20))
    repo.git("add", "out")
    assert kilobytes() < without + 30_000


def test_nested_token_pasting_is_reported(repo):
    nested = "D(" * 34 + "x" + ")" * 34
    repo.append("include/pto/cpu/TAdd.hpp", f"#define E(x) x##x\n#define D(x) E(x)\n#if {nested}\n#endif\n")
    (finding,) = repo.findings()
    assert "limit" in finding["message"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases repeat"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nests deeper"),
        ("renames: &a [*a]\n", "no finished anchor"),
    ],
    ids=["wide", "deep", "circular"],
)
def test_yaml_aliases_are_bounded(repo, text, cause):
    repo.write(STEP, text)
    assert cause in repo.refused("check")


def test_a_device_as_the_rules_file_is_refused(repo):
    assert "larger than the limit" in repo.refused("--rules", "/dev/zero", "check")


def test_a_crash_does_not_exit_1(repo):
    program = "from ptorefactor import api, cli; api.review = None; cli.main()"
    result = repo.call(sys.executable, "-c", program, "check")
    assert (result.status, "internal error" in result.err, "Traceback" in result.err) == (3, True, False)


@pytest.mark.parametrize(("option", "status"), [("", 3), ("--dry-run", 2)])
def test_output_that_cannot_be_written_exits_2_only_if_nothing_changed(repo, option, status):
    result = repo.call("sh", "-c", f'"$0" -m ptorefactor rename TMULA TFMA {option} >/dev/full', sys.executable)
    assert (result.status, (repo / "docs/isa/TFMA.md").exists()) == (status, status == 3)


def test_a_file_saved_during_a_run_does_not_poison_the_cache(repo, monkeypatch):
    monkeypatch.setattr(work_tree, "_SETTLED_NS", 20_000_000)
    repo.write("k.cpp", "// TLOAD(a, b);\n")
    repo.commit()
    time.sleep(0.03)
    assert repo.findings() == []
    repo.write(STEP, "format: 2\nrenames: [{step: 1, old: TLOAD, new: TREAD}]\n")
    project = api.Project(repo.root)
    assert project.work_tree.is_file("k.cpp")
    repo.write("k.cpp", "\n")
    assert "k.cpp" not in [finding.path for finding in api.check(project)]
    repo.git("checkout", "k.cpp")
    assert "k.cpp" in [finding["path"] for finding in repo.findings()]


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "check --format github",
        "explain",
        "explain --all",
        "refs TADD",
        "rename TADD TPLUS --dry-run",
        "remove TABS",
    ],
)
def test_repository_text_cannot_reach_the_terminal_as_escape_codes(repo, command):
    hostile = r"\e]0;X\a"
    relation = f'{{rule: "a{hostile}", each: [ops], in: [nav], say: "{hostile}"}}'
    repo.write(RULES, f'extends: pto\nsurfaces: {{ops: {{title: "{hostile}"}}}}\nrelations: [{relation}]\n')
    repo.replace(EVENT, PIPE, PIPE.replace("\n", " // \x1b]0;X\a\n"))
    repo.write_untracked("TADD TABS\x1b]0;X\a", "")
    shown = on_a_terminal(repo, "-m", "ptorefactor", *command.split())
    assert "\\x1b]0;X" in shown
    assert "\x1b]" not in shown


@pytest.mark.parametrize("seed", range(20))
def test_the_patch_of_any_edit_applies(tmp_path, seed):
    chance = random.Random(seed)
    words = ["a\n", "b\n", "\n", "c\r\n", *(f"{number}\n" for number in range(seed * 3))]
    lines = chance.choices(words, k=60)
    before = "".join(lines) + chance.choice(["", "end"])
    for _ in range(chance.randint(1, 8)):
        at = chance.randint(0, len(lines))
        lines[at : at + chance.randint(0, 3)] = [*chance.choices(words, k=chance.randint(0, 3))]
    after = "new\n" * (seed % 2) + "".join(lines) + chance.choice(["", "end"])
    repo = Repo.create(tmp_path, {"a": before})
    plan = api.Plan("edit", [Change("a", "a", before.encode(), after.encode(), "100644")])
    repo.git("apply", stdin=api.as_patch(plan))
    assert repo.read("a") == after
