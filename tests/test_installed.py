"""The real pre-commit, the action, and installs from a wheel and from a git URL."""

import os
import shutil
import sys

import pytest
import yaml

from helpers import A5, EVENT, MANIFEST, PIPE, ROOT, Repo

pytestmark = pytest.mark.xdist_group("installed")
CONFIG = ".pre-commit-config.yaml"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """This project as a git repository, with any uncommitted work."""
    copy = tmp_path_factory.mktemp("source") / "ptorefactor"
    left_out = shutil.ignore_patterns(".git", ".venv", ".tools", "tests", "__pycache__", ".*_cache")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=left_out)
    return Repo.create(copy)


def installed(folder, requirement):
    place = Repo(folder)
    assert place.call(sys.executable, "-m", "venv", "--without-pip", "env").status == 0
    result = place.call(sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--quiet", requirement)
    assert result.status == 0, result
    return folder / "env/bin/ptorefactor"


@pytest.fixture(scope="module")
def from_git(source, tmp_path_factory):
    return installed(tmp_path_factory.mktemp("git"), f"git+{source.root.as_uri()}")


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    built = source.call(sys.executable, "-m", "build", "--outdir", folder)  # by way of the source archive
    assert built.status == 0, built
    return installed(folder, *folder.glob("*.whl"))


@pytest.mark.parametrize("install", ["from_git", "from_wheel"])
def test_an_installed_copy_checks_and_renames(sample, request, install):
    program = request.getfixturevalue(install)
    assert "nav-missing" in sample.call(program, "check").out
    assert sample.call(program, "rename", "TMULA", "TMULADDDST").status == 0
    assert sample.call(program, "report", "--html", "matrix.html").status == 0
    assert (sample / "docs/isa/TMULADDDST.md").exists()
    assert list(program.parents[1].glob("lib/*/site-packages/ptorefactor/py.typed"))


@pytest.fixture
def hooked(sample, from_git, source, tmp_path_factory, monkeypatch):
    """The sample, with the hook adopted as the README says. It has drift that no baseline accepts."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.getbasetemp() / "pre-commit"))
    sample.write(CONFIG, "exclude: '\\.(yaml|svg|txt)$'\nrepos: []\n")
    assert f"from {source.root.as_uri()}" in sample.call(from_git, "init").out
    sample.append("README.md", "\n[old drift](old.md)\n")
    sample.commit()
    assert pre_commit(sample, "install", "-t", "pre-commit", "-t", "pre-merge-commit").status == 0
    return sample


def pre_commit(repo, *arguments):
    return repo.call(sys.executable, "-m", "pre_commit", *arguments)


def commit(repo, *arguments):
    """What the hook printed if it stopped the commit, or None."""
    result = repo.call("git", "commit", "--message", "work", *arguments)
    assert "ptorefactor (" in result.err, result
    return result.err if result.status else None


def test_an_unrelated_commit_and_a_rename_pass_and_a_dropped_pipe_is_stopped(hooked):
    hooked.append("README.md", "More.\n")
    assert commit(hooked, "--all") is None
    hooked.ok("rename", "TMULA", "TMULADDDST", "TMADD", "TSCALEADD")
    assert commit(hooked, "--all") is None
    hooked.replace(EVENT, PIPE, "")
    message = commit(hooked, "--all")
    assert f"{EVENT}:38" in message
    assert "Add `PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_...);` here" in message
    assert "old.md" not in message


def test_a_commit_that_only_deletes(hooked):
    hooked.delete("docs/isa/TADD_zh.md")
    assert "translation-missing" in commit(hooked)


def test_a_commit_that_only_moves_a_symlink(hooked):
    (hooked / f"{A5}/tmula").unlink()
    hooked.link(f"{A5}/tmula", "../gone")
    assert "symlink-broken" in commit(hooked, "--all")


def test_a_commit_that_only_edits_the_manifest(hooked):
    hooked.replace(MANIFEST, '"TADD"', '"TADDD"')
    assert "intrinsic-missing" in commit(hooked, "--all")


def test_a_page_that_was_never_added(hooked):
    hooked.write_untracked("docs/new.md", "# New\n")
    hooked.append("README.md", "\n[new](docs/new.md)\n")
    assert "docs/new.md" in commit(hooked, "--all")
    hooked.git("add", "docs/new.md")
    assert commit(hooked, "--all") is None


def test_a_commit_of_named_paths_is_judged_alone(hooked):
    hooked.replace(EVENT, PIPE, "")
    hooked.git("add", EVENT)
    hooked.append("README.md", "More.\n")
    assert commit(hooked, "README.md") is None
    assert "pipe-missing" in commit(hooked, EVENT)


def test_a_first_commit_is_judged_against_the_baseline(hooked):
    hooked.git("checkout", "--quiet", "--orphan", "first")
    message = commit(hooked)
    assert "old.md" in message
    assert "nav-missing" not in message
    hooked.ok("check", "--update-baseline")
    assert commit(hooked, "--all") is None


def test_a_merge_answers_only_for_what_neither_side_had(hooked):
    for branch, path, text in ("one", "docs/a.md", "[x](one.md)"), ("two", "docs/b.md", "[x](isa/TADD.md#c)"):
        hooked.git("checkout", "--quiet", "-b", branch, "main")
        hooked.write(path, text)
        hooked.commit()
    hooked.git("checkout", "--quiet", "main")
    hooked.replace("docs/isa/TADD.md", "## C++", "## Declaration")
    hooked.commit()
    assert "Passed" in hooked.call("git", "merge", "--no-edit", "one").err
    stopped = hooked.call("git", "merge", "--no-edit", "two")
    assert stopped.status == 1
    assert "TADD.md#c" in stopped.err
    hooked.write("docs/b.md", "[x](isa/TADD.md#declaration)")
    assert commit(hooked, "--all") is None


def test_a_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "--quiet", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.ok("rename", "TMULA", "TFMA")
    assert commit(linked, "--all") is None
    linked.replace(EVENT, PIPE, "")
    assert "pipe-missing" in commit(linked, "--all")
    assert hooked.git("status", "--short") == ""


def test_a_range_of_commits_is_judged_although_nothing_is_staged(hooked):
    hooked.replace(EVENT, PIPE, "")
    hooked.commit()
    hooked.append("README.md", "More.\n")
    hooked.commit()
    assert pre_commit(hooked, "run", "--from-ref", "HEAD~", "--to-ref", "HEAD").status == 0
    assert "pipe-missing" in pre_commit(hooked, "run", "--from-ref", "HEAD~2", "--to-ref", "HEAD").out


def test_the_other_hook_stops_all_that_the_baseline_lacks(hooked):
    hooked.replace(CONFIG, "id: ptorefactor", "id: ptorefactor-all")
    message = commit(hooked, "--all")
    assert "old.md" in message
    assert "nav-missing" not in message


def test_the_private_hook_runs_beside_pre_commit(hooked, from_wheel, monkeypatch):
    monkeypatch.setenv("PATH", str(from_wheel.parent), prepend=os.pathsep)
    hooked.write(CONFIG, "repos: []\n")
    assert "this clone only" in hooked.call("ptorefactor", "init").out
    assert "No new drift" in hooked.call("git", "commit", "-am", "work").err
    hooked.replace(EVENT, PIPE, "")
    stopped = hooked.call("git", "commit", "-am", "drift")
    assert (stopped.status, "pipe-missing" in stopped.err) == (1, True)


def test_a_hook_s_index_is_not_used_for_another_repository(sample, tmp_path):
    other = Repo.create(tmp_path / "other", {"a": ""})
    env = {"GIT_INDEX_FILE": str(other / ".git/index"), "GIT_DIR": str(other / ".git")}
    assert sample.spawn("rename", "TADD", "TPLUS", env=env).status == 0
    assert other.git("ls-files") == "a\n"
    assert sample.git("ls-files", "docs/isa/TPLUS.md")


def test_the_action_compares_with_the_merge_base(sample, from_wheel, tmp_path):
    script = yaml.safe_load((ROOT / "action.yml").read_bytes())["runs"]["steps"][-1]["run"]
    (tmp_path / "ptorefactor").symlink_to(from_wheel.parents[1])

    def step(base):
        env = {"RUNNER_TEMP": str(tmp_path), "BASE": base, "STRICT": "true", "RULES": ""}
        return sample.call("bash", "-eo", "pipefail", "-c", script, env=env)

    sample.git("branch", "base;$(false)")
    assert step("base;$(false)").status == 0
    assert step("0" * 40).out.startswith("::warning file=docs/mkdocs/mkdocs.yml")
    sample.replace(EVENT, PIPE, "")
    sample.commit()
    stopped = step("base;$(false)")
    assert (stopped.status, stopped.out.split(",")[0]) == (1, f"::error file={EVENT}")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_action(tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_bytes())
    job = {"runs-on": "ubuntu-latest", "steps": [{"uses": "./", "with": {"base": "main"}}]}
    # It reads expressions and scripts only in workflows, so the action's steps become one.
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    jobs = {"uses": job, "steps": job | {"steps": action["runs"]["steps"]}}
    workflow = yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": jobs})
    repo = Repo.create(
        tmp_path, {"action.yml": (ROOT / "action.yml").read_bytes(), ".github/workflows/a.yml": workflow}
    )
    assert repo.call("actionlint") == (0, "", "")
