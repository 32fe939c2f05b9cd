"""Which occurrences a rename changes, which it keeps, and which it leaves to the user."""

import pytest

from helpers import CPU, EVENT

OWN = f"{CPU}/tmul/extra.cpp"
ELSEWHERE = "kernels/other.cpp"


def renamed(repo, path, text, *arguments):
    repo.write(path, text)
    made = repo.json("rename", *(arguments or ("TMUL", "TPRODUCT")))
    path = {each["from"]: each["to"] for each in made["moved"]}.get(path, path)
    return repo.read(path), {each["token"]: each["reason"] for each in made["undecided"]}


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (ELSEWHERE, "TMUL(a); TMULS(a); TMULA(a); TMATMUL(a);", "TPRODUCT(a); TMULS(a); TMULA(a); TMATMUL(a);"),
        (ELSEWHERE, "launchTMUL2(); TMULTest t; TMULSTest s;", "launchTPRODUCT2(); TPRODUCTTest t; TMULSTest s;"),
        (ELSEWHERE, "vmul(INT_MUL, t_mul, matmul, TMULTIPLY);", None),
        (ELSEWHERE, "AscendC::TMUL(a); pto::TMUL(a);", "AscendC::TMUL(a); pto::TPRODUCT(a);"),
        (ELSEWHERE, "int tmul = 1; // TMUL", "int tmul = 1; // TPRODUCT"),
        (ELSEWHERE, "int OP_MUL; // MUL", None),
        (OWN, "void launchTMULMX() { MulOp op; }", "void launchTPRODUCTMX() { ProductOp op; }"),
        ("kernels/CMakeLists.txt", "add_definitions(-DTMUL_FAST=1)", "add_definitions(-DTPRODUCT_FAST=1)"),
        ("docs/a.md", "调用TMUL即可，pto.tmul 同理", "调用TPRODUCT即可，pto.tproduct 同理"),
        ("docs/a.json", '{"TMUL": "TMULS"}', '{"TPRODUCT": "TMULS"}'),
        ("kernels/a.py", "def f(tmul):\n    return 'TMUL', tmul\n", "def f(tmul):\n    return 'TPRODUCT', tmul\n"),
        ("kernels/a.py", "from dsl import pto\npto.tmul(1)\n", None),
        ("kernels/a.py", "from dsl import tmul_fast\ntmul_fast(1)\n", None),
    ],
)
def test_decided(repo, path, text, expected):
    assert renamed(repo, path, text) == (expected or text, {})


def test_the_underscore_of_a_name_may_be_a_dot_a_hyphen_or_nothing(repo):
    repo.ok("rename", "TMULA", "TMUL_ACC")
    text = "TMUL_ACC, `pto.tmul.acc`, `ops/tmul-acc.md`, TMULACCTest, TMulAcc, `pto.tmul`"
    expected = "TSUM_UP, `pto.tsum.up`, `ops/tsum-up.md`, TSUMUPTest, TSumUp, `pto.tmul`"
    assert renamed(repo, "docs/a.md", text, "TMUL_ACC", "TSUM_UP") == (expected, {})


def test_a_short_name_leaves_its_longer_relatives_alone(repo):
    repo.ok("rename", "TMULA", "TMUL_ACC")
    text = "TMUL_ACC, pto.tmul.acc, TMulAcc, "
    assert renamed(repo, "docs/a.md", text + "TMUL_V2M") == (text + "TPRODUCT_V2M", {})
    assert ">TMUL</text>" in repo.read("docs/figures/isa/TMUL_ACC.svg")  # a piece of the longer label


def test_a_plural(repo):
    assert renamed(repo, "docs/a.md", "two TLOADs", "TLOAD", "TFETCH") == ("two TFETCHs", {})


def test_enumerators_with_a_suffix_follow(repo):
    repo.ok("rename", "TSTORE", "TSAVE")
    assert "    TSAVE_VEC,\n    TSAVE_ACC,\n" in repo.read(EVENT)


def test_an_enumerator_that_a_macro_pastes_changes_for_all_its_users(repo):
    text, _ = renamed(repo, ELSEWHERE, "auto op = ElementOp::OP_MULA;", "TMULA", "TFMA")
    assert text == "auto op = ElementOp::OP_FMA;"


def test_an_ordinary_word_stays(repo):
    made = repo.json("rename", "TABS", "TMAGNITUDE")
    assert "Indent with spaces, not tabs." in repo.read("README.md")
    assert "pto.tmagnitude" in repo.read("docs/isa/TMAGNITUDE.md")
    assert made["undecided"] == [
        {"token": "tabs", "path": "README.md", "line": 5, "reason": "it may be an ordinary word"}
    ]


