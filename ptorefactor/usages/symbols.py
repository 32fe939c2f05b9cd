"""Groups uses into the symbols that change together or not at all."""

from collections import defaultdict
from collections.abc import Hashable

from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Fit, Mode, Symbol, Use

_EVERYWHERE = "everywhere"


def group(uses: list[Use], evidence: Evidence) -> list[Symbol]:
    groups: defaultdict[tuple[str, Fit, Hashable], list[Use]] = defaultdict(list)
    for use in uses:
        groups[use.token, use.fit, _reach(use, evidence)].append(use)
    files = defaultdict(set)
    for use in evidence.live:
        files[use.token].add(use.path)
    found = []
    for (token, _, _), members in groups.items():
        first = members[0]
        in_code = [] if first.is_strong else [use for use in members if use.is_code]
        is_local = bool(in_code) and all(map(evidence.scopes.is_variable, in_code))
        found.append(Symbol(members, {use.path for use in members} if first.is_bare else files[token], is_local))
    return found


def _reach(use: Use, evidence: Evidence) -> Hashable:
    """An identifier is one symbol in the whole repository. What may be a word is one in code, and each other alone."""
    if use.stem and use.stem.when == "path":
        return use
    if evidence.target.mode in (Mode.SYMBOL, Mode.EXACT):
        may_be_word = evidence.is_one_word and not use.spelled.isupper()
    else:
        may_be_word = not use.is_strong
    if not (may_be_word and use.is_bare and use.fit is Fit.WORDS):
        return _EVERYWHERE
    if not use.is_code:
        return use
    return use.text if evidence.scopes.is_variable(use) else _EVERYWHERE
