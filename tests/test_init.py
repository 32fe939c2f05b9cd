import pytest
import yaml

from helpers import BASELINE

CONFIG = ".pre-commit-config.yaml"
SOURCE = "--repo", "https://example.invalid/ptorefactor", "--rev", "1.0"
ENTRY = {"repo": SOURCE[1], "rev": "1.0", "hooks": [{"id": "ptorefactor"}]}
OTHER = "repo: local\n{0}hooks:\n{1}id: other  # kept\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# top\nrepos:\n  - " + OTHER.format("    ", "      - "), "# the end\n"),
        ("repos:\n-   " + OTHER.format("    ", "    -   "), "\nfail_fast: true\n"),
        ("\ufeffrepos:\r\n- repo: local\r\n  hooks:\r\n  - id: other\r\n", ""),
        ("repos:\n- repo: local\n  hooks:\n  - id: other\n    files: |\n      a\n      b\n", "\nexclude: x\n"),
        ("repos:\n- repo: local\n  hooks: [{id: other}]", ""),
        ("repos:\n", "exclude: x\n"),
        ("exclude: x\n", ""),
        ("", ""),
    ],
)
def test_the_hook_joins_a_configuration_and_leaves_the_rest(sample, before, after):
    sample.write(CONFIG, before + after)
    old = yaml.safe_load(before + after) or {}
    sample.ok("init", *SOURCE)
    text = sample.read(CONFIG)
    assert text.startswith(before)
    assert text.endswith(after)
    assert yaml.safe_load(text) == old | {"repos": [*(old.get("repos") or []), ENTRY]}
    assert text.count("\r\n") in (0, text.count("\n"))


def test_it_says_what_it_did_and_a_second_run_changes_nothing(sample):
    out = sample.ok("init")
    assert f"Added the hook to {CONFIG}" in out
    assert f"{BASELINE} accepts 1 finding." in out
    assert sample.findings() == []
    before = sample.state()
    assert "already has the hook" in sample.ok("init")
    assert sample.state() == before


def test_a_url_stays_text(sample):
    sample.write(CONFIG, "repos: []\n")
    sample.ok("init", "--repo", "a: b #c", "--rev", "yes")
    assert yaml.safe_load(sample.read(CONFIG))["repos"] == [ENTRY | {"repo": "a: b #c", "rev": "yes"}]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("repos: [", "not valid YAML"),
        ("repos: [{repo: local}]", "brackets"),
        ("- a", "no `repos`"),
        ("repos: 5", "no `repos`"),
    ],
)
def test_a_configuration_that_cannot_take_it_is_refused(sample, text, reason):
    sample.write(CONFIG, text)
    assert reason in sample.refused("init")
