"""What rename and revert share: the tree with the names changed, verified, and the plan that leads to it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

from msgspec.structs import replace

from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import listing
from ptorefactor.codemods import verify
from ptorefactor.codemods.rename import legacy_table
from ptorefactor.inventory.core import Inventory
from ptorefactor.state import baseline, ledger
from ptorefactor.state.baseline import Known
from ptorefactor.state.ledger import Record
from ptorefactor.syntax.cpp import lexer
from ptorefactor.tree.draft import Change, Draft
from ptorefactor.tree.snapshot import Snapshot
from ptorefactor.usages import engine, untracked
from ptorefactor.usages.corpus import Corpus
from ptorefactor.usages.engine import Choices
from ptorefactor.usages.history import is_log
from ptorefactor.usages.model import Fit, Mode, Target, Verdict
from ptorefactor.usages.rewrite import Rewrite, changing
from ptorefactor.usages.scan import Scan
from ptorefactor.write.plan import Plan

# Each formatter's configuration, and the files that it lays out.
_FORMATTERS = {
    ".clang-format": lexer.SUFFIXES,
    "_clang-format": lexer.SUFFIXES,
    "ruff.toml": (".py",),
    ".ruff.toml": (".py",),
    "pyproject.toml": (".py",),
    ".cmake-format.yaml": ("CMakeLists.txt", ".cmake"),
    "rustfmt.toml": (".rs",),
    ".prettierrc": (".js", ".ts", ".md"),
}


def _formatter_note(tree: Snapshot, changes: list[Change]) -> list[str]:
    """A name of another length can move a line past the limit, or out of its alignment."""
    resized = [each.new for each in changes if each.old and each.new and len(each.before) != len(each.after)]
    found = [
        name
        for name, kinds in _FORMATTERS.items()
        if tree.is_file(name) and any(path.endswith(kinds) for path in resized)
    ]
    if "pyproject.toml" in found and not any(
        tool in tree.read("pyproject.toml") for tool in (b"[tool.ruff", b"[tool.black")
    ):
        found.remove("pyproject.toml")
    return [f"Changed lines may need formatting again: see {' and '.join(found)}."] if found else []


class Renamed:
    """`records`, one for each target, are the renames that are being taken back."""

    def __init__(
        self, before: Inventory, corpus: Corpus, targets: list[Target], choices: Choices, records: Sequence[Record] = ()
    ) -> None:
        self.before = before
        self._corpus = corpus
        corpus.expect([*engine.needles(before, targets), *legacy_table.phrases(before)])
        self.scans = engine.find_all(before, corpus, targets, choices, records)
        self.rewrite = Rewrite(use for scan in self.scans for use in changing(scan.uses))
        for scan in self.scans:
            _require_a_change(scan)
            verify.pasting(scan)
            verify.pointers(scan)
            verify.readable(before, corpus, scan.target)
        # Where the new names are written already.
        self.taken = [
            use for target in targets for use in Scan(before, corpus, target.reversed(), before.known_names()).uses
        ]
        self._verify_identifiers(targets, choices, records)
        self.moves, self._folders = self.rewrite.moves(before.snapshot), self.rewrite.folders(before.snapshot)
        verify.paths(before.snapshot, self.moves, self._folders)
        draft = self.rewrite.draft(before.snapshot)
        verify.symlinks(before.snapshot, draft, self.moves)
        self.after = before.of(draft)

    def _verify_identifiers(self, targets: list[Target], choices: Choices, records: Sequence[Record]) -> None:
        restoring = {old for record in records for old in record.beside}  # these stood side by side before
        may_collide = not choices.allow_existing and all(target.mode is not Mode.CASE for target in targets)
        taken = [use for use in self.taken if may_collide and use.token not in restoring]
        is_symbol = all(target.mode is Mode.SYMBOL for target in targets) and not records
        advice = "If the two may share a name, add --allow-existing." if is_symbol else ""
        verify.identifiers(self.before.snapshot, self.rewrite, taken, advice)

    def verifying(self) -> AbstractContextManager[None]:
        """The last and slowest of the checks. Make the plan within it, while other cores do that."""
        targets = [scan.target for scan in self.scans if scan.target.mode is not Mode.SYMBOL]
        uses = [use for scan in self.scans for use in scan.uses]
        changed = {use.spelled for use in changing(uses)} | {target.old for target in targets}
        waiting = {use.spelled for use in uses if use.verdict is Verdict.ASK} - changed
        paths = {use.path for use in uses if use.fit is Fit.WORDS or use.verdict is Verdict.CHANGE}
        touched = {path: self.moves.get(path, path) for path in paths if path in self.before.snapshot.modes}
        return verify.surfaces(self.before, self.after, targets, touched | self.moves, waiting)

    def legacy_files(self) -> list[str]:
        return [self.moves.get(path, path) for path in legacy_table.files_of(self.before, self._corpus)]

    def plan(self, command: str, contents: Mapping[str, bytes | None]) -> Plan:
        """`contents` are the other files that change, such as the ledger's."""
        recorded = self.before.of(Draft(self.after.snapshot, contents))
        changes = Draft(recorded.snapshot, self._baseline(recorded)).changes()
        undecided = [replace(each, path=self.rewrite.path(each.path)) for each in engine.undecided(self.scans)]
        left = untracked.holding(self.before.snapshot, [scan.target.old for scan in self.scans])
        moved_along = [self.rewrite.path(path) for path in left]
        spellings = self.rewrite.spellings()
        notes = [*self._notes(), *_formatter_note(self.before.snapshot, changes)]
        plan = Plan(command, changes, undecided, spellings, notes, moved_along, self._folders)
        counted = Counter((use.token, new) for use, new in self.rewrite.tokens() if use.text.kind == "content")
        plan.identifiers = [(old, new, number) for (old, new), number in counted.most_common()]
        return plan

    def _notes(self) -> list[str]:
        logs = sorted(
            {use.path for scan in self.scans for use in scan.uses if use.rule == "history" and is_log(use.path)}
        )
        return [listing("These records of history keep the old name:", logs, most=5)] if logs else []

    def _baseline(self, after: Inventory) -> dict[str, bytes]:
        """An accepted finding is traced through the ledger, so that two branches need not both edit the baseline.

        Only the entries that the new ledger would lose are rewritten, as in a swap or a revert.
        """
        accepted = baseline.read(self.before.snapshot, self.before.facts.cache)
        if not accepted:
            return {}
        pairs = {scan.target.old: scan.target.new for scan in self.scans}
        follow = ledger.translator(pairs, self.before.known_names())
        was, now = self.before.original(), after.ledger.original([*self.before.known_names(), *pairs.values()])

        def traced(entry: Known) -> Known:
            if all(was(text) == now(text) for text in (entry.path, entry.subject, entry.detail, *entry.members)):
                return entry
            detail = entry.detail if follow(entry.detail) == entry.detail.lower() else ""
            path, members = self.rewrite.path(entry.path), sorted(map(follow, entry.members))
            return replace(entry, path=path, subject=follow(entry.subject), members=members, detail=detail)

        rewritten = list(map(traced, accepted))
        return {baseline.PATH: baseline.dump(rewritten)} if rewritten != accepted else {}


def _require_a_change(scan: Scan) -> None:
    if changing(scan.uses):
        return
    if waiting := engine.undecided([scan]):
        places = (f"{each.path}:{each.line}: {each.token}: {each.reason}" for each in waiting)
        title = f"no use of {scan.target.old} is sure. Choose among these with --include:"
        raise Refusal(listing(title, places))
    raise Refusal(f"{scan.target.old} is written nowhere in the repository, or nowhere that may change.")
