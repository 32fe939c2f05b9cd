"""Adopting the tool on a registry that it has never seen."""

import sys

import pytest

from helpers import RULES, Repo

NAMES = ["ADD", "SUB", "ROLL", "SOFT_MAX", "CONCAT", "SQRT"]
SOURCE = "--repo", "https://example.invalid/ptorefactor", "--rev", "1.0"
LIKE = "--like", "OP_ROLL", "--like", "OP_SOFT_MAX"


def lines(form, names=NAMES):
    return "".join(form.format(name=name, lower=name.lower(), n=n) + "\n" for n, name in enumerate(names, 1))


def switch(function, names=NAMES):
    return f"int {function}(Op op) {{\n  switch (op) {{\n{lines('    case OP_{name}: return {n};', names)}  }}\n}}\n"


FILES = {
    "ops.h": f"typedef enum {{\n{lines('  OP_{name},')}  OP_COUNT,\n}} Op;\n",
    "ops.c": "const char *names[] = {\n"
    + lines('  "{name}",')
    + "};\nconst char *signs[] = {\n"
    + lines('  "x{n}",')
    + "};\nstatic_assert(OP_COUNT == 6);\n"
    + switch("run")
    + switch("cost"),
    "gpu.c": "static_assert(OP_COUNT == 6);\n" + switch("gpu", NAMES[2:4]),
    "codes.def": lines("CODE(OP_{name}, {n}),"),
    "pages.mk": "PAGES = \\\n" + lines("  OP_{name}.3   \\") + "  other.1\n",
    "README.md": "Use OP_ROLL before OP_SOFT_MAX.\n",
} | {f"docs/{name.lower()}.md": "Text.\n" for name in NAMES}
WRITTEN = r"""
names: {from: [ops], prefix: OP_}
surfaces:
  ops:
    {files: [ops.h], read: cpp-enum, enum: Op, ignore: [OP_COUNT], append: true, size: {'*.c': 'OP_COUNT == (\d+)'}}
  names: {files: [ops.c], within: 'names\[\].*?\}', pattern: '"(?P<name>\w+)",', append: true}
  signs: {files: [ops.c], within: 'signs\[\].*?\}', pattern: '"[^"]*"', parallel_to: ops}
  codes: {files: [codes.def], pattern: '^CODE\((?P<name>\w+), (?P<code>\d+)\),', unique: [code]}
  list: {files: [pages.mk], pattern: '^  (?P<name>\w+)\.3.*', fill: true}
  pages: {files: ['docs/*.md'], read: path}
relations:
  - {rule: order, same_order: [ops, names]}
  - {rule: list-missing, each: [ops], in: [list]}
  - {rule: page-missing, each: [ops], in: [pages]}
  - {rule: page-orphan, each: [pages], in: [ops], at: source}
"""


@pytest.fixture
def bare(tmp_path):
    return Repo.create(tmp_path / "bare", FILES)


@pytest.fixture
def described(tmp_path):
    repo = Repo.create(tmp_path / "described", FILES | {RULES: WRITTEN})
    assert repo.findings() == []
    return repo


@pytest.mark.parametrize(
    ("path", "entry"),
    [
        ("ops.h", "  OP_SUB,\n"),
        ("ops.c", '  "SUB",\n'),
        ("ops.c", "    case OP_SUB: return 2;\n"),
        ("codes.def", "CODE(OP_SUB, 2),\n"),
        ("pages.mk", "  OP_SUB.3   \\\n"),
        ("docs/sub.md", None),
    ],
)
def test_drafted_rules_catch_a_dropped_name(bare, path, entry):
    bare.ok("init", *LIKE, *SOURCE)
    assert bare.findings("--no-baseline") == []
    if entry:
        bare.write(path, bare.read(path).replace(entry, "", 1))
    else:
        bare.delete(path)
    assert "SUB" in bare.run("check").out.upper()


def test_weak_candidates_are_comments_and_prose_is_nothing(bare):
    assert "33%  gpu.c (commented out)" in bare.ok("init", *LIKE, *SOURCE)
    assert "#    files: ['gpu.c']" in bare.read(RULES)
    assert "README" not in bare.read(RULES)
    assert "has the rules already" in bare.refused("init", *LIKE)


def test_names_that_are_listed_nowhere(bare):
    assert "no two places" in bare.refused("init", "--like", "OP_NONE", "--like", "OP_ROLL")


def test_a_prefix_alone_ties_bare_entries_to_their_names(described):
    described.ok("rename", "OP_ROLL", "OP_SHIFT")
    assert '"SHIFT"' in described.read("ops.c")
    assert (described / "docs/shift.md").exists()
    assert described.findings() == []


def test_add_and_remove_keep_separators_positions_counts_and_values(described):
    described.ok("add", "OP_SPIN", "--like", "OP_ROLL")
    assert '"SQRT",\n  "SPIN",\n}' in described.read("ops.c")
    assert '"x6",\n  "x3",\n}' in described.read("ops.c")
    assert "OP_COUNT == 7" in described.read("gpu.c")
    assert "CODE(OP_SPIN, 7),\n" in described.read("codes.def")
    assert "\n  OP_SPIN.3 \\\n" in described.read("pages.mk")
    assert described.findings("--no-baseline") == []
    described.commit()
    described.ok("remove", "OP_SPIN")
    assert all(described.read(path) == text for path, text in FILES.items())


