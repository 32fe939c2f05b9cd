"""Test folders against the lists that build them."""

import posixpath
from collections.abc import Iterator

from ptorefactor.base import globs
from ptorefactor.base.findings import Finding, Fix, Gap, Place
from ptorefactor.base.paths import join
from ptorefactor.base.wording import suggest
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import backends, suites
from ptorefactor.inventory.core import Inventory
from ptorefactor.inventory.reuse import kept
from ptorefactor.inventory.sources import (
    headers_of,
    outside_library,
    read_sources,
)
from ptorefactor.inventory.suites import BUILD_FILE
from ptorefactor.rules.schema import Rules
from ptorefactor.syntax.base import Item
from ptorefactor.syntax.cmake import commands as cmake
from ptorefactor.syntax.cmake.commands import Command
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.cpp.source import Source, is_conditional
from ptorefactor.tree.facts import Reader
from ptorefactor.tree.snapshot import SYMLINK

_COMMANDS = Reader(cmake.commands, list[Command])


@check("test-unlisted test-list-stale test-list-duplicate", needs="tests")
def lists(inventory: Inventory) -> Iterator[Finding]:
    for suite in suites.suites(inventory).values():
        first: dict[str, Item] = {}
        for item in suite.listed:
            name, place = item.text, suite.place(item)
            if (earlier := first.setdefault(name, item)) is not item:
                if earlier.fields["list"] == item.fields["list"] != "add_subdirectory" and item.goes_with(earlier):
                    message = f"{name} is listed twice, so CMake adds its folder twice. Remove this one."
                    fix = Fix(delete=item.unit) if item.implies(earlier) else None
                    yield Finding("test-list-duplicate", place, name, message, None, [suite.place(earlier)], fix)
            elif name not in suite.cases and not _is_buildable(inventory, join(suite.folder, name)):
                near = suggest(name, suite.cases.keys() - {each.text for each in suite.listed}, 1, 0.8)
                message = (
                    f"{name} is listed, but there is no {name}/{BUILD_FILE} beside the list. Add the test, "
                    f"or remove the entry.{near}"
                )
                yield Finding("test-list-stale", place, name, message)
        computed = [glob for glob in suite.disabled if "*" in glob]
        gap = Gap(suite.list_file, "this list of tests", suite.list_file, len(first))
        for name in sorted(suite.cases.keys() - first.keys() - set(suite.disabled)):
            if globs.matches(name, computed):
                continue
            main = [item for item in suite.listed if item.fields["list"] == suite.listed[0].fields["list"]]
            message = (
                f"The test folder {name} is in no list, so it is never built. Add `{name}` here, "
                "or comment it out to disable it."
            )
            yield Finding(
                "test-unlisted",
                suite.place(main[-1]),
                name,
                message,
                None,
                [Place(f"{suite.cases[name]}/{BUILD_FILE}")],
                gap=gap,
            )


def _is_buildable(inventory: Inventory, folder: str) -> bool:
    """A dangling symlink counts: it is reported as that."""
    snapshot = inventory.snapshot
    return snapshot.mode(folder) == SYMLINK or snapshot.resolve(f"{folder}/{BUILD_FILE}") is not None


@check("test-target", needs="tests")
def targets(inventory: Inventory) -> Iterator[Finding]:
    found = suites.suites(inventory).values()
    paths = {f"{folder}/{BUILD_FILE}" for suite in found for folder in suite.cases.values()}
    read = inventory.facts.many(_COMMANDS, sorted(paths | {suite.list_file for suite in found}))
    for suite in found:
        helpers: dict[str, list[Command]] = {}
        for command in read[suite.list_file]:
            if command.function:
                helpers.setdefault(command.function.split()[0].lower(), []).append(command)
        for name in sorted(suite.cases.keys() & {item.text for item in suite.listed}):
            path = f"{suite.cases[name]}/{BUILD_FILE}"
            if path in read:
                yield from _target(inventory, name, path, read[path], helpers)


def _target(
    inventory: Inventory, name: str, path: str, commands: list[Command], helpers: dict[str, list[Command]]
) -> Iterator[Finding]:
    makers = [each for each in commands if each.arguments and (each.name in helpers or each.name == "add_executable")]
    own = next((each for each in makers if each.arguments[0].text == name), None)
    if makers and not own and not any("$" in each.arguments[0].text for each in makers):
        target = makers[0].arguments[0]
        message = (
            f"The folder {name} builds the target {target.text}, so the runner will not find {name}. Name it {name}."
        )
        yield Finding("test-target", Place(path, target.start), name, message)
    for command in helpers.get(own.name, [own]) if own else ():
        if command.name in ("add_executable", "add_library") and not command.branch and not command.is_dead and own:
            parameter = "${" + "".join(command.function.split()[1:2]) + "}"
            for file in (argument.text.replace(parameter, name) for argument in command.arguments[1:]):
                if (
                    file.endswith(lexer.SUFFIXES)
                    and "$" not in file
                    and not inventory.snapshot.resolve(join(posixpath.dirname(path), file))
                ):
                    message = f"{own.name}({name}) compiles {file}, which the folder does not have. Add or rename it."
                    yield Finding("test-target", Place(path, own.arguments[0].start), f"{name} {file}", message)


@kept
def _lacking(inventory: Inventory, backend: str) -> list[str]:
    """The intrinsics that dispatch to an implementation which other backends have, and this one has not."""
    headers, declared = headers_of(inventory), backends.overloads(inventory)
    available = {
        each: {declared[key][0].name for key in backends.implemented(inventory, each)} for each in headers.backends
    }
    dispatching = {overloads[0].name for overloads in declared.values() if any(each.calls for each in overloads)}
    elsewhere = set().union(*available.values()) - available[backend]
    return sorted(name for name in dispatching & elsewhere if not inventory.may_hold(headers.api, name))


def _tested_backends(rules: Rules) -> list[tuple[str, str]]:
    return list(rules.tests.backends.items()) if rules.tests else []


@check("test-unimplemented", needs="tests headers.api", parts=_tested_backends)
def unimplemented(inventory: Inventory, tested: tuple[str, str]) -> Iterator[Finding]:
    folder, backend = tested
    suite = suites.suites(inventory).get(folder)
    if not suite or not backends.is_wired(inventory, backend):
        return
    lacking = set(_lacking(inventory, backend))
    items = {each.text: each for each in reversed(suite.listed) if each.text in suite.cases}
    files = {name: outside_library(inventory, inventory.snapshot.under(suite.cases[name])) for name in items}
    sources = read_sources(inventory, [path for paths in files.values() for path in paths])
    for name, item in items.items():
        if calls := _sure_calls({path: sources[path] for path in files[name]}, lacking):
            message = (
                f"{name} is listed for {backend}, but calls {', '.join(calls)}, which that backend does not implement. "
                "Implement it, or comment the entry out."
            )
            finding = Finding("test-unimplemented", suite.place(item), name, message, next(iter(calls)))
            finding.related, finding.members, finding.causes = list(calls.values()), list(calls), [backend]
            yield finding


def _sure_calls(sources: dict[str, Source], names: set[str]) -> dict[str, Place]:
    """Where one test's files call some names under no condition, unless they declare them too."""
    own = {name for source in sources.values() for name in source.declared}
    return {
        name: Place(path, source.calls[name])
        for path, source in sources.items()
        for name in sorted((source.calls.keys() & names) - own)
        if not is_conditional(source, source.calls[name])
    }
