"""Each reader against the program that defines its language, on seeded, generated input."""

import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import markdown as python_markdown
import pytest
import yaml

from ptorefactor.syntax import anchors, data, markdown
from ptorefactor.syntax.cmake import lists
from ptorefactor.syntax.cpp import conditions, flow, gtest, lexer, macros
from ptorefactor.syntax.shell import runs

from helpers import CPU, INCLUDES, NAV, require

seeds = pytest.mark.parametrize("seed", range(8))


def output(*command, text="", cwd=None):
    require(shutil.which(command[0]), command[0])
    done = subprocess.run(command, input=text, cwd=cwd, text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def preprocessed(text):
    return output("g++", "-std=gnu++20", "-E", "-P", "-w", "-x", "c++", "-", text=text)


MACROS = {"ONE": "ONE 1", "ZERO": "ZERO 0", "SUM": "SUM 1 + 2", "MAX": "MAX(a, b) ((a) > (b) ? (a) : (b))"}
ATOMS = "0 1 7 0x10 010 0b11 3u 2L 1'000 'a' '\\n' true false ONE ZERO SUM NONE defined(ONE) defined(NONE)".split()
SIGNS = "+ - * < <= > >= == != & | ^ && || and or xor bitand not_eq".split()


class Known(conditions.Setting):
    def __init__(self):
        self.macros = MACROS

    def is_defined(self, name):
        return name in MACROS


def expression(rng, depth):
    if depth == 0:
        return rng.choice(ATOMS)
    a, b, c = (expression(rng, rng.randrange(depth)) for _ in range(3))
    unary, by_constant = rng.choice(["!", "-", "~", "not"]), rng.choice(["/ 2", "% 3", "<< 2", ">> 1"])
    forms = [f"{a} {rng.choice(SIGNS)} {b}", f"({a})", f"{unary} {a}", f"{a} ? {b} : {c}", f"MAX({a}, {b})"]
    form = rng.choice([*forms, forms[0], f"(({a}) {by_constant})"])
    return f"({a})" if form.startswith("MAX") and "defined" in form else form


def conditional_block(rng, depth):
    name = rng.choice(["ONE", "NONE"])
    lines = [rng.choice([f"#if {expression(rng, 4)}", f"#ifdef {name}", f"# ifndef {name} // a note"])]
    others = [f"#elif {expression(rng, 3)}", f"#elifdef {name}", f"#elifndef {name}"]
    for branch in [*rng.sample(others, rng.randrange(3)), "#else", "#endif"]:
        lines += [*(conditional_block(rng, depth - 1) if depth and rng.random() < 0.3 else []), branch]
    return lines


@seeds
def test_conditions_against_gxx(seed):
    rng = random.Random(seed)
    lines = [line for _ in range(60) for line in conditional_block(rng, 2)]
    text = "".join(f"{line}\nmark{index}\n" for index, line in enumerate(lines))
    directives = list(lexer.directives(text.encode(), lexer.code_only(text.encode())))
    walked = flow.walk(directives, lambda directive: flow.holds(directive, Known()))
    taken = [f"mark{index}" for index, (_, is_taken) in enumerate(walked) if is_taken]
    assert taken == preprocessed("".join(f"#define {each}\n" for each in MACROS.values()) + text).split()


EXPANDED = [
    "ID(x) x",
    "CAT(a, b) a##b",
    "LATE(a, b) CAT(a, b)",
    "CALL(f, ...) f##_IMPL(__VA_ARGS__)",
    "MORE(f, ...) f(0 __VA_OPT__(,) __VA_ARGS__)",
    "GNU(f, ...) f(0, ##__VA_ARGS__)",
    "PAIR a, b",
    "SELF SELF + 1",
]


def macro_call(rng, depth):
    if depth == 0:
        return rng.choice(["x", "y", "SELF", "(PAIR)"])
    a, b = macro_call(rng, depth - 1), macro_call(rng, rng.randrange(depth))
    return rng.choice(
        [f"ID({a})", "LATE(ID(p), q)", "CAT(I, D)(z)", f"CALL(T, {a}, {b})", f"MORE(f, {a})", "MORE(f)", "GNU(g)"]
    )


@seeds
def test_macros_against_gxx(seed):
    rng = random.Random(seed)
    calls = [macro_call(rng, 3) for _ in range(60)]
    defined = {macros.name_of(each): each for each in EXPANDED}
    expected = preprocessed("".join(f"#define {each}\n" for each in EXPANDED) + "\n".join(calls)).splitlines()
    assert [macros.expand(call, defined) for call in calls] == list(map(macros.tokens, expected))


SHELL = [
    "python3 tests/run.py -t @",
    'python3 "$ROOT/run.py" -t "@" > /dev/null 2>&1',
    "(python3 run.py --test='@') | cat",
    "X=1 python3 run.py \\\n  -t @ # run.py -t no",
    "T=@; python3 run.py -t $T",
    'T=@\n(T=no)\npython3 run.py -t "comm/${T}_x"',
    'A=(@ "@b"\n  # no\n)\nA+=(@c)\nfor t in "${A[*]}" ${A[1]}; do python3 run.py -t "$t"; done'.replace("*", "%"),
    'L="@a @b"; for t in $L; do\n  python3 run.py -t $t\ndone',
    'ARGS="-t @"; python3 run.py $ARGS',
    'f@() { local t=$1; shift; python3 run.py -t "$t" "$%"; }\nf@ @ -g x',
    "out=$(python3 run.py -t @)",
    "if true; then python3 run.py -t @; fi",
    "if false; then python3 run.py -t @; fi",
    "true && { python3 run.py -t @; }",
    'eval "python3 run.py -t @"',
    "case x in x) python3 run.py -t @ ;; esac",
    'echo "usage: run.py -t @"; printf %s run.py -t @'.replace("%s", "x"),
    "cat <<E\npython3 run.py -t @\nE",
    "# python3 run.py -t @",
]


@seeds
def test_runs_against_bash(seed):
    rng = random.Random(seed)
    script = "".join(rng.choice(SHELL).replace("@", f"t{n}").replace("%", "@") + "\n" for n in range(40))
    stub = 'exec 3>&1 >/dev/null; ROOT=.; python3() { shift; echo "$*" >&3; }\n'
    expected = output("bash", text=stub + script).replace("=", " ").splitlines()
    for ending in ("\n", "\r\n"):
        found = runs.in_script(script.replace("\n", ending).encode(), ["run.py"])
        live = [" ".join(cell.text for cell in item.cells) for item in found if "disabled" not in item.fields]
        assert set(live) == set(expected)


CMAKE = [
    "list(APPEND ALL @)",
    'LIST (PREPEND ALL "@" [[@b]])',
    'list(APPEND ALL "@a;@b" @c;@d)',
    "list(INSERT ALL 0 @)",
    "set(ALL ${ALL}\n  @ # a note\n  # @b is flaky\n  #[[ @c\n @d ]] #[note]\n)",
    "set(ALL @a @b)",
    "set(MORE @a @b)\nlist(APPEND ALL ${MORE})",
    'set(@v @ CACHE STRING "tests")\nlist(APPEND ALL ${@v})',
    "list(APPEND ALL @a @b)\nlist(REMOVE_ITEM ALL @a)",
    "if(FALSE)\n list(APPEND ALL @a)\nelseif(NOT 0)\n list(APPEND ALL @b)\nelse()\n list(APPEND ALL @c)\nendif()",
    "foreach(each IN ITEMS @a @b)\n list(APPEND ALL ${each})\nendforeach()",
    "macro(add_@ name)\n list(APPEND ALL ${name})\nendmacro()\nadd_@(@)",
    "#[=[\nlist(APPEND ALL @)\n]=]",
    "list(SORT ALL)\nlist(APPEND OTHER @ ${UNSET})",
]


@seeds
def test_lists_against_cmake(seed, tmp_path):
    rng = random.Random(seed)
    text = "set(ALL first)\n" + "".join(rng.choice(CMAKE).replace("@", f"t{n}") + "\n" for n in range(25))
    (tmp_path / "a.cmake").write_text(text + 'message(STATUS "${ALL}")\n')
    expected = re.findall(r"\w+", output("cmake", "-P", "a.cmake", cwd=tmp_path))
    found = [item for item in lists.items(text.encode(), ["ALL"]) if "disabled" not in item.fields]
    assert sorted(item.text for item in found) == sorted(expected)
    assert all(text.startswith(item.text, item.start) for item in found)


GTEST = [
    "TEST(A, @) {}",
    "namespace { TEST_F( B ,\n @ ) {} }",
    "TEST(A, DISABLED_@) {} TEST(DISABLED_C, @) {} TEST(C, @) {}",
    "#if 0\nTEST(A, @) {}\n#else\nTEST(C, @) {}\n#endif",
    "/* TEST(A, @) {} */ // TEST(A, @b) {}",
    "CASE(@)",
]


def test_filters_against_googletest(tmp_path):
    require(Path("/usr/include/gtest").exists(), "GoogleTest")
    rng = random.Random(0)
    text = "#include <gtest/gtest.h>\nstruct B : testing::Test {};\n#define CASE(n) TEST(A, case_##n) {}\n"
    text += "".join(rng.choice(GTEST).replace("@", f"t{n}") + "\n" for n in range(30))
    output("g++", "-x", "c++", "-", "-lgtest", "-lgtest_main", "-pthread", "-o", "t", text=text, cwd=tmp_path)
    names = [test.name for test in gtest.tests(text.encode()).tests if test.runs]
    patterns = ["*", "A.*", "*.t1?", "B.t*", "*DISABLED*", "*case_*", "C.t", *names]
    for _ in range(40):
        chosen = ":".join(rng.sample(patterns, rng.randrange(3))) + "-" + rng.choice(patterns[1:])
        ran = re.findall(r"\[ RUN +\] (\S+)", output(str(tmp_path / "t"), f"--gtest_filter={chosen}"))
        assert sorted(name for name in names if gtest.selects(chosen, name)) == sorted(ran), chosen


WORDS = [
    "简介",
    "约束",
    "TFOO：加法",
    "TFOO",
    "tfoo_1",
    "Café",
    "`a<b>`",
    "**bold**",
    "C++ & C",
    "[x](y)",
    "1.2 -",
    "?",
]


@seeds
def test_anchors_against_python_markdown(seed):
    rng = random.Random(seed)
    titles = [" ".join(rng.sample(WORDS, rng.randint(1, 2))) for _ in range(40)]
    text = "".join(f"## {title}\n\n" for title in [*titles, "Own {#tfoo}"])
    expected = re.findall(r'<h2 id="(.*?)"', python_markdown.markdown(text, extensions=["toc", "attr_list"]))
    assert anchors.in_mkdocs(markdown.page(text.encode()).headings) == expected


def test_anchors_as_github_documents_them():
    text = "# This'll be a _Helpful_ Section Θ!\n# 简介：加法\n# a\n# a-1\n# a\n<h2>An <i>HTML</i> one</h2>\n"
    expected = ["thisll-be-a-helpful-section-θ", "简介加法", "a", "a-1", "a-2", "an-html-one"]
    assert anchors.on_github(markdown.page(text.encode()).headings) == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_nav_against_mkdocs(seed, repo):
    from mkdocs.config import load_config
    from mkdocs.structure.files import File, Files, set_exclusions

    rng = random.Random(seed)
    patterns = ["TADD.md", "/TABS.md", "docs/isa/TM*", "!TMUL.md", "**/isa/TL*.md", "T[AS]?[SO]*.md", "# TADD.md"]
    settings = {key: "\n".join(rng.sample(patterns, 2)) for key in ("not_in_nav", "exclude_docs", "draft_docs")}
    repo.write(NAV, yaml.dump({"site_name": "x", "docs_dir": "src", "nav": ["docs/isa/TMULA.md"]} | settings))
    names = ["TLOAD", "TSTORE", "TADD", "TABS", "TMUL", "TMADD", "TMULS", "TGATHER", "comm/TGATHER"]
    files = Files([File(f"docs/isa/{name}.md", "", "", True) for name in names])
    set_exclusions(files, load_config(str(repo / NAV)))
    found = repo.findings("--select", "nav-missing")
    assert {each["message"].split()[0] for each in found} == {
        file.src_uri for file in files if file.inclusion.is_in_nav()
    }


@seeds
def test_records_against_json_and_yaml(seed):
    rng = random.Random(seed)
    values = [None, "", "null", "a: b", "🚀", "加法\x7f\x85", 'q"\\', "x" * 2000]
    shared = ["dst", "src"]
    records = [{"name": f"T{n}", "note": rng.choice(values), "operands": shared} for n in range(20)]
    expected = [record | {"note": record["note"] or "", "operands": "dst, src"} for record in records]
    for text in (
        json.dumps(records, indent=rng.choice([None, "\t"]), separators=rng.choice([(",", ":"), (" ,", "\n: ")])),
        json.dumps(records, ensure_ascii=False),
        yaml.safe_dump(records, default_flow_style=rng.choice([True, False])),
    ):
        found = data.records(text.encode(), "", "name")
        assert [item.fields for item in found] == expected
        assert all(text.encode().startswith(item.text.encode(), item.start) for item in found)


def test_merge_keys():
    text = b"- &a {name: A, kind: x}\n- {<<: *a, name: &b B}\n"
    found = data.records(text, "", "name")
    assert [item.fields for item in found] == yaml.safe_load(text)
    assert text[found[1].start :].startswith(b"B")


@pytest.mark.parametrize(
    "entries", ['"tadd;tmul"\n', "tmul;tadd\n", "tadd\n)\nadd_subdirectory(tmul)\nlist(APPEND ALL_TESTCASES\n"]
)
def test_remove_leaves_the_other_entries_of_a_list(repo, entries):
    repo.replace(f"{CPU}/CMakeLists.txt", "tadd\ntmul\n", entries)
    repo.commit()
    repo.ok("remove", "TMUL")
    text = repo.read(f"{CPU}/CMakeLists.txt")
    assert [item.text for item in lists.items(text.encode(), ["ALL_TESTCASES"])] == ["tadd", "tmadd", "tmula"]
    assert "add_subdirectory()" not in text


def test_a_condition_that_does_not_parse_proves_nothing(repo):
    repo.replace(INCLUDES, "#ifdef __CPU_SIM", "#if __CPU_SIM +")
    assert {each["path"] for each in repo.findings()} <= {INCLUDES}
