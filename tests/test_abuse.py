"""Files as people really save them, and repositories as people really have them."""

import json
import os
import re

import pytest
import yaml

from ptorefactor.tree.snapshot import LARGEST_FILE

from helpers import A5, BASELINE, CPU, EVENT, INCLUDES, INTRINSICS, LEDGER, MANIFEST, NAV, PIPE, RULES, RUNS, STEP

SAVES = {
    "crlf": lambda data: re.sub(rb"\r?\n", b"\r\n", data),
    "bom": lambda data: b"\xef\xbb\xbf" + data.removeprefix(b"\xef\xbb\xbf"),
    "no final newline": lambda data: data.rstrip(),
    "trailing spaces": lambda data: re.sub(rb"(?<![\\\r])\n", b" \n", data),
}
RESHAPES = {
    "block yaml": lambda data: yaml.dump(yaml.safe_load(data), indent=4, sort_keys=False, encoding="utf-8"),
    "json": lambda data: json.dumps(yaml.safe_load(data)).encode(),
    "json with tabs": lambda data: json.dumps(yaml.safe_load(data), indent="\t", ensure_ascii=False).encode(),
}
STORED = [MANIFEST, NAV, RULES, STEP, BASELINE]
CONFLICT = "<<<<<<< HEAD\n{0}=======\n{0}>>>>>>> topic\n"


def identities(repo):
    return sorted((each["rule"], each["path"], each["fingerprint"]) for each in repo.findings())


@pytest.fixture
def used(sample):
    """The sample with rules, a ledger and a baseline, each of which decides one finding."""
    sample.ok("check", "--update-baseline")
    sample.ok("rename", "TLOAD", "TFETCH")
    sample.git("mv", *sample.steps(), STEP)
    sample.write(RULES, "extends: pto\nexemptions:\n  - rule: pipe-missing\n    name: TADD\n    reason: 待定\n")
    sample.replace(EVENT, PIPE, "")
    sample.write("docs/a.md", "Call TLOAD.\n")
    sample.commit()
    assert sample.rules() == ["name-retired"]
    return sample


@pytest.mark.parametrize("save", [*SAVES, *RESHAPES])
@pytest.mark.parametrize("path", STORED)
def test_a_data_file_saved_another_way_gives_the_same_result(used, path, save):
    before = identities(used)
    used.write(path, (SAVES | RESHAPES)[save]((used / path).read_bytes()))
    assert identities(used) == before
    used.ok("add", "TNEW", "--like", "TMUL")
    used.ok("revert", "TFETCH", "--include", "TFETCH")
    assert used.findings() == []


@pytest.mark.parametrize("save", SAVES)
def test_a_whole_tree_saved_another_way(sample, tmp_path, save):
    def resave(repo):
        for path, (content, _) in repo.tree().items():
            if isinstance(content, bytes) and not path.startswith(LEDGER):
                repo.write(path, SAVES[save](content))

    before, plain = identities(sample), sample.copy(tmp_path / "plain")
    resave(sample)
    assert identities(sample) == before
    for repo in sample, plain:
        repo.ok("rename", "TMULA", "TMULADDDST")
        repo.delete(".ptorefactor")
    resave(plain)
    assert sample.tree() == plain.tree()
    sample.ok("add", "TNEW", "--like", "TMADD")
    sample.ok("check", "--fix")
    sample.commit()
    sample.ok("remove", "TMADD")
    assert sample.findings() == []


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: data.decode().encode("utf-16"), "UTF-16"),
        (lambda data: CONFLICT.format(data.decode()).encode(), "conflict"),
        (lambda data: b"[" * 100_000, "nest"),
        (lambda data: data + b" " * LARGEST_FILE, "larger than the limit of 16 MiB"),
    ],
    ids=["utf-16", "conflict", "nesting", "size"],
)
@pytest.mark.parametrize("path", STORED)
def test_a_data_file_that_cannot_be_read_is_named_with_the_cause(used, path, damage, cause):
    used.write(path, damage((used / path).read_bytes()))
    result = used.run("check")
    assert result.status == (2 if path.startswith(".ptorefactor") else 1)
    assert re.search(rf"{path}:\d+.*{cause}", result.out + result.err)


