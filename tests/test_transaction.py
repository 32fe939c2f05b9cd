"""Never lose a byte."""

import sqlite3
import sys
from contextlib import closing
from itertools import count

import pytest

from ptorefactor import api

from helpers import EVENT, ROOT, Repo

RENAME = "rename", "--symbol", "alpha", "omega"


@pytest.fixture
def small(tmp_path):
    """Renaming `alpha` here takes every kind of step: an edit, a move, a new folder, a symlink and a new file."""
    repo = Repo.create(tmp_path / "small", {"a.sh": "alpha\r\n", "alpha/alpha.txt": "alpha"})
    repo.link("link", "alpha")
    (repo / "a.sh").chmod(0o750)
    repo.commit()
    repo.append("alpha/alpha.txt", " staged")
    repo.git("add", "alpha")
    repo.write_untracked("alpha/notes/mine.txt", "alpha")
    repo.append("alpha/alpha.txt", " unstaged")
    return repo


def faulty_runs(start, tmp_path, kind, arguments):
    """A copy of the repository after a fault at the first step, then at the second, and so on."""
    for step in count(1):
        repo = start.copy(tmp_path / str(step))
        result = repo.call(sys.executable, ROOT / "tests/inject.py", kind, step, *arguments)
        if "injected" not in result.err:
            assert result.status == 0, result
            assert step > 15
            return
        assert "Traceback" not in result.err
        yield repo, result


@pytest.mark.parametrize("kind", ["SIGKILL", "Ctrl-C", "full-once", "stays-full"])
def test_a_fault_at_every_step_of_a_write(small, tmp_path, kind):
    before, done = small.state(), small.copy(tmp_path / "done")
    done.ok(*RENAME)
    for repo, result in faulty_runs(small, tmp_path, kind, RENAME):
        if result.status == 0:  # the step was one that may fail, such as making a folder that exists
            assert repo.state() == done.state()
            continue
        if repo.state() != before:
            assert kind in ("SIGKILL", "stays-full")
            assert "ptorefactor undo" in repo.refused("refs", "--symbol", "alpha")
            repo.ok("undo")
        assert repo.state() == before


@pytest.mark.parametrize("kind", ["SIGKILL", "Ctrl-C", "full-once"])
def test_a_fault_at_every_step_of_an_undo(small, tmp_path, kind):
    before = small.state()
    small.ok(*RENAME)
    for repo, result in faulty_runs(small, tmp_path, kind, ["undo"]):
        if result.status:
            repo.ok("undo")
        assert repo.state() == before


def test_undo_restores_the_tree_and_the_index_once(repo):
    before = repo.state()
    repo.ok("rename", "TMULA", "TMULADDDST")
    assert b"+++ b/docs/isa/TMULA.md" in repo.patch("undo")
    repo.ok("undo")
    assert repo.state() == before
    assert "nothing to undo" in repo.refused("undo")


def test_undo_does_not_overwrite_later_edits(small):
    small.ok(*RENAME)
    small.append("omega/omega.txt", " later")
    assert "later edits to:\n  omega/omega.txt" in small.refused("undo")


def test_undo_keeps_a_new_file_in_a_folder_that_it_made(small):
    small.ok(*RENAME)
    small.write("omega/new.txt", "mine")
    small.ok("undo")
    assert small.read("omega/new.txt") == "mine"


def test_undo_does_not_drop_an_edit_that_is_only_in_the_index(small):
    small.ok(*RENAME)
    written = small.read("omega/omega.txt")
    small.append("omega/omega.txt", " later")
    small.git("add", "omega")
    small.write("omega/omega.txt", written)
    assert "omega/omega.txt (in the index)" in small.refused("undo")


def test_a_damaged_journal_is_named(small):
    small.ok(*RENAME)
    small.write(".git/ptorefactor/journal-1", "junk")
    assert "damaged" in small.refused("undo")
    small.ok("undo", "--forget")
    assert "nothing to undo" in small.refused("undo")


def test_a_file_that_changed_after_the_plan_is_refused(repo):
    project = api.Project(repo.root)
    plan = api.plan_rename(project, [("TADD", "TPLUS")])
    repo.append(EVENT, "// meanwhile\n")
    before = repo.state()
    with pytest.raises(api.Refusal, match="changed after the plan"):
        api.apply(project, plan)
    assert repo.state() == before


def test_a_second_writer_is_refused(repo):
    with closing(sqlite3.connect(repo / ".git/ptorefactor/lock")) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        assert "another ptorefactor" in repo.refused("rename", "TADD", "TPLUS")


def test_a_locked_index_leaves_everything_as_it_was(small):
    small.write(".git/index.lock", "")
    assert "index.lock" in small.refused(*RENAME)


def test_a_merge_in_progress_is_refused(repo):
    repo.git("checkout", "--quiet", "-b", "topic", "HEAD~")
    repo.commit()
    repo.git("merge", "--quiet", "--no-commit", "--no-ff", "main")
    assert "merge is in progress" in repo.refused("rename", "TADD", "TPLUS")


def test_binaries_ignored_files_submodules_and_link_targets_are_not_written(repo, tmp_path):
    outside = Repo.create(tmp_path / "outside", {"TADD.txt": "TADD\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", outside.root, "vendor")
    repo.link("docs/outside.txt", "../../outside/notes.txt")
    outside.write("notes.txt", "TADD\n")
    repo.link("docs/outside", "../../outside")
    repo.write("docs/image.bin", b"\0TADD\0")
    repo.write("build/TADD.txt", "TADD\n")
    repo.commit()
    before = outside.tree()
    repo.ok("rename", "TADD", "TPLUS")
    assert outside.tree() == before
    assert repo.read("build/TADD.txt") == repo.read("vendor/TADD.txt") == "TADD\n"
    assert repo.read("docs/image.bin") == "\0TADD\0"


def test_an_ignored_file_is_not_overwritten(repo):
    repo.append(".gitignore", "TPLUS.md\n")
    repo.write("docs/isa/TPLUS.md", "mine")
    assert "docs/isa/TPLUS.md already exists" in repo.refused("rename", "TADD", "TPLUS")


def test_the_ledger_is_not_written_through_a_symlink(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    repo.link(".ptorefactor", "../outside")
    assert "symlink" in repo.refused("rename", "TADD", "TPLUS")
    assert not list((tmp_path / "outside").iterdir())
