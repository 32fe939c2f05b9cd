"""The generic relations that a rules file declares: `each ... in`, `unique` and `same_order`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from ptorefactor.base import globs
from ptorefactor.base.findings import Finding, Fix, Gap, Place
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import documents, placement
from ptorefactor.inventory.core import Entry, Inventory, Key
from ptorefactor.rules.schema import Relation

_AT_SOURCE = "{name} is in {source}, but not in {target}. Correct its spelling, or remove it."
_AT_TARGET = "{name} is in {source}, but not in {target}. Add it here."


@check("", parts=lambda rules: rules.relations)
def relations(inventory: Inventory, relation: Relation) -> Iterator[Finding]:
    kind = _membership if relation.each else _repeats if relation.unique else _order
    return kind(inventory, relation)


def _sources(inventory: Inventory, relation: Relation) -> dict[Key, list[Entry]]:
    excepted = globs.pattern(relation.but).fullmatch
    found: defaultdict[Key, list[Entry]] = defaultdict(list)
    for surface in relation.each:
        for key, entries in inventory.by_key(surface).items():
            found[key] += entries
    only = [inventory.by_key(surface) for surface in relation.only]
    return {
        key: entries
        for key, entries in found.items()
        if relation.namespace in ("", key[0])
        and (not only or any(key in each for each in only))
        and not (relation.but and any(map(excepted, inventory.aliases(entries[0].name))))
    }


def _relatives(inventory: Inventory, relation: Relation, entry: Entry) -> Iterator[Key]:
    """The other names that may stand for an entry, by the relation's suffixes."""
    bases = [entry.name]
    for alias in inventory.aliases(entry.name):
        for base in (alias.removesuffix(suffix) for suffix in relation.strip if alias.endswith(suffix)):
            bases += [base, inventory.ledger.current(base)]
    return ((entry.key[0], inventory.fold(base + suffix)) for base in bases for suffix in ("", *relation.append))


def _targets(inventory: Inventory, relation: Relation) -> Iterator[tuple[str, set[Key]]]:
    """Each place that must hold every name: one file of a surface that is kept in copies, or all surfaces together."""
    first = relation.among[0]
    if _is_kept_in_copies(inventory, relation):
        for path in inventory.files(first):
            if entries := placement.entries_of_file(inventory, first, path):
                yield path, {entry.key for entry in entries}
    elif all(map(inventory.entries, relation.among)):
        present = {entry.key for surface in relation.among for entry in inventory.entries(surface)}
        yield inventory.main_file(first), present


def _membership(inventory: Inventory, relation: Relation) -> Iterator[Finding]:
    sources = _sources(inventory, relation)
    for path, present in _targets(inventory, relation):
        for key, entries in sources.items():
            is_absent = key not in present and present.isdisjoint(_relatives(inventory, relation, entries[0]))
            if is_absent and not _may_be_present(inventory, relation, entries[0]):
                finding = _absence(inventory, relation, entries, path)
                finding.gap = _gap(inventory, relation, path, present)
                yield finding


def _gap(inventory: Inventory, relation: Relation, path: str, present: set[Key]) -> Gap:
    target = relation.among[0]
    if _is_kept_in_copies(inventory, relation):
        return Gap(f"{target} in {path}", inventory.loaded.title(target), path, len(present))
    return Gap(target, inventory.loaded.title(target), path, len(inventory.by_key(target)))


def _may_be_present(inventory: Inventory, relation: Relation, entry: Entry) -> bool:
    if _is_kept_in_copies(inventory, relation):
        return False
    is_nav = inventory.rules.site and relation.among == [inventory.rules.site.nav]
    if is_nav and (site := documents.site(inventory)) and site.needs_no_nav(entry.path):
        return True
    names = [name for _, name in _relatives(inventory, relation, entry)]
    return any(inventory.may_hold(surface, name) for surface in relation.among for name in names)


