"""Tries each candidate surface, and picks the one that says which names exist and those that repeat them."""

import re
from collections import Counter
from functools import partial
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from ptorefactor.base import cores, names
from ptorefactor.base.errors import Refusal
from ptorefactor.drafting import shapes
from ptorefactor.inventory.core import Entry, Inventory
from ptorefactor.rules.schema import Loaded, Names, Rules, Surface
from ptorefactor.syntax.base import Lines
from ptorefactor.tree.cache import Cache
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages.corpus import Corpus, language_of

NEARLY_ALL = 0.7  # of the names, for a surface to get a relation
WORTH_SHOWING = 0.25
MOSTLY_NAMES = 0.5  # of its entries, for it to be a surface at all
_MOST_REPEATS = 2.5  # entries for each name; more are uses
_MOST_WEAK = 8
_DERIVED = re.compile(r"(?i)(?:^|/)(?:docs?|tests?)/|generated")
_DECLARING = re.compile(r"(?:^|/)include/|\.(?:h|hpp|td|\w*def|proto)$")
_SENTINEL = re.compile(r"(?i)(?:^|_)(?:count|last|max|num)\w{0,5}$")


class Candidate(Struct):
    surface: Surface
    written: dict[str, str]  # each name, folded and without its prefix, as it is first written
    entries: int
    lines: set[tuple[str, int]]
    holdings: set[tuple[str, str]] = set()  # each file, with each of those names that it has
    coverage: float = 0  # the share of the names that it has
    purity: float = 0  # the share of its own that are names

    def score_against(self, known: set[str]) -> float:
        shared = len(known & self.written.keys())
        self.coverage, self.purity = shared / len(known), shared / len(self.written)
        return 2 * shared / (len(known) + len(self.written))


class Chosen(NamedTuple):
    prefix: str
    is_exact: bool  # two names differ only in letter case or separators
    source: Candidate
    strong: list[Candidate]
    weak: list[Candidate]


def choose(tree: Snapshot, like: list[str]) -> Chosen:
    for name in like:
        if not re.fullmatch(r"_*[A-Za-z][\w.-]*", name, re.ASCII):
            raise Refusal(f"{name!r} is not a name.")
    prefix = _prefix(like)
    corpus = Corpus(tree, [])
    corpus.expect(names.needle(names.stem(name, prefix)) for name in like)
    surfaces = [*shapes.in_texts(corpus, like, prefix), *shapes.in_paths(corpus, like, prefix)]
    tasks = [partial(_tried, tree, each, prefix) for each in {json.encode(each): each for each in surfaces}.values()]
    with cores.running(tasks, cores.for_files(len(tree.paths))) as results:
        tried = list(results)
    wanted = {_key(name, prefix) for name in like}
    found = [
        each for each in tried if wanted <= each.written.keys() and each.entries <= _MOST_REPEATS * len(each.written)
    ]
    source = _source(found, like, prefix) if found else None
    others = _distinct(source, found) if source else []
    if not source or not others:
        raise Refusal(
            f"no two places list {' and '.join(like)} in one shape. Give two or three typical names, in full."
        )
    strong = [each for each in others if each.coverage >= NEARLY_ALL]
    weak = [each for each in others if each.coverage < NEARLY_ALL][:_MOST_WEAK]
    return Chosen(prefix, not prefix and _is_exact(tree, source, strong), source, strong, weak)


def _is_exact(tree: Snapshot, source: Candidate, strong: list[Candidate]) -> bool:
    """Whether two names differ only in case or separators, and the other surfaces spell names as the source does."""
    spellings = {entry.name for entry in _entries(tree, source.surface)}
    is_spelled_alike = all(set(each.written.values()) & set(source.written.values()) for each in strong)
    return len(spellings) > len(source.written) and is_spelled_alike