@pytest.mark.parametrize(
    ("path", "text", "token", "reason"),
    [
        (ELSEWHERE, "enum TMulMode {};", "TMulMode", "public name"),
        (ELSEWHERE, "TMUL(a); int TMULFAST;", "TMULFAST", "glued"),
        ("docs/a.md", "All of TMUL* round to even.", "TMUL", "family"),
        ("docs/a.md", "https://example.invalid/TMUL", "TMUL", "URL"),
        ("kernels/a.py", "def tmul_x(:\n    TMUL\n", "tmul_x", "not valid Python"),
    ],
)
def test_undecided(repo, path, text, token, reason):
    after, undecided = renamed(repo, path, text)
    assert token in after
    assert reason in undecided[token]


def test_an_undecided_identifier_stays_everywhere(repo):
    repo.write(ELSEWHERE, "int x = TMULFAST;")
    text, undecided = renamed(repo, OWN, "int TMULFAST;")
    assert (text, repo.read(ELSEWHERE), list(undecided)) == ("int TMULFAST;", "int x = TMULFAST;", ["TMULFAST"])


def test_a_folder_left_beside_its_twin_is_no_new_finding(repo):
    repo.ok("add", "TFOO_BAR", "--like", "TADD")
    repo.write(f"{CPU}/tfoobar/CMakeLists.txt", "pto_cpu_sim_st(tfoobar)\n")
    repo.commit()
    undecided = repo.json("rename", "TFOO_BAR", "TNEW_OP")["undecided"]
    assert {each["token"] for each in undecided} == {"tfoobar"}
    assert (repo / CPU / "tnew_op").is_dir() and (repo / CPU / "tfoobar").is_dir()
    assert repo.findings("--since", "HEAD") == []


def test_a_misspelling_is_listed_and_not_guessed_at(repo):
    repo.ok("rename", "TMULA", "TMULADDDST")
    text, undecided = renamed(repo, "docs/a.md", "TMULADDST", "TMULADDDST", "TFMA")
    assert (text, undecided) == ("TMULADDST", {"TMULADDST": "it looks like a misspelling of TMULADDDST"})


def test_include_and_exclude_settle_them(repo):
    text = "enum TMulMode {}; TMUL(a); int TMULFAST, TMUL_KEEP;"
    arguments = "TMUL", "TPRODUCT", "--include", "TMulMode", "--exclude", "TMULF*", "--exclude", "TMUL_KEEP"
    expected = "enum TProductMode {}; TPRODUCT(a); int TMULFAST, TMUL_KEEP;"
    assert renamed(repo, ELSEWHERE, text, *arguments) == (expected, {})


def test_interactive_asks_with_context(repo):
    repo.write(ELSEWHERE, "TMUL(a); int TMULFAST;\nenum TMulMode {};")
    assert "no answer" in repo.refused("rename", "TMUL", "TPRODUCT", "-i", stdin="")
    result = repo.run("rename", "TMUL", "TPRODUCT", "--interactive", stdin="n\ny\n")
    assert f"{ELSEWHERE}:2: enum TMulMode {{}};" in result.err
    assert repo.read(ELSEWHERE) == "TPRODUCT(a); int TMULFAST;\nenum TProductMode {};"


def test_an_anchor_follows_its_heading(repo):
    repo.write("docs/b.md", "## Using TMUL twice\n\n## Using TMULS\n")
    text, _ = renamed(repo, "docs/a.md", "[a](b.md#using-tmul-twice) [b](b.md#using-tmuls)")
    assert text == "[a](b.md#using-tproduct-twice) [b](b.md#using-tmuls)"
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("arguments", "expected", "pages"),
    [
        (["comm::TGATHER"], "pto::TGATHER(a);\ncomm::TPICK(b);", ["docs/isa/TGATHER.md", "docs/isa/comm/TPICK.md"]),
        (["pto::TGATHER"], "pto::TPICK(a);\ncomm::TGATHER(b);", ["docs/isa/TPICK.md", "docs/isa/comm/TGATHER.md"]),
        (
            ["--all-namespaces", "TGATHER"],
            "pto::TPICK(a);\ncomm::TPICK(b);",
            ["docs/isa/TPICK.md", "docs/isa/comm/TPICK.md"],
        ),
    ],
)
def test_a_name_that_is_two_instructions(repo, arguments, expected, pages):
    repo.write(ELSEWHERE, "pto::TGATHER(a);\ncomm::TGATHER(b);")
    before = repo.tree()
    repo.ok("rename", *arguments, "TPICK")
    assert repo.read(ELSEWHERE) == expected
    assert all((repo / page).is_file() for page in pages)
    assert repo.findings() == []
    assert repo.run_cpu_tests() == "4 passed"
    repo.ok("revert")
    assert repo.tree() == before


def test_all_namespaces_is_harmless_on_other_names(repo):
    assert repo.patch("rename", "TADD", "TPLUS", "--all-namespaces") == repo.patch("rename", "TADD", "TPLUS")
