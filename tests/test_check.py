"""What `check` reads, what it leaves out, and how it exits."""

import shutil

import pytest

from helpers import BASELINE, CPU, EVENT, MANIFEST, NAV, PIPE, RULES, Repo

BROKEN_LINK = "\n[x](gone.md)\n"


def fingerprints(repo):
    return [each["fingerprint"] for each in repo.findings("--no-baseline")]


def test_text_gives_the_place_both_sides_the_remedy_and_a_count(sample):
    sample.replace(EVENT, PIPE, "")
    status, out, _ = sample.run("check")
    assert status == 1
    assert f"{EVENT}:38:24: error pipe-missing: Op::TADD is in enum Op but not in the pipe table" in out
    assert "Add `PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_...);` here" in out
    assert f"    see {EVENT}:12:5" in out
    assert out.splitlines()[-3:-1] == ["     1  nav-missing", "     1  pipe-missing"]


def test_json_has_the_contract_s_keys(sample):
    (finding,) = sample.findings()
    assert finding | {"message": "", "fingerprint": ""} == {
        "rule": "nav-missing",
        "severity": "warning",
        "path": NAV,
        "line": 15,
        "column": 28,
        "instruction": "TMADD",
        "message": "",
        "related": [{"path": "docs/isa/TMADD.md", "line": 1}],
        "fingerprint": "",
        "fixable": True,
        "fix": "safe",
        "members": [],
        "surface": "nav",
    }


def test_warnings_fail_only_when_strict(sample):
    assert (sample.run("check").status, sample.run("check", "--strict").status) == (0, 1)


def test_select_and_ignore_take_rules_and_families(sample):
    sample.replace(EVENT, PIPE, "")
    assert sample.rules("--select", "pipe") == sample.rules("--ignore", "nav-missing") == ["pipe-missing"]
    assert sample.rules("--select", "pipe-missing,nav-missing") == ["nav-missing", "pipe-missing"]
    assert "pipe-missing" in sample.refused("check", "--select", "pipe-mising")


def test_runs_from_any_folder(sample):
    assert Repo(sample / CPU).findings() == sample.findings()


def test_work_tree_index_and_commit_are_each_read_for_themselves(repo):
    repo.replace(EVENT, PIPE, "")
    repo.git("add", EVENT)
    repo.git("restore", "--source=HEAD", EVENT)
    repo.append("README.md", BROKEN_LINK)
    assert repo.rules() == ["link-broken"]
    assert repo.rules("--staged") == ["pipe-missing"]
    assert repo.rules("--rev", "HEAD") == []
    assert repo.rules("--rev", "HEAD~") == ["nav-missing"]


@pytest.mark.parametrize("promised", [False, True])
def test_a_page_that_was_never_added_is_not_staged(repo, promised):
    repo.append("README.md", BROKEN_LINK)
    repo.git("add", "README.md")
    repo.write_untracked("gone.md", "# Here\n")
    if promised:
        repo.git("add", "--intent-to-add", "gone.md")
    assert (repo.rules(), repo.rules("--staged")) == ([], ["link-broken"])


def test_a_commit_that_lacks_a_surface_is_still_checked(repo):
    repo.delete(MANIFEST)
    repo.replace(EVENT, PIPE, "")
    repo.commit()
    repo.git("checkout", "--quiet", "HEAD~")
    assert repo.rules("--rev", "main") == ["pipe-missing", "surface-empty"]


def test_since_reports_only_what_is_new(sample):
    sample.replace(NAV, "nav:", "# a comment moves every line\nnav:")
    sample.replace(EVENT, PIPE, "")
    assert sample.rules("--since", "HEAD") == ["pipe-missing"]


def test_a_second_finding_like_an_old_one_is_new(repo):
    repo.append("README.md", BROKEN_LINK)
    repo.commit()
    repo.append("README.md", BROKEN_LINK)
    repo.append("docs/PTOISA.md", BROKEN_LINK)
    assert [each["path"] for each in repo.findings("--since", "HEAD")] == ["README.md", "docs/PTOISA.md"]
    assert len(set(fingerprints(repo))) == 3


def test_a_grouped_finding_that_grows_is_new(repo):
    repo.append(NAV, "  - Overview: docs/PTOISA.md\n")
    repo.commit()
    repo.append(NAV, "  - Chinese: docs/PTOISA_zh.md\n")
    assert repo.rules("--since", "HEAD") == ["nav-broken"]


def test_findings_keep_their_identity_through_moves_and_renames(sample):
    sample.write("docs/a.md", BROKEN_LINK)
    sample.commit()
    before = fingerprints(sample)
    sample.git("mv", "docs/a.md", "docs/coding/b.md")
    sample.ok("rename", "TMADD", "TSCALEADD")
    assert fingerprints(sample) == before
    assert sample.findings("--since", "HEAD") == []


def test_base_compares_with_the_merge_base(sample):
    sample.git("checkout", "--quiet", "-b", "topic")
    sample.replace(EVENT, PIPE, "")
    sample.commit()
    sample.git("checkout", "--quiet", "main")
    sample.ok("check", "--fix")
    sample.commit()
    sample.git("checkout", "--quiet", "topic")
    assert sample.rules("--base", "main") == ["pipe-missing"]
    assert sample.rules("--since", "main") == ["nav-missing", "pipe-missing"]