@pytest.mark.parametrize("path", STORED)
def test_a_rename_refuses_a_data_file_that_it_cannot_edit(used, path):
    used.write(path, used.read(path).encode("utf-16"))
    reason = used.refused("rename", "TMUL", "TPRODUCT")
    assert path in reason
    assert "UTF-16" in reason


@pytest.mark.parametrize("path", [STEP, BASELINE, RULES])
def test_a_newer_format_asks_for_an_upgrade(used, path):
    used.write(path, "format: 3\n")
    assert "Upgrade ptorefactor" in used.refused("check")


def test_mkdocs_tags_are_read_and_never_run(sample):
    before = identities(sample)
    sample.append(NAV, "emoji: !!python/name:material.emoji.twemoji\nurl: !ENV [SITE, 'x']\n")
    sample.append(NAV, "hook: !!python/object/apply:os.mkdir [made]\n")
    assert identities(sample) == before
    assert not os.path.exists("made")


def test_aliases_cannot_blow_a_rules_file_up(repo):
    levels = "".join(f"a{n + 1}: &a{n + 1} {{x: *a{n}, y: *a{n}}}\n" for n in range(60))
    repo.write(RULES, f"extends: pto\na0: &a0 {{}}\n{levels}surfaces: *a60\n")
    assert RULES in repo.refused("check")


def test_gbk_sources_keep_their_bytes(repo):
    comment = "// 计算TADD的结果，乗 \n".encode("gbk")
    repo.append("include/pto/cpu/TAdd.hpp", comment)
    repo.append("docs/isa/TADD_zh.md", comment)
    assert repo.findings() == []
    repo.ok("rename", "TADD", "TPLUS")
    assert (repo / "include/pto/cpu/TPlus.hpp").read_bytes().endswith(comment.replace(b"TADD", b"TPLUS"))


def test_a_utf16_file_that_has_the_name_is_listed(repo):
    repo.write("docs/a.txt", "TADD\n".encode("utf-16"))
    assert "UTF-16" in repo.json("rename", "TADD", "TPLUS")["undecided"][0]["reason"]


@pytest.mark.parametrize("env", [{}, {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}])
def test_spaces_and_chinese_in_paths(sample, tmp_path, env):
    repo = sample.copy(tmp_path / "我的 仓库")
    repo.write("docs/使用 说明/TADD 示例.md", "# TADD\n")
    repo.write("docs/a.md", "[x](<使用 说明/TADD 示例.md>) [y](使用%20说明/TADD%20示例.md) [z](没有.md)\n")
    repo.commit()
    before = repo.tree()

    def broken():
        assert repo.spawn("check", env=env).err == ""
        found = json.loads(repo.spawn("check", "--select=link", "--format=json", env=env).out)["findings"]
        return [each["message"].split()[3] for each in found]

    assert broken() == ["没有.md"]
    assert repo.spawn("rename", "TADD", "TPLUS", env=env).status == 0
    assert repo.read("docs/使用 说明/TPLUS 示例.md") == "# TPLUS\n"
    assert broken() == ["没有.md"]
    assert repo.spawn("revert", env=env).status == 0
    assert repo.tree() == before


def test_a_path_that_is_not_utf8(repo):
    path = os.fsdecode("docs/说明TADD.md".encode("gbk"))
    repo.write(path, "TAdd, Tadd and TADD [x](gone.md)\n")
    before = repo.tree()
    assert repo.rules() == ["link-broken"]
    repo.ok("rename", "TADD", "TPLUS")
    assert (repo / path.replace("TADD", "TPLUS")).exists()
    repo.ok("revert")
    assert repo.tree() == before
    repo.ok("check", "--update-baseline")
    assert repo.findings() == []


