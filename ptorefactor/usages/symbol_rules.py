"""The second half of the table: one verdict for all the uses of a symbol, so that the build stays whole."""

import re

from ptorefactor.base import names
from ptorefactor.usages.evidence import Evidence, is_set_off
from ptorefactor.usages.model import Fit, Mode, Symbol
from ptorefactor.usages.rule import ASK, CHANGE, IDENTIFIERS, KEEP, LIVE, NAMES, Rules

RULES: Rules[Symbol] = Rules()
rule = RULES.rule
_TYPE_HEAD = re.compile(rb"(?<!enum )\b(?:struct|class)\s+\Z")


@rule(ASK, NAMES, "it looks like a misspelling of OLD")
def misspelt(symbol: Symbol, _: Evidence) -> bool:
    return symbol.first.fit is Fit.MISSPELT


@rule(ASK, NAMES, "with the word after it, it spells another instruction")
def parted(symbol: Symbol, _: Evidence) -> bool:
    return symbol.first.fit is Fit.PARTED


@rule(ASK, NAMES, "the rules list it for review, as a public name of its own")
def review(symbol: Symbol, evidence: Evidence) -> bool:
    listed = [shape.replace("{name}", evidence.scan.name) for shape in evidence.rules.rename.review]
    return names.fold(symbol.first.token) in map(names.fold, listed)


@rule(CHANGE, NAMES, "a macro builds it from the stem, or a figure cuts it up")
def built(symbol: Symbol, evidence: Evidence) -> bool:
    use = symbol.first
    return use.fit in (Fit.PASTED, Fit.SPLIT) or (use.fit is Fit.STEM and use.token in evidence.scan.stems.pasted)


@rule(CHANGE, NAMES, "it has the stem, in a shape that the rules declare, and meets that shape's condition")
def own_stem(symbol: Symbol, evidence: Evidence) -> bool:
    use = symbol.first
    when = use.stem.when if use.stem else ""
    if when == "private":
        homes = [each.path for each in symbol.uses if _TYPE_HEAD.search(each.before()) and each.is_code]
        return any(path in evidence.callers or evidence.is_own(path) for path in homes)
    if when == "sole-user":
        return evidence.owners(symbol) == {evidence.scan.name}
    if when == "path":
        return evidence.holds_uses(use) if use.is_name else use.is_whole_string and not evidence.is_one_word
    return when == "always"


@rule(ASK, NAMES, "it has the stem, and may serve other instructions too")
def shared_stem(symbol: Symbol, evidence: Evidence) -> bool:
    when = symbol.first.stem.when if symbol.first.stem else ""
    if when == "sole-user":
        return evidence.scan.name in evidence.owners(symbol)
    return when == "path" and symbol.first.is_whole_string


@rule(KEEP, NAMES, "it has only the stem, which is another's here")
def other_stem(symbol: Symbol, _: Evidence) -> bool:
    return symbol.first.fit is Fit.STEM


@rule(
    None,
    IDENTIFIERS,
    "a macro builds the name from it; it changes if the macro can build the new one, and nothing else",
)
def pasted(symbol: Symbol, evidence: Evidence) -> object:
    use = symbol.first
    if use.fit is not Fit.PASTED:
        return None
    return CHANGE if use.stem and use.stem.when == "always" and use.replacement != evidence.target.new else ASK


@rule(KEEP, IDENTIFIERS, "it begins another word")
def other_word(symbol: Symbol, evidence: Evidence) -> bool:
    return symbol.first.fit is Fit.GLUED and evidence.is_one_word


@rule(ASK, IDENTIFIERS, "it is a longer identifier that holds the name")
def longer_identifier(symbol: Symbol, evidence: Evidence) -> bool:
    return not symbol.first.is_bare or symbol.first.spelled.startswith("_") != evidence.target.old.startswith("_")


@rule(ASK, (Mode.SYMBOL,), "it differs from the name in letter case alone, so it may be something else")
def near_twin(symbol: Symbol, evidence: Evidence) -> bool:
    spelled, old = symbol.first.spelled, evidence.target.old
    is_same_style = "_" in old.strip("_") and not spelled.isupper() and not old.isupper()
    return spelled != old and spelled.lower() == old.lower() and (is_same_style or evidence.is_one_word)


@rule(ASK, (Mode.SYMBOL,), "in this spelling, the new name is taken")
def taken(symbol: Symbol, evidence: Evidence) -> bool:
    use = symbol.first
    return use.spelled != evidence.target.old and use.replacement in evidence.taken


@rule(CHANGE, IDENTIFIERS, "it is the name, which is no ordinary word")
def the_name(symbol: Symbol, evidence: Evidence) -> bool:
    spelled = symbol.first.spelled
    return (
        not evidence.is_one_word or not (spelled.islower() or evidence.target.mode is Mode.SYMBOL) or spelled.isupper()
    )


