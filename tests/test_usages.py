"""The usages engine beyond pto-isa's own habits: symbols, history, encoded data, pointers and retired names."""

import base64
import random
import re
import sys

import pytest

from ptorefactor.usages import place_rules, rule, symbol_rules

from helpers import A3, EXAMPLES, ROOT, RULES, Repo


def undecided(made):
    return {each["token"] for each in made["undecided"]}


@pytest.fixture
def plain(tmp_path):
    """Makes a repository that no rules describe."""
    return lambda files: Repo.create(tmp_path / "plain", files)


def test_the_manual_has_the_whole_table_in_order():
    page = (ROOT / "docs/how-a-rename-decides.md").read_text("utf-8")
    rows = re.findall(r"(?m)^\| `([a-z-]+)` \| ([a-z, ]+) \| (.*) \| (change|keep|ask|depends) \|$", page)
    assert rows == [
        (
            each.name,
            "all" if each.modes == rule.ALL else ", ".join(mode.value for mode in each.modes),
            each.reason,
            each.verdict.value if each.verdict else "depends",
        )
        for each in (*place_rules.RULES, *symbol_rules.RULES)
    ]


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        ("__custom_jvp", "ForwardDerivative", "[__custom_jvp] __CUSTOM_JVP", "[ForwardDerivative] FORWARD_DERIVATIVE"),
        ("__jvp", "__fwd_diff", "__jvp __JVP", "__fwd_diff __FWD_DIFF"),
        ("row_sum", "_row_sum", "row_sum RowSum", "_row_sum RowSum"),
        ("RowSum", "HTTPTotal", "RowSum rowSum row_sum", "HTTPTotal hTTPTotal http_total"),
        ("loose-end", "open-thread", "loose-end loose_end LooseEnd", "open-thread open_thread OpenThread"),
        ("row_sum", "line-total", "row_sum ROW_SUM", "line-total LINE_TOTAL"),
        ("kOp_getPtr", "kOp_GetPtr", "kOp_getPtr KOP_GETPTR", "kOp_GetPtr KOP_GETPTR"),
        ("ROW_SUM", "LINE_SUM", r"\fIROW_SUM\fP \x1b[1;31mROW_SUM a%2FROW_SUM -DROW_SUM", None),
    ],
)
def test_new_is_spelled_as_given_and_each_other_place_keeps_its_style(plain, old, new, before, after):
    repo = plain({"a.lang": before})
    repo.ok("rename", old, new)
    assert repo.read("a.lang") == (after or before.replace(old, new))
    repo.ok("revert")
    assert repo.git("status", "--short") == ""


def test_a_hyphen_never_enters_an_identifier(plain):
    rules = "names: {from: [a], valid: '[a-z-]+'}\nsurfaces: {a: {files: [a.py], pattern: '\"(?P<name>[a-z-]+)\"'}}\n"
    repo = plain({RULES: rules, "a.py": 'A = ["loose-end", "dead"]\nLOOSE_END_LIMIT = DEAD_LIMIT = 3\n'})
    repo.ok("rename", "loose-end", "open-thread", "dead", "not-run", "--include", "*")
    assert repo.read("a.py") == 'A = ["open-thread", "not-run"]\nOPEN_THREAD_LIMIT = NOT_RUN_LIMIT = 3\n'


def test_longer_identifiers_are_listed_and_include_takes_them(plain):
    repo = plain({"a.c": "int __trimHead, TrimHeadExpr, my_trim_head, trimHead;\n", "x.md": "--no-trim-head\n"})
    made = repo.json("rename", "__trimHead", "__trimFirst", "--dry-run")
    assert undecided(made) == {"TrimHeadExpr", "my_trim_head", "trimHead", "no-trim-head"}
    repo.ok("rename", "__trimHead", "__trimFirst", "--include", "Trim*", "--include", "no-trim-head")
    assert repo.read("a.c") == "int __trimFirst, TrimFirstExpr, my_trim_head, trimHead;\n"
    assert repo.read("x.md") == "--no-trim-first\n"


