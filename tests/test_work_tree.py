"""Writers touch only what git can give back."""

import os
import random
import shutil

import pytest

from helpers import CPU, EVENT, NAV, RULES, RUNS, Repo

HEADER = "include/pto/npu/a5/TMAdd.hpp"


def test_untracked_files_are_listed_and_left(repo):
    shutil.copytree(repo / "include/pto/npu", repo / "npu.bak")
    repo.write_untracked("wip.patch", "-TMULA(a);\n")
    repo.write_untracked("other.patch", "-TMULAX(a);\n")
    assert "wip.patch" in repo.run("rename", "TMULA", "TFMA", "--dry-run").err
    made = repo.json("rename", "TMULA", "TFMA")
    assert made["untracked"] == ["npu.bak/a2a3/TMula.hpp", "npu.bak/a5/TMula.hpp", "wip.patch"]
    assert repo.read("wip.patch") == "-TMULA(a);\n"
    assert "TMULA_IMPL" in repo.read("npu.bak/a5/TMula.hpp")


def test_a_folder_moves_with_all_that_is_in_it(repo):
    repo.write_untracked(f"{CPU}/tadd/tadd.log", "TADD\n")
    repo.write_untracked(f"{CPU}/tadd/build/ignored.o", b"\0")
    (repo / CPU / "tadd/empty").mkdir()
    before = repo.state()
    assert repo.json("rename", "TADD", "TPLUS")["untracked"] == [f"{CPU}/tplus/tadd.log"]
    assert not (repo / CPU / "tadd").exists()
    assert repo.read(f"{CPU}/tplus/tadd.log") == "TADD\n"
    assert (repo / CPU / "tplus/build/ignored.o").exists() and (repo / CPU / "tplus/empty").is_dir()
    assert "tadd.log" not in repo.git("ls-files")
    repo.ok("undo")
    assert repo.state() == before


def test_an_untracked_file_in_the_way_of_a_move_is_named(repo):
    repo.write_untracked(f"{CPU}/tadd/tplus_kernel.cpp", "mine")
    assert "tadd/tplus_kernel.cpp would move with its folder" in repo.refused("rename", "TADD", "TPLUS")


def test_a_binary_moves_and_is_copied_whole(repo):
    golden = bytes(range(256)) * 1000
    repo.write(f"{CPU}/tadd/golden.bin", golden)
    repo.ok("rename", "TADD", "TPLUS")
    repo.ok("add", "TNEW", "--like", "TPLUS")
    assert (repo / CPU / "tplus/golden.bin").read_bytes() == (repo / CPU / "tnew/golden.bin").read_bytes() == golden


def test_add_copies_no_untracked_file(repo):
    repo.write_untracked(f"{CPU}/tadd/local.env", "TOKEN=private")
    repo.ok("add", "TNEW", "--like", "TADD")
    assert not (repo / CPU / "tnew/local.env").exists()


def test_fix_and_migrate_leave_untracked_files(repo):
    repo.ok("rename", "TADD", "TPLUS")
    repo.write_untracked("draft.cpp", "void f() { TADD(a); }\n")
    for command in ["check", "--fix"], ["migrate"]:
        made = repo.json(*command)
        assert (made["edited"], made["untracked"]) == ([], ["draft.cpp"])


def test_remove_leaves_untracked_files(repo):
    repo.write_untracked(f"{CPU}/tmadd/notes.txt", "precious")
    assert repo.json("remove", "TMADD")["untracked"] == [f"{CPU}/tmadd/notes.txt"]
    assert os.listdir(repo / CPU / "tmadd") == ["notes.txt"]


@pytest.mark.parametrize("staged", [False, True])
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [(HEADER, "#endif", "// precious\n#endif"), (EVENT, "(Op::TMADD, PIPE_V)", "(Op::TMADD, PIPE_S)")],
)
def test_remove_refuses_to_delete_uncommitted_work(repo, path, old, new, staged):
    repo.replace(path, old, new)
    if staged:
        repo.git("add", path)
    assert f"not committed, in:\n  {path}\n" in repo.refused("remove", "TMADD")


def test_remove_keeps_uncommitted_work_beside_its_entries(repo):
    repo.append(EVENT, "// precious\n")
    repo.ok("remove", "TMADD")
    assert repo.read(EVENT).endswith("// precious\n")


@pytest.mark.parametrize("flag", ["skip-worktree", "assume-unchanged"])
@pytest.mark.parametrize("local", [None, "# a local copy that does not hold the name\n"])
def test_a_flagged_file_that_must_change_is_refused(repo, flag, local):
    repo.git("update-index", f"--{flag}", RUNS)
    if local:
        repo.write(RUNS, local)
    assert f"git update-index --no-{flag}" in repo.refused("rename", "TMULA", "TFMA")


def test_a_fix_never_changes_what_cmake_builds(repo):
    listed = f"{CPU}/CMakeLists.txt"
    repo.replace(
        listed, "set(ALL_TESTCASES", "if(SMOKE)\nlist(APPEND ALL_TESTCASES tadd)\nendif()\nlist(APPEND ALL_TESTCASES"
    )
    assert [(each["rule"], each["fixable"]) for each in repo.findings()] == [("test-list-duplicate", False)]
    assert repo.json("check", "--fix")["edited"] == []


