"""Registers a new instruction like another, or gives an existing one to a backend that lacks it."""

from collections.abc import Iterator, Sequence

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Finding
from ptorefactor.base.wording import listing, suggest
from ptorefactor.codemods import verify
from ptorefactor.codemods.add import copies, inherited, parts
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.tree.draft import Draft
from ptorefactor.usages import engine, targets, untracked
from ptorefactor.usages.footprint import Footprint
from ptorefactor.usages.model import Target
from ptorefactor.write.plan import Plan


def add(inventory: Inventory, name: str, like: str | None, camel: str | None, backends: Sequence[str]) -> Plan:
    _require_backends(inventory, backends)
    is_known = any(key[1] == inventory.fold(name.rpartition("::")[2]) for key in inventory.instructions())
    existing = targets.lookup(inventory, name, all_namespaces=False)[0] if is_known and backends else None
    if existing:
        name, like = inventory.name(existing), like or parts.best_model(inventory, existing, backends)
    else:
        targets.require_valid(inventory, name)
        targets.require_free(inventory, [Target("", name)])
    if not like:
        raise Refusal(f"{name} is new. Say which instruction to copy, with --like OTHER.")
    keys = targets.lookup(inventory, like, all_namespaces=False)
    target = targets.find(inventory, like, symbol=False, all_namespaces=False)
    target.new = name
    camel = camel or (parts.camel_in_use(inventory, existing) if existing else None)
    targets.choose_camel(inventory, [target], {"": camel} if camel else {})
    scan = engine.find(inventory, target)
    verify.pasting(scan)
    footprint = Footprint(inventory, keys, scan.uses)
    measured = parts.narrow(inventory, footprint, keys[0], existing, backends)
    draft, unfinished = copies.copied(scan, footprint, inventory, keys[0], is_new=not existing)
    if name in inventory.ledger.retired():
        draft = Draft(draft, inventory.ledger.adding([Record(inventory.ledger.next_step, new=name)]))
    key = existing or (keys[0][0], inventory.fold(name))
    draft, accepted, unmet = inherited.settled(inventory, draft, key, is_new=not existing)
    notes = [_checklist(inventory, target, unfinished), *_remarks(target, measured, accepted, unmet)]
    command = " ".join([f"add {name} --like {like}", *(f"--backend {each}" for each in backends)])
    return Plan(command, draft.changes(), notes=notes, untracked=untracked.holding(inventory.snapshot, [target.old]))


def _require_backends(inventory: Inventory, backends: Sequence[str]) -> None:
    known = inventory.rules.headers.backends if inventory.rules.headers else {}
    for backend in backends:
        if backend not in known:
            choices = f"The rules have {', '.join(known) or 'none'}."
            raise Refusal(f"there is no backend {backend}.{suggest(backend, known)} {choices}")


def _checklist(inventory: Inventory, target: Target, paths: list[str]) -> str:
    stages: dict[str, list[str]] = {"Declare": [], "Implement": [], "Test": [], "Document": []}
    for path in paths:
        stages[_stage(inventory, path)].append(path)
    lines = [f"These still describe {target.old}'s behaviour. Make them {target.new}'s, in this order:"]
    for number, stage in enumerate(filter(stages.get, stages), 1):
        lines += [f"{number}. {stage}", *(f"  [ ] {path}" for path in stages[stage])]
    return "\n".join([*lines, "Then run `ptorefactor check --since HEAD`."])


def _stage(inventory: Inventory, path: str) -> str:
    rules = inventory.rules
    declaring = [*rules.names.source, *(rules.headers.enums.values() if rules.headers else ())]
    if any(inventory.among(surface, [path]) for surface in declaring):
        return "Declare"
    if path.endswith((".md", ".rst", ".svg", ".txt")) and not path.endswith("CMakeLists.txt"):
        return "Document"
    return "Test" if globs.matches(path, ["**/test*/**", "**/test_*", "**/*_test.*"]) else "Implement"


def _remarks(target: Target, measured: list[str], accepted: list[Finding], unmet: list[Finding]) -> Iterator[str]:
    if measured:
        yield listing(f"Not copied, since these hold measurements of {target.old}:", measured, most=5)
    if accepted:
        title = f"The copies inherit this drift from {target.old}. The baseline accepts it until you mend it:"
        yield listing(title, (f"{each.path}: {each.rule}: {each.subject}" for each in accepted))
    if unmet:
        yield listing("`check` will report these until the copies are adapted:", (each.message for each in unmet))
