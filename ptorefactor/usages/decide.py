"""Says of each occurrence whether it changes, stays, or is undecided."""

import posixpath
import re
from collections.abc import Callable

from ptorefactor.base import names
from ptorefactor.base.paths import lineage
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax.cpp import lexer
from ptorefactor.usages import foreign, namesakes
from ptorefactor.usages.corpus import Corpus
from ptorefactor.usages.evidence import Evidence, is_strong
from ptorefactor.usages.occurrences import Occurrence, Scanner

Verdict = tuple[str, str]
CHANGE, KEEP = ("change", ""), ("keep", "")
_LONGEST_ACCIDENT = 6  # letters of a name that might also be an ordinary word


def _undecided(reason: str) -> Verdict:
    return "undecided", reason


def decide(inventory: Inventory, scanner: Scanner, found: list[Occurrence]) -> None:
    target = scanner.target
    if target.mode in ("symbol", "exact"):
        _whole_names(inventory, scanner, found)
    else:
        evidence = Evidence(inventory, scanner, found)
        _Judge(inventory, scanner, evidence).judge()
        _leave_twins(found)
        foreign.keep_foreign(inventory, evidence, found)
        if target.namespace is not None:
            namesakes.keep_namesakes(inventory, target, found)
        if target.mode == "case":
            _only_miscased(inventory, scanner, found)


def without_history(inventory: Inventory, corpus: Corpus, found: list[Occurrence]) -> list[Occurrence]:
    """Leave out the places where the documentation gives a name as the old one."""
    holding = {
        each.text.path for each in found if each.is_bare and each.spelled.isupper() and each.text.kind == "content"
    }
    spec = inventory.rules.rename.legacy
    mentions = legacy.mentions_in(
        inventory, corpus.among(sorted(holding), spec.headers + spec.sentences) if spec else []
    )
    history = {(path, mention.old.start) for path, each in mentions.items() for mention in each}
    return [each for each in found if each.text.kind != "content" or (each.text.path, each.start) not in history]


def _leave_twins(found: list[Occurrence]) -> None:
    """Where tfoo_bar and tfoobar lie side by side, one new name cannot serve both. The irregular one waits."""
    named = [each for each in found if each.text.kind == "name" and each.verdict == "change"]
    regular = {(posixpath.dirname(each.text.path), names.fold(each.text.path)) for each in named if "_" in each.spelled}
    twins = {
        each.spelled
        for each in named
        if each.spelled.isalnum() and (posixpath.dirname(each.text.path), names.fold(each.text.path)) in regular
    }
    for each in found if twins else ():
        if each.spelled in twins and each.verdict == "change":
            each.settle(*_undecided("a path beside it has the same name with underscores"))


def _whole_names(inventory: Inventory, scanner: Scanner, found: list[Occurrence]) -> None:
    """A name that is also a plain word changes only on a surface, or where the rules say that such names stand."""
    old, spec = scanner.target.old, inventory.rules.rename
    is_word = scanner.target.mode == "exact" and old.isalpha() and old.islower()
    for each in found:
        line = f"{each.text.path}:".encode() + each.before()
        sure = not is_word or any(entry.start == each.start for entry in inventory.entries_of(each.text.path))
        if sure or any(re.search(rb"(?:%b)\Z" % context.encode(), line) for context in spec.contexts):
            each.settle(*CHANGE)
        else:
            each.settle(*_undecided("it may be the ordinary word"))


def _only_miscased(inventory: Inventory, scanner: Scanner, found: list[Occurrence]) -> None:
    """Correct one spelling. Where code already has the right one, a CamelCase name in code is a helper, and stays."""
    target = scanner.target
    declared = any(entry.name == target.new for entry in inventory.instructions().values())
    for each in found:
        is_code = each.text.path.endswith(lexer.SUFFIXES) or re.match(rb"\.h", each.after())
        is_name = each.token == each.spelled or each.token.startswith(f"{each.spelled}_")
        if each.spelled != target.old or not is_name or (is_code and (declared or not each.text.is_code(each.start))):
            each.settle(*KEEP)


