"""What a rename changes, and what it refuses."""

import os

import pytest

from helpers import A3, A5, CPU, EVENT, FIXTURES, LEDGER, MANIFEST, RUNS, Repo

TABLE = "docs/coding/version-compatibility.md"
INDEX = "docs/isa/README.md"
SPELLINGS = {"TMULA": "TMULADDDST", "tmula": "tmuladddst", "TMula": "TMulAddDst", "Mula": "MulAddDst"}


def test_every_spelling_changes_and_nothing_else(sample):
    before = sample.tree()
    made = sample.json("rename", "TMULA", "TMULADDDST")
    assert made["spellings"] == SPELLINGS | {"MULA": "MULADDDST"}
    assert made["undecided"] == []

    def renamed(text):
        for old, new in {"MULA": "MULADDDST", "tmula": "tmuladddst", "Mula": "MulAddDst"}.items():
            old, new = (old.encode(), new.encode()) if isinstance(text, bytes) else (old, new)
            text = text and text.replace(old, new)
        return text

    expected = {renamed(path): (renamed(content), mode) for path, (content, mode) in before.items()}
    after = sample.tree()
    assert after.keys() - expected.keys() == {".ptorefactor", LEDGER, *sample.steps()}
    assert {path for path in expected if expected[path] != after[path]} == {
        *(TABLE, INDEX, TABLE.replace(".md", "_zh.md"), INDEX.replace(".md", "_zh.md")),
        "docs/figures/isa/TMULADDDST.svg",  # its label is cut in two
    }
    assert "`vmula`; MatmulAcc" in sample.read("docs/isa/tile/ops/elementwise/tmuladddst.md")
    assert '>TMULA</text>\n<text x="100" y="78">DDDST<' in sample.read("docs/figures/isa/TMULADDDST.svg")
    assert os.readlink(sample / f"{A5}/tmuladddst").endswith("/tmuladddst/")
    assert sample.findings("--since", "HEAD") == []


def test_the_cpu_backend_compiles_and_runs_before_and_after(sample):
    assert sample.run_cpu_tests() == "4 passed"
    sample.ok("rename", "TMULA", "TMULADDDST", "TMUL", "TPRODUCT")
    assert "TMULADDDST(dst" in sample.read(f"{CPU}/tmuladddst/tmuladddst_kernel.cpp")
    assert sample.run_cpu_tests() == "4 passed"


def test_the_sample_keeps_its_awkward_files():
    page, translation = ((FIXTURES / f"sample/docs/isa/TMULA{each}.md").read_bytes() for each in ("", "_zh"))
    assert b"\r\n" in page
    assert translation.startswith(b"\xef\xbb\xbf")
    assert (FIXTURES / "sample" / A5 / "tmula").is_symlink()


def test_other_files_keep_their_mtimes(repo):
    os.utime(repo / "docs/isa/TADD.md", (1, 1))
    repo.ok("rename", "TMULA", "TMULADDDST")
    assert (repo / "docs/isa/TADD.md").stat().st_mtime == 1


@pytest.mark.parametrize(
    ("arguments", "header"),
    [
        ("TMULA TMULADDDST", "TMulAddDst"),
        ("TMULA TZORK", "TZork"),
        ("TMULA TMUL_ADD", "TMulAdd"),
        ("TMULA TZORK --camel TMULA=TZorK", "TZorK"),
    ],
)
def test_the_new_camel_case(repo, arguments, header):
    assert f"TMula -> {header}" in repo.ok("rename", *arguments.split())
    assert f"{header}Check(dst)" in repo.read(f"include/pto/npu/a5/{header}.hpp")


def test_commit_all_commits_the_whole_rename(repo):
    repo.write("build/tmula.txt", "TMULA\n")
    repo.git("add", "--force", "build/tmula.txt")
    repo.commit()
    repo.ok("rename", "TMULA", "TMULADDDST")
    repo.git("commit", "--quiet", "--all", "--message", "rename")
    assert repo.git("status", "--short", "--ignored") == ""
    assert repo.git("show", "HEAD:build/tmuladddst.txt") == "TMULADDDST\n"
    assert repo.git("ls-files", LEDGER)


def test_staged_and_unstaged_edits_survive(repo):
    repo.append("docs/isa/TADD.md", "staged\n")
    repo.git("add", "docs/isa/TADD.md")
    repo.append("docs/isa/TADD.md", "unstaged\n")
    repo.ok("rename", "TADD", "TPLUS")
    assert repo.git("show", ":docs/isa/TPLUS.md").endswith("```\nstaged\n")
    assert repo.read("docs/isa/TPLUS.md").endswith("staged\nunstaged\n")


def test_going_back_to_a_legacy_name_drops_its_row_and_its_clause(repo):
    table = repo.read(TABLE)
    repo.ok("rename", "TMULA", "TMULADDDST")
    assert repo.read(TABLE).splitlines() == table.splitlines()[:-1]
    assert "- Rename legacy calls: `TFUSEDMULADD` to `TMADD`.\n" in repo.read(INDEX)
    assert "接口重命名：`TFUSEDMULADD` 改为 `TMADD`。\n" in repo.read("docs/isa/README_zh.md")


def test_a_fresh_rename_adds_a_row(repo):
    table = repo.read(TABLE)
    repo.ok("rename", "TADD", "TPLUS")
    assert repo.read(TABLE) == table + "| `TADD` | `TPLUS` | Add two tiles. |\n"
    assert repo.read(TABLE.replace(".md", "_zh.md")).endswith("| `TADD` | `TPLUS` | 两个 Tile 相加。 |\n")


