"""The manual against the product, and the source against the architecture."""

import ast
import re
import shutil

import msgspec
import pytest

from ptorefactor.cli import cli
from ptorefactor.rules import schema

from helpers import ROOT, Repo

PACKAGE = ROOT / "ptorefactor"


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def imported_parts(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ptorefactor"):
            yield from node.module.split(".")[1:2] or (each.name for each in node.names)


def test_imports_run_one_way():
    table = page("architecture.md").partition("## Parts")[2].partition("\n## ")[0]
    parts = [part for cell in re.findall(r"(?m)^\| (`.*?) \|", table) for part in re.findall(r"\w+", cell)]
    order = ["__version__", "__init__", *parts, "__main__"]
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert set(imported_parts(file)) <= set(order[: order.index(own) + 1]), file


def test_the_rules_format_names_every_key():
    sections = set(schema.Section.__subclasses__()) - {schema.RuleText}
    keys = {field.encode_name for section in sections for field in msgspec.structs.fields(section)}
    assert keys - set(re.findall(r"`(\w+)`", page("rules-format.md"))) == set()


@pytest.mark.parametrize("command", cli.commands)
def test_the_page_of_commands_names_every_option(sample, command):
    text = page("commands.md")
    common, own = text.partition("\n## ")[0], text.partition(f"\n## {command}\n")[2].partition("\n## ")[0]
    options = set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", sample.ok(command, "--help")))
    assert options - set(re.findall(r"--[\w-]+", common + own)) <= {"--help", "--format"}


def test_every_link_in_the_manual_resolves(tmp_path):
    for name in ("docs", "examples", "ptorefactor"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for file in ROOT.glob("*.md"):
        shutil.copy(file, tmp_path)
    rules = tmp_path / "links.yaml"
    rules.write_text(
        "names: {from: [pages]}\nsurfaces: {pages: {files: ['docs/*.md'], read: path}}\nlinks: {files: ['**/*.md']}\n"
    )
    assert "No drift" in Repo(tmp_path).ok("--rules", rules, "check", "--strict")