class _Judge:
    """An identifier gets one verdict for all its uses, so the build stays whole. The bare name is judged in context."""

    def __init__(self, inventory: Inventory, scanner: Scanner, evidence: Evidence) -> None:
        self.inventory = inventory
        self.scanner = scanner
        self.evidence = evidence
        self.review = {names.fold(shape.replace("{name}", scanner.name)) for shape in inventory.rules.rename.review}
        self.rules: dict[str, Callable[[list[Occurrence]], Verdict]] = {
            "clean": self._compound,
            "glued": self._glued,
            "stem": self._stem,
            "pasted": lambda _: CHANGE,
            "split": lambda _: CHANGE,
            "parted": lambda _: _undecided("with the word after it, it spells another instruction"),
        }

    def judge(self) -> None:
        for token, uses in self.evidence.by_token.items():
            for shape, rule in self.rules.items():
                group = [each for each in uses if each.shape == shape]
                if group and shape == "clean" and token == group[0].spelled:
                    self._bare(group)
                elif group and group[0].stem and group[0].stem.when == "path":
                    for each in group:
                        each.settle(*self._path_stem(each))
                elif group:
                    verdict = rule(group)
                    for each in group:
                        each.settle(*verdict)

    def _compound(self, uses: list[Occurrence]) -> Verdict:
        evidence, first = self.evidence, uses[0]
        paths = {each.text.path for each in uses}
        if names.fold(first.token) in self.review:
            return _undecided("it is a public name of its own")
        if any(map(evidence.is_own, paths)) and not self._serves_family(uses):
            return CHANGE
        if first.text.data[first.end : first.end + 1].isalpha() and any(map(evidence.is_kin, paths)):
            return _undecided("it serves longer instructions whose names begin with this one")
        if (
            is_strong(first)
            or any(map(evidence.is_tied, paths))
            or all(evidence.lists_instructions(each.text) for each in uses)
        ):
            return CHANGE
        return _undecided("nothing ties it to the instruction")

    def _serves_family(self, uses: list[Occurrence]) -> bool:
        """Our own files may include a family's helper, which is then named in a path that is not ours."""
        named = [each.text.path for each in uses if each.text.kind == "name"]
        return bool(named) and all(map(self.evidence.is_kin, named))

    def _glued(self, uses: list[Occurrence]) -> Verdict:
        evidence, first = self.evidence, uses[0]
        if not any(evidence.is_own(each.text.path) for each in uses):
            is_near = is_strong(first) and all(evidence.is_tied(each.text.path) for each in uses)
            return _undecided("it is glued to other letters") if is_near else KEEP
        glue = re.match(rb"[a-z]+|[A-Z]+", first.text.data[first.end : first.end + 3])
        if glue and len(glue[0]) == 1:
            return _undecided("it is glued to one more letter, and may be a misspelling")
        programs = {each.text.path for each in uses if each.text.language in ("cpp", "python")}
        if all(map(evidence.is_tied, programs)) and not self._serves_family(uses):
            return CHANGE
        return _undecided("it is glued to other letters, and unrelated files use it too")

    def _stem(self, uses: list[Occurrence]) -> Verdict:
        evidence, token = self.evidence, uses[0].token
        when = uses[0].stem.when if uses[0].stem else "always"
        code = [each for each in uses if each.text.language == "cpp" and each.text.is_code(each.start)]
        if when == "always" or token in self.scanner.pasted:
            return CHANGE
        if when == "private":
            homes = [each.text.path for each in code if re.search(rb"(?<!enum )\b(?:struct|class)\s+\Z", each.before())]
            return CHANGE if any(path in evidence.using or evidence.is_own(path) for path in homes) else KEEP
        owners = {self._function_around(each) for each in code} - {""}
        if owners == {self.scanner.name}:
            return CHANGE
        return _undecided("other instructions use it too") if self.scanner.name in owners else KEEP

    def _path_stem(self, use: Occurrence) -> Verdict:
        """A stem alone is usually a plain word. It is ours as the name of a folder of uses, and of the files there."""
        if use.text.kind == "name":
            folders = [
                each
                for each in lineage(use.text.path)
                if names.fold(posixpath.basename(each)) == names.fold(use.spelled)
            ]
            return (
                CHANGE if folders and any(each.startswith(f"{folders[0]}/") for each in self.evidence.naming) else KEEP
            )
        if not use.is_bare or use.before(1) not in (b'"', b"'") or use.after(1) != use.before(1):
            return KEEP
        return CHANGE if len(use.spelled) > _LONGEST_ACCIDENT else _undecided("it may name the instruction's folder")

    def _function_around(self, use: Occurrence) -> str:
        """The instruction whose implementation holds a use, or "" if the use is in none."""
        suffix = self.evidence.suffix.encode()
        if self.evidence.is_own(use.text.path):
            return self.scanner.name
        if not suffix or suffix not in use.text.code:
            return ""
        heads = re.findall(rb"(\w+)%b\s*\(" % suffix, use.text.code[: use.start])
        return names.fold(heads[-1].decode()) if heads else ""

    def _bare(self, uses: list[Occurrence]) -> None:
        if is_strong(uses[0]):
            for each in uses:
                each.settle(
                    *(_undecided("it stands for a family of instructions") if self._is_wildcard(each) else CHANGE)
                )
            return
        sure = {each.text.path for each in uses if self._is_technical(each)}
        # Where unrelated prose has the word, it is an ordinary one, and proves nothing in any prose but our own.
        is_word = any(
            each.text.path not in sure and not self.evidence.is_tied(each.text.path)
            for each in uses
            if not each.text.is_code(each.start)
        )
        for each in uses:
            each.settle(*self._weak(each, is_word, each.text.path in sure))

    def _is_wildcard(self, use: Occurrence) -> bool:
        if not self.scanner.family:
            return False
        before, after = use.before(40), use.after(3)
        starred = re.match(rb"\\?\*(?!\*)", after) and not before.endswith(b"*") and use.text.language == "prose"
        return bool(starred or re.search(rb"""(?:startswith|starts_with|replace)\(\(?["']\Z""", before))

    def _is_technical(self, use: Occurrence) -> bool:
        """Whether a lower-case name stands where only a name would."""
        if use.text.kind != "content":
            return False
        before, after = use.before(40), use.after(8)
        if (
            self.evidence.is_qualified(use)
            or re.search(rb"(?:\s-t|--test\w*)[ =]\Z", before)
            or re.match(rb"\s+%\w", after)
        ):
            return True
        is_distinctive = use.spelled.islower() and (len(use.spelled) > _LONGEST_ACCIDENT or not use.spelled.isalpha())
        if not use.text.is_code(use.start) and (is_distinctive or self.evidence.is_among_others(use)):
            return True
        is_quoted = before[-1:] in (b"`", b'"', b"'", b"/", b"[", b"=") or after[:1] in (b"`", b"/")
        is_listed = not before.strip(b" \t#") and not after.strip()
        return (is_quoted or is_listed or use.text.language == "cmake") and (
            self.evidence.is_tied(use.text.path) or self.evidence.lists_instructions(use.text)
        )

    def _weak(self, use: Occurrence, is_word: bool, file_is_sure: bool) -> Verdict:
        if self.evidence.is_own(use.text.path) or self._is_technical(use):
            return CHANGE
        if use.text.is_code(use.start):
            return KEEP  # a variable
        if use.text.kind == "content" and not is_word and (file_is_sure or self.evidence.is_tied(use.text.path)):
            return CHANGE
        if use.text.kind == "content" and any(
            each.start == use.start for each in self.inventory.entries_of(use.text.path)
        ):
            return CHANGE
        return _undecided("it may be an ordinary word")
