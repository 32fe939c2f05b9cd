"""A cached run gives exactly the findings of a cold one."""

import json
import os
import random
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ptorefactor.base import cores
from ptorefactor.checks.engine.registry import Check
from ptorefactor.tree import cache, work_tree

from helpers import EVENT, NAV, PIPE, ROOT, RULES

CACHE = ".git/ptorefactor/cache"


@pytest.fixture
def warm(sample, monkeypatch):
    """A file is trusted by its timestamps only after it has settled. Here that takes 20 ms."""
    monkeypatch.setattr(work_tree, "_SETTLED_NS", 20_000_000)
    time.sleep(0.03)
    assert sample.rules() == ["nav-missing"]
    return sample


def test_an_edit_that_keeps_size_and_mtime(warm):
    before = (warm / EVENT).stat()
    warm.replace(EVENT, PIPE, "//" + PIPE[2:])
    os.utime(warm / EVENT, ns=(before.st_atime_ns, before.st_mtime_ns))
    time.sleep(0.03)
    assert warm.rules() == ["nav-missing", "pipe-missing"]


def test_a_branch_switch(warm):
    warm.git("checkout", "--quiet", "-b", "topic")
    warm.replace(EVENT, PIPE, "")
    warm.commit()
    for branch, rules in [("topic", ["nav-missing", "pipe-missing"]), ("main", ["nav-missing"])] * 2:
        warm.git("checkout", "--quiet", branch)
        assert warm.rules() == rules


def test_a_change_of_rules(warm):
    warm.write(RULES, "extends: pto\n")
    assert warm.rules() == ["nav-missing"]
    warm.append(RULES, "surfaces:\n  pages: {ignore: [README, TMADD]}\n")
    assert warm.rules() == ["page-missing"]


def test_an_upgrade(sample, tmp_path):
    program = shutil.copytree(ROOT / "ptorefactor", tmp_path / "site/ptorefactor")

    def message():
        result = sample.spawn("check", "--format", "json", env={"PYTHONPATH": str(program.parent)})
        return json.loads(result.out)["findings"][0]["message"]

    assert "omits" in message()
    (program / "rules.yaml").write_text((program / "rules.yaml").read_text("utf-8").replace("omits", "lacks"), "utf-8")
    assert "lacks" in message()


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"TM", b"XX")])
def test_a_damaged_cache_is_rebuilt(warm, damage):
    found = warm.findings()
    for file in (warm / CACHE).iterdir():
        file.write_bytes(damage(file.read_bytes()))
    assert warm.findings() == found


def test_several_runs_at_once(sample):
    with ThreadPoolExecutor(3) as pool:
        results = set(pool.map(lambda _: sample.spawn("check"), range(3)))
    assert results == {sample.run("check")}


def test_a_git_directory_that_cannot_be_written(sample):
    # Permissions do not stop root, so the refusal comes from an audit hook.
    program = """
import sys
from ptorefactor.cli import main
def deny(event, arguments):
    writes = event == "os.mkdir" or (event == "open" and "w" in (arguments[1] or ""))
    if writes and "/.git/" in str(arguments[0]):
        raise PermissionError(13, "Read-only file system")
sys.addaudithook(deny)
main()
"""
    result = sample.call(sys.executable, "-c", program, "check")
    assert not (sample / CACHE).exists()
    assert result == sample.run("check")
    refusal = sample.call(sys.executable, "-c", program, "rename", "TADD", "TPLUS")
    assert (refusal.status, sample.git("status", "--short")) == (2, "")
    assert "cannot keep a journal" in refusal.err


def test_the_number_of_tables_is_bounded(warm, monkeypatch):
    most = len(list((warm / CACHE).iterdir())) + 2
    monkeypatch.setattr(cache, "MOST_TABLES", most)
    for number in range(5):
        warm.write(RULES, f"extends: pto\nsurfaces:\n  x: {{files: [{NAV}], pattern: '(?P<name>TADD){number}?'}}\n")
        assert warm.rules() == ["nav-missing"]
    assert len(list((warm / CACHE).iterdir())) == most


def test_a_table_keeps_its_newest_values(tmp_path):
    first = cache.Cache(tmp_path)
    for number in range(first.capacity + 5):
        first.put("table", str(number), b"\x01")
    first.save()
    assert list(cache.Cache(tmp_path).table("table")) == [str(number + 5) for number in range(first.capacity)]


def random_step(repo, rng, number):
    paths = [path for path in repo.git("ls-files").split() if not (repo / path).is_symlink()]
    path, other = rng.choice(paths), rng.choice(paths)
    folder, name = os.path.split(path)
    action = rng.choice(["drop a line", "repeat a line", "add", "move", "link", "delete", "delete a folder", "switch"])
    if action.endswith("a line"):
        lines = repo.read(path).splitlines(keepends=True) or [""]
        at = rng.randrange(len(lines))
        lines[at : at + 1] = [] if action == "drop a line" else [lines[at]] * 2
        repo.write(path, "".join(lines))
    elif action == "add":
        new = rng.choice([f"N{number}{os.path.splitext(path)[1]}", name.swapcase(), os.path.basename(other)])
        repo.write(os.path.join(folder, new), repo.read(path))
    elif action == "move":
        new = rng.choice([f"{folder}/M{number}{os.path.splitext(path)[1]}", f"{os.path.dirname(other)}/{name}"])
        repo.call("git", "mv", path, f"./{new}")  # git declines a path that is taken
    elif action == "link":
        (repo / path).unlink()
        repo.link(path, os.path.relpath(repo / other, repo / folder))
    elif action.startswith("delete"):
        repo.delete(folder if action == "delete a folder" and folder.count("/") > 2 else path)
    else:
        repo.commit()
        repo.git("checkout", "-qb", f"branch{number}", rng.choice(repo.git("rev-list", "--all").split()))


