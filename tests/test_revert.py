import pytest


@pytest.mark.parametrize("command", ["revert", "revert TSCALE", "revert TMULS", "rename TSCALE TMULS"])
def test_exact_in_a_fresh_clone_with_several_spellings(repo, tmp_path, command):
    repo.append("include/pto/npu/a2a3/TMulS.hpp", "int TMulsLimit; // TMulS, TMuls and Tmuls\n")
    repo.append("include/pto/npu/a5/TMulS.hpp", "int TMulSLimit;\n")
    repo.commit()
    before = repo.clone(tmp_path / "before").tree()
    repo.ok("rename", "TMULS", "TSCALE")
    repo.commit()
    clone = repo.clone(tmp_path / "clone")
    clone.ok(*command.split())
    assert clone.tree() == before


def test_the_legacy_row_and_clause_come_back(repo):
    before = repo.state()
    repo.ok("rename", "TMULA", "TMULADDDST")
    repo.ok("revert")
    assert repo.state() == before


def test_later_work_stays_and_newer_uses_are_renamed(repo):
    page = repo.read("docs/isa/TADD.md")
    repo.ok("rename", "TADD", "TPLUS")
    repo.commit()
    repo.replace("docs/isa/TPLUS.md", "Add two", "TPLUS will add two")
    repo.write("kernels/tplus_demo.cpp", "void RunTPlus(Tile t) { TPLUS(t, t, t); }\n")
    repo.commit()
    repo.ok("revert")
    assert repo.read("docs/isa/TADD.md") == page.replace("Add two", "TADD will add two")
    assert repo.read("kernels/tadd_demo.cpp") == "void RunTAdd(Tile t) { TADD(t, t, t); }\n"
    assert repo.holding("tplus") == []


def test_an_earlier_rename_can_go_while_a_later_one_stays(repo):
    repo.ok("rename", "TADD", "TPLUS")
    repo.ok("rename", "TLOAD", "TFETCH")
    repo.ok("revert", "TPLUS")
    assert repo.holding("tplus") == []
    assert "new: TFETCH" in repo.read(*repo.steps())
    assert "| `TLOAD` | `TFETCH` |" in repo.read("docs/coding/version-compatibility.md")
    repo.ok("revert")
    assert repo.git("status", "--short") == ""


def test_a_chain_goes_back_in_order(repo):
    repo.ok("rename", "TADD", "TPLUS")
    repo.ok("rename", "TPLUS", "TSUM")
    assert "Revert TSUM first" in repo.refused("revert", "TPLUS")
    repo.ok("revert")
    repo.ok("revert")
    assert repo.git("status", "--short") == ""


def test_refusals(repo):
    assert "records no rename" in repo.refused("revert")
    repo.ok("rename", "TADD", "TPLUS")
    assert "Did you mean TPLUS" in repo.refused("revert", "TPLUSS")
    assert "TADD has been renamed to TPLUS" in repo.refused("rename", "TADD", "TSUM")
    repo.ok("add", "TADD", "--like", "TMUL")
    assert "TADD is already an instruction" in repo.refused("revert")