def test_a_shallow_clone_is_told_what_to_fetch(repo, tmp_path):
    shallow = repo.clone(tmp_path / "shallow", "--depth=1")
    assert "git fetch --unshallow" in shallow.refused("check", "--base", repo.git("rev-parse", "HEAD~").strip())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--rev nowhere", "not a commit"),
        ("--since=--output=x", "not a commit"),
        ("--staged --rev HEAD", "not both"),
        ("--fix --staged", "work tree"),
        ("--dry-run", "--fix"),
    ],
)
def test_bad_arguments_are_refused(repo, arguments, cause):
    assert cause in repo.refused("check", *arguments.split())


def test_the_baseline_accepts_today_s_drift_and_no_more(sample):
    sample.ok("check", "--update-baseline")
    assert sample.read(BASELINE).splitlines()[1:] == [
        "format: 2",
        "accepted:",
        f"- {{rule: nav-missing, path: {NAV}, subject: tmadd in nav}}",
    ]
    sample.replace(EVENT, PIPE, "")
    assert sample.rules() == ["pipe-missing"]
    assert sample.rules("--no-baseline") == ["nav-missing", "pipe-missing"]


def test_updating_some_rules_keeps_the_others_entries(sample):
    sample.ok("check", "--update-baseline")
    sample.replace(EVENT, PIPE, "")
    sample.append("README.md", BROKEN_LINK)
    sample.ok("check", "--update-baseline", "--select", "pipe")
    assert sample.rules() == ["link-broken"]


def test_the_baseline_follows_a_rename_and_its_revert(sample):
    sample.append("docs/isa/TMADD.md", BROKEN_LINK)
    sample.ok("check", "--update-baseline")
    accepted = sample.read(BASELINE)
    sample.ok("rename", "TMADD", "TSCALEADD")
    assert sample.read(BASELINE) == accepted
    assert sample.findings() == []
    sample.ok("check", "--update-baseline")
    assert sample.read(BASELINE) == accepted.replace("tmadd", "tscaleadd").replace("TMADD", "TSCALEADD")
    sample.ok("revert")
    assert sample.read(BASELINE) == accepted


def test_severity_is_set_for_each_rule(sample):
    sample.replace(EVENT, PIPE, "")
    sample.write(RULES, "extends: pto\nseverity: {nav-missing: error, pipe-missing: off}\n")
    assert [(each["rule"], each["severity"]) for each in sample.findings()] == [("nav-missing", "error")]


def test_an_exemption_outlives_a_rename(sample):
    sample.write(RULES, "extends: pto\nexemptions:\n  - {rule: nav-missing, name: TMADD, reason: a draft}\n")
    sample.ok("rename", "TMADD", "TSCALEADD")
    assert sample.findings() == []


def test_every_stale_exemption_is_reported_at_its_line(repo):
    exemption = "  - {rule: link-broken, path: %s, reason: old}\n"
    repo.write(RULES, "extends: pto\nexemptions:\n" + exemption % "a.md" + exemption % "b.md")
    assert [(each["rule"], each["line"]) for each in repo.findings()] == [("exemption-unused", n) for n in (3, 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("severty: {}", ":2: severty: unknown key. Did you mean severity?"),
        ("surfaces:\n  nav:\n    fils: [a]", ":4: surfaces.nav.fils: unknown key. Did you mean files?"),
        (
            "severity:\n  nav-mising: error",
            ":3: severity.nav-mising: there is no rule `nav-mising`. Did you mean nav-m",
        ),
        ("severity:\n  nav-missing: fatal", ":3: severity.nav-missing: expected error or off or warning"),
        ("exemptions:\n  - {rule: nav-missing, name: TADD}", ":3: exemptions.0: `reason` is missing"),
        ("exemptions:\n  - {rule: nav-missing, reason: all}", ":3: exemptions.0: give a `name`"),
        ("exemptions:", ":2: exemptions: expected a list"),
        ("relations:\n  - {rule: a, each: [opz], in: [nav]}", ":3: relations.0.each.0: there is no surface `opz`"),
        ("surfaces:\n  x: {files: [a], pattern: '('}", ":3: surfaces.x.pattern: not a regular expression"),
        ("surfaces:\n  x: {files: [a], pattern: 'a'}", ":3: surfaces.x.pattern: needs a group"),
        ("surfaces:\n  x: {files: [a], pattern: 5}", ":3: surfaces.x.pattern: expected text"),
        ("severity: {}\nseverity: {}", ":3: the key `severity` is repeated"),
        ("a: [", "it is not valid YAML"),
    ],
)
def test_a_mistake_in_the_rules_is_placed_and_named(repo, text, message):
    repo.write(RULES, f"extends: pto\n{text}\n")
    reason = repo.refused("check")
    assert RULES in reason
    assert message in reason


def test_a_glob_that_matches_nothing_is_reported(repo):
    repo.write(RULES, "extends: pto\nsurfaces:\n  x: {files: ['docs/{isa,'], pattern: '(?P<name>a)'}\n")
    assert [(each["rule"], each["path"]) for each in repo.findings()] == [("surface-empty", "docs/{isa,")]


def test_another_repository_is_pointed_to_the_guide(tmp_path):
    reason = Repo.create(tmp_path, {"a.md": BROKEN_LINK}).refused("check")
    assert "is not pto-isa" in reason
    assert "Use it on your own repository" in reason


def test_a_source_archive_is_checked_but_not_changed(sample):
    found = sample.findings()
    shutil.rmtree(sample / ".git")
    assert sample.findings() == Repo(sample / CPU).findings() == found
    assert "needs git" in sample.refused("rename", "TADD", "TPLUS")
    assert "needs git" in sample.refused("check", "--staged")
    assert b"rename to docs/isa/TPLUS.md" in sample.patch("rename", "TADD", "TPLUS")