@pytest.mark.parametrize("seed", range(6))
def test_cached_findings_equal_cold_ones(warm, seed, tmp_path):
    rng = random.Random(seed)
    for number in range(10):
        random_step(warm, rng, number)
        warm.git("add", "--all")
        options = rng.choice([[], [], ["--hook"], ["--rev", "HEAD"], ["--select", "link,impl,test"]])
        cached = warm.run("check", "--format", "json", *options)
        (warm / CACHE).rename(tmp_path / "kept")
        assert warm.run("check", "--format", "json", *options) == cached
        shutil.rmtree(warm / CACHE)
        (tmp_path / "kept").rename(warm / CACHE)


@pytest.mark.parametrize("tree", [[], ["--staged"]])
def test_checking_in_parallel_gives_the_same(sample, monkeypatch, tree):
    for number in range(cores.FEWEST_FILES):
        sample.write_untracked(f"docs/p{number}.md", f"[x](gone{number}.md)\n")
    sample.git("add", "docs")
    in_parallel = sample.spawn("check", "--format", "json", *tree).out
    assert sample.run("check", "--format", "json", *tree).out == in_parallel
    shutil.rmtree(sample / CACHE)
    monkeypatch.setattr(os, "cpu_count", lambda: 1)
    assert sample.run("check", "--format", "json", *tree).out == in_parallel
    assert in_parallel.count("link-broken") == cores.FEWEST_FILES


def test_the_cache_survives_a_reinstall(sample, tmp_path):
    stamps = []
    for name in ("one", "other"):
        shutil.copytree(ROOT / "ptorefactor", tmp_path / name / "ptorefactor")
        sample.spawn("check", env={"PYTHONPATH": str(tmp_path / name)})
        stamps.append({file.read_bytes()[:17] for file in (sample / CACHE).iterdir()})
    assert stamps[0] == stamps[1]


@pytest.fixture
def checks_run(monkeypatch):
    """The name of each check that really runs, and is not recalled."""
    names, run = set(), Check.run

    def spy(check, inventory, part):
        names.add(check.function.__name__)
        return run(check, inventory, part)

    monkeypatch.setattr(Check, "run", spy)
    return names


def test_no_check_runs_on_a_tree_that_has_not_changed(warm, checks_run):
    assert (warm.rules(), checks_run) == (["nav-missing"], set())


def test_a_new_file_runs_only_the_checks_that_could_see_it(warm, checks_run):
    warm.write("docs/new.md", "[x](gone.md)\n")
    assert warm.rules() == ["link-broken", "nav-missing"]
    assert "links" in checks_run
    assert checks_run.isdisjoint({"relations", "implementations", "unreachable", "lists", "golden_cases"})


def test_an_edit_that_only_moves_definitions_follows_no_build_again(warm, checks_run):
    warm.write("include/pto/cpu/TAdd.hpp", "int first;\n" + warm.read("include/pto/cpu/TAdd.hpp"))
    assert warm.rules() == ["nav-missing"]
    assert "broken_includes" in checks_run
    assert checks_run.isdisjoint({"implementations", "support_table", "missing", "unreachable"})


def test_a_finding_follows_the_definition_that_it_cites(warm):
    header = "include/pto/cpu/TAdd.hpp"
    warm.append(header, "void TGONE_IMPL() {}\n")
    (before,) = warm.findings("--select", "impl-orphan")
    warm.write(header, "\n\n" + warm.read(header))
    (after,) = warm.findings("--select", "impl-orphan")
    assert after["line"] == before["line"] + 2


def test_a_link_follows_the_folder_and_the_symlink_that_it_leads_to(warm):
    warm.write("docs/new.md", "[x](../extra/deep) [y](alias.md#there)\n")
    warm.write("docs/one.md", "# Here\n")
    warm.write("docs/other.md", "# There\n")
    warm.link("docs/alias.md", "one.md")
    assert warm.rules().count("link-broken") == 2
    warm.write("extra/deep/er/file.txt", "")
    assert warm.rules().count("link-broken") == 1
    (warm / "docs/alias.md").unlink()
    warm.link("docs/alias.md", "other.md")
    assert warm.rules().count("link-broken") == 0
    warm.delete("extra/deep")
    assert warm.rules().count("link-broken") == 1


def test_any_one_table_may_be_lost(warm, tmp_path):
    warm.replace(EVENT, PIPE, "")
    shutil.copytree(warm / CACHE, tmp_path / "whole")
    for file in (tmp_path / "whole").iterdir():
        shutil.rmtree(warm / CACHE)
        shutil.copytree(tmp_path / "whole", warm / CACHE, ignore=shutil.ignore_patterns(file.name))
        assert warm.rules() == ["nav-missing", "pipe-missing"]


def test_an_exemption_that_moves_is_reported_at_its_new_line(warm):
    rules = "extends: pto\nexemptions:\n  - {rule: op-missing, name: TADD, reason: none}\n"
    for comments in (0, 2):
        warm.write(RULES, "#\n" * comments + rules)
        assert [each["line"] for each in warm.findings("--select", "exemption-unused")] == [3 + comments]


def test_the_cache_does_not_grow_with_the_number_of_runs(warm):
    sizes = []
    for number in range(30):
        warm.write("docs/new.md", "".join(f"[x](gone{number}-{link}.md)\n" for link in range(5)))
        warm.findings("--ignore", ["op-orphan", "page-title", "path-collision"][number % 3])
        sizes.append(sum(file.stat().st_size for file in (warm / CACHE).iterdir()))
    assert sizes[-1] < 1.2 * sizes[14]
