import pytest

from helpers import CPU, Repo

STALE = """#include <pto/npu/a5/TAdd.hpp>
#include "my/TAdd.hpp"
void runTAdd(int tadd) { pto::TADD(a); TADD(a); Event<Op::TADD> e; TADDS(a); MY_TADD(a); other::TADD(a); }
"""


@pytest.fixture
def consumer(tmp_path):
    script = 'import dsl.pto as pto\npto.tadd(1)\nTEXT = "%0 = pto.tadd %a"\n'
    return Repo.create(tmp_path / "consumer", {"tadd.cpp": STALE, "mine.hpp": "void TADDS(int);\n", "a.py": script})


def test_only_public_spellings_change_and_chains_collapse(repo, consumer):
    repo.ok("rename", "TADD", "TPLUS")
    repo.ok("rename", "TPLUS", "TSUM")
    before = consumer.state()
    assert consumer.run("migrate", "--from", repo.root, "--check").status == 1
    assert consumer.state() == before
    consumer.ok("migrate", "--from", repo.root)
    assert consumer.read("tadd.cpp").splitlines() == [
        "#include <pto/npu/a5/TSum.hpp>",
        '#include "my/TAdd.hpp"',
        "void runTAdd(int tadd) { pto::TSUM(a); TSUM(a); Event<Op::TSUM> e; TADDS(a); MY_TADD(a); other::TADD(a); }",
    ]
    assert consumer.read("a.py").splitlines()[1:] == ["pto.tadd(1)", 'TEXT = "%0 = pto.tsum %a"']
    consumer.ok("migrate", "--from", repo.root, "--check")


def test_the_legacy_table_serves_for_renames_made_by_hand(repo, consumer):
    consumer.write("b.cpp", "void f() { TMULADDDST(a); TFUSEDMULADD(a); }\n")
    consumer.ok("migrate", "--from", repo.root)
    assert consumer.read("b.cpp") == "void f() { TMULA(a); TMADD(a); }\n"


@pytest.mark.parametrize("cell", ["", "-", "N/A", "none", "A long time ago"])
def test_a_legacy_cell_that_is_no_name_renames_nothing(repo, consumer, cell):
    repo.append("docs/coding/version-compatibility.md", f"| {cell} | `TMUL` | |\n")
    consumer.write("b.cpp", "// N, A, none\n")
    assert consumer.json("migrate", "--from", repo.root)["edited"] == []


def test_a_consumer_s_own_function_of_that_name_stays(repo, consumer):
    consumer.write("b.cpp", "void TMULADDDST(int a) {}\nvoid f() { TMULADDDST(1); }\n")
    made = consumer.json("migrate", "--from", repo.root)
    assert made["edited"] == []
    assert "of its own" in made["undecided"][0]["reason"]
    consumer.ok("migrate", "--from", repo.root, "--check")


def test_a_removed_instruction_is_stale_but_cannot_be_migrated(repo, consumer):
    repo.ok("remove", "TADD")
    made = consumer.json("migrate", "--from", repo.root)
    assert (made["edited"], made["undecided"][0]["reason"]) == ([], "the instruction was removed")
    assert consumer.run("migrate", "--from", repo.root, "--check").status == 1


@pytest.fixture
def stale_branch(repo):
    repo.git("branch", "topic")
    repo.ok("rename", "TADD", "TPLUS")
    repo.commit()
    repo.git("checkout", "--quiet", "topic")
    repo.write(f"{CPU}/tmul/more.cpp", "void f(Tile t) { TADD(t, t, t); }\n")
    repo.commit()
    return repo


@pytest.mark.parametrize("command", ["migrate", "check --fix"])
def test_an_old_name_that_a_merge_brought_back(stale_branch, command):
    stale_branch.git("merge", "--quiet", "--no-edit", "main")
    assert stale_branch.rules() == ["name-retired"]
    assert stale_branch.json(*command.split())["edited"] == [f"{CPU}/tmul/more.cpp"]
    assert stale_branch.rules() == []


def test_a_stale_branch_migrates_its_own_files_before_it_merges(stale_branch):
    assert stale_branch.json("migrate", "--from", "main")["edited"] == [f"{CPU}/tmul/more.cpp"]
    stale_branch.commit()
    stale_branch.git("merge", "--quiet", "--no-edit", "main")
    assert stale_branch.rules() == []


def test_refusals(consumer):
    assert "--from UPSTREAM" in consumer.refused("migrate")
    assert "neither a folder nor a revision" in consumer.refused("migrate", "--from", "nowhere")
