"""Branches, merges, other kinds of git repository, and the files that earlier releases wrote."""

import shutil

import pytest

from helpers import BASELINE, EVENT, FIXTURES, PIPE, Repo


def on_two_branches(repo, one, other):
    """Merge the work of two functions, and return the paths in conflict."""
    repo.commit()
    repo.git("switch", "--quiet", "--create", "side")
    one()
    repo.commit()
    repo.git("switch", "--quiet", "main")
    other()
    repo.commit()
    repo.call("git", "merge", "--no-edit", "side")
    return repo.git("diff", "--name-only", "--diff-filter=U").split()


@pytest.mark.parametrize("order", [["TMAG", "TSAVE"], ["TSAVE", "TMAG"]])
def test_two_branches_that_each_rename_merge_and_revert(tmp_path, order):
    rules = "names: {from: [pages]}\nsurfaces: {pages: {files: ['*.md'], read: path}}\nlinks: {files: ['*.md']}\n"
    pages = {f"{name}.md": f"# {name}\n\n[x]({name}.svg)\n" for name in ("TABS", "TSTORE")}
    repo = Repo.create(tmp_path, {".ptorefactor/rules.yaml": rules, **pages})
    repo.ok("check", "--update-baseline")
    before = repo.tree()
    renames = (lambda: repo.ok("rename", "TABS", "TMAG")), (lambda: repo.ok("rename", "TSTORE", "TSAVE"))
    assert on_two_branches(repo, *renames) == []
    assert repo.findings() == []
    for name in order:
        repo.ok("revert", name)
        assert repo.findings() == []
    assert repo.tree() == before


def test_a_plain_revert_takes_back_one_branch_s_rename_only(repo):
    first = ("--symbol", "kPipeOf", "kPipe")
    on_two_branches(
        repo, lambda: repo.ok("rename", *first), lambda: repo.ok("rename", "--symbol", "kTileSize", "kLanes")
    )
    repo.ok("revert")
    assert len(repo.steps()) == 1


@pytest.mark.parametrize("options", [[], ["--select", "pipe"]])
def test_updating_the_baseline_resolves_its_conflict(repo, options):
    def accept(page):
        repo.write(page, "[x](gone.md)\n")
        repo.ok("check", "--update-baseline")

    repo.ok("check", "--update-baseline")
    assert on_two_branches(repo, lambda: accept("a.md"), lambda: accept("b.md")) == [BASELINE]
    assert "--update-baseline" in repo.refused("check")
    repo.ok("check", "--update-baseline", *options)
    assert repo.findings("--hook") == []
    repo.git("commit", "--quiet", "--no-edit")
    assert (repo.findings(), repo.git("status", "--short")) == ([], "")


def test_a_conflict_on_a_surface_is_not_accepted_as_drift(repo):
    edits = [lambda pipe=pipe: repo.replace(EVENT, PIPE, PIPE.replace("PIPE_V", pipe)) for pipe in ("PIPE_S", "PIPE_M")]
    assert on_two_branches(repo, *edits) == [EVENT]
    assert f"{EVENT} has a merge conflict" in repo.refused("check", "--update-baseline")


def remade(repo, *options):
    shutil.rmtree(repo / ".git")
    return repo.call("git", "init", "--quiet", "--initial-branch=main", *options).status == 0


def test_sha256(repo):
    assert remade(repo, "--object-format=sha256")
    repo.commit()
    before = repo.state()
    repo.ok("rename", "TMULA", "TFMA")
    repo.git("add", "--update")
    assert repo.findings("--hook") == []
    repo.ok("undo")
    assert repo.state() == before


@pytest.mark.parametrize("storage", ["files", "reftable"])
@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_a_write_is_refused_during_a_cherry_pick_or_a_revert(repo, storage, operation):
    if storage == "reftable" and not remade(repo, "--ref-format=reftable"):
        pytest.skip("needs git 2.45 or later")
    for text in "a", "b", "c":
        repo.write("a.txt", text)
        repo.commit()
    assert repo.call("git", operation, "HEAD~").status == 1
    repo.git("add", "a.txt")
    assert f"a {operation} is in progress" in repo.refused("rename", "TMULA", "TFMA")


@pytest.fixture
def released(tmp_path):
    """A rules file, a baseline, a ledger and a journal, all written by 0bf2773. Its last write is not committed."""
    repo = Repo.create(tmp_path / "repo", fixture="format-1/committed")
    shutil.copytree(FIXTURES / "format-1/written", repo.root, dirs_exist_ok=True)
    for path in repo.git("ls-files").split():
        (repo / path).chmod(0o644)
    repo.write(".git/ptorefactor/journal", (FIXTURES / "format-1/journal").read_bytes())
    return repo


def test_format_1_is_read_whole(released):
    assert (released.findings(), released.rules("--no-baseline")) == ([], ["code-undocumented", "link-broken"])
    released.write("late.c", "int a = NO_SPACE, b = OLD_HAT;\n")
    assert released.rules() == ["name-retired"] * 2


def test_a_format_1_journal_is_undone_beneath_a_newer_write(released):
    released.ok("rename", "TOO_LATE", "TIMED_OUT")
    released.ok("undo")
    released.ok("undo")
    assert released.git("status", "--short") == ""


def test_a_format_1_journal_that_was_committed_stays(released):
    released.commit()
    assert "committed" in released.refused("undo")


def test_a_format_1_ledger_reverts_exactly(released):
    released.ok("rename", "TOO_LATE", "TIMED_OUT")
    released.ok("revert", "DISK_FULL")
    released.ok("revert", "kMost")
    assert released.read("codes.h").endswith("int kLimit, NoSpaceCount, NospaceTotal;\n")
    assert released.findings() == []
    assert "OLD_HAT" in released.read(".ptorefactor/renames.yaml")
