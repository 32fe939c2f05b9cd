"""rename and revert."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import suggest
from ptorefactor.codemods import verify
from ptorefactor.codemods.rename import legacy_table
from ptorefactor.inventory.core import Inventory
from ptorefactor.state import baseline, ledger
from ptorefactor.state.baseline import Known
from ptorefactor.state.ledger import Ledger, Record
from ptorefactor.tree.draft import Draft
from ptorefactor.usages import matcher, public, recall, targets, untracked
from ptorefactor.usages.corpus import Corpus
from ptorefactor.usages.matcher import Choices, Match
from ptorefactor.usages.occurrences import Target
from ptorefactor.usages.options import Options
from ptorefactor.usages.rewrite import Rewrite
from ptorefactor.write.plan import Plan


class _Result(Struct):
    matches: list[Match]
    rewrite: Rewrite
    renamed: Inventory  # the tree with only the names changed
    taken: list[str]  # the files that have a new name
    chronicles: list[str]  # the files that may speak of legacy names


def rename(inventory: Inventory, pairs: Sequence[tuple[str, str]], options: Options) -> Plan:
    if (records := _undone_by(inventory.ledger, pairs, options.symbol)) and not options.camel:
        return _revert(inventory, records, options)
    wanted = targets.pairs(inventory, pairs, options.symbol, options.all_namespaces)
    corpus = matcher.corpus_of(inventory)
    spellings = targets.choose_camel(inventory, wanted, options.camel)
    choices = Choices(include=options.include, exclude=options.exclude, spellings=spellings)
    result = _respell(inventory, corpus, wanted, choices, [])
    records = [_record(inventory, result, each) for each in result.matches]
    contents, records[0].hunks = legacy_table.update(result.renamed, result.chronicles, wanted, add_rows=True)
    command = "rename " + " ".join(f"{old} {new}" for old, new in pairs)
    return _plan(command, inventory, corpus, result, contents, inventory.ledger.adding(records))


def revert(inventory: Inventory, name: str | None, options: Options) -> Plan:
    renames = inventory.ledger.renames
    if not renames:
        raise Refusal("the ledger records no rename. For one that was made by hand, run `ptorefactor rename NEW OLD`.")
    wanted = (name or "").rpartition("::")[2].upper()
    named = [each for each in renames if wanted == each.new.upper()] or [
        each for each in renames if wanted == each.old.upper()
    ]
    if name and not named:
        raise Refusal(f"the ledger records no rename to or from {name}.{suggest(name, [each.new for each in renames])}")
    last = (named or renames)[-1]
    step = inventory.ledger.step_of(last)
    chosen = [last] if name else step
    # Pairs that handed names on to each other, as in a swap, can only go back together.
    while more := [
        each
        for each in step
        if each not in chosen and any(each.new == one.old or each.old == one.new for one in chosen)
    ]:
        chosen += more
    return _revert(inventory, chosen, options)


def _undone_by(book: Ledger, pairs: Sequence[tuple[str, str]], symbol: bool) -> list[Record]:
    """The records that the pairs exactly reverse, if all do."""
    latest = {each.new: each for each in book.records if each.new and each.symbol == symbol}
    found = [latest.get(old.rpartition("::")[2]) for old, _ in pairs]
    records = [
        each
        for each, (_, new) in zip(found, pairs, strict=True)
        if each and each.old == new and not book.superseding(each)
    ]
    return records if len(records) == len(pairs) else []


def _revert(inventory: Inventory, records: list[Record], options: Options) -> Plan:
    wanted = [_reversed(inventory, each) for each in records]
    targets.require_free(
        inventory, [each for each in wanted if each.mode != "case"], [each.namespace for each in records]
    )
    targets.choose_camel(inventory, wanted, {})
    hunks = [hunk for each in records for hunk in each.hunks]
    restored = inventory.of(legacy_table.restore(inventory.snapshot, hunks)) if hunks else inventory
    corpus = matcher.corpus_of(restored)
    result = _respell(restored, corpus, wanted, Choices(include=options.include, exclude=options.exclude), records)
    contents, _ = legacy_table.update(result.renamed, result.chronicles, wanted, add_rows=False)
    command = "revert " + " ".join(each.new for each in records)
    plan = _plan(
        command,
        inventory,
        corpus,
        result,
        contents,
        inventory.ledger.dropping(records),
    )
    plan.undecided = [each for each in plan.undecided if not any(each.token in record.tokens for record in records)]
    return plan


def _reversed(inventory: Inventory, record: Record) -> Target:
    if later := inventory.ledger.superseding(record):
        fate = f"renamed to {later.new}. Revert {later.new} first" if later.new else "removed"
        raise Refusal(f"{record.new} has since been {fate}.")
    target = targets.find(inventory, record.new, record.symbol, all_namespaces=True)
    target.old, target.new = record.new, record.old
    if target.mode == "name" and record.old.upper() == record.new.upper():
        target.mode = "case"
    return target


def _respell(
    inventory: Inventory, corpus: Corpus, wanted: list[Target], choices: Choices, records: list[Record]
) -> _Result:
    snapshot = inventory.snapshot
    matches = matcher.match(inventory, corpus, wanted, choices, records)
    rewrite = Rewrite([use for each in matches for use in each.found])
    for each in matches:
        if not any(use.verdict == "change" for use in each.found):
            raise Refusal(
                f"{each.scanner.target.old} is written nowhere in the repository, or nowhere that may change."
            )
        verify.pasting(each.scanner)
        verify.readable(inventory, corpus, each.scanner.target)
    known = inventory.known_names()
    taken = [use for each in wanted for use in matcher.scan(inventory, corpus, each.reversed(), known).found]
    # What a revert brings back stood beside those names before.
    restoring = {old for each in records for old in each.beside}
    verify.identifiers(
        snapshot,
        rewrite,
        [use for use in taken if use.token not in restoring and all(each.mode != "case" for each in wanted)],
    )
    moves = rewrite.moves(snapshot)
    verify.paths(snapshot, moves)
    draft = rewrite.draft(snapshot)
    verify.symlinks(snapshot, draft, moves)
    renamed = inventory.of(draft)
    touched = {text.path: text.path for text in rewrite.by_text if text.kind != "name"} | moves
    changed = {use.spelled for uses in rewrite.by_text.values() for use in uses} | {each.old for each in wanted}
    left = {use.spelled for each in matches for use in each.found if use.reason} - changed
    stayed = {
        use.text.path: rewrite.path(use.text.path)
        for each in matches
        for use in each.found
        if use.shape == "clean" and use.verdict != "change"
    }
    verify.surfaces(inventory, renamed, [each for each in wanted if each.mode != "symbol"], stayed | touched, left)
    present = {each for use in taken for each in snapshot.under(use.text.path)[:1] or [use.text.path]}
    chronicles = [moves.get(path, path) for path in legacy_table.files_of(inventory, corpus)]
    return _Result(
        matches, rewrite, renamed, sorted({moves.get(path, path) for path in {*present, *touched}}), chronicles
    )


def _record(inventory: Inventory, result: _Result, match: Match) -> Record:
    target, rewrite = match.scanner.target, result.rewrite
    record = Record(inventory.ledger.next_step, target.old, target.new, target.namespace or "", target.mode == "symbol")
    renamed = {each.scanner.target.old: each.scanner.target.new for each in result.matches}
    known = {renamed.get(name, name) for name in inventory.known_names()} | (
        {target.old} if target.namespace else set()
    )
    definers = [text.path for text in match.scanner.definers]
    corpus = matcher.corpus_of(result.renamed, sorted({*result.taken, *map(rewrite.path, definers)}))
    after = matcher.scan(result.renamed, corpus, target.reversed(), known)
    recall.remember(record, after.found, rewrite.old_spellings(set(match.found)))
    kept = [use for use in match.found if use.verdict != "change" and use.shape not in ("inside", "longer", "misspelt")]
    changed = {use.token for use in match.found if use.verdict == "change"}
    record.beside = sorted({use.token for use in kept} & changed)
    if target.mode != "symbol" and target.namespace is None:
        stayed = sorted({rewrite.path(use.text.path) for use in kept if use.text.kind == "content"})
        using = public.uses(result.renamed, stayed, public.vocabulary(result.renamed, {target.old: target.new}))
        named = [use for use in kept if use.text.kind == "name" and use.shape == "clean"]
        record.left = sorted({*using, *(rewrite.path(use.text.path) for use in named)})
    return record


def _plan(
    command: str,
    inventory: Inventory,
    corpus: Corpus,
    result: _Result,
    contents: Mapping[str, bytes],
    book: Mapping[str, bytes | None],
) -> Plan:
    recorded = inventory.of(Draft(result.renamed.snapshot, {**contents, **book}))
    changes = Draft(recorded.snapshot, _baseline(inventory, recorded, result)).changes()
    undecided = matcher.undecided(result.matches, corpus)
    for each in undecided:
        each.path = result.rewrite.path(each.path)
    uses = Counter(
        (use.spelled, use.replacement) for found in result.rewrite.by_text.values() for use in found if not use.pieces
    )
    spellings = {old: new for (old, new), _ in reversed(uses.most_common())}
    left = untracked.holding(inventory.snapshot, [each.scanner.target.old for each in result.matches])
    folders = result.rewrite.folders(inventory.snapshot)
    return Plan(command, changes, undecided, spellings, untracked=list(map(result.rewrite.path, left)), folders=folders)


def _baseline(before: Inventory, after: Inventory, result: _Result) -> dict[str, bytes]:
    """An accepted finding is traced through the ledger, so that two branches need not both edit the baseline.

    Only the entries that the new ledger would lose are rewritten, as in a swap or a revert.
    """
    accepted = baseline.read(before.snapshot, before.facts.cache)
    if not accepted:
        return {}
    pairs = {each.scanner.target.old: each.scanner.target.new for each in result.matches}
    follow = ledger.translator(pairs, before.known_names())
    was, now = before.original(), after.ledger.original([*before.known_names(), *pairs.values()])

    def traced(entry: Known) -> Known:
        if all(was(text) == now(text) for text in (entry.path, entry.subject, entry.detail, *entry.members)):
            return entry
        detail = entry.detail if follow(entry.detail) == entry.detail.lower() else ""
        path, members = result.rewrite.path(entry.path), sorted(map(follow, entry.members))
        return replace(entry, path=path, subject=follow(entry.subject), members=members, detail=detail)

    rewritten = list(map(traced, accepted))
    return {baseline.PATH: baseline.dump(rewritten)} if rewritten != accepted else {}
