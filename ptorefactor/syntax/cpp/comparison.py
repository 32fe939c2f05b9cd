"""How one declaration of a function differs from another, apart from layout and harmless changes of name."""

import re
from functools import cache
from itertools import combinations

from ptorefactor.syntax.base import Parameter, Signature

_BUILT_IN = re.compile(r"bool|char|short|int|long|unsigned|float|double|half|void|size_t|u?int\d+_t")
_NOISE = re.compile(r"\b(?:const|volatile|typename|struct|enum|inline|static|constexpr)\b|\w+ ::|&")
_SYNONYMS = {"int32_t": "int", "uint32_t": "unsigned", "unsigned int": "unsigned"}
_GENERIC = "a template parameter"


def fits_count(copy: Signature, real: Signature) -> bool:
    """A copy may leave out parameters that have defaults, and packs."""
    return real.fewest <= copy.most <= real.most


def differences(copy: Signature, real: Signature) -> dict[str, str]:
    """Each kind of difference, in words. The numbers of parameters must fit."""
    if swapped := _swapped(copy, real):
        return {"order": f"has {swapped[0]} before {swapped[1]}, but the header has them the other way round"}
    found: dict[str, str] = {}
    for position, (ours, theirs) in enumerate(zip(copy.fixed, real.fixed, strict=False), 1):
        name = ours.name or theirs.name or f"parameter {position}"
        types = _type(ours.type, copy, real), _type(theirs.type, real, real)
        # Where the header takes any type, an unknown word is just another name for it.
        is_renamed = types[1] == _GENERIC and (word := types[0] or "").isidentifier() and not _BUILT_IN.fullmatch(word)
        if _differ(*types) and not is_renamed:
            found.setdefault("type", f"takes {name} as `{_text(ours.type)}`, but the header as `{_text(theirs.type)}`")
        if _value(ours.default) != _value(theirs.default):
            found.setdefault("default", _default_gap(name, ours, theirs))
    templates = {each.name: each for each in real.templates or () if each.name and each.default}
    for ours in copy.templates or ():
        if ours.default and ours.name in templates and _value(ours.default) != _value(templates[ours.name].default):
            found.setdefault("default", _default_gap(ours.name, ours, templates[ours.name]))
    results = [_type(each.result, each, real) for each in (copy, real)]
    if results.count("void") == 1 and _GENERIC not in results and _differ(*results):
        found.setdefault("type", f"returns `{results[0]}`, but the header `{results[1]}`")
    return found


def _swapped(copy: Signature, real: Signature) -> tuple[str, str] | None:
    """Two parameters that both declarations have, by their own names or by those of their types, in another order."""
    for labels in (_names, _type_names):
        ours, theirs = labels(copy), labels(real)
        shared = [label for label in ours if label and ours.count(label) == theirs.count(label) == 1]
        for first, second in combinations(shared, 2):
            if theirs.index(first) > theirs.index(second):
                return first, second
        if len(shared) == len(ours):
            break
    return None


def _names(signature: Signature) -> list[str]:
    return [parameter.name for parameter in signature.fixed]


def _type_names(signature: Signature) -> list[str]:
    return [_plain(parameter.type).replace(" ", "") for parameter in signature.fixed]


def _type(text: str, owner: Signature, real: Signature) -> str | None:
    """A type without what does not change a call. None if it may be a template parameter that is not shown."""
    # A page may shorten the template header, and still use the names of the real one.
    generic = {each.name for each in (*(owner.templates or ()), *(real.templates or ()))} | {"auto"}
    if "enable_if" in text or "decltype" in text:
        return None
    if not generic.isdisjoint(text.split()):
        return _GENERIC
    plain = _plain(text)
    if owner.templates is None and not all(map(_BUILT_IN.fullmatch, re.findall(r"\w+", plain))):
        return None
    return _SYNONYMS.get(plain, plain) or None


@cache
def _plain(text: str) -> str:
    return " ".join(_NOISE.sub("", text).split())


def _differ(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and one != other


@cache
def _value(default: str) -> str:
    """Without namespaces, and without the suffix of a number."""
    return re.sub(r"(?i)(?<=\d)(?: \. 0*)?[ulf]*\b(?! \.)|\w+ :: | ", "", default)


def _text(tokens: str) -> str:
    return re.sub(r" (?=[^\w ])|(?<=[:<(.]) ", "", tokens)


def _default_gap(name: str, ours: Parameter, theirs: Parameter) -> str:
    given = [f"the default `{_text(each.default)}`" if each.default else "no default" for each in (ours, theirs)]
    return f"gives {name} {given[0]}, but the header {given[1]}"


def distance(copy: Signature | None, real: Signature | None) -> int:
    """How many names of parameters, and of template parameters, only one of the two has."""
    return len(_all_names(copy) ^ _all_names(real))


def keeps_names(copy: Signature, real: Signature) -> bool:
    """Whether a body that was written for `copy` means the same under `real`."""
    returns_nothing = ["void" in each.result.split() for each in (copy, real)]
    return _all_names(copy) <= _all_names(real) and returns_nothing[0] == returns_nothing[1]


def _all_names(signature: Signature | None) -> set[str]:
    if not signature:
        return set()
    templates = {f"<{each.name}>" for each in signature.templates or () if each.name}
    return templates | {each.name for each in signature.parameters if each.name}