def test_another_identifier_that_differs_in_case_or_would_collide_is_listed(plain):
    repo = plain({"a.c": "int Curl_now, curl_now, CURL_NOW, CurlNow, CurlTime;\n"})
    assert undecided(repo.json("rename", "Curl_now", "Curl_time")) == {"curl_now", "CurlNow"}
    assert repo.read("a.c") == "int Curl_time, curl_now, CURL_TIME, CurlNow, CurlTime;\n"


def test_a_symbol_that_is_a_word_stays_in_running_text(plain):
    repo = plain(
        {"a.py": "def step():  # one step back\n    return 'step'\n", "a.md": "Call `step`. A step is short.\n"}
    )
    assert undecided(repo.json("rename", "step", "move")) == {"step"}
    assert repo.read("a.py") == "def move():  # one step back\n    return 'move'\n"
    assert repo.read("a.md") == "Call `move`. A step is short.\n"


def test_allow_existing_and_its_revert(plain):
    repo = plain({"a.c": "int old_len;\n", "b.c": "static int length;\n"})
    assert "--allow-existing" in repo.refused("rename", "old_len", "length")
    repo.ok("rename", "old_len", "length", "--allow-existing")
    assert repo.read("a.c") == "int length;\n"
    repo.ok("revert")
    assert repo.git("status", "--short") == ""


def test_a_macro_s_argument_changes_with_the_name_that_it_builds(plain):
    macros = "#define INIT(name, n) OPT_ ## name = n\n#define BOTH(x) k##x##Id, x\n"
    repo = plain({"a.h": macros + "enum { INIT(WAIT, 1), BOTH(Row) };\n", "a.c": "int a = OPT_WAIT + kRowId;\n"})
    assert undecided(repo.json("rename", "OPT_WAIT", "DELAY", "--dry-run")) == {"WAIT"}
    assert undecided(repo.json("rename", "OPT_WAIT", "OPT_WAIT_MS", "kRowId", "kLineId")) == {"Row"}
    assert repo.read("a.h") == macros + "enum { INIT(WAIT_MS, 1), BOTH(Row) };\n"
    repo.ok("revert")
    assert repo.git("status", "--short") == ""


def test_a_translation_goes_with_its_page(repo):
    for suffix in "", "_zh":
        repo.write(f"docs/row_sum{suffix}.md", f"[x](row_sum{suffix}.md)\n")
    assert repo.json("rename", "--symbol", "row_sum", "line_total")["undecided"] == []
    assert repo.read("docs/line_total_zh.md") == "[x](line_total_zh.md)\n"


@pytest.mark.parametrize(
    "files",
    [
        {"cases.py": "tmul_cases = [1]\n", "run.py": "# cases of TMUL\nfrom cases import tmul_cases\n"},
        {"cases.py": "tmul_cases = [1]\n", "run.py": "# TMUL\nimport cases\nprint(cases.tmul_cases)\n"},
        {"tmul.py": "'TMUL'\nx = 1\n", "run.py": "import tmul\nprint(tmul.x)\n"},
        {"tmul.py": "x = 1\n", "run.py": "'TMUL'\nimport tmul\nprint(tmul.x)\n"},
        {"tmul/ops.py": "'TMUL'\ndef tmul(): pass\n", "run.py": "from tmul.ops import tmul\ntmul()\n"},
        {"tmul/ops.py": "'TMUL'\ndef tmul(): pass\n", "run.py": "import tmul.ops as ops\nops.tmul()\n"},
        {"ops.py": "def tmul(): pass\n", "tmul.py": "'TMUL'\nfrom ops import tmul\n", "run.py": "import tmul\n"},
    ],
)
def test_a_python_name_and_its_imports_change_together(repo, files):
    for path, text in files.items():
        repo.write(f"tools/{path}", text)
    repo.ok("rename", "TMUL", "TPRODUCT")
    assert repo.call(sys.executable, "-B", "tools/run.py").err == ""


