"""What people read: narrowed reports, groups, the terminal's layout and a rename's summary."""

import re

import pytest

from helpers import A3, EVENT, PIPE, on_a_terminal

SCRIPT = f"{A3}/tmula/gen_data.py"


@pytest.fixture
def drifted(sample):
    sample.replace(EVENT, PIPE, "")
    sample.append("docs/isa/TMUL.md", "\n见 [x](gone.md)\n")
    return sample


def test_paths_and_names_narrow_the_report(drifted):
    assert drifted.rules("include") == ["pipe-missing"]
    assert drifted.rules("--name", "tmul") == ["link-broken"]
    assert drifted.rules("docs/isa", "--name", "TMADD") == ["nav-missing"]  # it cites the page
    assert drifted.run("check", "tests").status == 0
    assert "there is no dosc" in drifted.refused("check", "dosc")
    assert "Did you mean" in drifted.refused("check", "--name", "TMULL")


def test_a_fix_is_narrowed_too(drifted):
    assert drifted.json("check", "--fix", "include")["edited"] == []


def test_a_summary_has_counts_only(drifted):
    out = drifted.run("check", "--summary").out
    assert re.search(r"1  nav-missing +warning, 1 fixable", out)
    assert "     1  TADD" in out
    assert EVENT not in out


def test_a_large_run_says_where_to_start(repo):
    repo.append("README.md", "".join(f"\n[x](gone{number}.md)\n" for number in range(20)))
    repo.append("tests/run_st.sh", "python3 tests/script/run_st.py -v a3 -t tmula -g No.such\n")
    assert "What skips a test (1): ptorefactor check --select test-filter" in repo.run("check").out


def test_a_terminal_gets_the_source_line_marked(drifted):
    out = on_a_terminal(drifted, "-m", "ptorefactor", "check", env={"NO_COLOR": "1", "COLUMNS": "60"})
    assert "    | 见 [x](gone.md)\r\n    |        ^^^^^^^\r\n" in out
    assert "error pipe-missing  TADD, the pipe table" in out
    assert max(len(line) for line in out.splitlines() if line.startswith("    ")) <= 60


def test_findings_with_one_cause_are_one_and_accepted_ones_stay_accepted(repo):
    repo.replace(SCRIPT, '"]', '", "TMULATest.case3", "TMULATest.case4"]')
    (finding,) = repo.findings()
    assert finding["members"] == ["TMULATest.case3", "TMULATest.case4"]
    assert (finding["instruction"], finding["surface"]) == ("TMULA", "test-folders")
    assert finding["related"][0]["line"] > 1
    repo.ok("check", "--update-baseline")
    repo.replace(SCRIPT, '"]', '", "TMULATest.case5"]')
    (finding,) = repo.findings()
    assert re.findall(r"case\d", finding["message"]) == ["case5"]


def test_a_rename_lists_its_identifiers_and_moves(repo):
    repo.write(".clang-format", "ColumnLimit: 80\n")
    whole = repo.json("rename", "TMULA", "TFUSED", "--dry-run")["identifiers"]
    out = repo.ok("rename", "TMULA", "TFUSED", "--verbose")
    for each in whole:
        assert re.search(rf"{each['count']}  {each['from']} +-> {each['to']}\n", out)
    assert "testcase/: tmula/ -> tfused/" in out
    assert "may need formatting again: see .clang-format" in out
