"""The commands that run tests, against the tests that exist."""

import re
from collections import Counter
from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Fix, Gap, Place
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import suites
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.suites import Run, Suite
from ptorefactor.syntax.base import Span, decode, replacing
from ptorefactor.syntax.cpp import gtest
from ptorefactor.syntax.shell import options
from ptorefactor.tree.trace import BATCHES


@check("test-not-run", needs="tests.runs")
def not_run(inventory: Inventory) -> Iterator[Finding]:
    spec = suites.tests_of(inventory)
    for script, folders in spec.must_run.items():
        runs = [run for run in suites.scripted_runs(inventory) if run.path == script and not run.only_builds]
        for suite in filter(None, map(suites.suites(inventory).get, folders if runs else [])):
            own = [run for run in runs if run.suite == suite.folder]
            named = {run.test for run in own}
            if any(not options.is_literal(name) for name in named):
                # Any word of the script may be what a variable holds.
                named |= set(re.findall(r"\w+", decode(inventory.snapshot.read(script)))) - {spec.everything}
            if spec.everything in named:
                continue
            gap = Gap(f"{script} for {suite.folder}", f"the runs of {suite.folder}", script, len(named))
            place = Place(script, own[-1].written.start if own else 0)
            for item in {each.text: each for each in suite.listed if each.fields["list"] not in spec.opt_in}.values():
                if item.text in suite.cases and item.text not in named:
                    message = (
                        f"{item.text} is built in {suite.folder}, but this script never runs it there. "
                        "Add a line like this one."
                    )
                    yield Finding(
                        "test-not-run",
                        place,
                        f"{item.text} in {suite.folder}",
                        message,
                        None,
                        [suite.place(item)],
                        gap=gap,
                    )


@check("test-run-stale test-filter", needs="tests.runs")
def scripts(inventory: Inventory) -> Iterator[Finding]:
    yield from _runs(inventory, suites.scripted_runs(inventory))


@check("test-run-stale test-filter", needs="tests.runs")
def documentation(inventory: Inventory) -> Iterator[Finding]:
    found = suites.suites(inventory).values()
    # A name that is a test nowhere is a placeholder, such as `my_test`.
    real = {name for suite in found for name in suite.cases}
    # An example stays right while its test is commented out for a time.
    paused = {(suite.folder, name) for suite in found for name in suite.cases.keys() & suite.disabled}
    paused -= {(suite.folder, item.text) for suite in found for item in suite.listed}
    runs = [run for batch in range(BATCHES) for run in suites.documented_runs(inventory, batch)]
    yield from _runs(inventory, [run for run in runs if run.test in real and (run.suite, run.test) not in paused])


def _runs(inventory: Inventory, runs: list[Run]) -> Iterator[Finding]:
    found, everything = suites.suites(inventory), suites.tests_of(inventory).everything
    runs = [
        run
        for run in runs
        if run.suite in found
        and run.is_certain
        and not run.disabled
        and options.is_literal(run.test)
        and run.test != everything
    ]
    filtered = [
        run for run in runs if run.filter and options.is_literal(run.filter.text) and run.test in found[run.suite].cases
    ]
    tests = suites.gtests(inventory, {found[run.suite].cases[run.test] for run in filtered})
    times = Counter((run.path, run.suite, run.test) for run in runs)
    for key, run in {(run.path, run.suite, run.test): run for run in reversed(runs)}.items():
        yield from _stale(run, found[run.suite], times[key])
    for run in filtered:
        for finding in _filter(run, tests.get(found[run.suite].cases[run.test], {})):
            # A filter that is put together from parts is not written at its place.
            is_written = run.filter and inventory.snapshot.read(run.path).startswith(
                run.filter.text.encode(), run.filter.start
            )
            finding.fix = finding.fix if is_written else None
            yield finding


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
            [suite.place(suite.listed[-1])],
            count=times,
        )


def _filter(run: Run, files: dict[str, gtest.Tests]) -> Iterator[Finding]:
    tests = [test for each in files.values() for test in each.tests]
    names = [test.name for test in tests if test.runs]
    if not tests or not run.filter or run.filter.text in names:
        return
    text = run.filter.text
    positive = text.partition("-")[0].split(":")
    dead = [pattern for pattern in positive if not any(gtest.selects(pattern, name) for name in names)]
    if dead or not any(gtest.selects(text, name) for name in names):
        pattern = dead[0] if dead else text
        idle = next((test.name for test in tests if not test.runs and gtest.selects(pattern, test.name)), None)
        hint = f" {idle} is disabled or compiled out." if idle else suggest(pattern, names, 1)
        message = (
            f"The filter {pattern} matches no test of {run.written.text} in {run.suite}, "
            f"so it passes without running one.{hint}"
        )
        related = [Place(path, each.tests[0].start) for path, each in files.items()]
        place, fix = Place(run.path, run.filter.start), _completion(run.filter, names) if not idle else None
        yield Finding("test-filter", place, f"{pattern} in {run.suite}", message, None, related, fix)


def _completion(written: Span, names: list[str]) -> Fix | None:
    """The one test that a filter names in another letter case, or else the one whose name it begins."""
    text = written.text.lower()
    alike = [name for name in names if name.lower() == text]
    meant = alike or [name for name in names if name.lower().startswith(f"{text}_")]
    return Fix([replacing(written, meant[0])]) if len(meant) == 1 else None