@pytest.mark.parametrize("options", [[], ["--include", "roll@tests/test-roll.cpp"]])
def test_a_cmake_target_goes_with_its_source_file(plain, options):
    rules = (
        "names: {from: [ops]}\nsurfaces: {ops: {files: [ops.h], read: cpp-enum, enum: op, match: 'OP_(?P<name>.*)'}}\n"
    )
    build = "set(TARGET test-roll)\nadd_executable(${TARGET} ${TARGET}.cpp) # pad\n"
    files = {"ops.h": "enum op { OP_ROLL, OP_PAD };\n", "tests/CMakeLists.txt": build, "tests/test-roll.cpp": ""}
    repo = plain({RULES: rules, **files})
    repo.ok("rename", "ROLL", "SPIN", *options)
    name = "test-spin" if options else "test-roll"
    assert f"TARGET {name})" in repo.read("tests/CMakeLists.txt") and (repo / f"tests/{name}.cpp").exists()
    assert "OP_SPIN" in repo.read("ops.h")


@pytest.mark.parametrize("escape", [r"\n", r"\t", r"\b", r"\s", "%20", "%E7%9A%84"])
def test_an_escape_ends_a_word(repo, escape):
    repo.write("docs/a.py", f'FILES = r"main.cpp{escape}tmula_kernel.cpp"\n')
    repo.ok("rename", "TMULA", "TFMA")
    assert repo.read("docs/a.py") == f'FILES = r"main.cpp{escape}tfma_kernel.cpp"\n'


def test_a_percent_encoded_anchor_and_an_id_follow_their_heading(repo):
    repo.write("docs/b.md", '## 使用TMUL指令\n\n<a id="About-TMUL"></a>\n')
    links = "[a](b.md#%E4%BD%BF%E7%94%A8{}%E6%8C%87%E4%BB%A4) [b](b.md#About-{})\n"
    repo.write("docs/a.md", links.format("tmul", "TMUL"))
    repo.ok("rename", "TMUL", "TPRODUCT")
    assert repo.read("docs/a.md") == links.format("tproduct", "TPRODUCT")
    assert repo.findings() == []


@pytest.mark.parametrize("seed", range(5))
def test_encoded_data_never_changes(repo, seed):
    chance = random.Random(seed)

    def blob(size):
        text = base64.b64encode(chance.randbytes(size)).decode()
        at = chance.randrange(len(text) - 8)
        return text[:at] + chance.choice(["+TADD/", "xTAdd9", "/tadd+", "qTADD7"]) + text[at + 6 :]

    wrapped = "\n".join(blob(48) for _ in range(20)) + "\n+TADD/==\n"
    lines = [
        *(f'"{blob(chance.choice([48, 64, 900]))}"' for _ in range(40)),
        f"sha256-{blob(32)}",
        f"base64,{blob(15)}",
    ]
    repo.write("docs/a.txt", text := "\n".join(lines) + "\n\n" + wrapped)
    assert repo.json("rename", "TADD", "TSUM2", "--include", "*")["undecided"] == []
    assert repo.read("docs/a.txt") == text


def test_a_hash_is_not_a_longer_identifier(plain):
    repo = plain({"a.c": "int add; // 3add47c381bd49e1164092e6\n"})
    assert repo.json("rename", "add", "plus")["undecided"] == []


