"""Edit one side, and `--fix` brings the rest in step."""

import pytest
import yaml

from helpers import CPU, INCLUDES, INTRINSICS, MANIFEST, NAV, RUNS

PAGE, INDEX, OVERVIEW, SUPPORT = "docs/isa/TADD.md", "docs/isa/README.md", "docs/PTOISA.md", "include/README.md"
OPERANDS = "TADD(TileDataDst& dst, TileDataSrc0& src0, TileDataSrc1& src1"
DST_LAST = "TADD(TileDataSrc0& src0, TileDataSrc1& src1, TileDataDst& dst"
CHANGES = {
    "parameters": (INTRINSICS, OPERANDS, DST_LAST, "docs/isa/TADD_zh.md", DST_LAST),
    "summary": (MANIFEST, "Add two tiles.", "Sum a | b.", OVERVIEW, "| Sum a \\| b. |"),
    "a row's summary": (OVERVIEW, "Add two tiles.", 'Sum "them".', INDEX, '- Sum "them".'),
    "an implementation": (INCLUDES, '#include "pto/npu/a5/TAbs.hpp"\n', "", SUPPORT, "| TODO |"),
}


def kinds(repo):
    return {each["fix"] for each in repo.findings()}


def recategorise(repo, name, category):
    text = repo.read(MANIFEST)
    start = text.index('"category": "', text.index(f'"instruction": "{name}"')) + len('"category": "')
    repo.write(MANIFEST, text[:start] + category + text[text.index('"', start) :])


@pytest.mark.parametrize("change", CHANGES)
def test_the_side_that_moved_is_followed(repo, change):
    path, old, new, follower, wanted = CHANGES[change]
    repo.replace(path, old, new)
    assert "unsafe" not in kinds(repo)
    repo.run("check", "--fix")
    assert wanted in repo.read(follower)
    assert not set(repo.rules()) & {"doc-signature", "header-signature", "index-mismatch", "support-overclaim"}


def test_old_disagreement_needs_unsafe_fixes(repo):
    repo.replace(PAGE, OPERANDS, DST_LAST)
    assert kinds(repo) == {"unsafe"}  # the page moved, and no fix edits the header
    repo.commit()
    assert "`--fix --unsafe-fixes` mends 1." in repo.run("check").out
    repo.run("check", "--fix")
    assert DST_LAST in repo.read(PAGE)
    repo.ok("check", "--fix", "--unsafe-fixes")
    assert repo.findings() == []
    assert "goes with --fix" in repo.refused("check", "--unsafe-fixes")


@pytest.mark.parametrize("category", ["Memory", "Sums: all"])
def test_a_row_moves_to_its_category(repo, category):
    recategorise(repo, "TADD", category)
    repo.ok("check", "--fix")
    assert repo.findings() == []
    assert f"| {category} | [`TADD`]" in repo.read(OVERVIEW)
    assert repo.read(INDEX).split("[TADD]")[0].rpartition("## ")[2].startswith(category)


def test_an_emptied_heading_goes(repo):
    repo.ok("remove", "TMULS")
    assert "Scalar" not in repo.read(NAV) + repo.read(INDEX)
    assert repo.findings() == []


def test_counts_follow_the_rows(repo):
    matrix = "docs/mkdocs/src/manual/appendix-d-instruction-family-matrix.md"
    rows = repo.read(matrix).count("docs/isa/")
    repo.append(matrix, f"\n| Category | Count |\n|---|---|\n| Memory | 2 |\n| Total | {rows} |\n")
    repo.commit()
    recategorise(repo, "TADD", "Memory")
    repo.ok("check", "--fix")
    repo.ok("add", "TPEEK", "--like", "TLOAD")
    assert repo.read(matrix).endswith(f"| Memory | 4 |\n| Total | {rows + 1} |\n")


