"""Loads the shipped rules, or a user's file laid over them."""

import zlib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ptorefactor.base.errors import Refusal, Unreadable
from ptorefactor.base.paths import STATE
from ptorefactor.rules.schema import Loaded, Rules, RuleText
from ptorefactor.syntax.base import line_and_column
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.snapshot import LARGEST_FILE, is_too_large

T = TypeVar("T")
OWN_RULES = f"{STATE}/rules.yaml"
_PACKAGE = Path(__file__).parent.parent


def load(name: str, document: bytes, cache: Cache) -> Loaded:
    """Rules from `document`, the bytes of the file `name`. With no name, the shipped rules."""
    return cache.computed(
        "rules", ascii((name, is_too_large(document))).encode() + document, Loaded, lambda: _load(name, document)
    )


def _plain(name: str, document: bytes, newest: int = 1) -> Any:
    from ptorefactor.syntax import data

    try:
        if is_too_large(document):
            raise Unreadable(f"it is larger than the limit of {LARGEST_FILE >> 20} MiB")
        value = data.load(document)
    except Unreadable as error:
        raise Refusal(f"{name}:{line_and_column(document, error.offset)[0]}: {error}.") from None
    if isinstance(value, dict) and isinstance(version := value.get("format"), int) and version > newest:
        raise Refusal(f"{name} has format {version}, which is for a newer version. Upgrade ptorefactor.")
    return value


def _refusal(name: str, document: bytes, mistake: tuple[tuple[str | int, ...], str]) -> Refusal:
    from ptorefactor.rules import validate

    key, problem = mistake
    line = line_and_column(document, validate.offset_of(document, key))[0]
    return Refusal(f"{name}:{line}: {'.'.join(map(str, key)) or 'top level'}: {problem}")


def stored(name: str, document: bytes, shape: type[T], newest: int) -> T:
    """One of this program's own files, such as the ledger, with any mistake refused by line and key."""
    from ptorefactor.rules import validate

    value = _plain(name, document, newest)
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise _refusal(name, document, next(validate.mistakes(value, shape, {}), ((), str(error)))) from None


def _shipped(name: str) -> Any:
    from ptorefactor.syntax import data

    return data.load_unchecked((_PACKAGE / name).read_bytes())


def _merge(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merge(base.get(key), value) for key, value in over.items()}
    return over


def _load(name: str, document: bytes) -> Loaded:
    catalog = msgspec.convert(_shipped("rules/catalog.yaml"), dict[str, RuleText])
    if not name:
        return Loaded(msgspec.convert(_shipped("rules.yaml"), Rules), catalog, "", [], "")
    from ptorefactor.rules import validate

    own = _plain(name, document)
    if not isinstance(own, dict):
        raise Refusal(f"{name}:1: expected keys and values, such as `extends: pto`.")
    rules = _validated(name, document, own, list(catalog))
    for relation in reversed(rules.relations):
        # Only a file that extends the shipped rules means their rule when it uses one of their ids.
        if not rules.extends or relation.rule not in catalog:
            catalog[relation.rule] = RuleText(severity="error", what=relation.say or f"A relation in {name}.")
    offsets = [validate.offset_of(document, ("exemptions", index)) for index in range(len(own.get("exemptions", [])))]
    lines = [line_and_column(document, offset)[0] for offset in offsets]
    return Loaded(rules, catalog, name, lines, f"{zlib.crc32(msgspec.json.encode(rules)):08x}")


def _validated(name: str, document: bytes, own: dict[Any, Any], rule_ids: list[str]) -> Rules:
    from ptorefactor.rules import validate

    base = _shipped("rules.yaml") if own.get("extends") == "pto" else {}
    whole = _merge(base, own)
    # The user's items come first, so that an index in a message counts within their file.
    for key in ("relations", "exemptions"):
        if isinstance(own.get(key), list):
            whole[key] = own[key] + base.get(key, [])
    if isinstance(whole.get("severity"), dict):  # YAML reads a bare `off` as false
        whole["severity"] = {rule: "off" if level is False else level for rule, level in whole["severity"].items()}
    relations = whole.get("relations")
    declared = (
        [str(each.get("rule")) for each in relations if isinstance(each, dict)] if isinstance(relations, list) else []
    )
    known = {"rule": rule_ids + declared}
    if isinstance(whole.get("surfaces"), dict):
        known["surface"] = list(map(str, whole["surfaces"]))
    if mistake := next(validate.mistakes(whole, Rules, known), None):
        raise _refusal(name, document, mistake)
    rules = msgspec.convert(whole, Rules)
    if mistake := next(validate.contradictions(rules), None):
        raise _refusal(name, document, mistake)
    return rules
