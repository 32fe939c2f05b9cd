"""The first half of the table: what one place shows by itself. A use that no rule here takes goes on to its symbol."""

import re

from ptorefactor.usages.evidence import Evidence
from ptorefactor.usages.model import Fit, Ground, Mode, Use, Verdict
from ptorefactor.usages.rule import ALL, ASK, CHANGE, KEEP, LIVE, NAMES, RETIRED, Rules
from ptorefactor.usages.scopes import scope_of

RULES: Rules[Use] = Rules()
rule = RULES.rule
_URL = re.compile(rb"https?://[^\s<>()\"'`]*\Z")
_PREFIX_TEST = re.compile(rb"""(?:startswith|starts_with|replace)\(\(?["']\Z""")


@rule(KEEP, ALL, "it is in base64 or a hash")
def encoded(use: Use, _: Evidence) -> bool:
    return use.ground is Ground.ENCODED


@rule(None, LIVE, "you chose it with --include or --exclude")
def chosen(use: Use, _: Evidence) -> Verdict | None:
    return use.chosen


@rule(KEEP, ALL, "it is in a record of history")
def history(use: Use, _: Evidence) -> bool:
    return use.ground is Ground.HISTORY


@rule(None, ALL, "the ledger records what the rename did with it")
def recorded(use: Use, _: Evidence) -> Verdict | None:
    return use.recorded


@rule(KEEP, ALL, "it lies inside a word")
def inside_word(use: Use, _: Evidence) -> bool:
    return use.fit is Fit.INSIDE


@rule(KEEP, ALL, "it is part of a longer name")
def longer_name(use: Use, _: Evidence) -> bool:
    return use.fit is Fit.LONGER


@rule(KEEP, ALL, "it is the name of a path that the rules exclude")
def excluded(use: Use, evidence: Evidence) -> object:
    return use.is_name and evidence.scan.corpus.is_excluded(use.path)


@rule(KEEP, RETIRED, "it is the name of a path, and a migration moves none")
def own_path(use: Use, _: Evidence) -> bool:
    return use.is_name


@rule(None, ALL, "it goes with the path, page or heading that it names")
def follows(use: Use, _: Evidence) -> Verdict | None:
    verdicts = {leader.verdict for leader in use.leaders}
    return verdicts.pop() if len(verdicts) == 1 else None


@rule(KEEP, ALL, "it is in a namespace that the rules call outside")
def outside(use: Use, evidence: Evidence) -> bool:
    return scope_of(use) in evidence.rules.rename.outside


@rule(KEEP, (*NAMES, Mode.EXACT, *RETIRED), "it comes from another Python package")
def other_package(use: Use, evidence: Evidence) -> bool:
    return evidence.scopes.is_foreign(use)


@rule(ASK, (Mode.SYMBOL,), "it comes from a Python package whose source is not here")
def unknown_package(use: Use, evidence: Evidence) -> bool:
    return evidence.scopes.is_foreign(use)


@rule(KEEP, (Mode.EXACT,), "it is spelled otherwise, and names match to the letter")
def other_spelling(use: Use, evidence: Evidence) -> bool:
    return use.spelled != evidence.target.old and use.fit is not Fit.PASTED


@rule(KEEP, (Mode.CASE,), "it is not the spelling to correct, or is a helper in code that has the right one")
def other_case(use: Use, evidence: Evidence) -> bool:
    if use.spelled != evidence.target.old or not (use.is_bare or use.token.startswith(f"{use.spelled}_")):
        return True
    is_cpp = use.text.language == "cpp" or use.after(2) == b".h" or use.path.endswith((".h", ".hpp"))
    return is_cpp and (evidence.target.new in evidence.described.known_names() or not use.is_code)


@rule(KEEP, NAMES, "it is the namesake in another namespace")
def namesake(use: Use, evidence: Evidence) -> bool:
    wanted = evidence.target.namespace
    return wanted is not None and evidence.namesakes.meant(use) not in (wanted, None)


@rule(ASK, NAMES, "this file speaks of both instructions of that name")
def two_meanings(use: Use, evidence: Evidence) -> bool:
    return evidence.target.namespace is not None and use.fit is Fit.WORDS and evidence.namesakes.meant(use) is None


@rule(ASK, LIVE, "it is in a URL, which changes only when the other site does")
def url(use: Use, _: Evidence) -> object:
    return use.fit is Fit.WORDS and b"://" in use.before() and _URL.search(use.before())


@rule(ASK, LIVE, "it is in an anchor whose heading cannot be found")
def lost_anchor(use: Use, _: Evidence) -> bool:
    return use.fit is Fit.WORDS and use.is_anchor


@rule(ASK, NAMES, "it stands for a family of instructions")
def wildcard(use: Use, evidence: Evidence) -> object:
    if not evidence.scan.family or evidence.renames_family or not (use.is_bare and use.is_strong):
        return False
    is_starred = use.text.language == "prose" and re.match(rb"\\?\*(?!\*)", use.after(3)) and use.before(1) != b"*"
    return is_starred or _PREFIX_TEST.search(use.before(20))


@rule(ASK, NAMES, "a path beside it has the same name with underscores")
def twin_path(use: Use, evidence: Evidence) -> bool:
    return use.spelled in evidence.twin_spellings


@rule(KEEP, RETIRED, "the new name is spelled the same here")
def same_spelling(use: Use, _: Evidence) -> bool:
    return use.replacement == use.spelled


@rule(CHANGE, RETIRED, "it is qualified by a namespace or enum of the rules, or is in an include of their headers")
def qualified(use: Use, evidence: Evidence) -> bool:
    return evidence.public.is_qualified(use) or evidence.public.is_include(use)


@rule(KEEP, RETIRED, "it is a member of something else")
def other_owner(use: Use, evidence: Evidence) -> bool:
    return evidence.public.is_member(use)


@rule(ASK, RETIRED, "this repository has something of its own with that name")
def own_name(use: Use, evidence: Evidence) -> bool:
    return evidence.public.is_shadowed(use)


@rule(CHANGE, RETIRED, "it is the name itself, or stands in a form that the rules declare")
def public(use: Use, evidence: Evidence) -> bool:
    if use.fit is Fit.WORDS and evidence.public.is_spelling(use):
        return evidence.is_in_form(use) or evidence.is_entry(use) or evidence.public.is_unmistakable(use)
    return False


@rule(CHANGE, RETIRED, "the rename changed this identifier, in this repository")
def renamed_with_it(use: Use, evidence: Evidence) -> bool:
    return evidence.public.was_renamed(use)


@rule(KEEP, RETIRED, "it is not one of the old name's spellings")
def not_public(use: Use, _: Evidence) -> bool:
    return True