def _prefix(like: list[str]) -> str:
    """What all of the names start with, up to a separator."""
    leads = [like[0][: match.end()] for match in re.finditer("_", like[0])]
    shared = [lead for lead in leads if all(name.startswith(lead) and name != lead for name in like)]
    return shared[-1] if shared and (len(like) > 1 or like[0].isupper()) else ""


def _key(name: str, prefix: str) -> str:
    return names.fold(names.stem(name, prefix))


def _entries(tree: Snapshot, surface: Surface) -> list[Entry]:
    rules = Rules(names=Names(source=["it"]), surfaces={"it": surface})
    return Inventory(tree, Loaded(rules, {}, "", [], ""), Cache(None)).entries("it")


def _tried(tree: Snapshot, surface: Surface, prefix: str) -> Candidate:
    found = Candidate(surface, {}, 0, set())
    lines: dict[str, Lines] = {}
    for entry in _entries(tree, surface):
        found.written.setdefault(_key(entry.name, prefix), entry.name)
        found.holdings.add((entry.path, _key(entry.name, prefix)))
        found.entries += 1
        if entry.start and entry.path not in lines:
            lines[entry.path] = Lines(tree.read(entry.path))
        found.lines.add((entry.path, lines[entry.path].at(entry.start)[0] if entry.start else 0))
    # A last enumerator that counts the others is no name.
    last = next(reversed(found.written), "")
    if surface.enum and last and _SENTINEL.search(found.written[last]):
        found.surface = replace(surface, ignore=[found.written.pop(last)])
    return found


def _source(found: list[Candidate], like: list[str], prefix: str) -> Candidate:
    """The code that agrees best with all the other files. Among near equals, a declaration wins."""
    # Two globs may take in one file, which must not second itself.
    by_glob = Counter(key for _, key in {(each.surface.files[0], key) for each in found for key in each.written})
    by_file = Counter(key for _, key in set().union(*(each.holdings for each in found)))
    agreed = {key for key in by_glob if by_glob[key] > 1 and by_file[key] > 1} or set(by_glob)
    scores = [each.score_against(agreed) + _authority(each, like, prefix) for each in found]
    return found[scores.index(max(scores))]


def _authority(candidate: Candidate, like: list[str], prefix: str) -> float:
    """How much a surface looks like the one from which the others follow."""
    surface, written = candidate.surface, candidate.written.values()
    path = surface.files[0]
    is_derived = surface.read == "path" or language_of(path) == "prose" or _DERIVED.search(path)
    signs = [
        (0.2, all(name.startswith(prefix) for name in written)),
        (0.15, not is_derived),
        (0.1, surface.enum or _DECLARING.search(path)),
        (0.1, set(like) <= set(written)),
        (0.05, surface.enum),
        (0.02, "*" not in path),
    ]
    return sum(weight for weight, holds in signs if holds)


def _distinct(source: Candidate, found: list[Candidate]) -> list[Candidate]:
    """The best reading of each place, in the order of their coverage."""
    known = set(source.written)

    def merit(candidate: Candidate) -> tuple[float, int, bool, int]:
        surface, score = candidate.surface, round(candidate.score_against(known), 3)
        repeats = candidate.entries / len(candidate.written)
        # Two lists in one file are two surfaces, so each part beats the whole, in which every name repeats.
        score -= 0.1 * max(repeats - 1.1, 0)
        # Among equals, the plainest wins: one whole file, a pattern that starts its line, few wildcards.
        complications = ("*" in surface.files[0]) + bool(surface.within)
        return score, -complications, surface.pattern.startswith("^"), -surface.pattern.count(r"\w+")

    kept, taken = [], set(source.lines)
    for candidate in sorted(found, key=merit, reverse=True):
        is_list = candidate.coverage >= WORTH_SHOWING and candidate.purity >= MOSTLY_NAMES
        if is_list and 4 * len(candidate.lines & taken) < len(candidate.lines):
            kept.append(candidate)
            taken |= candidate.lines
    source.score_against(known)
    return sorted(kept, key=lambda each: -each.coverage)
