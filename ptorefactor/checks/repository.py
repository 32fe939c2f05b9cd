"""The tree itself: symlinks, paths that collide, and surfaces that are gone."""

import posixpath
import re
from collections.abc import Iterator

from ptorefactor import globs
from ptorefactor.checks.registry import check
from ptorefactor.findings import Finding, Place
from ptorefactor.inventory import placement
from ptorefactor.inventory.core import Inventory
from ptorefactor.snapshot import join


@check("symlink-broken", needs="repository")
def symlinks(inventory: Inventory) -> Iterator[Finding]:
    snapshot = inventory.snapshot
    for path, target in snapshot.links.items():
        outside = target.startswith("/") or join(posixpath.dirname(path), target).startswith("../")
        if not outside and snapshot.resolve(path) is None:
            message = f"The symlink {posixpath.basename(path)} points to {target}, which does not exist or loops. Correct or delete it."
            yield Finding("symlink-broken", Place(path), posixpath.basename(path), message)
    for path in snapshot.paths:
        name = path.rpartition("/")[2]
        if "." not in name and snapshot.is_file(path):
            content = inventory.facts.read(path)
            if len(content) < 1024 and re.fullmatch(rb"\.\./[\w./-]+\s*", content):
                message = (
                    f"{name} is a plain file that holds the path {content.decode().strip()}. Commit it as a symlink."
                )
                yield Finding("symlink-broken", Place(path), name, message)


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


@check("surface-empty")
def empty_surfaces(inventory: Inventory) -> Iterator[Finding]:
    snapshot, rules = inventory.snapshot, inventory.rules
    for surface, spec in rules.surfaces.items():
        if spec.optional:
            continue
        files, title = inventory.files(surface), inventory.loaded.title(surface)
        gone = [
            glob for glob in spec.files if not globs.select(snapshot.paths, [glob]) and ("*" not in glob or not files)
        ]
        for glob in gone[: None if files else 1]:
            message = f"{glob} is missing, so {title} cannot be checked. Restore it, or tell the rules where it went."
            yield Finding("surface-empty", Place(glob), surface, message)
        readable = files if spec.read == "path" else list(inventory.items(surface))
        if spec.copies or all("*" not in glob for glob in spec.files):
            barren = [path for path in readable if not placement.entries_of_file(inventory, surface, path)]
        else:
            barren = [] if inventory.entries(surface) else readable[:1]
        for path in barren:
            message = (
                f"No entry of {title} can be found here, so it cannot be checked. Restore its form, or adapt the rules."
            )
            yield Finding("surface-empty", Place(path), surface, message)
    needed = [*([rules.headers.entry] if rules.headers else []), *(rules.tests.must_run if rules.tests else [])]
    for path in needed:
        if not snapshot.is_file(path):
            yield Finding(
                "surface-empty",
                Place(path),
                posixpath.basename(path),
                f"{path} is missing, so what depends on it cannot be checked.",
            )
        elif (
            rules.tests
            and path in rules.tests.must_run
            and not placement.entries_of_file(inventory, rules.tests.runs, path)
        ):
            yield Finding(
                "surface-empty", Place(path), posixpath.basename(path), "No command that runs a test can be found here."
            )
