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
    path, action = rng.choice(paths), rng.choice(["drop a line", "drop a line", "add", "move", "delete", "switch"])
    if action == "drop a line":
        lines = repo.read(path).splitlines(keepends=True) or [""]
        del lines[rng.randrange(len(lines))]
        repo.write(path, "".join(lines))
    elif action == "add":
        repo.write(f"{path.rpartition('/')[0] or '.'}/N{number}.{path.rpartition('.')[2][-3:]}", repo.read(path))
    elif action == "move":
        repo.git("mv", path, f"{path.rpartition('/')[0] or '.'}/M{number}{os.path.splitext(path)[1]}")
    elif action == "delete":
        repo.git("rm", "-qf", path)
    else:
        repo.git("add", "-A")
        repo.git("commit", "-qm", "work", "--allow-empty")
        repo.git("checkout", "-qb", f"branch{number}", rng.choice(repo.git("rev-list", "--all").split()))


@pytest.mark.parametrize("seed", range(4))
def test_cached_findings_equal_cold_ones(warm, seed, tmp_path):
    rng = random.Random(seed)
    for number in range(8):
        random_step(warm, rng, number)
        cached = warm.findings()
        (warm / CACHE).rename(tmp_path / "kept")
        assert warm.findings() == cached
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
