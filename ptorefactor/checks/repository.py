"""The tree itself: symlinks, paths that collide, and surfaces that are gone."""

import posixpath
import re
from collections.abc import Iterator

from ptorefactor.base import globs
from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.paths import join
from ptorefactor.checks.engine.registry import batches, check
from ptorefactor.inventory import placement, suites, survey
from ptorefactor.inventory.core import Inventory
from ptorefactor.tree.facts import Reader


@check("symlink-broken", needs="repository")
def symlinks(inventory: Inventory) -> Iterator[Finding]:
    snapshot = inventory.snapshot
    for path, target in snapshot.links.items():
        outside = target.startswith("/") or join(posixpath.dirname(path), target).startswith("../")
        if not outside and snapshot.resolve(path) is None:
            message = (
                f"The symlink {posixpath.basename(path)} points to {target}, which does not exist or loops. "
                "Correct or delete it."
            )
            yield Finding("symlink-broken", Place(path), posixpath.basename(path), message)


@check("symlink-broken", needs="repository", parts=batches)
def links_as_files(inventory: Inventory, batch: int) -> Iterator[Finding]:
    bare = [path for path in inventory.snapshot.files(["**"], batch=batch) if "." not in path.rpartition("/")[2]]
    for path, target in inventory.facts.readable(Reader(_path_held, str), bare).items():
        if target:
            message = (
                f"{posixpath.basename(path)} is a plain file that holds the path {target}. Commit it as a symlink."
            )
            yield Finding("symlink-broken", Place(path), posixpath.basename(path), message)


def _path_held(data: bytes) -> str:
    return data.decode().strip() if len(data) < 1024 and re.fullmatch(rb"\.\./[\w./-]+\s*", data) else ""


@check("path-collision", needs="repository")
def collisions(inventory: Inventory) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for path in [*sorted(inventory.snapshot.folders), *inventory.snapshot.paths]:
        other = first.setdefault(path.lower(), path)
        if other != path and posixpath.dirname(other) == posixpath.dirname(path):
            message = (
                f"{path} and {other} differ only in letter case, so they collide on Windows and macOS. Rename one."
            )
            yield Finding("path-collision", Place(path), posixpath.basename(path), message, None, [Place(other)])


@check(
    "surface-empty",
    parts=lambda rules: [name for name, spec in rules.surfaces.items() if not spec.optional],
)
def empty_surface(inventory: Inventory, surface: str) -> Iterator[Finding]:
    spec, files, title = inventory.rules.surfaces[surface], inventory.files(surface), inventory.loaded.title(surface)
    gone = [glob for glob in spec.files if ("*" not in glob or not files) and not globs.select(files, [glob])]
    for glob in gone[: None if files else 1]:
        message = f"{glob} is missing, so {title} cannot be checked. Restore it, or tell the rules where it went."
        yield Finding("surface-empty", Place(glob), surface, message)
    readable = files if spec.read == "path" else list(inventory.items(surface))
    if spec.copies or all("*" not in glob for glob in spec.files):
        lenders = set(inventory.included(surface).values())  # their entries are in what they include
        barren = [
            path for path in readable if path not in lenders and not placement.entries_of_file(inventory, surface, path)
        ]
    else:
        barren = [] if inventory.entries(surface) else readable[:1]
    for path in barren:
        cause = "" if inventory.entries(surface) else f" ({survey.why_empty(inventory, surface)})"
        message = (
            f"No entry of {title} can be found here{cause}, so it cannot be checked. "
            "Restore its form, or adapt the rules."
        )
        yield Finding("surface-empty", Place(path), surface, message)


@check("surface-empty")
def starting_points(inventory: Inventory) -> Iterator[Finding]:
    headers, tests = inventory.rules.headers, inventory.rules.tests
    for path in [*([headers.entry] if headers and headers.entry else []), *(tests.must_run if tests else [])]:
        if not inventory.snapshot.is_file(path):
            message = f"{path} is missing, so what depends on it cannot be checked."
            yield Finding("surface-empty", Place(path), posixpath.basename(path), message)


@check("surface-empty", needs="tests.runs")
def idle_scripts(inventory: Inventory) -> Iterator[Finding]:
    tests = suites.tests_of(inventory)
    for path in filter(inventory.snapshot.is_file, tests.must_run):
        if not placement.entries_of_file(inventory, tests.runs, path) and path not in inventory.snapshot.trace.failures:
            message = "No command that runs a test can be found here."
            yield Finding("surface-empty", Place(path), posixpath.basename(path), message)