@pytest.mark.parametrize("committed", [False, True])
def test_a_link_follows_what_git_saw_move(repo, committed):
    repo.write("docs/notes.md", "# Notes\n\nSome words, so that git knows it again.\n\n[add](isa/TADD.md)\n")
    repo.append("README.md", "\n[docs/notes.md](docs/notes.md)\n")
    repo.commit()
    repo.git("mv", "docs/notes.md", "tests/remarks.md")
    if committed:
        repo.commit()
    repo.ok("check", "--fix")
    assert repo.read("README.md").endswith("[tests/remarks.md](tests/remarks.md)\n")
    assert "(../docs/isa/TADD.md)" in repo.read("tests/remarks.md")


def test_one_possible_target(repo):
    before = repo.tree()
    repo.replace(RUNS, "TMULATest.case1", "TMulaTest.case1")
    repo.replace(PAGE, "../figures/isa/TADD.svg", "figures/isa/TADD.svg")
    repo.ok("check", "--fix")
    assert repo.tree() == before


def test_a_doubled_byte_order_mark(repo):
    text = repo.read(PAGE)
    repo.write(PAGE, "\ufeff\ufeff" + text)
    repo.ok("check", "--fix")
    assert repo.read(PAGE) == "\ufeff" + text


def test_add_for_one_backend_and_then_another(repo):
    plan = repo.json("add", "TAVG", "--like", "TMUL", "--backend", "cpu")
    assert not [path for path in plan["created"] if "npu" in path]
    row = next(line for line in repo.read(SUPPORT).splitlines() if "TAVG" in line)
    assert row.count("Yes") == 1
    assert "tavg" not in repo.read(RUNS)
    assert (repo.findings(), repo.run_cpu_tests()) == ([], "5 passed")
    repo.commit()
    repo.ok("add", "TAVG", "--backend", "a2a3", "--like", "TMUL")
    assert "-v a3 -t tavg" in repo.read(RUNS)
    assert '"pto/npu/a2a3/TAvg.hpp"' in repo.read(INCLUDES)
    assert repo.findings() == []
    assert "nothing that TAVG lacks" in repo.refused("add", "TAVG", "--backend", "a2a3", "--like", "TMUL")


def test_add_gives_the_test_alone_if_the_implementation_is_there(repo):
    plan = repo.json("add", "TABS", "--backend", "cpu")
    assert all(path.startswith(f"{CPU}/") for path in plan["edited"])
    assert f"{CPU}/tabs/main.cpp" in plan["created"]


def test_add_refuses_what_it_cannot_copy(repo):
    assert "no backend gpu" in repo.refused("add", "TAVG", "--like", "TMUL", "--backend", "gpu")
    assert "a5 does not implement" in repo.refused("add", "TAVG", "--like", "pto::TGATHER", "--backend", "a5")
    assert "--like OTHER" in repo.refused("add", "TAVG")


def test_add_inherits_no_finding_and_no_measurement(repo):
    formulas = "include/pto/costmodel/a5/formula_params.csv"
    repo.write(formulas, "TADD,1.5\n")
    repo.append(PAGE, "\n[x](gone.md)\n")
    repo.replace(NAV, "          - TADD: docs/isa/TADD.md\n", "")
    repo.commit()
    assert "TAVG.md: link-broken" in repo.ok("add", "TAVG", "--like", "TADD")
    assert repo.findings("--since", "HEAD") == []
    assert "TAVG" in repo.read(NAV)
    assert repo.read(formulas) == "TADD,1.5\n"


