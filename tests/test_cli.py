"""The command line as a program, and the Python API."""

import os
import re
import subprocess
import sys

import pytest

from ptorefactor import __version__, api
from ptorefactor.cli import cli

from helpers import ROOT, on_a_terminal


def test_version(repo):
    assert repo.spawn("--version").out == f"ptorefactor, version {__version__}\n"


def test_help_loads_no_parser(repo):
    imports = repo.call(sys.executable, "-X", "importtime", "-m", "ptorefactor", "--help")
    assert all(f"  {name} " in imports.out for name in cli.commands)
    assert not re.search("libcst|tree_sitter|yaml|msgspec", imports.err)


def test_colour_only_on_a_terminal_and_not_under_no_color(sample):
    assert "\x1b[33mwarning nav-missing" in on_a_terminal(sample, "-m", "ptorefactor", "check")
    assert "\x1b[33m" not in on_a_terminal(sample, "-m", "ptorefactor", "check", env={"NO_COLOR": "1"})
    assert "\x1b" not in sample.spawn("check").out


def test_a_progress_bar_only_on_a_terminal_and_only_for_slow_work(sample):
    program = (
        "from ptorefactor import cli; from ptorefactor.base import progress; progress._PATIENCE = {}; cli.main()".format
    )
    assert "\rChecking [###" in on_a_terminal(sample, "-c", program(0), "check")
    assert "Checking" not in on_a_terminal(sample, "-c", program(1000), "check")
    assert sample.call(sys.executable, "-c", program(0), "check").err == ""


def test_shell_completion_offers_instructions(repo):
    env = {"_PTOREFACTOR_COMPLETE": "bash_complete", "COMP_WORDS": "ptorefactor rename tmu", "COMP_CWORD": "2"}
    assert repo.spawn(env=env).out.split() == ["plain,TMUL", "plain,TMULA", "plain,TMULS"]


@pytest.mark.parametrize("arguments", ["check", "refs TMULA", "rename TMULA TFMA --dry-run"])
def test_a_closed_pipe_ends_quietly(sample, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "ptorefactor", *arguments.split()]
    done = subprocess.run(command, cwd=sample.root, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_missing_folder_rules_file_or_output_folder_is_named(repo):
    assert "nowhere is not a folder" in repo.refused("-C", "nowhere", "check")
    assert "cannot read the rules in nowhere.yaml" in repo.refused("--rules", "nowhere.yaml", "check")
    assert "nowhere" in repo.refused("report", "--html", repo / "nowhere/a.html")


def test_the_api_example_runs(sample):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"))
    result = sample.call(sys.executable, "-c", example)
    assert "nav-missing" in result.out, result
    assert (sample / "docs/isa/TMULADDDST.md").exists()


def test_one_project_sees_later_changes(sample):
    project = api.Project(sample.root)
    assert [each.instruction for each in api.check(project)] == ["TMADD"]
    api.apply(project, api.plan_rename(project, [("TMADD", "TFMA")]))
    assert [each.instruction for each in api.check(project)] == ["TFMA"]
    api.undo(project)
    api.apply(project, api.plan_fixes(project)[0])
    assert api.check(project) == []
