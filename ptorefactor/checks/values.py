"""The counts that files state, tables that are parallel by position, and values that must be unique."""

from collections.abc import Iterator

from ptorefactor.base.findings import Finding, Fix, Place
from ptorefactor.checks.engine.registry import check
from ptorefactor.inventory import counts
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.syntax.base import replacing


@check("count-mismatch")
def stated_counts(inventory: Inventory) -> Iterator[Finding]:
    for surface in inventory.rules.surfaces:
        for count in counts.stated(inventory, surface):
            if int(count.written.text) != count.actual:
                under = f" under {count.group!r}" if count.group else ""
                message = (
                    f"This says {count.written.text}, but {inventory.loaded.title(surface)} has {count.actual} "
                    f"entries{under}. Correct whichever is stale."
                )
                fix = Fix([replacing(count.written, str(count.actual))], is_unsafe=True)
                related = [inventory.entries(surface)[-1].place]
                place = Place(count.path, count.written.start)
                yield Finding("count-mismatch", place, f"count of {surface}{under}", message, None, related, fix)


@check("count-mismatch")
def parallel_tables(inventory: Inventory) -> Iterator[Finding]:
    for surface, spec in inventory.rules.surfaces.items():
        if spec.parallel_to and inventory.whole(surface) and inventory.whole(spec.parallel_to):
            entries, leaders = inventory.entries(surface), inventory.entries(spec.parallel_to)
            if len(entries) != len(leaders):
                message = (
                    f"There are {len(entries)} entries in {inventory.loaded.title(surface)}, but {len(leaders)} in "
                    f"{inventory.loaded.title(spec.parallel_to)}, which it follows by position. Add or remove one."
                )
                subject = f"{surface} has {len(entries) - len(leaders):+}"
                yield Finding("count-mismatch", entries[-1].place, subject, message, None, [leaders[-1].place])


@check("value-duplicate")
def unique_values(inventory: Inventory) -> Iterator[Finding]:
    for surface, spec in inventory.rules.surfaces.items():
        for field in spec.unique:
            first: dict[str, Entry] = {}
            for entry in inventory.entries(surface):
                value = entry.item.fields.get(field, "")
                earlier = first.setdefault(value, entry)
                if value and earlier.key != entry.key and earlier.item.goes_with(entry.item):
                    message = (
                        f"{entry.name} has the {field} {value}, and so has {earlier.name}. Give it one of its own."
                    )
                    yield Finding(
                        "value-duplicate", entry.place, f"{field} of {entry.name}", message, entry.name, [earlier.place]
                    )