def test_remove_several_with_their_tests_and_links(repo):
    repo.write(f"{CPU}/tmul_large/CMakeLists.txt", "pto_cpu_sim_st(tmul_large)\n")
    repo.write(f"{CPU}/tmul_large/main.cpp", "void f() { TMUL(a, b, c); TABS(a, b); }\n")
    repo.replace(f"{CPU}/CMakeLists.txt", "tmul\n", "tmul\ntmul_large\n")
    links = "- [abs](docs/isa/TABS.md) - Gone.\n- Use [the product](docs/isa/TMUL.md) or [this][m].\n"
    repo.append("README.md", f"\n{links}\n[m]: docs/isa/TMUL.md\n")
    repo.commit()
    repo.ok("remove", "TMUL", "TABS", "--force")
    assert repo.read("README.md").rstrip().endswith("\n\n- Use the product or this.")
    assert "tmul_large" not in repo.read(f"{CPU}/CMakeLists.txt")
    assert "link-broken" not in repo.rules()


def test_force_lists_the_callers(repo):
    repo.write("kernels/k.cpp", "void f() { TABS(a, b); }\n")
    repo.commit()
    assert "--force" in repo.refused("remove", "TABS")
    assert "[ ] kernels/k.cpp:1" in repo.ok("remove", "TABS", "--force")


def daily_work(repo):
    recategorise(repo, "TMULS", "Memory")
    repo.replace(INTRINSICS, OPERANDS, DST_LAST)
    repo.ok("check", "--fix")
    repo.ok("add", "TAVG", "--like", "TMUL", "--backend", "a2a3")
    repo.ok("move", "docs/figures", "docs/art/figures")
    repo.commit()
    repo.ok("remove", "TMULA", "TABS", "--force")
    paths = [path for path in repo.git("ls-files").split() if not path.startswith(".ptorefactor")]
    return {path: repo.read(path) for path in paths if (repo / path).is_file()}


def test_crlf_gives_the_same_result(repo, tmp_path):
    other = repo.copy(tmp_path / "crlf")
    for path in other.git("ls-files").split():
        if not (other / path).is_symlink():
            other.write(path, other.read(path).replace("\n", "\r\n"))
    other.commit()
    assert daily_work(other) == {path: text.replace("\n", "\r\n") for path, text in daily_work(repo).items()}


def test_a_copied_record_does_not_repeat_an_anchor(repo):
    manifest = yaml.safe_load(repo.read(MANIFEST))
    for record in manifest["instructions"]:
        record["operands"] = manifest["instructions"][0]["operands"]
    repo.write(MANIFEST, yaml.safe_dump(manifest, sort_keys=False, allow_unicode=True))
    repo.commit()
    repo.ok("add", "TNEW", "--like", manifest["instructions"][0]["instruction"])
    assert yaml.safe_load(repo.read(MANIFEST))["instructions"][1]["instruction"] == "TNEW"


def test_move_never_overwrites_an_untracked_file(repo):
    repo.write_untracked("docs/mine.md", "Mine.\n")
    repo.refused("move", OVERVIEW, "docs/mine.md")
    assert repo.read("docs/mine.md") == "Mine.\n"


def test_a_script_that_names_an_own_test_does_not_block(repo):
    repo.write("tests/quick.sh", 'case "$1" in\n  tmadd) ranks=2 ;;\nesac\n')
    repo.commit()
    assert "tests/quick.sh:2" in repo.ok("remove", "TMADD")


@pytest.mark.parametrize("calls_it", [True, False])
def test_a_misspelt_test_goes_only_if_it_calls_the_instruction(repo, calls_it):
    repo.ok("rename", "TMADD", "TMULTIPLYADD")
    repo.commit()
    folder = f"{CPU}/tmultipyadd"
    repo.write(f"{folder}/CMakeLists.txt", "")
    repo.write(f"{folder}/main.cpp", "void f() { TMULTIPLYADD(a, b, c); }\n" if calls_it else "void f() {}\n")
    repo.replace(f"{CPU}/CMakeLists.txt", "set(ALL_TESTCASES", "set(ALL_TESTCASES\ntmultipyadd")
    repo.commit()
    repo.ok("remove", "TMULTIPLYADD")
    assert bool(repo.holding("tmultipyadd")) != calls_it
    assert repo.findings() == []