@pytest.mark.parametrize("path", [EVENT, INTRINSICS, INCLUDES, RUNS, f"{CPU}/CMakeLists.txt", "docs/PTOISA.md"])
def test_conflict_markers_on_a_surface_are_reported(repo, path):
    repo.append(path, CONFLICT.format(""))
    (finding,) = repo.findings()
    assert (finding["path"], "conflict" in finding["message"]) == (path, True)


def test_a_python_file_that_does_not_parse(repo):
    repo.append("docs/mkdocs/gen_pages.py", "def (:\n")
    (finding,) = repo.findings()
    assert "not valid Python" in finding["message"]
    repo.ok("rename", "TMULA", "TFMA")
    assert '"docs/isa/TFMA.md"' in repo.read("docs/mkdocs/gen_pages.py")


def test_symlink_loops(repo):
    repo.link("tests/one", "two")
    repo.link("tests/two", "one")
    repo.link(f"{CPU}/tadd/up", "..")
    assert repo.rules() == ["symlink-broken"] * 2
    repo.ok("rename", "TADD", "TPLUS")
    assert os.readlink(repo / f"{CPU}/tplus/up") == ".."


def test_include_cycles_and_recursive_macros(repo):
    repo.write("include/pto/cpu/A.hpp", '#include "pto/cpu/B.hpp"\n#include "pto/cpu/A.hpp"\n')
    repo.write("include/pto/cpu/B.hpp", '#include "pto/cpu/A.hpp"\n#define P Q\n#define Q P\n#if P\n#endif\n')
    repo.append("include/pto/cpu/TAdd.hpp", '#include "pto/cpu/A.hpp"\n#define R(x) R(x) x##_IMPL\nR(TADD)\n')
    assert repo.findings() == []


@pytest.mark.parametrize(
    "text",
    [
        "#define M0 1\n" + "".join(f"#define M{n + 1} M{n} + M{n}\n" for n in range(60)) + "#if M60\n#endif\n",
        "#if " + "(" * 5000 + "1" + ")" * 5000 + "\n#endif\n",
    ],
    ids=["expansion", "nesting"],
)
def test_a_condition_past_the_limits_is_reported(repo, text):
    repo.append("include/pto/cpu/TAdd.hpp", text)
    (finding,) = repo.findings()
    assert (finding["rule"], "limit" in finding["message"]) == ("surface-empty", True)


def test_a_file_too_large_to_read_is_never_skipped_in_a_rename(repo):
    repo.write("data.csv", b"0,\n" * (LARGEST_FILE // 3 + 9) + b"TMULA\n")
    assert repo.findings() == []
    assert "data.csv holds tmula, but is larger than the limit of 16 MiB" in repo.refused("rename", "TMULA", "TFMA")
    repo.ok("rename", "TADD", "TPLUS")


def test_a_sparse_checkout(sample):
    before = identities(sample)
    sample.git("status")  # git keeps the files that it takes for modified
    sample.git("sparse-checkout", "set", "include")
    assert identities(sample) == before
    assert "git sparse-checkout disable" in sample.refused("rename", "TADD", "TPLUS")
    assert sample.json("rename", "--symbol", "kPipeOf", "kPipe")["edited"] == [*sample.steps(), EVENT]


@pytest.mark.parametrize("setting", ["core.symlinks=false", "core.autocrlf=true", "core.fileMode=false"])
def test_git_settings_change_neither_findings_nor_the_commit(sample, tmp_path, setting):
    sample.git("-c", "core.autocrlf=true", "add", "--renormalize", ".")
    sample.git("commit", "--quiet", "--message", "line ends")
    trees = []
    for repo in sample.clone(tmp_path / "plain"), sample.clone(tmp_path / "other", "--config", setting):
        assert identities(repo) == identities(sample)
        repo.ok("rename", "TMULA", "TMULADDDST")
        repo.ok("add", "TNEW", "--like", "TMULADDDST")
        repo.git("commit", "--quiet", "--all", "--message", "work")
        trees.append(repo.git("ls-tree", "-r", "HEAD"))
    assert trees[0] == trees[1]
    assert re.search(rf"120000 .*{A5}/tnew", trees[1])
