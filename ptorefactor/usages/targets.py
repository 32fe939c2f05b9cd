"""Checks the names that a command is given, and chooses the new spellings."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from ptorefactor.base import names
from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import listing, suggest
from ptorefactor.inventory.core import Inventory, Key
from ptorefactor.inventory.reuse import shared
from ptorefactor.usages.model import Mode, Target

_LONGEST_NAME = 120


def lookup(inventory: Inventory, written: str, all_namespaces: bool) -> list[Key]:
    """The instructions that a name on the command line means."""
    namespace, _, name = written.rpartition("::")
    with inventory.snapshot.traced() as trace:
        known = inventory.instructions()
    for path, failure in trace.failures.items():
        raise Refusal(f"{inventory.snapshot.where(path, failure.offset)} lists the instructions, but {failure.reason}.")
    namespace = namespace and inventory.namespace_of(namespace) if "::" in namespace else namespace
    keys = [key for key in known if key[1] == inventory.fold(name) and namespace in ("", key[0])]
    if not keys:
        if successor := inventory.ledger.retired().get(name.upper()):
            raise Refusal(f"{name} has been renamed to {successor}.")
        near = suggest(written, map(inventory.qualified, known))
        raise Refusal(f"there is no instruction {written}.{near} For any other identifier, add --symbol.")
    if len(keys) > 1 and not all_namespaces:
        choices = [f"{key[0]}::{known[key].name}" for key in keys]
        raise Refusal(listing(f"{name} is {len(keys)} instructions. Choose one, or give --all-namespaces:", choices))
    return keys


def find(inventory: Inventory, written: str, symbol: bool, all_namespaces: bool) -> Target:
    # Where spellings are exact, another spelling of a known name is another name, and must stay.
    if symbol and not (inventory.rules.names.spellings == "exact" and written in inventory.known_names()):
        if not re.fullmatch(r"_*[A-Za-z0-9][\w-]*", written, re.ASCII):
            raise Refusal(f"{written!r} is not an identifier or a word.")
        return Target(written, mode=Mode.SYMBOL)
    keys = lookup(inventory, written, all_namespaces)
    namesakes = sum(key[1] == keys[0][1] for key in inventory.instructions())
    mode = mode_of(inventory, symbol=False)
    return Target(inventory.name(keys[0]), namespace=keys[0][0] if namesakes > len(keys) else None, mode=mode)


def mode_of(inventory: Inventory, symbol: bool) -> Mode:
    if symbol:
        return Mode.SYMBOL
    return Mode.NAME if inventory.rules.names.spellings == "all" else Mode.EXACT


def require_valid(inventory: Inventory, name: str, symbol: bool = False) -> None:
    valid = r"[A-Za-z_]\w*(?:-\w+)*" if symbol else inventory.rules.names.valid
    if len(name) > _LONGEST_NAME or not re.fullmatch(valid, name, re.ASCII) or not names.words(name):
        hint = (
            f" Did you mean {name.upper()}?"
            if name != name.upper() and re.fullmatch(valid, name.upper(), re.ASCII)
            else ""
        )
        raise Refusal(
            f"{name!r} is not a valid name: it must match {valid}, in {_LONGEST_NAME} characters at most.{hint}"
        )


def pairs(inventory: Inventory, given: Sequence[tuple[str, str]], symbol: bool, all_namespaces: bool) -> list[Target]:
    found = []
    for old, new in given:
        target = find(inventory, old, symbol, all_namespaces)
        target.new = new.rpartition("::")[2] if "::" in old else new
        require_valid(inventory, target.new, target.mode is Mode.SYMBOL)
        if target.mode is Mode.SYMBOL and any(key[1] == inventory.fold(old) for key in inventory.instructions()):
            raise Refusal(f"{old} is an instruction. Rename it without --symbol.")
        if target.mode is Mode.NAME and target.old.upper() == target.new.upper():
            target.old, target.mode = old.rpartition("::")[2], Mode.CASE
        if target.old == target.new:
            raise Refusal(f"{target.old} already has that name.")
        found.append(target)
    require_free(inventory, found)
    return found


def require_free(inventory: Inventory, targets: list[Target], returning_to: Sequence[str] = ()) -> None:
    """A revert may bring a name back into one of the namespaces `returning_to`, beside its namesake."""
    for index, target in enumerate(targets):
        for other in targets[:index]:
            apart = None not in (target.namespace, other.namespace) and target.namespace != other.namespace
            for side in ("old", "new"):
                if inventory.fold(getattr(target, side)) == inventory.fold(getattr(other, side)) and not apart:
                    raise Refusal(f"{getattr(target, side)} is the {side} name of two pairs.")
    for key, entry in inventory.instructions().items():
        vacated = any(inventory.fold(each.old) == key[1] and each.namespace in (None, key[0]) for each in targets)
        is_namesake = any(returning_to) and key[0] not in returning_to
        if not vacated and not is_namesake and any(inventory.fold(each.new) == key[1] for each in targets):
            raise Refusal(
                f"{entry.name} is already an instruction ({inventory.snapshot.where(entry.path, entry.start)})."
            )


def choose_camel(inventory: Inventory, targets: list[Target], given: Mapping[str, str]) -> dict[str, str]:
    """Set each target's CamelCase. Returns the overrides that are for one old spelling only."""
    overrides = {}
    for old, spelling in given.items():
        matching = [
            each
            for each in targets
            if names.fold(spelling) in _forms(inventory, each.new)
            and (not old or names.fold(old) in _forms(inventory, each.old) + _forms(inventory, each.new))
        ]
        if not matching or not spelling.isidentifier():
            raise Refusal(f"--camel {old}={spelling} must give an old name and a spelling of its new name.")
        if old in ("", matching[0].old, matching[0].new):
            matching[0].camel = spelling
        else:
            overrides[old] = spelling
    for target in targets:
        if target.mode is Mode.SYMBOL:
            target.camel = target.camel or _symbol_camel(target.new)
        elif not target.camel:
            target.camel = camel_of(inventory, target.new)
    return overrides


def camel_of(inventory: Inventory, name: str) -> str:
    return names.camel(name, inventory.rules.names.prefix, _vocabulary(inventory))


def _symbol_camel(name: str) -> str:
    """The capitals of a name in mixed case are meant, as in `HTTPServer`."""
    words = names.words(name.lower() if name.isupper() else name)
    return "".join(word[0].upper() + word[1:] for word in words)


def _forms(inventory: Inventory, name: str) -> list[str]:
    return [names.fold(name), names.fold(names.stem(name, inventory.rules.names.prefix))]


@shared
def _vocabulary(inventory: Inventory) -> Counter[str]:
    """The words of the repository's file names, and of the files that declare instructions."""
    declaring = [path for surface in inventory.rules.names.source for path in inventory.files(surface)]
    texts = [
        "\n".join(inventory.snapshot.paths).encode(errors="replace"),
        *inventory.snapshot.read_many(declaring).values(),
    ]
    return names.vocabulary(texts)
