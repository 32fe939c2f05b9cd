import pytest

from helpers import ROOT
from rule_cases import CASES


def named(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: f"{case.rule}: {case.name}")


def findings_after(repo, case):
    for method, *arguments in case.edits:
        getattr(repo, method)(*arguments)
    return repo.findings()


@named([case for case in CASES if case.path])
def test_fires_once_in_the_right_place(repo, case):
    found = findings_after(repo, case)
    assert {each["rule"] for each in found} == {case.rule, *case.also.split()}, found
    (finding,) = [each for each in found if each["rule"] == case.rule]
    assert finding["path"] == case.path
    assert case.quote in finding["message"]


@named([case for case in CASES if not case.path])
def test_near_miss_stays_silent(repo, case):
    found = findings_after(repo, case)
    assert {each["rule"] for each in found} == set(case.also.split()), found


def test_every_rule_has_a_text_a_case_and_a_near_miss(repo):
    rules = repo.json("explain")["rules"]
    assert all(each["what"] and each["why"] and each["bad"] and each["good"] for each in rules)
    names = {each["rule"] for each in rules}
    assert names == {case.rule for case in CASES if case.path} == {case.rule for case in CASES if not case.path}


def test_the_reference_is_the_text_that_explain_prints(repo):
    reference = (ROOT / "docs/rules.md").read_text("utf-8")
    assert repo.ok("explain", "--all") == reference, "run `make docs`"
    assert repo.ok("explain", "pipe-missing") in reference


def test_explain_suggests_the_nearest_rule(repo):
    assert "pipe-missing" in repo.refused("explain", "pipe-mising")