HISTORY = "Renamed `TMULA` to `TFMA`.\n"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CHANGELOG.md", "- Added `TMULA`.\n"),
        ("ReleaseNote_zh.md", "TMULA\n"),
        ("RELEASE-NOTES", " o TMULA\n"),
        ("doc/whatsnew/2/index.rst", "TMULA\n"),
        ("news/123.bugfix", "TMULA\n"),
        ("docs/a.md", "## Changelog\n\n### 1.0\n\nAdded TMULA.\n"),
        ("docs/a.md", HISTORY),
        ("kernels/a.cpp", "// TFMA, formerly TMULA\n"),
    ],
)
def test_history_never_changes_and_is_no_finding(repo, path, text):
    repo.write(path, text)
    repo.ok("rename", "TMULA", "TFMA")
    assert (repo.read(path), repo.findings()) == (text, [])
    repo.ok("revert")
    assert repo.read(path) == text


def test_what_only_looks_like_history_changes(repo):
    repo.write("docs/a.md", "## Changelog\n\nTMULA\n\n## Use\n\nTMULA\n")
    repo.write("CHANGELOG.md", "[TMULA](docs/isa/TMULA.md)\n")
    repo.write("history/news.py", "TMULA = 1\n")
    repo.ok("rename", "TMULA", "TFMA")
    assert repo.read("docs/a.md") == "## Changelog\n\nTMULA\n\n## Use\n\nTFMA\n"
    assert (repo.read("CHANGELOG.md"), repo.read("history/news.py")) == ("[TMULA](docs/isa/TFMA.md)\n", "TFMA = 1\n")


def test_a_list_of_removed_names_is_no_use_of_them(repo):
    repo.ok("remove", "TABS")
    repo.write("docs/a.md", "## Removed interfaces\n\n- Replace `TABS(dst, src)`.\n\n## Use\n\n`TABS` was removed.\n")
    assert repo.findings() == []
    repo.ok("migrate", "--check")
    repo.append("docs/a.md", "Call `TABS`.\n")
    assert repo.rules() == ["name-retired"]


@pytest.mark.parametrize("new", ["TMULTIPLYADD", "TMA"])
def test_an_underline_follows_its_title(repo, new):
    def page(name):
        line = "=" * len(f"Using {name}")
        return "\r\n".join([line, f"Using {name}", line, "", name, "-" * (len(name) + 2), "", f"On {name}", "", "----"])

    repo.write("docs/a.rst", page("TMULA"))
    repo.ok("rename", "TMULA", new)
    assert repo.read("docs/a.rst") == page(new)
    repo.ok("revert")
    assert repo.read("docs/a.rst") == page("TMULA")


def test_a_family_s_helpers_change_when_the_whole_family_does(repo):
    repo.write("include/pto/cpu/TMulBinOp.hpp", "struct TMulBinOp {};\n")
    repo.write("docs/a.md", "All of TMUL* round.\n")
    assert undecided(repo.json("rename", "TMUL", "TPROD", "--dry-run")) == {"TMulBinOp", "TMUL"}
    assert repo.json("rename", "TMUL", "TPROD", "TMULA", "TPRODA", "TMULS", "TPRODS")["undecided"] == []
    assert repo.read("include/pto/cpu/TProdBinOp.hpp") == "struct TProdBinOp {};\n"


def test_prose_shows_a_namesake_by_its_neighbours_or_is_listed(repo):
    repo.ok("add", "TPUT", "--like", "comm::TGATHER")
    repo.write("docs/a.md", "`tput`, `tgather`\n\n`tadd`, `tgather`\n\n`pto.tgather`\n")
    made = repo.json("rename", "comm::TGATHER", "TPICK")
    assert repo.read("docs/a.md") == "`tput`, `tpick`\n\n`tadd`, `tgather`\n\n`pto.tgather`\n"
    assert [(each["path"], each["line"]) for each in made["undecided"]] == [("docs/a.md", 5)]


def test_refs_gives_the_rule_behind_each_verdict(repo):
    repo.write("kernels/a.cpp", "TMUL(a); TMULS(a); AscendC::TMUL(a); enum TMulMode {};\n")

    def rules(*options):
        found = repo.json("refs", "TMUL", *options)["refs"]
        return [(each["verdict"], each["rule"]) for each in found if each["path"] == "kernels/a.cpp"]

    assert rules() == [("change", "capitals"), ("ask", "review")]
    assert rules("--kept") == [("change", "capitals"), ("keep", "longer-name"), ("keep", "outside"), ("ask", "review")]


