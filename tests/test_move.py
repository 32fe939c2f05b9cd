import random

import pytest

from helpers import CPU, INCLUDES, NAV, Repo

PLAIN = {
    "README.md": "See [the guide](docs/guide.md#start), `docs/guide.md` and [ref][g].\n\n[g]: docs/guide.md\n",
    "CHANGELOG.md": "Added docs/guide.md.\n",
    "docs/guide.md": "# Start\n\n[home](../README.md) ![a](img/a%20b.svg) [next](./next.md) [bugs](../../../issues)\n",
    "docs/next.md": "[back](guide.md)\n",
    "docs/img/a b.svg": "<svg/>\n",
    "include/lib/a.h": '#include "b.h"\n',
    "include/lib/b.h": "#define B 1\n",
    "src/main.cpp": "#include <lib/a.h>\nint main() { return B - 1; }\n",
    "src/CMakeLists.txt": "add_executable(app main.cpp)\ntarget_include_directories(app PRIVATE ../include)\n",
    "CMakeLists.txt": "project(x CXX)\nadd_subdirectory(src)\nset(A ${CMAKE_CURRENT_SOURCE_DIR}/src/main.cpp)\n",
    "build.sh": 'g++ -I include "$ROOT/src/main.cpp" other/src/main.cpp\n',
    "tool.py": "import helper\n",
    "helper.py": "",
}


@pytest.fixture
def plain(tmp_path):
    return Repo.create(tmp_path / "plain", PLAIN)


def test_a_page_keeps_its_links_both_ways(plain):
    plain.ok("move", "docs/guide.md", "docs/user/intro.md")
    assert plain.read("README.md") == PLAIN["README.md"].replace("docs/guide.md", "docs/user/intro.md")
    assert plain.read("docs/next.md") == "[back](user/intro.md)\n"
    links = "[home](../../README.md) ![a](../img/a%20b.svg) [next](../next.md) [bugs](../../../../issues)\n"
    assert plain.read("docs/user/intro.md").endswith(links)
    assert plain.read("CHANGELOG.md") == PLAIN["CHANGELOG.md"]


def test_a_header_still_compiles(plain):
    plain.ok("move", "include/lib/a.h", "include/lib/detail/")
    assert plain.read("src/main.cpp").startswith("#include <lib/detail/a.h>")
    assert plain.read("include/lib/detail/a.h") == '#include "../b.h"\n'


def test_a_folder_in_cmake_and_scripts(plain):
    plain.ok("move", "src", "apps/cli")
    assert plain.read("CMakeLists.txt") == PLAIN["CMakeLists.txt"].replace("src", "apps/cli")
    assert plain.read("apps/cli/CMakeLists.txt") == PLAIN["src/CMakeLists.txt"].replace("../", "../../")
    assert plain.read("build.sh") == PLAIN["build.sh"].replace("ROOT/src", "ROOT/apps/cli")


def test_an_import_is_listed(plain):
    assert "tool.py:1" in plain.ok("move", "helper.py", "lib/")


def test_paths_are_relative_to_where_it_runs(plain):
    plain.ok("-C", str(plain / "docs"), "move", "next.md", "later.md")
    assert "[next](./later.md)" in plain.read("docs/guide.md")


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("nothing.md", "x.md", "git tracks no"),
        ("docs/next.md", "docs/Guide.md", "collides"),
        ("docs", "docs/inner", "into itself"),
        ("docs/next.md", "../out.md", "outside"),
        ("docs/next.md", ".git/hooks/x", "outside"),
        ("docs/next.md", "README.md/x", "not a folder"),
    ],
)
def test_refusals(plain, old, new, says):
    assert says in plain.refused("move", old, new)


def test_a_translation_the_nav_and_accepted_findings_follow(repo):
    repo.append("docs/isa/TADD.md", "\n[x](gone.md)\n")
    repo.ok("check", "--update-baseline")
    repo.commit()
    before = repo.tree()
    repo.ok("move", "docs/isa/README.md", "docs/isa/tile/README.md", "--dry-run")
    assert repo.tree() == before
    repo.ok("move", "docs/isa/TADD.md", "docs/isa/TADD2.md")
    assert "docs/isa/TADD2.md" in repo.read(NAV)
    assert (repo / "docs/isa/TADD2_zh.md").exists()
    assert "link-broken" not in repo.rules()
    repo.ok("undo")
    assert repo.tree() == before


def test_a_header_moves_with_no_finding_and_downstream_follows(repo, tmp_path):
    repo.ok("move", "include/pto/cpu/TAdd.hpp", "include/pto/cpu/binary/Add.hpp")
    assert '"pto/cpu/binary/Add.hpp"' in repo.read(INCLUDES)
    assert repo.findings() == []
    assert repo.run_cpu_tests() == "4 passed"
    downstream = Repo.create(tmp_path / "down", {"k.cpp": "#include <pto/cpu/TAdd.hpp>\n"})
    downstream.ok("migrate", "--from", str(repo.root))
    assert downstream.read("k.cpp") == "#include <pto/cpu/binary/Add.hpp>\n"


def test_symlinks_follow(repo):
    repo.link("latest", f"{CPU}/tadd/main.cpp")
    repo.commit()
    repo.ok("move", "tests/cpu", "tests/host/cpu")
    assert (repo / "latest").read_text() == repo.read("tests/host/cpu/st/testcase/tadd/main.cpp")


@pytest.mark.parametrize("seed", range(6))
def test_no_move_breaks_a_link_or_an_include(repo, seed):
    rng = random.Random(seed)
    paths = repo.git("ls-files", "docs/isa", "docs/figures", "include/pto/cpu", "include/pto/npu").split()
    old = rng.choice([*paths, "docs/figures", "include/pto/npu/a5"] if seed % 2 else paths)
    folder, _, name = old.rpartition("/")
    repo.ok("move", old, f"{folder}/{rng.choice(['x/', 'x/y/'])}{name}")
    assert repo.findings("--select", "link-broken,include-broken,symlink-broken") == []