@rule(CHANGE, (Mode.SYMBOL,), "it is the word, but not in running text")
def the_word(symbol: Symbol, _: Evidence) -> bool:
    use = symbol.first
    is_running_text = use.is_prose or (use.text.language in ("cpp", "python") and not use.is_code)
    return not is_running_text or is_set_off(use)


@rule(None, NAMES, "it serves longer instructions whose names begin with this one; it changes if they all do")
def family_helper(symbol: Symbol, evidence: Evidence) -> object:
    use = symbol.first
    if not use.text.data[use.end : use.end + 1].isalpha() or not any(map(evidence.is_kin, symbol.files)):
        return None
    named = [each.path for each in symbol.uses if each.is_name]
    is_ours = any(map(evidence.is_own, symbol.files)) and not (named and all(map(evidence.is_kin, named)))
    if is_ours or (use.fit is Fit.GLUED and not evidence.scan.family):
        return None
    return CHANGE if evidence.renames_family else ASK


@rule(KEEP, NAMES, "it is glued to other letters, far from the instruction")
def other_letters(symbol: Symbol, evidence: Evidence) -> bool:
    if symbol.first.fit is not Fit.GLUED or any(map(evidence.is_own, symbol.files)):
        return False
    return evidence.is_plain_word or not (symbol.first.is_strong and all(map(evidence.is_tied, symbol.files)))


@rule(ASK, NAMES, "it is glued to one letter, or to more in a file that is not the instruction's")
def glued(symbol: Symbol, evidence: Evidence) -> bool:
    use = symbol.first
    if use.fit is not Fit.GLUED:
        return False
    glue = re.match(rb"[a-z]+|[A-Z]+", use.text.data[use.end : use.end + 3])
    programs = {each.path for each in symbol.uses if each.text.language in ("cpp", "python")}
    is_own = any(map(evidence.is_own, symbol.files)) and all(map(evidence.is_tied, programs))
    return not is_own or bool(glue and len(glue[0]) == 1)


@rule(CHANGE, NAMES, "it is in capitals, or in CamelCase, as no ordinary word is")
def capitals(symbol: Symbol, evidence: Evidence) -> bool:
    return symbol.first.is_strong and (symbol.first.is_bare or not evidence.is_plain_word)


@rule(ASK, NAMES, "a file that is not valid Python uses it")
def unparsed(symbol: Symbol, evidence: Evidence) -> bool:
    scripts = evidence.scopes.scripts
    return any(use.text in scripts and not scripts[use.text] and use.is_code for use in symbol.uses)


@rule(CHANGE, NAMES, "it is in a file or folder that is named after the instruction")
def own_files(symbol: Symbol, evidence: Evidence) -> bool:
    return (all if evidence.is_plain_word else any)(map(evidence.is_own, symbol.files))


@rule(CHANGE, (*NAMES, Mode.EXACT), "it is an entry of a surface, or stands in a form that the rules declare")
def registered(symbol: Symbol, evidence: Evidence) -> bool:
    return any(evidence.is_in_form(use) or evidence.is_entry(use) for use in symbol.uses)


@rule(KEEP, NAMES, "it is a local variable")
def variable(symbol: Symbol, _: Evidence) -> bool:
    return symbol.is_local and (symbol.first.is_bare or all(use.text.language != "cpp" for use in symbol.uses))


@rule(CHANGE, NAMES, "it is several words in lower case, which no other thing is called by chance")
def several_words(symbol: Symbol, evidence: Evidence) -> bool:
    return symbol.first.is_bare and symbol.first.spelled.islower() and not evidence.is_one_word


@rule(CHANGE, NAMES, "it stands among other instructions")
def among_names(symbol: Symbol, evidence: Evidence) -> bool:
    use = symbol.first
    if evidence.is_plain_word or (use.is_bare and use.is_code):
        return False
    return all(map(evidence.lists_names, symbol.uses)) or (use.is_bare and evidence.is_among_names(use))


@rule(CHANGE, NAMES, "its file names the instruction beyond doubt, and it is no ordinary word there")
def tied_file(symbol: Symbol, evidence: Evidence) -> bool:
    use = symbol.first
    if evidence.is_plain_word or not any(map(evidence.is_tied, symbol.files)):
        return False
    return not use.is_bare or (not use.is_code and (is_set_off(use) or not evidence.is_ordinary))


@rule(ASK, LIVE, "it may be an ordinary word")
def ordinary_word(symbol: Symbol, _: Evidence) -> bool:
    return symbol.first.is_bare


@rule(ASK, LIVE, "nothing ties it to the instruction")
def otherwise(symbol: Symbol, _: Evidence) -> bool:
    return True
