"""The engine on other projects, by rules alone."""

import re

import pytest

from helpers import ROOT, RULES, Repo

GUIDE = "docs/user-guide/a3-02-reference-capability-atoms.md"
LOWERING = "lib/PTO/Transforms/PTOToEmitC.cpp"


class Described(Repo):
    rules_file = None

    def run(self, *arguments, stdin=None):
        return super().run("--rules", ROOT / "examples" / self.rules_file, *arguments, stdin=stdin)


def described(tmp_path, fixture, rules_file):
    repo = Described.create(tmp_path / fixture, fixture=fixture)
    repo.rules_file = rules_file
    assert repo.findings() == []
    return repo


@pytest.fixture
def slang(tmp_path):
    return described(tmp_path, "slang", "slang.yaml")


@pytest.fixture
def mlir(tmp_path):
    return described(tmp_path, "mlir", "mlir-dialect.yaml")


def named(repo):
    return sorted((each["rule"], each["instruction"]) for each in repo.findings())


def test_slang_s_references_must_agree_both_ways(slang):
    slang.replace(GUIDE, "`wide_lanes_2`", "`wide_lanes_3`")
    slang.git("mv", GUIDE, GUIDE.replace("a3", "a4"))
    slang.replace("docs/command-line-slangc-reference.md", "* `WIDE_LANES`\n", "")
    assert named(slang) == [
        ("command-line-missing", "WIDE_LANES"),
        ("guide-missing", "wide_lanes_2"),
        ("guide-orphan", "wide_lanes_3"),
    ]


def test_an_atom_is_renamed_everywhere_but_in_vendored_code(slang):
    before = slang.tree()
    slang.ok("rename", "wide_lanes", "broad_lanes")
    assert slang.read("tests/lanes.slang").count("broad_lanes") == 2
    assert "::broad_lanes, CapabilityName::wide_lanes_2" in slang.read("source/slang/emit.cpp")
    assert "`WIDE_LANES`" in slang.read(GUIDE)
    assert slang.read("external/vendor.h") == "int wide_lanes;\n"
    assert slang.findings() == []
    slang.ok("revert")
    assert slang.tree() == before


def test_an_atom_that_is_a_plain_word_changes_only_where_it_is_surely_the_atom(slang):
    made = slang.json("rename", "glow", "shine")
    assert "CapabilityName::shine" in slang.read("source/slang/emit.cpp")
    assert "`shine`\n> Lets a surface glow." in slang.read(GUIDE)
    assert [each["path"] for each in made["undecided"]] == [GUIDE, "tests/lanes.slang"]


def test_an_op_needs_a_registered_pattern_a_section_and_an_opcode(mlir):
    mlir.append("include/PTO/IR/PTOOps.td", 'def TNewOp : PTO_TOp<"tnew", []> {}\n')
    mlir.replace(LOWERING, "  patterns.add<PTORowBlendToEmitC>", "  // patterns.add<PTORowBlendToEmitC>")
    assert named(mlir) == [
        ("lowering-missing", "tnew"),
        ("lowering-unregistered", "PTORowBlendToEmitC"),
        ("manual-missing", "tnew"),
        ("opcode-missing", "tnew"),
    ]


def test_renaming_an_op_leaves_no_spelling_behind(mlir):
    mlir.ok("rename", "trowblend", "trowmix", "--camel", "trowblend=TRowMix")
    assert "pto.TRowMixOp" in mlir.read("test/samples/Rowmix/rowmix.py")
    lowering = mlir.read(LOWERING)
    assert "PTORowMixToEmitC : OpConversionPattern<pto::TRowMixOp>" in lowering
    assert '"TROWMIX"' in lowering
    texts = [
        path.encode() + (content or b"") for path, (content, _) in mlir.tree().items() if "ptorefactor" not in path
    ]
    assert set(re.findall(rb"rowblend(?:max)?", b" ".join(texts).lower())) == {b"rowblendmax"}
    assert mlir.findings() == []


def test_a_language_with_no_parser(tmp_path):
    repo = Repo.create(tmp_path / "repo", fixture="constructors")
    assert repo.findings() == []
    for symbol in [], ["--symbol"]:
        found = [(each["path"], each["line"], each["role"]) for each in repo.json("refs", *symbol, "TurnLeft")["refs"]]
        assert found == [("shapes.lang", 2, "definition"), ("walk.lang", 1, "use")]
    repo.ok("rename", "--symbol", "TurnLeft", "Veer")
    repo.ok("rename", "--symbol", "Step", "Move")
    assert repo.read("walk.lang") == "def walk = (then (constructor Move Veer) (constructor Move TurnLeftTwice))\n"
    repo.append("walk.lang", "def jump = (constructor Move Hop)\n")
    assert named(repo) == [("constructor-unknown", "Hop")]


def test_the_guide_s_example(tmp_path):
    page = (ROOT / "docs/your-repository.md").read_text("utf-8")
    files = dict(re.findall(r"(?s)\n`(\S+)`:\n\n```\w+\n(.*?)```", page))
    assert len(files[RULES].splitlines()) < 30
    repo = Repo.create(tmp_path, files)
    for block in re.findall(r"(?s)```console\n(.*?)```", page):
        for command, shown in re.findall(r"\$ ptorefactor (.*)\n([^$]*)", block):
            result = repo.run(*command.split())
            assert result.status == (command == "check"), result
            assert result.out.startswith(shown)
    assert repo.read("src/errors.h") == "enum Error {\n    NO_SPACE,\n    TIMED_OUT,\n    NO_ROUTE,\n};\n"
    assert repo.read("docs/errors/timed-out.md") == "# TIMED_OUT\n"
    assert repo.findings() == []
