"""One name's occurrences, each with its verdict and its replacement. Every codemod, and `refs`, starts here."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from ptorefactor.base import globs
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Undecided
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.base import decode, line_and_column, line_at
from ptorefactor.usages import decide, follow, misspellings, recall, rewrite
from ptorefactor.usages.corpus import Corpus
from ptorefactor.usages.occurrences import Occurrence, Scanner, Target


class Choices(Struct, kw_only=True):
    """What the user has settled. A pattern is a token, with `*` for any text, and optionally `@` and a path glob."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    spellings: Mapping[str, str] = {}


class Match(Struct):
    scanner: Scanner
    found: list[Occurrence]


def corpus_of(inventory: Inventory, only: list[str] | None = None) -> Corpus:
    return Corpus(inventory.snapshot, inventory.rules.rename.exclude, only)


def scan(inventory: Inventory, corpus: Corpus, target: Target, known: set[str]) -> Match:
    scanner = Scanner(corpus, inventory.rules, known, target)
    return Match(scanner, decide.without_history(inventory, corpus, scanner.scan()))


def match(
    inventory: Inventory, corpus: Corpus, targets: list[Target], choices: Choices, records: Sequence[Record] = ()
) -> list[Match]:
    """`records`, one for each target, are the renames that are being taken back."""
    matches, prefix = [], inventory.rules.names.prefix
    settled: set[Occurrence] = set()
    for index, target in enumerate(targets):
        needle = target.needle(prefix)
        corpus.expect(
            [needle, *misspellings.halves(target), *([target.reversed().needle(prefix)] if target.new else [])]
        )
        each = scan(inventory, corpus, target, inventory.known_names())
        corpus.refuse_oversized(needle if len(needle) > 5 else target.old.lower().encode())
        decide.decide(inventory, each.scanner, each.found)
        if not records:
            _add_misspellings(each)
        for use in each.found if target.new else ():
            use.replacement = choices.spellings.get(use.spelled) or rewrite.replacement(use, target, prefix)
        if records:
            settled.update(recall.recall(records[index], each.found))
        matches.append(each)
    everything = [use for each in matches for use in each.found]
    excluded = _choose(everything, choices)
    for each in matches:
        follow.follow_paths(
            corpus, [use for use in each.found if use not in settled or use.text.kind == "name"], excluded
        )
    unsettled = [use for use in everything if use not in settled]
    if any(use.shape == "anchor" for use in unsettled):
        for use in everything:
            use.replacement = use.replacement or f"x{use.spelled}"  # `refs` asks only what would change
        follow.follow_anchors(corpus, unsettled, rewrite.Rewrite(everything).data)
    return matches


def _add_misspellings(each: Match) -> None:
    taken = {(use.text, use.start) for use in each.found if use.shape != "inside"}
    for use in misspellings.find(each.scanner):
        if (use.text, use.start) not in taken:
            use.settle("undecided", f"it looks like a misspelling of {each.scanner.target.old}")
            each.found.append(use)


def _choose(found: list[Occurrence], choices: Choices) -> set[Occurrence]:
    """A pattern settles the undecided occurrences that it names. If there are none, it overrules the decided ones."""
    excluded = set()
    for verdict, patterns in ("change", choices.include), ("keep", choices.exclude):
        for pattern in patterns:
            token, _, path = pattern.partition("@")
            named = [
                use
                for use in found
                if use.shape != "longer"
                and fnmatchcase(use.token, token)
                and (not path or use.text.path == path or globs.matches(use.text.path, [path]))
            ]
            if not named:
                raise Refusal(f"{pattern} names no identifier that holds the old name.")
            open_tokens = {use.token for use in named if use.verdict == "undecided"}
            for use in named:
                if use.verdict == "undecided" or (
                    use.token not in open_tokens and (use.shape != "inside" or use.token == token)
                ):
                    use.settle(verdict)
                    excluded |= {use} if verdict == "keep" else set()
    return excluded


def undecided(matches: list[Match], corpus: Corpus) -> list[Undecided]:
    """One for each token in each file."""
    first: dict[tuple[str, str], Undecided] = {}
    for each in matches:
        for use in sorted(each.found, key=lambda use: use.start):
            if use.verdict == "undecided" and (use.token, use.text.path) not in first:
                line, context = (
                    line_and_column(use.text.data, use.start)[0],
                    decode(line_at(use.text.data, use.start)).strip(),
                )
                first[use.token, use.text.path] = Undecided(use.token, use.text.path, line, use.reason, context[:200])
        old = each.scanner.target.old
        for path in corpus.in_utf16(old.lower().encode()):
            first[old, path] = Undecided(old, path, 1, "the file is UTF-16, which is never edited; save it as UTF-8")
    return [first[key] for key in sorted(first)]
