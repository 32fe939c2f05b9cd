"""`check --fix`."""

import json

import pytest

from helpers import BASELINE, EVENT, INCLUDES, MANIFEST, NAV, PIPE, RUNS

ROW = "| Elementwise | [`TADD`](isa/TADD.md) | Add two tiles. |\n"
INCLUDE = '#include "pto/cpu/TAdd.hpp"\n'


def line_with(repo, path, text):
    return next(line for line in repo.read(path).splitlines(keepends=True) if text in line)


def assert_mended(repo):
    found = repo.findings()
    assert found
    assert all(each["fixable"] for each in found)
    repo.ok("check", "--fix", "--strict")
    assert repo.git("diff", "HEAD") == ""
    assert repo.json("check", "--fix")["edited"] == []


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        (NAV, "isa/TABS.md"),
        (NAV, "isa/TMULA.md"),
        ("docs/PTOISA.md", "isa/TMADD.md"),
        ("docs/PTOISA_zh.md", "isa/TMULA_zh.md"),
        ("docs/isa/README.md", "(TMUL.md)"),
        ("docs/isa/README_zh.md", "(TSTORE_zh.md)"),
        ("docs/mkdocs/src/manual/appendix-d-instruction-family-matrix.md", "`TABS`"),
        ("include/README_zh.md", "TMULA_zh.md"),
    ],
)
def test_a_missing_entry_comes_back_as_it_was(repo, path, text, ending):
    repo.write(path, repo.read(path).replace("\n", ending))
    repo.commit()
    repo.replace(path, line_with(repo, path, text), "")
    assert_mended(repo)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("include/README.md", "isa/TMULA.md", "isa/TMULA_zh.md"),
        ("docs/isa/TADD.md", "isa/TADD.svg", "isa/TAdd.svg"),
        ("docs/PTOISA.md", ROW, ROW * 2),
        (INCLUDES, INCLUDE, INCLUDE * 2),
        (EVENT, PIPE, PIPE * 2),
        ("tests/cpu/st/testcase/CMakeLists.txt", "tmula\n", "tmula\ntadd\n"),
        ("docs/figures/isa/TADD.svg", 'label="TADD', 'label="TMUL'),
    ],
)
def test_a_slip_is_mended(repo, path, old, new):
    repo.replace(path, old, new)
    assert_mended(repo)


def test_the_manifest_stays_json(repo):
    manifest = json.loads(repo.read(MANIFEST))
    manifest["instructions"].append(manifest["instructions"][2])
    repo.write(MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")
    assert_mended(repo)


def test_a_summary_stays_text_in_its_cell(repo):
    repo.replace(MANIFEST, "Add two tiles.", "a | b\\nc")
    repo.replace("docs/PTOISA.md", ROW, "")
    repo.run("check", "--fix")
    assert ROW.replace("Add two tiles.", r"a \| b c") in repo.read("docs/PTOISA.md")


def test_nothing_is_guessed(repo):
    repo.replace(EVENT, PIPE, "")
    repo.replace(EVENT, "PIPE_MTE2);\n", "PIPE_MTE2);\nPTO_DEFINE_OP_PIPE(Op::TLOAD, PIPE_S);\n")
    repo.replace(MANIFEST, "Add two tiles.", "")
    repo.replace("docs/PTOISA.md", ROW, "")
    repo.replace(RUNS, "python3 tests/script/run_st.py -v a3 -t tmul\n", "")
    repo.replace("tests/cpu/st/testcase/CMakeLists.txt", "tadd\n", "")
    before, made = repo.state(), repo.json("check", "--fix")
    assert repo.state() == before
    assert [each["fixable"] for each in made["findings"]] == [False] * 6


def test_a_list_of_links_gets_no_entry_for_an_instruction_with_no_page(repo):
    repo.delete("docs/isa/TABS.md", "docs/isa/TABS_zh.md")
    repo.replace("docs/isa/README.md", line_with(repo, "docs/isa/README.md", "TABS"), "")
    assert repo.json("check", "--fix")["edited"] == []


def test_dry_run_and_undo(sample):
    before = sample.state()
    assert b"+          - TMADD: docs/isa/TMADD.md\n" in sample.patch("check", "--fix")
    assert sample.state() == before
    sample.ok("check", "--fix")
    sample.ok("undo")
    assert sample.state() == before


def test_accepted_findings_are_mended_only_on_request(sample):
    sample.ok("check", "--update-baseline")
    assert sample.json("check", "--fix")["edited"] == []
    assert sample.json("check", "--fix", "--no-baseline")["edited"] == [BASELINE, NAV]


def test_a_namesake_s_row_says_whose_it_is(repo):
    repo.replace("include/README.md", line_with(repo, "include/README.md", "docs/isa/comm/TGATHER.md"), "")
    repo.ok("check", "--fix")
    assert "| [`comm::TGATHER`](../docs/isa/comm/TGATHER.md) | Yes | TODO |" in repo.read("include/README.md")
    assert repo.findings() == []
