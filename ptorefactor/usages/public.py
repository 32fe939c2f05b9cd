"""Uses of a name's public spellings: the intrinsic, its enumerators, `dialect.name` and its headers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from ptorefactor.base import globs, names
from ptorefactor.base.paths import STATE
from ptorefactor.inventory import legacy
from ptorefactor.inventory.core import Inventory
from ptorefactor.syntax import svg
from ptorefactor.syntax.base import decode
from ptorefactor.syntax.cpp import lexer
from ptorefactor.syntax.python import literals
from ptorefactor.tree.facts import Reader


class Use(Struct, array_like=True):
    old: str
    start: int
    end: int
    replacement: str  # empty where there is none
    form: str  # name, declared (by this file), qualified, dotted or include


class Vocabulary(Struct):
    """What the reader needs to know about the library."""

    successors: dict[str, str]
    known: list[str]  # only the names that extend a retired one
    namespaces: list[str]
    qualifiers: list[str]
    enums: list[str]
    suffix: str
    own_includes: list[str]
    headers: dict[str, list[str]]  # a successor's headers, as they are included


def searched(inventory: Inventory) -> list[str]:
    snapshot = inventory.snapshot
    skipped = set(globs.select(snapshot.paths, [f"{STATE}/**", *inventory.rules.rename.exclude]))
    return [path for path in snapshot.paths if path not in skipped and snapshot.is_file(path)]


def vocabulary(inventory: Inventory, successors: dict[str, str]) -> Vocabulary:
    headers = inventory.rules.headers
    olds = tuple(map(names.fold, successors))
    known = sorted(name for name in inventory.known_names() if names.fold(name).startswith(olds))
    namespaces = [inventory.rules.names.namespace, *inventory.rules.names.namespaces]
    found = Vocabulary(successors, known, namespaces, inventory.rules.rename.qualifiers, [], "", [], {})
    if headers:
        found.enums, found.suffix, found.own_includes = list(headers.enums), headers.suffix, headers.own_includes
        wanted = {names.fold(new): new for new in successors.values()}
        for root in headers.include_dirs:
            for path in inventory.snapshot.under(root):
                if new := wanted.get(names.fold(path.rpartition("/")[2].partition(".")[0])):
                    found.headers.setdefault(new, []).append(path[len(root) + 1 :])
    return found


def uses(inventory: Inventory, paths: list[str], known: Vocabulary) -> dict[str, list[Use]]:
    """The uses in each file, except where the documentation gives a name as the old one."""
    found, groups = {}, defaultdict(list)
    for path in paths:
        groups[_language(path)].append(path)
    for language, group in groups.items():
        found.update(inventory.facts.readable(Reader(find, list[Use], known, language), group))
    found = {path: each for path, each in found.items() if each}
    told = legacy.mentions_in(inventory, list(found))
    history = {(path, each.old.start) for path, mentions in told.items() for each in mentions}
    found = {path: [use for use in each if (path, use.start) not in history] for path, each in sorted(found.items())}
    return {path: each for path, each in found.items() if each}


def _language(path: str) -> str:
    return "cpp" if path.endswith(lexer.SUFFIXES) else {"py": "python", "svg": "svg"}.get(path.rpartition(".")[2], "")


def find(data: bytes, known: Vocabulary, language: str) -> list[Use]:
    lower = data.lower()
    present = [old for old in known.successors if names.needle(old) in lower]
    if not present or b"\0" in data:
        return []
    found = [
        use
        for old in present
        for match in names.finder(old).finditer(lower)
        for use in _use(data, old, match.start(), match.end(), known)
        if use.replacement.encode() != data[use.start : use.end]  # two names may share a spelling
    ]
    longest = {use.start: use for use in sorted(found, key=lambda use: (use.start, use.end))}
    if language == "svg":  # a piece of a longer label is no name
        pieces = {piece.start for stack in svg.stacks(data) for piece in stack}
        return [use for use in longest.values() if use.start not in pieces]
    if language == "python":  # only its strings can hold C++ or assembly
        code = literals.code_only(data)
        return [use for use in longest.values() if code[use.start] == ord(" ")]
    if language == "cpp":
        code = lexer.code_only(data)
        for use in longest.values():
            if use.form == "name" and code[use.start] != ord(" ") and lexer.declares(code, use.start):
                use.form = "declared"
    return list(longest.values())


def _use(data: bytes, old: str, start: int, end: int, known: Vocabulary) -> Iterator[Use]:
    new, spelled = known.successors[old], decode(data[start:end])
    before = decode(data[max(data.rfind(b"\n", 0, start) + 1, start - 200) : start])
    after = re.split(r"[^\w.]", decode(data[end : end + 100]), maxsplit=1, flags=re.ASCII)[0]
    tail = after.partition(".")[0]
    if re.search(r"\w\Z", before, re.ASCII) or _is_longer_name(known, old, after):
        return
    if (include := re.search(r'#\s*include\s*["<]([^">]*)\Z', before)) and not tail:
        if globs.matches(include[1] + spelled + after, known.own_includes):
            beside = [path for path in known.headers.get(new, ()) if path.rpartition("/")[0] + "/" == include[1]]
            yield Use(old, start, end, beside[0][len(include[1]) :].partition(".")[0] if beside else "", "include")
    elif spelled == old and (scope := re.search(r"(\w+)::\Z", before)):
        is_member = scope[1] in known.enums and tail[:1] in ("", "_")
        if is_member or (scope[1] in known.namespaces and tail in ("", known.suffix)):
            yield Use(old, start, end, new, "qualified")
    elif spelled == old and tail in ("", known.suffix):
        if not re.search(r"\w(?:\.|->)\Z", before):
            yield Use(old, start, end, new, "name")
    elif spelled.islower() and not tail and re.search(rf"\b(?:{'|'.join(known.qualifiers) or '(?!)'})\.\Z", before):
        yield Use(old, start, end, new and names.respell(spelled, old, new, new, ""), "dotted")


def _is_longer_name(known: Vocabulary, old: str, after: str) -> bool:
    parts = re.split(r"[_.]", after)
    longer = {names.fold(old + "".join(parts[:count])) for count in range(2, len(parts) + 1)} - {names.fold(old)}
    return any(names.fold(name) in longer for name in known.known)
