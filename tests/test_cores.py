"""On a large tree, work goes to git and to other cores. The results and the refusals stay the same."""

import os
import signal
import subprocess
import sys

import pytest

from ptorefactor.base import cores
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.tree.work_tree import WorkTree

from helpers import Repo


@pytest.fixture
def large(repo):
    for number in range(cores.FEWEST_FILES):
        repo.write_untracked(f"kernels/k{number}.py", "TADD(a, b)\n")
    repo.commit()
    return repo


def test_a_wide_rename_is_the_same_on_one_core(large, tmp_path, monkeypatch):
    twin = large.copy(tmp_path / "twin")
    assert large.spawn("rename", "TADD", "TPLUS").status == 0
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    twin.ok("rename", "TADD", "TPLUS")
    assert large.state() == twin.state()
    assert large.read("kernels/k0.py") == "TPLUS(a, b)\n"


def test_a_worker_s_doubt_about_a_surface_stops_the_rename(large):
    before = large.state()
    result = large.spawn("rename", "TADD", "TPLUS", "--exclude", "TADD@docs/isa/manifest.yaml")
    assert (result.status, "the manifest would still have TADD" in result.err) == (2, True)
    assert large.state() == before


def test_a_worker_s_doubt_about_a_file_stops_the_write(tmp_path):
    repo = Repo.create(tmp_path, {f"k{number}.py": "old_name = 1\n" for number in range(cores.FEWEST_FILES)})
    result = repo.spawn("rename", "old_name", "lambda")
    assert (result.status, "the change would break k0.py:1" in result.err) == (2, True)
    assert repo.git("status", "--short") == ""


def test_workers_end_with_a_parent_that_is_killed():
    program = """
import time
from ptorefactor.base import cores
with cores.running([lambda: (print("started", flush=True), time.sleep(600))], 2) as results:
    list(results)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.send_signal(signal.SIGKILL)
        assert parent.communicate(timeout=60)[0] == b""  # the output ends only once the worker has


@pytest.mark.parametrize("setting", ["color.ui=always", "grep.patternType=perl", "grep.lineNumber=true"])
def test_git_grep_finds_every_file_that_reading_them_all_does(repo, monkeypatch, setting):
    repo.git("config", *setting.split("="))
    repo.write(".gitattributes", "*.dat binary\n*.conv diff=blank\n")
    repo.git("config", "diff.blank.textconv", "true")
    for name in ("a.dat", "b.conv", "-e", "中 文.txt", ":(glob)*", "retyped.txt"):
        repo.write(name, "TADD(a, b);\n")
    repo.write("wide.txt", "TADD(a, b);\n".encode("utf-16"))
    repo.link("link", "docs/isa/TADD.md")
    repo.commit()
    repo.write("promised.txt", "TADD(a, b);\n")
    repo.append("README.md", "TADD(unstaged, edit);\n")
    (repo / "retyped.txt").unlink()
    (repo / "retyped.txt").symlink_to("docs/isa/TADD.md")
    with_git = repo.json("refs", "TADD"), repo.json("rename", "TADD", "TPLUS", "--dry-run")
    assert {"a.dat", "b.conv", "-e", "中 文.txt", "promised.txt", "retyped.txt"} <= {
        each["path"] for each in with_git[0]["refs"]
    }
    monkeypatch.setattr(WorkTree, "sifting", Snapshot.sifting)
    assert (repo.json("refs", "TADD"), repo.json("rename", "TADD", "TPLUS", "--dry-run")) == with_git


def test_the_api_works_in_a_process_that_may_start_no_workers(large):
    program = """
import multiprocessing
from ptorefactor import api
def work(folder):
    project = api.Project(folder)
    api.apply(project, api.plan_rename(project, [("TADD", "TPLUS")]))
    return len(api.check(project)), "TPLUS" in api.names(project)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply(work, ["."]))
"""
    assert large.call(sys.executable, "-c", program).out == "(0, True)\n"
    assert large.rules() == []