@pytest.mark.parametrize("command", ["migrate", "check --fix"])
def test_every_identifier_that_a_rename_changed_is_retired(repo, command):
    repo.ok("rename", "TMULA", "TFMA")
    repo.commit()
    late = "TEST_F({0}Test, case2) {{ Launch{0}(); int myTMULA; }}\n"
    repo.append(f"{A3}/tfma/main.cpp", late.format("TMULA"))
    assert "name-retired" in repo.rules()
    repo.run(*command.split())
    assert repo.read(f"{A3}/tfma/main.cpp").endswith(late.format("TFMA"))


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ({"ops.td": 'def TAddOp : Op<"tadd">;\n'}, "%0 = pto.tadd %a\n"),
        ({"sync.cpp": "auto a = SyncOp::TADD;\n"}, "#pto.event<TADD>\n"),
    ],
)
def test_migrate_leaves_what_a_consumer_defines_for_itself_whole(repo, plain, definition, use):
    repo.ok("rename", "TADD", "TPLUS")
    consumer = plain({**definition, "a.mlir": use, "k.cpp": "void f() { TADD(a); }\n"})
    made = consumer.json("migrate", "--from", repo.root)
    assert made["edited"] == ["k.cpp"]
    assert "a.mlir" in [each["path"] for each in made["undecided"]]
    consumer.ok("migrate", "--from", repo.root, "--check")


def test_migrate_reports_what_went_with_no_record(repo, plain):
    repo.ok("remove", "TABS")
    repo.delete(".ptorefactor")
    calls = "#include <pto/npu/a5/TAbs.hpp>\n#include <pto/pto-inst.hpp>\nvoid f() { TABS(a); TADD(a); THELP(a); }\n"
    others = {"b.cpp": "void f() { pto::TGONE(a); TOTHER(a); }\n", "help.hpp": "#define THELP(x) x\n"}
    consumer = plain({"a.cpp": calls, **others})
    assert undecided(consumer.json("migrate", "--from", repo.root)) == {"pto/npu/a5/TAbs.hpp", "TABS", "TGONE"}
    assert consumer.run("migrate", "--from", repo.root, "--check").status == 1


@pytest.fixture
def slang(tmp_path):
    repo = Repo.create(tmp_path / "slang", {RULES: (EXAMPLES / "slang.yaml").read_bytes()}, fixture="slang")
    assert repo.findings() == []
    return repo


def test_retired_names_under_other_rules(slang):
    slang.ok("rename", "glow", "shine", "wide_lanes", "broad_lanes")
    slang.write("lamps.md", "The lamps glow at night.\n")
    slang.write("late.cpp", "auto c = CapabilityName::wide_lanes | CapabilityName::glow;\n")
    assert [each["path"] for each in slang.findings()] == ["late.cpp"] * 2
    assert slang.json("migrate")["edited"] == ["late.cpp"]
    assert slang.read("late.cpp") == "auto c = CapabilityName::broad_lanes | CapabilityName::shine;\n"


def test_remove_is_stopped_by_a_use_in_any_language(slang, repo):
    assert "tests/lanes.slang" in slang.refused("remove", "wide_lanes")
    repo.write("tools/run.py", "import ops\nops.TADD(1)\n")
    repo.write("tools/ops.py", "")
    assert "tools/run.py:2: TADD" in repo.refused("remove", "TADD")


def test_a_name_is_no_sentence_about_a_rename(repo):
    repo.append("README.md", "\nUse TADD, or else TADD twice.\n")
    repo.commit()
    before = repo.tree()
    repo.ok("rename", "TADD", "TRENAMEDOP")
    repo.ok("revert")
    assert repo.tree() == before
