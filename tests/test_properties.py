"""Seeded property tests on randomly varied copies of the sample."""

import random
import re

import pytest

from rule_cases import CASES

NAMES = ["TLOAD", "TSTORE", "TADD", "TABS", "TMUL", "TMADD", "TMULA", "TMULS", "TGATHER"]
NEW_NAMES = ["TZORK", "TQX", "TFAST_PATH", "TLOADADD", "TMULAX", "TV2"]
SHAPES = [
    "{}",
    "{}_IMPL",
    "run{}",
    "{}Test",
    "pto.{}",
    "`{}`",
    "{}_2",
    "调用{}即可",
    "x{}x",
    '"{}"',
    "-D{}_ON",
    "{}.md",
]
SCRAPS = [b"\0", b"\xff", b"\r", b"\n", b"##", b"\\", b"/*", b'"', b"'", b"```", b"#if ", b"#define ", b"\xef\xbb\xbf"]
SCRAPS += [bytes([each]) for each in b"(){}[]<>|&*!:,#-"]


def seeds(number):
    return pytest.mark.parametrize("chance", [random.Random(seed) for seed in range(number)], ids=range(number))


def scatter(repo, chance, name):
    """Add files that mention `name` and its neighbours in many spellings."""
    for number in range(4):
        spelled = [
            chance.choice([each, each, each.lower(), each.title(), each[0] + each[1:].title()])
            for each in chance.choices([name, name, *NAMES], k=12)
        ]
        lines = [chance.choice(SHAPES).format(each) + chance.choice([" ", "\n", "\r\n"]) for each in spelled]
        stem = chance.choice(["notes", f"{spelled[0]}_notes"])
        repo.write(f"extra/{number}/{stem}.{chance.choice(['md', 'sh', 'json', 'txt'])}", "".join(lines))
    repo.commit()


def a_rename(chance):
    return chance.choice(NAMES), chance.choice(NEW_NAMES), "--all-namespaces"


@seeds(20)
def test_rename_then_revert_is_the_identity(repo, chance):
    arguments = a_rename(chance)
    scatter(repo, chance, arguments[0])
    before = repo.tree()
    repo.ok("rename", *arguments)
    assert repo.tree() != before
    repo.commit()
    repo.ok("revert")
    assert repo.tree() == before


@seeds(10)
def test_the_dry_run_s_patch_is_the_real_run(repo, tmp_path, chance):
    arguments = a_rename(chance)
    scatter(repo, chance, arguments[0])
    twin = repo.copy(tmp_path / "twin")
    twin.git("apply", stdin=twin.patch("rename", *arguments))
    repo.ok("rename", *arguments)
    assert twin.tree() == repo.tree()


def drift(repo, chance):
    """Plant a few of the rules' own cases, on different files."""
    harmless = [
        case for case in CASES if case.path and not re.match("surface|manifest-invalid|name-retired", case.rule)
    ]
    touched = set()
    for case in chance.sample(harmless, 6):
        if touched.isdisjoint(paths := {edit[1] for edit in case.edits}):
            touched |= paths
            for method, *arguments in case.edits:
                getattr(repo, method)(*arguments)


@seeds(20)
def test_findings_commute_with_a_rename(repo, chance):
    drift(repo, chance)
    before = repo.findings()
    moves = repo.json("rename", *a_rename(chance))["moved"]
    moved = {each["from"]: each["to"] for each in moves}
    assert sorted((each["rule"], each["path"], each["fingerprint"]) for each in repo.findings()) == sorted(
        (each["rule"], moved.get(each["path"], each["path"]), each["fingerprint"]) for each in before
    )


@seeds(10)
def test_fix_adds_no_finding_and_settles(repo, chance):
    drift(repo, chance)
    repo.commit()
    repo.json("check", "--fix")
    assert repo.findings("--since", "HEAD") == []
    assert repo.json("check", "--fix")["edited"] == []


def mutated(data, chance):
    for _ in range(chance.randint(1, 4)):
        start = chance.randint(0, len(data))
        end = start + chance.choice([0, 0, 1, 5, 40])
        data = data[:start] + chance.choice([b"", data[end : end + 30], *SCRAPS]) + data[end:]
    return data


@seeds(25)
def test_no_command_raises_on_mutated_files(repo, tmp_path, chance):
    share = chance.choice([0.1, 0.5, 1])
    for path, (content, _) in sorted(repo.tree().items()):
        if isinstance(content, bytes) and chance.random() < share:
            repo.write(path, mutated(content, chance))
    name = chance.choice(NAMES)
    assert repo.run("check").status in (0, 1)
    assert repo.run("report", "--html", tmp_path / "a.html").status == 0
    for command in "check --fix", f"rename {name} TZORK", f"add TZORK --like {name}", f"remove {name}", "migrate":
        assert repo.run(*command.split(), "--dry-run").status in (0, 1, 2)
