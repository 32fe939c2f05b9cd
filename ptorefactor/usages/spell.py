"""Writes the new name in the style of each place: its separator, its letter case and its lead."""

import re
from itertools import pairwise

from ptorefactor.base import names
from ptorefactor.usages.model import CUT, Fit, Mode, Target, Use
from ptorefactor.usages.stems import argument_for


def replacement(use: Use, target: Target, prefix: str) -> str:
    spelled = use.spelled.replace(CUT, "")
    if use.fit is Fit.PASTED and use.stem:
        found = argument_for(target.new, use.stem.shape) or target.new
    elif use.fit in (Fit.STEM, Fit.PASTED):
        found = _stem(use, target, prefix)
    elif spelled == target.old or target.mode is Mode.CASE:
        found = target.new
    elif target.mode is Mode.SYMBOL:
        found = _symbol(spelled, target)
    else:
        found = _styled(spelled, target.old, target.new, _camel(spelled, target, prefix))
    if ("-" in found or "." in found) and _is_identifier(use):
        found = re.sub(r"[.-]", "_", found)
    return _cut(found, len(use.pieces)) if use.pieces else found


def _is_identifier(use: Use) -> bool:
    """Whether a place cannot take a hyphen or a dot."""
    if "-" in use.spelled or "." in use.spelled:
        return False
    return not use.is_bare or use.after(3) == b".py" or (use.text.language in ("cpp", "python") and use.is_code)


def _styled(spelled: str, old: str, new: str, camel: str) -> str:
    """`new` with the separator and letter case with which `spelled` writes `old`."""
    separator = next((char for char in spelled if char in names.SEPARATORS), "_" if old.isalnum() else "")
    parts = re.split(r"[_.-]+", new) if new.isupper() or new.islower() else names.words(new)
    if spelled.isupper():
        return separator.join(parts).upper()
    if spelled.islower():
        return separator.join(parts).lower()
    if not spelled.isalnum():  # Foo_bar, or Foo_Bar
        is_titled = spelled.partition(separator)[2][:1].isupper()
        first = camel[: len(parts[0])]
        camel = separator.join([first, *(part.capitalize() if is_titled else part.lower() for part in parts[1:])])
    return (camel[0].lower() if spelled[0].islower() else camel[0].upper()) + camel[1:]


def _camel(spelled: str, target: Target, prefix: str) -> str:
    """Tfoo, as against TFoo, keeps its small letter."""
    cut = len(prefix)
    has_prefix = prefix and all(names.stem(name, prefix) != name for name in (target.old, target.new))
    if has_prefix and spelled[cut : cut + 1].islower():
        return target.camel[:cut] + target.camel[cut : cut + 1].lower() + target.camel[cut + 1 :]
    return target.camel


def _symbol(spelled: str, target: Target) -> str:
    if names.fold(target.old) == names.fold(target.new):
        return spelled  # the rename is of one spelling to another, so the others are not its business
    old, new = target.old.strip("_"), target.new.strip("_")
    core = _styled(spelled.strip("_"), "_".join(names.words(old)), new, target.camel)
    has_underscores = spelled != spelled.strip("_")
    return target.new.replace(new, core) if has_underscores else core


def _stem(use: Use, target: Target, prefix: str) -> str:
    new = names.stem(target.new, prefix)
    if use.stem and use.stem.when == "path" and use.spelled.istitle():
        return new.capitalize()
    camel = target.camel[len(names.fold(target.new)) - len(names.fold(new)) :]
    return _styled(use.spelled, names.stem(target.old, prefix), new, camel)


def _cut(label: str, count: int) -> str:
    """Share a label out among the pieces of the old one, so that each still fits its line."""
    edges = [-(-len(label) * index // count) for index in range(count + 1)]
    return CUT.join(label[left:right] for left, right in pairwise(edges))


def as_anchor(use: Use, heading: Use) -> str:
    """An anchor has its heading's word in lower case and without dots, unless it is an id that is written out."""
    return heading.replacement if use.spelled == heading.spelled != use.spelled.lower() else _slug(heading.replacement)


def _slug(word: str) -> str:
    return word.lower().replace(".", "")
