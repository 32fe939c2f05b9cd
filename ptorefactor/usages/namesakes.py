"""Two instructions of one name, in different namespaces: which is meant where."""

import re
from collections import defaultdict

from ptorefactor.base import names
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.base import decode, line_at, line_span
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.occurrences import Occurrence, Target


def keep_namesakes(inventory: Inventory, target: Target, found: list[Occurrence]) -> None:
    texts: defaultdict[Text, list[Occurrence]] = defaultdict(list)
    for each in found:
        if each.verdict != "keep":
            texts[each.text].append(each)
    for text, uses in texts.items():
        meant = {each: _namespace(inventory, each) for each in uses}
        default = inventory.rules.names.namespace
        opened = re.findall(rb"using\s+namespace\s+([\w:]+)", text.code)
        is_mixed = set(meant.values()) - {None, default} or any(
            inventory.namespace_of(decode(each)) != default for each in opened
        )
        for each, namespace in meant.items():
            if namespace is None and is_mixed:
                each.settle("undecided", "this file speaks of both instructions of that name")
            elif (namespace or default) != target.namespace:
                each.settle("keep")


def _namespace(inventory: Inventory, use: Occurrence) -> str | None:
    """The namespace that the qualifier, the entry, the path or the line shows, if any does."""
    text, default = use.text, inventory.rules.names.namespace
    if use.before(40).endswith(f"{default}::".encode()):
        return default
    start, end = line_span(text.data, use.start)
    for entry in inventory.entries_of(text.path) if text.kind == "content" else ():
        if start <= entry.start < end and entry.key[1] == names.fold(use.spelled):
            return entry.key[0]
    line = decode(line_at(text.data, use.start))
    shown = {inventory.namespace_of(text.path), inventory.namespace_of(line)} - {default}
    if shown:
        return shown.pop()
    is_path = "/" in decode(use.before(1)) or names.fold(use.spelled) in names.fold(text.path)
    return default if is_path else None
