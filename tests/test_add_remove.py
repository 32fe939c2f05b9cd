import json

import pytest

from helpers import A5, CPU, EVENT, MANIFEST, RUNS


def without_ledger(repo):
    return {path: each for path, each in repo.tree().items() if not path.startswith(".ptorefactor")}


def test_add_registers_a_name_wherever_its_model_is(repo):
    out = repo.ok("add", "TMULSUB", "--like", "TMULA")
    assert repo.findings() == []
    assert repo.json("refs", "TMULSUB")["absent"] == repo.json("refs", "TMULA")["absent"]
    assert "    TGATHER,\n    TMULSUB,\n    OP_COUNT" in repo.read(EVENT)
    assert "PTO_DEFINE_OP_PIPE(Op::TMULSUB, PIPE_V);" in repo.read(EVENT)
    assert "TMULSUB" in [each["instruction"] for each in json.loads(repo.read(MANIFEST))["instructions"]]
    assert "-v a3 -t tmulsub -g TMULSUBTest.case1" in repo.read(RUNS)
    assert "std::array<const char*, 4>" in repo.read("include/pto/costmodel/lightweight_costmodel.hpp")
    assert (repo / f"{A5}/tmulsub").is_symlink()
    assert "[ ] docs/isa/TMULSUB.md" in out
    assert "[ ] include/pto/cpu/ElementOp.h" in out
    assert repo.run_cpu_tests() == "5 passed"


HELPERS = """namespace pto {
constexpr int kLimits[2] = {1, 2};
enum Mode { kFast, kSlow };

/* The first index.

   It is never negative. */
template <typename T = int, bool big = (sizeof(T) > 2)>
inline T First(T by = 0) { return kLimits[kFast] - 1 + by; } // a helper

struct Range : std::true_type {
    int end = kTileSize;
};
inline int TLoadEnd(TLoadKey) { return Range{}.end; }
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_copied_header_builds_beside_its_original(repo, ending):
    header = "include/pto/cpu/TLoad.hpp"
    repo.write("include/pto/cpu/keys.hpp", "#include <type_traits>\nusing TLoadKey = int;\n")
    text = (
        repo.read(header)
        .replace("TLOAD_HPP", "READ_HPP")
        .replace("namespace pto {\n", f'#include "keys.hpp"\n{HELPERS}')
    )
    repo.write(header, text.replace("0; i < kTileSize", "First(0); i < TLoadEnd(TLoadKey{})").replace("\n", ending))
    repo.ok("add", "TFETCH", "--like", "TLOAD")
    repo.replace(f"{CPU}/tadd/tadd_kernel.cpp", "TADD(dst, src0, src1);", "TADD(src0, src0, src1); TFETCH(dst, src0);")
    assert repo.run_cpu_tests() == "4 passed"
    copy = repo.read("include/pto/cpu/TFetch.hpp")
    assert f'#include "TLoad.hpp"{ending}namespace pto {{{ending}inline int TFetchEnd(TLoadKey)' in copy
    assert repo.findings() == []


@pytest.mark.parametrize("model", ["TMULA", "TADD", "TSTORE", "TMADD", "pto::TGATHER", "comm::TGATHER"])
def test_add_then_remove_restores_the_tree(repo, model):
    before = repo.tree()
    repo.ok("add", "TNEW", "--like", model)
    assert repo.findings() == []
    repo.commit()
    repo.ok("remove", "TNEW")
    assert without_ledger(repo) == before


def test_remove_deletes_entries_and_files_and_lists_prose(repo):
    repo.write("docs/guide.md", "Call TMADD to scale.\n")
    out = repo.ok("remove", "TMADD")
    assert "docs/guide.md:1" in out
    assert "enumerator values shift. 3 after TMADD in the Op enum" in out
    assert "old: TMADD" in repo.read(*repo.steps())
    assert [path for path in repo.holding("tmadd") if not path.endswith(".md")] == []
    assert repo.findings() == []
    assert repo.run_cpu_tests() == "3 passed"


def test_remove_refuses_while_other_code_uses_it(repo):
    repo.append(f"{CPU}/tmul/tmul_kernel.cpp", "void f(Tile t) { TADD(t, t, t); }\n")
    assert f"{CPU}/tmul/tmul_kernel.cpp:11: TADD" in repo.refused("remove", "TADD")


def test_a_removed_name_is_retired_until_it_is_added_again(repo):
    repo.ok("remove", "TADD")
    repo.write("docs/a.md", "Call TADD.\n")
    assert repo.rules() == ["name-retired"]
    repo.ok("add", "TADD", "--like", "TMUL")
    assert repo.rules() == []


def test_a_script_stays_valid_when_its_only_command_goes(repo):
    run = "python3 tests/script/run_st.py -v a3 -t tmul\n"
    repo.replace(RUNS, run, f'if [ -n "$1" ]; then\n  {run}else\n  echo skipped\nfi\n')
    repo.commit()
    repo.ok("remove", "TMUL")
    assert "-t tmul\n" not in repo.read(RUNS)
    assert repo.call("sh", "-n", RUNS).status == 0


@pytest.mark.parametrize("command", ["add TNEW --like TMULA", "remove TMULA"])
def test_dry_run_and_undo(repo, tmp_path, command):
    twin, before = repo.copy(tmp_path / "twin"), repo.state()
    twin.git("apply", stdin=twin.patch(*command.split()))
    repo.ok(*command.split())
    assert repo.tree() == twin.tree()
    repo.ok("undo")
    assert repo.state() == before


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("add TMUL --like TADD", "already an instruction"),
        ("add tnew --like TADD", "not a valid name"),
        ("add TNEW --like TADDD", "Did you mean TADD"),
        ("add NEW --like TMULA", "pasting"),
        ("remove TGATHER", "is 2 instructions"),
    ],
)
def test_refusals(repo, command, reason):
    assert reason in repo.refused(*command.split())
