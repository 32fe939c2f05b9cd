"""The parameters of a function, and the arguments of a call, read from tokens. What is unclear is left out."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from ptorefactor.syntax.base import Parameter, Signature
from ptorefactor.syntax.cpp import macros

_OPENERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_NO_NAME = re.compile("auto|bool|char|class|const|double|enum|float|int|long|short|signed|typename|unsigned|void")
_QUALIFIERS = frozenset(("const", "volatile", "struct", "enum"))

Tokens = list[str]


class Call(Struct, array_like=True, frozen=True, gc=False):
    function: str
    templates: int  # explicit template arguments, packs aside
    arguments: int
    has_template_pack: bool
    has_pack: bool


def tokens(text: str) -> Tokens:
    """`>>` closes two lists, as it does in a declaration."""
    return macros.tokens(text.replace(">>", "> > "))


def items(text: Tokens, opening: int) -> tuple[list[Tokens], int] | None:
    """The items of the list whose bracket is at `opening`, and the position after it. None if it does not close."""
    found: list[Tokens] = [[]]
    closers = [_OPENERS[text[opening]]]
    for position in range(opening + 1, len(text)):
        token = text[position]
        if token == closers[-1]:
            closers.pop()
        elif token in (")", "]", "}"):
            return None
        elif token in _OPENERS and (token != "<" or _may_open_angles(closers, text[position - 1])):
            closers.append(_OPENERS[token])
        if not closers:
            return ([] if found == [[]] else found), position + 1
        if token == "," and len(closers) == 1:
            found.append([])
        else:
            found[-1].append(token)
    return None


def _may_open_angles(closers: list[str], before: str) -> bool:
    """Within inner brackets no comma counts, so there `<` need not be told from less-than."""
    return before.isidentifier() and all(closer == ">" for closer in closers[1:])


@lru_cache(maxsize=4096)  # a library repeats the same few
def _parameter(*written: str) -> Parameter:
    text = list(written)
    cut = next((at for at, token in enumerate(text) if token == "=" and _is_outside(text[:at])), len(text))
    declared, default = [token for token in text[:cut] if token != "..."], text[cut + 1 :]
    array = declared.index("[") if "[" in declared else len(declared)
    *kind, name = declared[:array] or [""]
    has_type = set(kind) - _QUALIFIERS and kind[-1] != "::"
    if not (has_type and name.isidentifier() and not _NO_NAME.fullmatch(name)):
        kind, name = declared[:array], ""
    is_pack = "..." in text[:cut] and _is_outside(text[: text.index("...")])
    return Parameter(" ".join(kind + declared[array:]), name, " ".join(default), is_pack)


def _is_outside(text: Tokens) -> bool:
    return all(text.count(opener) == text.count(closer) for opener, closer in _OPENERS.items())


def signature(head: str, parameters: str) -> Signature | None:
    """`head` is the code before a function's name, and `parameters` starts with their bracket."""
    listed = items(tokens(parameters), 0) if "#" not in parameters and parameters.lstrip().startswith("(") else None
    if not listed:
        return None
    found = Signature([_parameter(*item) for item in listed[0] if item != ["void"]])
    words = tokens(head.rpartition("#")[2].partition("\n")[2] if "#" in head else head)
    if words[:2] == ["template", "<"] and (header := items(words, 1)):
        found.templates = [_parameter(*item) for item in header[0]]
        words = words[header[1] :]
    found.result = " ".join(words)
    return found


def calls(text: Tokens, suffix: str) -> Iterator[Call | None]:
    """Each call of a function whose name has the suffix. None is for one whose arguments cannot be counted."""
    for position, name in enumerate(text):
        if not name.endswith(suffix) or not name.isidentifier():
            continue
        templates = items(text, position + 1) if text[position + 1 : position + 2] == ["<"] else ([], position + 1)
        arguments = items(text, templates[1]) if templates and text[templates[1] :][:1] == ["("] else None
        if templates and arguments:
            fixed = [[item for item in given if item[-1:] != ["..."]] for given in (templates[0], arguments[0])]
            yield Call(name, len(fixed[0]), len(fixed[1]), fixed[0] != templates[0], fixed[1] != arguments[0])
        else:
            yield None


def takes(function: Signature, call: Call) -> bool:
    """Whether the numbers of arguments allow a call."""
    return takes_arguments(function, call) and _takes_templates(function, call)


def takes_arguments(function: Signature, call: Call) -> bool:
    is_too_many = call.arguments > function.most and not any(each.is_pack for each in function.parameters)
    return not is_too_many and (call.has_pack or call.arguments >= function.fewest)


def _takes_templates(function: Signature, call: Call) -> bool:
    if function.templates is None or any(each.is_pack for each in function.templates):
        return True
    written = re.findall(r"\w+", " ".join(each.type for each in function.parameters))
    if call.templates > len(function.templates) + written.count("auto"):
        return False
    # One that no argument can give must be spelled out, or have a default. A type may give those that it is made of.
    left = function.templates[call.templates :]
    deduced = {*written, *(word for each in left if each.name in written for word in each.type.split())}
    return call.has_template_pack or all(each.default or each.name in deduced for each in left)
