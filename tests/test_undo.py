"""undo is a history, and never takes back what the user did not mean."""

import sys

import pytest

from ptorefactor.write import journal

from helpers import CPU, EVENT, ROOT


def faulty(repo, kind, step, *arguments):
    result = repo.call(sys.executable, ROOT / "tests/inject.py", kind, step, *arguments)
    assert "injected" in result.err
    return result


def test_the_history_is_bounded(repo, monkeypatch):
    monkeypatch.setattr(journal, "MOST_WRITES", 2)
    repo.ok("rename", "TADD", "TPLUS")
    after_one = repo.state()
    repo.ok("rename", "TABS", "TMAG")
    repo.ok("rename", "TLOAD", "TREAD")
    repo.ok("undo")
    repo.ok("undo")
    assert repo.state() == after_one
    assert "nothing to undo" in repo.refused("undo")


@pytest.mark.parametrize("options", [["--all"], []], ids=["whole", "only the moves"])
def test_a_committed_write_stays(repo, options):
    repo.ok("rename", "TADD", "TPLUS")
    repo.git("commit", "--quiet", "--message", "rename", *options)
    assert "committed" in repo.refused("undo")


def test_an_unrelated_commit_is_no_obstacle(repo):
    repo.ok("rename", "--symbol", "kPipeOf", "kPipe")
    repo.append("README.md", "More.\n")
    repo.git("commit", "--quiet", "--message", "other", "README.md")
    repo.ok("undo")
    assert repo.git("status", "--short") == ""


def test_a_write_that_was_staged_is_unstaged(repo):
    before = repo.state()
    repo.ok("rename", "TADD", "TPLUS")
    repo.git("add", "--all")
    repo.ok("undo")
    assert repo.state() == before


def test_a_write_made_on_another_branch_stays(repo):
    repo.ok("rename", "TADD", "TPLUS")
    repo.git("switch", "--quiet", "--create", "other")
    assert "the branch main" in repo.refused("undo")
    repo.git("switch", "--quiet", "main")
    repo.ok("undo")
    assert repo.git("status", "--short") == ""


def test_each_branch_has_its_own_last_write(repo):
    repo.ok("rename", "--symbol", "kPipeOf", "kPipe")
    repo.git("add", "--all")
    repo.git("stash", "--quiet")
    repo.git("switch", "--quiet", "--create", "other")
    repo.ok("rename", "TADD", "TPLUS")
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.git("stash", "pop", "--quiet")
    repo.ok("undo")
    assert repo.git("status", "--short") == ""
    assert "was run on the branch other" in repo.refused("undo")


@pytest.mark.parametrize("step", [3, 30])
def test_the_write_before_one_that_rolled_itself_back_stays(repo, step):
    repo.ok("rename", "TADD", "TPLUS")
    renamed = repo.state()
    assert faulty(repo, "Ctrl-C", step, "rename", "TMULA", "TFMA").status in (2, 130)
    assert "left the tree as it was" in repo.ok("undo")
    assert repo.state() == renamed
    repo.ok("undo")
    assert repo.git("status", "--short") == ""


def test_a_write_that_git_took_back_still_takes_its_turn(repo):
    repo.ok("rename", "--symbol", "kPipeOf", "kPipe")
    repo.git("reset", "--quiet", "--hard")
    assert "Nothing is left of `rename kPipeOf kPipe`" in repo.ok("undo")


def test_nothing_is_undone_during_a_merge(repo):
    repo.git("branch", "other")
    repo.ok("rename", "TABS", "TMAG")
    repo.commit()
    repo.git("switch", "--quiet", "other")
    repo.git("merge", "--quiet", "--no-ff", "--no-commit", "main")
    assert "merge is in progress" in repo.refused("undo")


def test_undo_does_not_write_through_a_folder_symlink(repo):
    repo.ok("remove", "TMADD")
    (repo / CPU / "tmadd").symlink_to("tmul")
    assert f"behind the symlink {CPU}/tmadd" in repo.refused("undo")


def test_a_flag_that_was_set_after_the_write_survives(repo):
    repo.ok("rename", "TADD", "TPLUS")
    repo.git("update-index", "--assume-unchanged", "docs/isa/TPLUS.md")
    assert "assume-unchanged" in repo.refused("undo")


def test_a_tree_that_git_restored_after_a_kill_is_whole(repo):
    faulty(repo, "SIGKILL", 60, "rename", "TMULA", "TFMA")
    assert "ptorefactor undo" in repo.refused("check", "--hook")
    repo.git("reset", "--quiet", "--hard")
    repo.git("clean", "-qfd")
    repo.append(EVENT, "// later\n")
    repo.commit()
    repo.ok("check", "--hook")
    assert "Nothing is left" in repo.ok("undo")
    assert repo.git("status", "--short") == ""


def test_a_half_written_tree_that_was_edited_has_a_way_out(repo):
    faulty(repo, "SIGKILL", 60, "rename", "TMULA", "TFMA")
    repo.append(EVENT, "// later\n")
    for command in "check", "undo", "revert":
        assert "`ptorefactor undo --forget`" in repo.refused(command)
    before = repo.state()
    repo.ok("undo", "--forget")
    assert repo.state() == before
    assert repo.run("check").status in (0, 1)


def test_a_write_that_stops_half_way_does_not_exit_2(repo):
    result = faulty(repo, "stays-full", 60, "rename", "TMULA", "TFMA")
    assert (result.status, "stopped half way" in result.err) == (3, True)
