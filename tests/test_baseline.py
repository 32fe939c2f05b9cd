"""The baseline only tightens, and the hook judges what is being committed."""

import pytest

from helpers import BASELINE, EVENT, INTRINSICS, MANIFEST, NAV, PIPE, RULES

BROKEN_LINK = "\n[x](gone.md)\n"


def hook(repo):
    repo.git("add", "--all")
    return repo.rules("--hook")


@pytest.fixture
def mended(repo):
    """A pipe that was missing, accepted, and then added. Its entry is dead."""
    repo.replace(EVENT, PIPE, "")
    repo.ok("check", "--update-baseline")
    repo.commit()
    repo.append(EVENT, PIPE)
    assert hook(repo) == repo.rules("--staged") == []
    repo.commit()
    return repo


def test_mended_drift_cannot_come_back(mended):
    mended.git("branch", "base")
    mended.replace(EVENT, PIPE, "")
    assert hook(mended) == mended.rules("--since", "HEAD") == mended.rules("--base", "base") == ["pipe-missing"]


def test_it_can_be_accepted_again_on_purpose(mended):
    mended.git("branch", "base")
    mended.replace(EVENT, PIPE, "")
    mended.ok("check", "--update-baseline")
    assert mended.json("check", "--update-baseline")["edited"] == []
    assert hook(mended) == []
    mended.commit()
    assert mended.json("check", "--update-baseline")["edited"] == []
    assert mended.rules("--base", "base") == []


def test_a_dead_entry_is_reported_and_pruned_without_accepting_anything(mended):
    mended.append("README.md", BROKEN_LINK)
    stale, _ = mended.findings()
    assert (stale["rule"], stale["path"], stale["line"], stale["fixable"]) == ("baseline-stale", BASELINE, 4, True)
    assert mended.json("check", "--fix")["edited"] == [BASELINE]
    assert mended.rules() == hook(mended) == ["link-broken"]
    assert "pipe-missing" not in mended.read(BASELINE)


def test_a_change_may_accept_its_own_drift(repo):
    repo.replace(EVENT, PIPE, "")
    repo.ok("check", "--update-baseline")
    assert hook(repo) == []
    assert repo.rules("--hook", "--no-baseline") == ["pipe-missing"]


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        ("kernels/a.cpp", "void f() { TMULADDDST(a); }\n", "name-retired"),
        ("kernels/a.cpp", "void f() { TADDD(a); }\n", "name-unknown"),
        ("kernels/a.cpp", "Event<Op::TADDD> e;\n", "name-unknown"),
        ("docs/a.md", "`include/pto/cpu/Gone.hpp`\n", "link-broken"),
        ("tests/more.sh", "python3 tests/script/run_st.py -v a3 -t gone\n", "test-run-stale"),
    ],
)
def test_one_more_bad_use_in_a_file_is_new_and_one_fewer_tightens(repo, path, text, rule):
    repo.write(path, text * 2)
    repo.ok("check", "--update-baseline")
    repo.commit()
    repo.write(path, text * 3)
    assert repo.rules() == hook(repo) == [rule]
    repo.write(path, text)
    assert (repo.rules(), hook(repo)) == (["baseline-stale"], [])
    repo.ok("check", "--fix")
    repo.write(path, text * 2)
    assert repo.rules() == [rule]


@pytest.mark.parametrize(
    ("path", "text"),
    [("docs/a.md", "# A\n\n[x](two/gone.md)\n"), ("docs/b.md", "Another page.\nQuite.\nSee [it](one/gone.md).\n")],
    ids=["another target", "another page"],
)
def test_an_entry_excuses_its_own_finding_and_no_other(repo, path, text):
    repo.write("docs/a.md", "# A\n\n[x](one/gone.md)\n")
    repo.ok("check", "--update-baseline")
    repo.commit()
    repo.delete("docs/a.md")
    repo.write(path, text)
    assert (repo.rules(), hook(repo)) == (["baseline-stale", "link-broken"], ["link-broken"])


def test_an_entry_follows_its_file(repo):
    repo.write("docs/a.md", "# A\n" + BROKEN_LINK)
    repo.ok("check", "--update-baseline")
    repo.commit()
    repo.git("mv", "docs/a.md", "docs/coding/b.md")
    assert repo.rules() == hook(repo) == []
    repo.commit()
    assert repo.rules() == []


def test_an_entry_follows_a_swap(sample):
    sample.ok("check", "--update-baseline")
    sample.ok("rename", "TMADD", "TMULA", "TMULA", "TMADD")
    assert sample.findings() == []


def test_mending_one_of_several_places_adds_nothing(repo):
    for path in "docs/PTOISA.md", "include/README.md":
        repo.replace(path, "`TABS`", "`TGONE`")
    repo.commit()
    repo.replace("docs/PTOISA.md", "`TGONE`", "`TABS`")
    assert hook(repo) == []


def test_with_nothing_staged_the_hook_judges_against_the_baseline(repo, monkeypatch):
    repo.append("README.md", BROKEN_LINK)
    repo.commit()
    repo.replace(EVENT, PIPE, "")
    assert repo.rules("--hook") == ["link-broken"]
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert repo.rules("--hook") == ["link-broken", "pipe-missing"]


def test_the_hook_goes_by_the_rules_that_are_being_committed(repo):
    repo.replace(EVENT, PIPE, "")
    repo.git("add", EVENT)
    repo.write_untracked(RULES, "extends: pto\nseverity: {pipe-missing: off}\n")
    assert repo.rules("--hook") == repo.rules("--staged") == ["pipe-missing"]
    assert hook(repo) == []


def test_the_hook_reads_an_index_that_lies_elsewhere(repo, tmp_path):
    env = {"GIT_INDEX_FILE": str(tmp_path / "index")}
    repo.replace(EVENT, PIPE, "")
    assert repo.call("git", "add", "--all", env=env).status == 0
    assert "pipe-missing" in repo.spawn("check", "--hook", env=env).out


@pytest.mark.parametrize("unreadable", ["vendor.cpp", "include/pto/cpu/TAdd.hpp", "include/pto/comm/pto_comm_inst.hpp"])
def test_an_unreadable_file_turns_no_rule_off_elsewhere(repo, unreadable):
    text = repo.read(unreadable) if (repo / unreadable).exists() else "int x;\n"
    repo.write(unreadable, text.encode("utf-16"))
    assert [(each["rule"], each["path"]) for each in repo.findings()] == [("surface-empty", unreadable)]
    repo.ok("check", "--update-baseline")
    repo.write("include/pto/npu/a5/TStray.hpp", "#pragma once\nvoid TSTRAY_IMPL() {}\n")
    repo.write("kernels/a.cpp", "void f() { TADDD(a); }\n")
    repo.replace(MANIFEST, '"TSTORE"', '"TSTOWED"')
    repo.replace(INTRINSICS, "MAP_INSTR_IMPL(TABS", "MAP_INSTR_IMPL(TABS_NONE")
    repo.replace("include/pto/cpu/TMul.hpp", "TMUL_IMPL", "Other")
    wanted = {"header-unreachable", "impl-orphan", "name-unknown", "intrinsic-missing", "impl-missing"}
    assert set(repo.rules()) >= wanted | {"support-overclaim"}


def test_an_unreadable_file_does_not_make_entries_look_dead(sample):
    sample.ok("check", "--update-baseline")
    sample.append(NAV, "a: [")
    assert sample.rules() == ["surface-empty"]
    assert sample.json("check", "--fix")["edited"] == []
