"""The manual against the product, and the source against the architecture."""

import ast
import re
import shutil
from importlib.util import resolve_name

import msgspec
import pytest

from ptorefactor.cli import cli
from ptorefactor.rules import schema

from helpers import ROOT, Repo

PACKAGE = ROOT / "ptorefactor"


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def imported_parts(source, package):
    """The top-level parts of ptorefactor that some source imports, in any form. `package` holds the source."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            modules = [f"{origin}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            written = node.args[0].values[0] if isinstance(node.args[0], ast.JoinedStr) else node.args[0]
            modules = [resolve_name(written.value, package)]
        else:
            continue
        yield from (module.split(".")[1] for module in modules if module.startswith("ptorefactor."))


@pytest.mark.parametrize(
    "source",
    [
        "import ptorefactor.write.plan as plan",
        "from ptorefactor import write",
        "from ptorefactor.write.plan import Plan",
        "from ..write import plan",
        "from .. import write",
        "def late():\n    import ptorefactor.write",
        "importlib.import_module('ptorefactor.write')",
        "__import__('ptorefactor.write')",
    ],
)
def test_every_form_of_import_is_seen(source):
    assert list(imported_parts(source, "ptorefactor.base")) == ["write"]


def test_imports_run_one_way():
    table = page("architecture.md").partition("## Parts")[2].partition("\n## ")[0]
    parts = [part for cell in re.findall(r"(?m)^\| (`.*?) \|", table) for part in re.findall(r"\w+", cell)]
    order = ["__version__", "__init__", *parts, "__main__"]
    for file in PACKAGE.rglob("*.py"):
        own = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        allowed = {"__version__", "api", "cli"} if own == "cli" else set(order[: order.index(own) + 1])
        assert set(imported_parts(file.read_bytes(), ".".join(file.relative_to(ROOT).parts[:-1]))) <= allowed, file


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