@pytest.mark.parametrize(
    ("path", "text", "new", "cause"),
    [
        ("a.py", "alpha = 1\n", "class", "not valid Python"),
        ("tool", "#!/usr/bin/env python3\nalpha = 1\n", "class", "not valid Python"),
        ("a.sh", "alpha x\n", "if", "not valid shell"),
        ("a.cmake", "alpha(x)\n", "foreach", "not valid CMake"),
    ],
)
def test_a_plan_that_would_break_a_file_is_refused(tmp_path, path, text, new, cause):
    repo = Repo.create(tmp_path, {path: text})
    for options in [], ["--dry-run"]:
        reason = repo.refused("rename", "--symbol", "alpha", new, *options)
        assert f"would break {path}:" in reason and cause in reason


def test_removing_a_yaml_anchor_that_is_in_use_is_refused(tmp_path):
    rules = "names: {from: [a]}\nsurfaces: {a: {files: [a.yaml], read: records, name: id}}\n"
    repo = Repo.create(tmp_path, {RULES: rules, "a.yaml": "- {id: ONE, x: &x [1]}\n- {id: TWO, x: *x}\n"})
    assert "would break a.yaml" in repo.refused("remove", "ONE")


def test_a_report_replaces_only_an_earlier_report(repo, tmp_path):
    (tmp_path / "outside").write_text("keep")
    repo.link("linked.html", "../outside")
    repo.link("folder", "..")
    assert "not an earlier report" in repo.refused("report", "--html", "README.md")
    assert "not an earlier report" in repo.refused("report", "--html", tmp_path / "outside")
    assert "symlink" in repo.refused("report", "--html", "linked.html")
    assert "symlink" in repo.refused("report", "--html", "folder/new.html")
    assert "outside the repository's files" in repo.refused("report", "--html", ".git/a.html")
    assert (tmp_path / "outside").read_text() == "keep"
    for _ in range(2):
        repo.ok("report", "--html", "out.html")
    assert repo.read("out.html").startswith("<!doctype html>")


@pytest.mark.parametrize("name", ["rules.yaml", "baseline.yaml", "renames.yaml", "renames"])
@pytest.mark.parametrize("target", ["/dev/zero", "../README.md"])
def test_our_own_files_may_not_be_symlinks(repo, name, target):
    repo.link(f".ptorefactor/{name}", target)
    for command in "check", "check --update-baseline", "rename TADD TPLUS":
        assert f".ptorefactor/{name} is a symlink" in repo.refused(*command.split())


@pytest.mark.parametrize("name", ["lock", "pending.new", "cache"])
def test_nothing_is_written_through_a_symlink_in_the_git_directory(sample, tmp_path, name):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/file").write_text("keep")
    sample.link(f".git/ptorefactor/{name}", tmp_path / ("outside" if name == "cache" else "outside/file"))
    assert "is a symlink" in sample.refused("rename", "TADD", "TPLUS")
    assert [file.read_text() for file in (tmp_path / "outside").iterdir()] == ["keep"]


WRITERS = [
    "rename TADD TPLUS",
    "rename TMULA TFMA",
    "rename TMUL TMADD TMADD TMUL",
    "rename --symbol kTileSize kLanes",
    "revert",
    "add TNEW --like TMULA",
    "remove TABS",
    "remove TMADD",
    "migrate",
    "init",
    "check --fix --no-baseline",
    "check --update-baseline",
]


def mess_up(repo, chance):
    files = [path for path in repo.git("ls-files").split() if not (repo / path).is_symlink()]
    for number in range(6):
        folder = os.path.dirname(chance.choice([*files, *[f"{CPU}/tadd/x", f"{CPU}/tmula/x"] * 30])) or "."
        name = chance.choice([f"tadd{number}.bak", f"build/{number}.o", f"new{number}.cpp"])
        repo.write_untracked(f"{folder}/{name}", "TADD(a); TMULA(b);\n")
        if name.startswith("new"):
            repo.git("add", "--intent-to-add", f"{folder}/{name}")
        if chance.random() < 0.3:
            (repo / folder / f"link{number}").symlink_to(chance.choice(["..", "gone", name]))
    for path in chance.sample(files, 8):
        repo.append(path, "\n")
        if chance.random() < 0.6:
            repo.git("add", path)
            repo.append(path, chance.choice(["", "\n"]))
    for path in chance.sample(files, 2):
        repo.git("update-index", chance.choice(["--skip-worktree", "--assume-unchanged"]), path)
    (repo / chance.choice(files)).chmod(0o750)
    (repo / chance.choice([path for path in files if path not in (NAV, EVENT)])).unlink()


@pytest.mark.parametrize("seed", range(16))
def test_undoing_any_writes_on_a_messy_tree_restores_every_byte_and_the_index(sample, seed):
    chance = random.Random(seed)
    mess_up(sample, chance)

    def state():
        return sample.state(), sample.git("status", "--porcelain")

    states = [state()]
    for command in chance.choices(WRITERS, k=7):
        result = sample.run(*command.split())
        assert result.status in (0, 1, 2), result
        if state() != states[-1]:
            assert result.status != 2
            states.append(state())
    assert len(states) > 1
    for earlier in reversed(states[:-1]):
        sample.ok("undo")
        assert state() == earlier
    assert "nothing to undo" in sample.refused("undo")
