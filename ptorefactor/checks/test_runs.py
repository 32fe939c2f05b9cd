"""The commands that run tests, against the tests that exist."""

from collections import Counter
from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import suites
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.suites import Run, Suite
from ptorefactor.syntax import shell
from ptorefactor.syntax.cpp import gtest


@check("test-not-run", needs="tests")
def not_run(inventory: Inventory) -> Iterator[Finding]:
    spec = suites.tests_of(inventory)
    for script, folders in spec.must_run.items():
        runs = [run for run in suites.scripted_runs(inventory) if run.path == script]
        for suite in filter(None, map(suites.suites(inventory).get, folders if runs else [])):
            own = [run for run in runs if run.suite == suite.folder]
            named = {run.test for run in own}
            if any(not shell.is_literal(name) for name in named):
                named |= set(
                    inventory.facts.read(script).decode(errors="replace").replace(";", " ").replace('"', " ").split()
                )
            if spec.everything in named:
                continue
            place = Place(script, own[-1].written.start if own else 0)
            for item in {each.text: each for each in suite.listed if each.fields["list"] not in spec.opt_in}.values():
                if item.text in suite.cases and item.text not in named:
                    message = (
                        f"{item.text} is built in {suite.folder}, but this script never runs it there. "
                        "Add a line like this one."
                    )
                    yield Finding(
                        "test-not-run", place, f"{item.text} in {suite.folder}", message, None, [suite.place(item)]
                    )


@check("test-run-stale test-filter", needs="tests")
def scripts(inventory: Inventory) -> Iterator[Finding]:
    yield from _runs(inventory, suites.scripted_runs(inventory))


@check("test-run-stale test-filter", needs="tests")
def documentation(inventory: Inventory) -> Iterator[Finding]:
    # A name that is a test nowhere is a placeholder, such as `my_test`.
    real = {name for suite in suites.suites(inventory).values() for name in suite.cases}
    yield from _runs(inventory, [run for run in suites.documented_runs(inventory) if run.test in real])


def _runs(inventory: Inventory, runs: list[Run]) -> Iterator[Finding]:
    found, everything = suites.suites(inventory), suites.tests_of(inventory).everything
    runs = [
        run
        for run in runs
        if run.suite in found and not run.disabled and shell.is_literal(run.test) and run.test != everything
    ]
    filtered = [
        run for run in runs if run.filter and shell.is_literal(run.filter.text) and run.test in found[run.suite].cases
    ]
    tests = suites.gtests(inventory, {found[run.suite].cases[run.test] for run in filtered})
    times = Counter((run.path, run.suite, run.test) for run in runs)
    for key, run in {(run.path, run.suite, run.test): run for run in reversed(runs)}.items():
        yield from _stale(run, found[run.suite], times[key])
    for run in filtered:
        yield from _filter(run, tests.get(found[run.suite].cases[run.test], {}))


def _stale(run: Run, suite: Suite, times: int) -> Iterator[Finding]:
    listed = any(item.text == run.test for item in suite.listed)
    if not listed and (run.test not in suite.cases or run.test in suite.disabled):
        state = "is disabled in" if run.test in suite.cases else "is not a test in"
        near = "" if run.test in suite.cases else suggest(run.test, suite.cases, 1, 0.85)
        message = f"This runs {run.written.text}, which {state} {suite.folder}. Correct or remove the command.{near}"
        yield Finding(
            "test-run-stale",
            Place(run.path, run.written.start),
            f"{run.test} in {suite.folder}",
            message,
            None,
            [Place(suite.list_file)],
            count=times,
        )


def _filter(run: Run, files: dict[str, gtest.Tests]) -> Iterator[Finding]:
    names = [test.name for each in files.values() for test in each.tests]
    if not names or not run.filter or run.filter.text in names:
        return
    text = run.filter.text
    positive = text.partition("-")[0].split(":")
    dead = [pattern for pattern in positive if not any(gtest.selects(pattern, name) for name in names)]
    if dead or not any(gtest.selects(text, name) for name in names):
        pattern = dead[0] if dead else text
        message = (
            f"The filter {pattern} matches no test of {run.written.text} in {run.suite}, "
            f"so it passes without running one.{suggest(pattern, names, 1)}"
        )
        related = [Place(path, each.tests[0].start) for path, each in files.items()]
        yield Finding(
            "test-filter", Place(run.path, run.filter.start), f"{pattern} in {run.suite}", message, None, related
        )