def _is_kept_in_copies(inventory: Inventory, relation: Relation) -> bool:
    return len(relation.among) == 1 and inventory.rules.surfaces[relation.among[0]].copies


def _absence(inventory: Inventory, relation: Relation, entries: list[Entry], path: str) -> Finding:
    source, target, title = entries[0], relation.among[0], inventory.loaded.title
    name = inventory.qualified(source.key, source.name)
    is_path = inventory.rules.surfaces[target].read == "path"
    at_source = relation.at == "source" or is_path
    values = {"name": name, "spelled": source.name, "source": title(source.surface), "file": source.path}
    values["target"] = " or ".join(map(title, relation.among))
    message = re.sub(
        r"\{(\w+)\}", lambda field: values[field[1]], relation.say or (_AT_SOURCE if at_source else _AT_TARGET)
    )
    evidence = list({entry.path: entry.place for entry in reversed(entries)}.values())[::-1]
    finding = Finding(relation.rule, evidence[0], f"{name} in {target}", message, inventory.name(source.key))
    if source.key not in inventory.known():
        finding.instruction = source.name
    finding.roaming = not _is_kept_in_copies(inventory, relation)
    if inventory.rules.names.spellings == "exact":
        finding.detail = source.name
    if at_source:
        finding.count = sum(entry.surface not in inventory.rules.names.source for entry in entries) or 1
        beside = [] if is_path else placement.entries_of_file(inventory, target, path)[-1:]
        finding.related = evidence[1:] + [entry.place for entry in beside]
        return finding
    after = placement.neighbour(inventory, target, path, source)
    finding.place, finding.related = after.place if after else Place(path), evidence
    if placement.can_fill(inventory, target, path, source.key):
        finding.fix = Fix(surface=target, namespace=source.key[0])
    return finding


def _difference(one: Entry, other: Entry) -> str:
    pairs = zip_longest(one.content, other.content, fillvalue="")
    return next((f"{first!r} against {second!r}" for first, second in pairs if first != second), "")


def _repeats(inventory: Inventory, relation: Relation) -> Iterator[Finding]:
    for surface in relation.unique:
        seen: defaultdict[tuple[object, ...], list[Entry]] = defaultdict(list)
        for entry in inventory.entries(surface):
            if entry.disabled:
                continue
            identity = entry.path, entry.key, *(entry.content if relation.whole else ())
            alike = seen[identity]
            if earlier := next((other for other in alike if other.item.goes_with(entry.item)), None):
                yield _repeat(inventory, relation, earlier, entry)
            else:
                alike.append(entry)


def _repeat(inventory: Inventory, relation: Relation, earlier: Entry, entry: Entry) -> Finding:
    name, difference = inventory.qualified(entry.key, entry.name), _difference(earlier, entry)
    advice = f"They differ ({difference}): keep the right one." if difference else "Remove this one."
    message = f"{name} is in {inventory.loaded.title(entry.surface)} twice. {advice}"
    fix = Fix(delete=entry.item.unit) if not difference and entry.item.implies(earlier.item) else None
    return Finding(relation.rule, entry.place, f"{name} in {entry.surface}", message, entry.name, [earlier.place], fix)


def _order(inventory: Inventory, relation: Relation) -> Iterator[Finding]:
    if not all(map(inventory.whole, relation.same_order)):
        return
    leaders, followers = map(inventory.entries, relation.same_order)
    leading, following = map(inventory.loaded.title, relation.same_order)
    for index, (leader, follower) in enumerate(zip_longest(leaders, followers)):
        wanted, found = (entry.name if entry else "nothing" for entry in (leader, follower))
        if wanted != found:
            message = (
                f"Position {index} is {wanted} in {leading}, but {found} in {following}. Put them in the same order."
            )
            place, related = (follower or followers[-1]).place, [(leader or leaders[-1]).place]
            yield Finding(
                relation.rule, place, f"{wanted} against {found}", message, (leader or follower).name, related
            )
            return  # everything after the first slip is out of step too
