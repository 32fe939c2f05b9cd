"""Test suites: their folders, their lists, and the commands that run them."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from ptorefactor.base.findings import Place
from ptorefactor.inventory import readers
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept, shared
from ptorefactor.rules.schema import Tests
from ptorefactor.syntax.base import Item, Span
from ptorefactor.syntax.cpp import gtest, lexer
from ptorefactor.syntax.shell import options
from ptorefactor.tree.facts import Reader
from ptorefactor.tree.trace import in_batches

BUILD_FILE = "CMakeLists.txt"


class Suite(Struct):
    folder: str
    list_file: str
    listed: list[Item]
    disabled: list[str]  # names, and globs for entries that the list computes
    cases: dict[str, str]  # each folder that has a build file, and its real path behind any symlink

    def place(self, item: Item) -> Place:
        return Place(self.list_file, item.start)


class Run(Struct):
    path: str
    suite: str
    written: Span  # the test as the command names it
    test: str
    filter: Span | None
    disabled: bool
    is_certain: bool = True  # false if the platform is not known, so that this is one suite of several
    only_builds: bool = False


def tests_of(inventory: Inventory) -> Tests:
    assert inventory.rules.tests, "only called when the rules describe tests"
    return inventory.rules.tests


@kept
def suites(inventory: Inventory) -> dict[str, Suite]:
    snapshot, found = inventory.snapshot, {}
    for list_file, items in inventory.items(tests_of(inventory).lists).items():
        folder = posixpath.dirname(list_file)
        children = {path[len(folder) + 1 :].partition("/")[0] for path in snapshot.under(folder)}
        real = {name: snapshot.resolve(f"{folder}/{name}") for name in sorted(children)}
        cases = {name: path for name, path in real.items() if path and snapshot.is_file(f"{path}/{BUILD_FILE}")}
        listed = [item for item in items if "disabled" not in item.fields]
        if listed:
            found[folder] = Suite(
                folder, list_file, listed, [item.text for item in items if "disabled" in item.fields], cases
            )
    return found


@kept
def test_folders(inventory: Inventory, batch: int) -> list[str]:
    """One batch of the real folders of all suites' tests."""
    return _batched_folders(inventory)[batch]


@shared
def _batched_folders(inventory: Inventory) -> list[list[str]]:
    return in_batches(sorted({folder for suite in suites(inventory).values() for folder in suite.cases.values()}))


def sources(inventory: Inventory, folder: str) -> list[str]:
    return [
        path
        for path in inventory.snapshot.under(folder)
        if path.endswith(lexer.SUFFIXES) and inventory.snapshot.is_file(path)
    ]


def gtests(inventory: Inventory, folders: set[str]) -> dict[str, dict[str, gtest.Tests]]:
    """For each folder whose tests can all be named, the tests of each of its files."""
    paths = {folder: sources(inventory, folder) for folder in sorted(folders)}
    read = inventory.facts.many(Reader(gtest.tests, gtest.Tests), [path for each in paths.values() for path in each])
    found = {}
    for folder, files in paths.items():
        holders = {path: read[path] for path in files if path in read and (read[path].tests or _is_main(path))}
        if all(path in read for path in files) and all(each.complete for each in holders.values()):
            found[folder] = {path: each for path, each in holders.items() if each.tests}
    return {folder: files for folder, files in found.items() if files}


def _is_main(path: str) -> bool:
    return posixpath.basename(path).startswith("main.")


@shared
def scripted_runs(inventory: Inventory) -> list[Run]:
    surface = tests_of(inventory).runs
    return list(_runs(inventory, inventory.items(surface))) if surface else []


@kept
def documented_runs(inventory: Inventory, batch: int) -> list[Run]:
    tests = tests_of(inventory)
    paths = inventory.snapshot.files(tests.mentions, inventory.rules.surfaces[tests.runs].files, batch)
    return list(_runs(inventory, readers.runs(inventory.facts, list(tests.runners), paths)))


def _runs(inventory: Inventory, files: dict[str, list[Item]]) -> Iterator[Run]:
    runners = tests_of(inventory).runners
    for path, calls in files.items():
        for call in calls:
            runner = runners[call.text]
            test, platform = options.option(call, runner.test), options.option(call, runner.platform)
            if not test:
                continue
            group, _, name = test.text.rpartition("/")
            is_certain = not platform or options.is_literal(platform.text)
            platforms = (
                [platform.text if platform else ""] if is_certain else [key.partition("/")[0] for key in runner.suites]
            )
            chosen = options.option(call, runner.filter)
            for each in dict.fromkeys(platforms):
                if suite := runner.suites.get("/".join(filter(None, [each, group]))):
                    yield Run(
                        path, suite, test, name, chosen, "disabled" in call.fields, is_certain, runner.only_builds
                    )
