"""Names that only look like ours: Python variables, and what belongs to an outside package or site."""

import re
from collections import defaultdict

from ptorefactor.base.errors import Unreadable
from ptorefactor.inventory.core import Inventory
from ptorefactor.usages.corpus import Text
from ptorefactor.usages.evidence import Evidence, is_strong
from ptorefactor.usages.occurrences import Occurrence

_URL = re.compile(rb"https?://[^\s<>()\"'`]*\Z")


def keep_foreign(inventory: Inventory, evidence: Evidence, found: list[Occurrence]) -> None:
    outside = tuple(f"{each}::".encode() for each in inventory.rules.rename.outside)
    scripts: defaultdict[Text, list[Occurrence]] = defaultdict(list)
    for each in found:
        if each.verdict == "keep":
            continue
        before = each.before()
        if outside and before.endswith(outside):
            each.settle("keep")
        elif b"://" in before and _URL.search(before):
            each.settle("undecided", "it is in a URL, which changes only when the other site does")
        elif each.text.language == "python" and each.text.is_code(each.start):
            scripts[each.text].append(each)
    for text, uses in scripts.items():
        if any(_may_be_foreign(each, evidence.is_own(text.path)) for each in uses):
            _python(inventory, evidence, text, uses)


def _may_be_foreign(use: Occurrence, in_own_script: bool) -> bool:
    """Whether it is worth the time to ask LibCST. In the instruction's own scripts, longer names are its own."""
    before = use.before()
    is_indirect = before.endswith(b".") and not before.endswith(b"self.")
    is_imported = re.search(rb"\bimport\b[\w\s,.]*\(?[\w\s,]*\Z", use.text.code[max(use.start - 500, 0) : use.start])
    on_import_line = is_imported and (b"import" in before or b"(" in is_imported[0])
    return bool(is_indirect or on_import_line or use.is_bare or not (in_own_script or is_strong(use)))


def _python(inventory: Inventory, evidence: Evidence, text: Text, uses: list[Occurrence]) -> None:
    from ptorefactor.syntax.python import scopes

    try:
        origins = scopes.origins(text.data, sorted({each.token for each in uses}))
    except Unreadable as error:
        for each in uses:
            for same in evidence.by_token[each.token] if not each.is_bare else [each]:
                same.settle("undecided", f"{text.path} uses it, and {error}")
        return
    variables = {
        each.token for each in uses if origins.get(each.token_start) == scopes.VARIABLE and not is_strong(each)
    }
    if evidence.is_own(text.path):
        variables = {each.token for each in uses if each.token in variables and each.is_bare}
    imported = {each.token for each in uses if not _is_ours(inventory, origins.get(each.token_start, ""))}
    for token in imported - {each.token for each in uses if each.is_bare}:
        for each in evidence.by_token[token]:
            each.settle("keep")  # the other package's function, in prose too
    for each in uses:
        is_attribute = each.before(1) == b"."
        if each.token in variables or (each.token in imported and (not is_attribute or each.token_start in origins)):
            each.settle("keep")


def _is_ours(inventory: Inventory, package: str) -> bool:
    if package in ("", ".") or package in inventory.rules.rename.own_packages:
        return True
    endings = (f"/{package}.py", f"/{package}/__init__.py")
    return any(f"/{path}".endswith(endings) for path in inventory.snapshot.paths if package in path)
