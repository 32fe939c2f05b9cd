"""The formats for CI."""

import json
import re

import jsonschema
import pytest

from helpers import EVENT, PIPE, ROOT, require


@pytest.fixture
def drifted(sample):
    sample.replace(EVENT, PIPE, "")
    sample.write("docs/a,b: 中%.md", "[x](gone%0A::error::[0].md)\n" * 12)
    return sample


def test_github_stays_within_its_limits_and_lists_everything(drifted):
    status, out, _ = drifted.run("check", "--format", "github")
    annotations, token, listed = re.fullmatch(r"(?s)(.*)::stop-commands::(\w+)\n(.*)::\2::\n", out).groups()
    assert status == 1
    assert [line.split()[0] for line in annotations.splitlines()] == ["::error"] * 10 + ["::warning"]
    assert annotations.startswith(
        "::error file=docs/a%2Cb%3A 中%25.md,line=1,col=5,title=link-broken::The link to gone%250A::error::[0].md"
    )
    assert listed.count(" error ") == 13
    assert token not in listed


def sarif(repo):
    return json.loads(repo.run("check", "--format", "sarif").out)


def test_sarif_is_valid(drifted):
    file = ROOT / ".tools/sarif-schema.json"
    require(file.exists(), "the SARIF schema, which .ci/run fetches")
    jsonschema.validate(sarif(drifted), json.loads(file.read_bytes()))


def test_sarif_has_what_code_scanning_needs(drifted):
    (run,) = sarif(drifted)["runs"]
    rules = {each["id"]: each for each in run["tool"]["driver"]["rules"]}
    assert all(0 < len(each["fullDescription"]["text"]) <= 1024 and each["help"]["text"] for each in rules.values())
    assert {each["ruleId"] for each in run["results"]} <= rules.keys()
    assert len({each["partialFingerprints"]["ptorefactor/v1"] for each in run["results"]}) == 14
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "docs/a%2Cb%3A%20%E4%B8%AD%25.md"


def test_gitlab_has_a_distinct_fingerprint_for_each_finding(drifted):
    items = json.loads(drifted.run("check", "--format", "gitlab").out)
    assert len({each["fingerprint"] for each in items}) == len(items) == 14
    assert items[-1] | {"description": "", "fingerprint": ""} == {
        "description": "",
        "check_name": "pipe-missing",
        "fingerprint": "",
        "severity": "major",
        "location": {"path": EVENT, "lines": {"begin": 38}},
    }


def test_text_from_the_repository_cannot_drive_the_terminal(repo):
    repo.write("docs/a\x1b[2J\n.md", "[x](gone.md)\n")
    assert repo.run("check").out.startswith(r"docs/a\x1b[2J\n.md:1:5: error link-broken")