def test_several_pairs_apply_at_once_and_may_swap(repo):
    before = repo.tree()
    repo.ok("rename", "TADD", "TMUL", "TMUL", "TADD")
    assert "Multiply two tiles." in repo.read("docs/isa/TADD.md")
    assert "TMUL_IMPL" in repo.read("include/pto/cpu/TMul.hpp")
    assert "src0[i] + src1[i]" in repo.read("include/pto/cpu/TMul.hpp")
    assert repo.findings() == []
    repo.ok("revert", "TADD")
    assert repo.tree() == before


def test_a_rename_that_changes_only_letter_case(repo):
    repo.replace(MANIFEST, '"TADD"', '"TAdd"')
    repo.git("mv", "docs/figures/isa/TADD.svg", "docs/figures/isa/TAdd.svg")
    for page in ("docs/isa/TADD.md", "docs/isa/TADD_zh.md"):
        repo.replace(page, "TADD.svg", "TAdd.svg")
    repo.commit()
    assert "ptorefactor rename TAdd TADD" in repo.findings()[0]["message"]
    repo.ok("rename", "TAdd", "TADD")
    repo.commit()
    assert repo.git("diff", "--name-only", "HEAD~2").split() == repo.steps()
    assert repo.findings() == []


@pytest.mark.parametrize("names", [["TMULA", "TMUL_A"], ["TMULA", "TF_MA", "TF_MA", "TFMA"]])
def test_a_rename_that_only_adds_or_drops_an_underscore(repo, names):
    before = repo.tree()
    for old, new in zip(names[::2], names[1::2], strict=True):
        repo.ok("rename", old, new)
    assert f"pto.{new.lower()} " in repo.read(f"docs/isa/{new}.md")
    assert repo.findings() == []
    assert repo.run_cpu_tests() == "4 passed"
    for _ in names[::2]:
        repo.ok("revert")
    assert repo.tree() == before


def test_symbol_renames_a_whole_identifier_in_its_spellings_and_paths(tmp_path):
    text = "row_sum ROW_SUM RowSum rowSum row-sum row_sum_all arrow_sum\n"
    repo = Repo.create(tmp_path, {"row_sum/RowSum.txt": text, "a.cpp": "int x = row-sum + row_sum;\n"})
    before = repo.tree()
    repo.ok("rename", "--symbol", "row_sum", "line_total")
    expected = "line_total LINE_TOTAL LineTotal lineTotal line-total row_sum_all arrow_sum\n"
    assert repo.read("line_total/LineTotal.txt") == expected
    assert repo.read("a.cpp") == "int x = row-sum + line_total;\n"
    repo.ok("revert")
    assert repo.tree() == before


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("TMULLA TX", "Did you mean TMULA"),
        ("TADD tplus", "Did you mean TPLUS?"),
        ("TADD T/../X", "not a valid name"),
        ("TADD TMUL", "TMUL is already an instruction"),
        ("TADD TADD", "already has that name"),
        ("TADD TX TMUL", "pairs"),
        ("TADD TX TMUL TX", "two pairs"),
        ("TADD TX TADD TY", "two pairs"),
        ("TADD TX --camel TADD=TOther", "--camel"),
        ("TADD TX --include nothing", "names no identifier"),
        ("TADD SCALAR", "collides with an identifier"),
        ("TMULA FMA", "BINARY_OP_DEF builds TMULA by pasting T"),
        ("TADD Q", "would not recognise Q"),
        ("TGATHER TPICK", "comm::TGATHER\n  pto::TGATHER"),
        ("--symbol TADD TX", "is an instruction"),
        ("--symbol nowhere x", "written nowhere"),
        ("--symbol kTileSize RecordEvent", "collides with an identifier"),
    ],
)
@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_refusals(repo, arguments, reason, dry_run):
    assert reason in repo.refused("rename", *arguments.split(), *dry_run)


def test_two_identifiers_may_not_merge(repo):
    repo.append("include/pto/npu/a5/TMulS.hpp", "int TMulsLimit, TMulSLimit;\n")
    assert "two identifiers would become one" in repo.refused("rename", "TMULS", "TSCALE", "--camel", "TMULS=Tscale")


def test_paths_may_not_come_to_differ_only_in_case(repo):
    repo.write("include/pto/cpu/tplus.hpp", "")
    assert "collides with include/pto/cpu/tplus.hpp" in repo.refused("rename", "TADD", "TPLUS")


def test_nothing_may_go_on_pointing_at_a_moved_path(repo):
    assert "would still point at" in repo.refused("rename", "TMULA", "TFMA", "--exclude", "TMula@include/pto/common/*")


def test_the_instruction_must_stay_on_its_surfaces(repo):
    assert "the Op enum would still have TADD" in repo.refused("rename", "TADD", "TX", "--exclude", f"TADD@{EVENT}")


def test_a_dry_run_writes_nothing_and_its_patch_is_the_rename(repo, tmp_path):
    twin, before = repo.copy(tmp_path / "twin"), repo.state()
    patch = repo.patch("rename", "TMULA", "TMULADDDST")
    assert repo.state() == before
    repo.git("apply", stdin=patch)
    twin.ok("rename", "TMULA", "TMULADDDST")
    assert repo.tree() == twin.tree()


def test_json_lists_edits_and_moves(repo):
    made = repo.json("rename", "TMULA", "TFMA")
    assert {RUNS, "docs/isa/TFMA.md"} <= set(made["edited"])
    assert {"from": f"{A3}/tmula/tmula_kernel.cpp", "to": f"{A3}/tfma/tfma_kernel.cpp"} in made["moved"]
