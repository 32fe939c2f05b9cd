"""One name's uses, each with its verdict and its replacement. Every codemod, and `refs`, starts here."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from ptorefactor.base import globs, names
from ptorefactor.base.errors import Refusal
from ptorefactor.base.findings import Undecided
from ptorefactor.inventory.core import Inventory
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.base import Lines, excerpt
from ptorefactor.usages import misspellings, pointers, recall, spell, table
from ptorefactor.usages.corpus import Corpus, Text
from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Fit, Ground, Mode, Target, Use, Verdict
from ptorefactor.usages.scan import Scan


class Choices(Struct, kw_only=True):
    """What the user has settled. A pattern is a token, with `*` for any text, and optionally `@` and a path glob."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    spellings: Mapping[str, str] = {}
    allow_existing: bool = False


def corpus_of(inventory: Inventory, only: Iterable[str] | None = None) -> Corpus:
    return Corpus(inventory.snapshot, inventory.rules.rename.exclude, only)


def needles(inventory: Inventory, targets: list[Target]) -> list[bytes]:
    """What the search for some names will ask of the corpus."""
    prefix = inventory.rules.names.prefix
    found = [each.needle(prefix) for target in targets for each in (target, target.reversed()) if each.old]
    found += [b"##" for target in targets if target.mode in (Mode.SYMBOL, Mode.EXACT)]
    return [*found, *(half for target in targets for half in misspellings.halves(target))]


def find(inventory: Inventory, target: Target) -> Scan:
    """The decided uses of one name, with nothing chosen."""
    return find_all(inventory, corpus_of(inventory), [target], Choices())[0]


def find_all(
    inventory: Inventory, corpus: Corpus, targets: list[Target], choices: Choices, records: Sequence[Record] = ()
) -> list[Scan]:
    """`records`, one for each target, are the renames that are being taken back."""
    corpus.expect(needles(inventory, targets))
    renamed = [names.fold(target.old) for target in targets]
    cases = []
    for index, target in enumerate(targets):
        scan = Scan(inventory, corpus, target, inventory.known_names())
        _refuse_oversized(scan)
        if not records:
            scan.uses += misspellings.find(scan)
        evidence = prepared(scan, inventory, choices.spellings, renamed)
        if records:
            recall.recall(records[index], scan.uses)
        elif target.mode is Mode.SYMBOL and target.new and not choices.allow_existing:
            evidence.taken = _identifiers(Scan(inventory, corpus, target.reversed(), ())) - {target.old}
        table.decide(evidence)
        cases.append(evidence)
    if choices.include or choices.exclude:
        _choose([use for evidence in cases for use in evidence.scan.uses], choices)
        for evidence in cases:
            table.decide(evidence)
    return [evidence.scan for evidence in cases]


def prepared(scan: Scan, described: Inventory, spellings: Mapping[str, str], renamed: Sequence[str] = ()) -> Evidence:
    """Tie the uses to what they point at, and spell each."""
    evidence = Evidence(scan, described, renamed)
    pointers.tie(evidence)
    for use in sorted(scan.uses, key=lambda use: bool(use.leaders)) if scan.target.new else ():
        if use.leaders and use.is_anchor:
            use.replacement = spell.as_anchor(use, use.leaders[0])
        else:
            use.replacement = spellings.get(use.spelled) or spell.replacement(
                use, scan.target, described.rules.names.prefix
            )
    return evidence


def _identifiers(scan: Scan) -> set[str]:
    return {use.token for use in scan.uses if use.is_bare and use.is_code}


def _refuse_oversized(scan: Scan) -> None:
    """A short stem is in any large file by chance, so there only the whole name counts."""
    needle = scan.target.needle(scan.inventory.rules.names.prefix)
    scan.corpus.refuse_oversized(needle if len(needle) > 5 else scan.target.old.lower().encode())


def _choose(uses: list[Use], choices: Choices) -> None:
    """A pattern settles the undecided uses of each identifier that it names. If there are none, it overrules the rules.

    Only a pattern that spells the identifier out can overrule a rule that keeps it, and history needs its path too.
    """
    for verdict, patterns in (Verdict.CHANGE, choices.include), (Verdict.KEEP, choices.exclude):
        for pattern in patterns:
            token, _, path = pattern.partition("@")
            named = [use for use in uses if use.fit is not Fit.LONGER and _is_named(use, token, path)]
            if not named:
                raise Refusal(f"{pattern} names no identifier that holds the old name.")
            undecided = {use.token for use in named if use.verdict is Verdict.ASK}
            for use in named:
                may_overrule = verdict is Verdict.KEEP or (use.token == token and (path or use.ground is Ground.LIVE))
                if use.verdict is Verdict.ASK or (use.token not in undecided and may_overrule):
                    use.chosen = verdict


def _is_named(use: Use, token: str, path: str) -> bool:
    return fnmatchcase(use.token, token) and (not path or use.path == path or globs.matches(use.path, [path]))


def listed(uses: Iterable[Use], reason: str = "") -> list[Undecided]:
    """One for each identifier in each file."""
    first: dict[tuple[str, str], Undecided] = {}
    lines: dict[Text, Lines] = {}
    for use in sorted(uses, key=lambda use: use.start):
        if (use.token, use.path) not in first:
            line = lines.setdefault(use.text, Lines(use.text.data)).at(use.start)[0]
            context = excerpt(use.text.data, use.start, 100)
            first[use.token, use.path] = Undecided(use.token, use.path, line, reason or use.reason, context)
    return [first[key] for key in sorted(first)]


def undecided(scans: list[Scan]) -> list[Undecided]:
    found = listed(use for scan in scans for use in scan.uses if use.verdict is Verdict.ASK)
    for scan in scans:
        old = scan.target.old
        for path in scan.corpus.in_utf16(old.lower().encode()):
            found.append(Undecided(old, path, 1, "the file is UTF-16, which is never edited; save it as UTF-8"))
    return found
