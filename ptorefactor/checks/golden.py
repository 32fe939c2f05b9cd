"""A test's cases against the golden data that its script generates."""

from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Place
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import suites
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.cpp import gtest
from ptorefactor.syntax.python import literals
from ptorefactor.tree.facts import Reader


@check("golden-case", needs="tests.generator", parts=batches)
def golden_cases(inventory: Inventory, batch: int) -> Iterator[Finding]:
    spec = suites.tests_of(inventory)
    scripts = {
        path: folder
        for folder in suites.test_folders(inventory, batch)
        if inventory.snapshot.is_file(path := f"{folder}/{spec.generator}")
    }
    generated = inventory.facts.many(Reader(literals.case_names, literals.CaseNames), scripts if spec.golden else [])
    literal = {path: each for path, each in generated.items() if each.names and each.all_literal}
    tests = suites.gtests(inventory, {scripts[path] for path in literal})
    for script, cases in literal.items():
        if files := tests.get(scripts[script]):
            yield from _compare(inventory, script, {span.text: span.start for span in cases.names}, files)


def _compare(
    inventory: Inventory, script: str, made: dict[str, int], files: dict[str, gtest.Tests]
) -> Iterator[Finding]:
    made = {name.replace(gtest.DISABLED, ""): start for name, start in made.items()}
    defined = {
        test.name.replace(gtest.DISABLED, ""): (path, test) for path, each in files.items() for test in each.tests
    }
    unused = [name for name in made if name not in defined]
    unfed = [name for name in defined if name not in made]
    # A string that begins a test's name may be completed at run time.
    begun = {
        (start, test) for start in made for test in unfed if test.startswith(start) and not test[len(start)].isdigit()
    }
    if any(start in unused for start, _ in begun) or not (unused or unfed):
        return
    unfed = [name for name in unfed if not any(name == test for _, test in begun)]
    reading = inventory.facts.many(Reader(gtest.reaching, list[int], suites.tests_of(inventory).golden), files)
    if not any(reading.values()):
        return
    for name in unfed:
        path, test = defined[name]
        if test.start in reading.get(path, ()) and test.runs and not test.conditional:
            message = f"{name} reads golden files, but {script} generates no case of that name. Add it there."
            together = "{count} tests read golden files that their script never generates: {members}. Add them there."
            related = [Place(script, max(made.values()))]
            yield Finding("golden-case", Place(path, test.start), name, message, None, related, together=together)
    for name in unused:
        if not any(
            name.partition(".")[2].encode() + b")" in inventory.snapshot.read(path) for path in files
        ) or name.lower() in map(str.lower, unfed):
            message = f"This generates data for {name}, but there is no such test. Add the test, or drop the case."
            together = (
                "This generates data for {count} tests that do not exist: {members}. Add them, or drop the cases."
            )
            related = [Place(path, each.tests[-1].start) for path, each in files.items()]
            yield Finding("golden-case", Place(script, made[name]), name, message, None, related, together=together)