def test_counts_and_parallel_tables_are_checked(described):
    described.replace("ops.c", '  "x2",\n', "")
    described.replace("gpu.c", "== 6", "== 5")
    assert [(each["rule"], each["path"]) for each in described.findings()] == [
        ("count-mismatch", "gpu.c"),
        ("count-mismatch", "ops.c"),
    ]


def test_fill_on_a_pattern(described):
    described.replace("pages.mk", "  OP_SOFT_MAX.3   \\\n", "")
    described.ok("check", "--fix")
    assert "  OP_ROLL.3   \\\n  OP_SOFT_MAX.3 \\\n" in described.read("pages.mk")


def test_an_own_rule_is_not_the_built_in_one_of_that_id(described):
    described.write("docs/stray.md", "Text.\n")
    assert described.run("check").status == 1
    assert "A relation in" in described.ok("explain", "page-orphan")


def test_surfaces_lists_counts_and_entries(described):
    assert "6/6  pages.mk" in described.ok("surfaces")
    assert "ops.c:4: OP_ROLL" in described.ok("surfaces", "names")
    assert "Did you mean names" in described.refused("surfaces", "name")


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [
        ("[ops.c], within: 'names", "[op.c], within: 'names", "files"),
        ("'names\\[", "'nomes\\[", "within"),
        ("(?P<name>\\w+)\",'", "(?P<name>\\d+)\",'", "pattern"),
        ("append: true}\n  signs", "match: 'X(?P<name>.*)'}\n  signs", "match"),
    ],
)
def test_an_empty_surface_says_which_step_found_nothing(described, old, new, step):
    described.replace(RULES, old, new)
    assert f"It is empty: `{step}`" in described.ok("surfaces")


def test_general_rules_ask_only_for_what_they_need(described):
    described.append(RULES, "headers: {include_dirs: ['.'], own_includes: ['lib/**']}\ntests: {lists: cases}\n")
    described.replace(
        RULES, "surfaces:\n", "surfaces:\n  cases: {files: [t/CMakeLists.txt], read: cmake-list, variables: [T]}\n"
    )
    described.write("main.c", '#include "lib/gone.h"\n#include <stdio.h>\n')
    described.write("t/CMakeLists.txt", "add_subdirectory(one)\n")
    described.write("t/one/CMakeLists.txt", "")
    described.write("t/two/CMakeLists.txt", "")
    assert sorted(described.rules()) == ["include-broken", "test-unlisted"]


def test_without_fork_and_fcntl(repo):
    for number in range(60):
        repo.write(f"docs/p{number}.md", f"# Page {number}\n" + "some words of prose\n" * 1200)
    program = "import os, sys; sys.modules['fcntl'] = None; del os.fork; from ptorefactor.cli import main; main()"
    for command in (["check"], ["rename", "TMULA", "TFMA"], ["undo"]):
        done = repo.call(sys.executable, "-c", program, *command)
        assert done.status == 0, done.err


def test_a_partial_clone_fetches_in_a_batch(repo, tmp_path):
    for path in repo.git("ls-files", "docs/isa/*.md").split():
        repo.append(path, "\n[x](gone.md)\n")
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--quiet", "--filter=blob:none", repo.root.as_uri(), str(tmp_path / "partial"))
    clone = Repo(tmp_path / "partial")
    assert clone.spawn("check", "--since", "HEAD~1", env={"GIT_TRACE": str(tmp_path / "trace")}).status == 1
    assert 1 <= (tmp_path / "trace").read_text().count("built-in: git fetch") <= 2


RECORD = '    "E{n}": (\n        "Some text "\n        "in two parts",\n        "{lower}",\n        "Why.",\n    ),\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_definition_of_several_lines_is_drafted_and_copied_whole(tmp_path, ending):
    files = {f"docs/{name.lower()}.md": "Text.\n" for name in NAMES}
    for path, names in {"lint/checks/a.py": NAMES[:4], "lint/extra/b.py": NAMES[4:]}.items():
        text = f'MESSAGES = {{\n{lines(RECORD[:-1], names)}}}\nOTHER = [\n    "word",\n]\n'
        files[path] = text.replace("\n", ending)
    repo = Repo.create(tmp_path, files)
    assert "lint says which of the 6 names exist" in repo.ok("init", "--like", "roll", "--like", "sub", *SOURCE)
    repo.commit()
    repo.ok("add", "spin", "--like", "roll")
    assert RECORD.format(n=3, lower="spin").replace("\n", ending) in repo.read("lint/checks/a.py")
    repo.delete("docs/sqrt.md")
    assert [(each["path"], each["line"]) for each in repo.findings()] == [("lint/extra/b.py", 11)]


def test_the_draft_is_the_same_on_every_run(bare):
    drafts = {bare.spawn("init", *LIKE, *SOURCE, "--dry-run", env={"PYTHONHASHSEED": str(n)}).out for n in range(4)}
    assert len(drafts) == 1
    assert "files: ['docs/*.md']" in drafts.pop()
