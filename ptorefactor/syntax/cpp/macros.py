"""Macro expansion, as the C preprocessor does it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import DEEPEST

_TOKEN = re.compile(
    r"""(?:u8|[uUL])?(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+')|\d(?:'?\w)*|\w+|##|&&|\|\||[<>=!]=|<<|>>|::|->|\.\.\.|\S"""
)
_DEFINE = re.compile(r"(\w*)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_MOST_CHARACTERS = 2_000_000
_REST = "__VA_ARGS__"

Macros = Mapping[str, str]  # name -> the whole text after `#define`


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


@cache
def parse(definition: str) -> tuple[str, list[str] | None, list[str]]:
    """The name, parameters and body of the text after `#define`."""
    name, listed, text = _DEFINE.findall(definition)[0]
    body = tokens(text)
    if not definition.startswith("(", len(name)):
        return name, None, body
    parameters = [token for token in tokens(listed) if token != ","]
    if named := re.search(r"(\w+)\s*\.\.\.", listed):  # GNU's `rest...`
        return name, [*parameters[:-2], _REST], [_REST if token == named[1] else token for token in body]
    return name, [_REST if token == "..." else token for token in parameters], body


def name_of(definition: str) -> str:
    return definition.replace("(", " ").split(maxsplit=1)[0] if definition.strip("( ") else ""


def used_by(words: Iterable[str], macros: Macros) -> dict[str, str]:
    """The macros that some words name, and those that these name in turn."""
    found: dict[str, str] = {}
    pending = list(words)
    while pending:
        if (word := pending.pop()) in macros and word not in found:
            found[word] = macros[word]
            pending += parse(macros[word])[2]
    return found


def arguments(text: list[str], opening: int) -> tuple[list[list[str]], int]:
    """The arguments of the call whose bracket is at `opening`, and the position after it."""
    found: list[list[str]] = [[]]
    depth = 0
    for position in range(opening + 1, len(text)):
        token = text[position]
        depth += (token == "(") - (token == ")")
        if depth < 0:
            return found, position + 1
        if token == "," and depth == 0:
            found.append([])
        else:
            found[-1].append(token)
    return found, len(text)


class _Final(str):
    """A macro's name that was met inside its own expansion, and so is never expanded."""


class _Expander:
    def __init__(self, macros: Macros) -> None:
        self.macros = macros
        self.budget = _MOST_CHARACTERS

    def _spend(self, text: list[str], depth: int) -> None:
        """Pasting can double a token's length at each level, so it is characters that count."""
        self.budget -= sum(map(len, text)) + 1
        if self.budget < 0 or depth > DEEPEST:
            raise Unreadable(f"its macros pass the limit of {DEEPEST} levels or {_MOST_CHARACTERS} characters")

    def expand(self, text: list[str], active: frozenset[str], depth: int) -> list[str]:
        self._spend(text, depth)
        result: list[str] = []
        position = 0
        while position < len(text):
            result.append(text[position])
            position += 1
            if result[-1] in active:
                result[-1] = _Final(result[-1])
            used = active
            # What a macro gives may end in the name of another, whose arguments follow in the text.
            while result and (name := result[-1]) in self.macros and name not in used and not isinstance(name, _Final):
                _, parameters, body = parse(self.macros[name])
                given: list[list[str]] = []
                if parameters is not None:
                    if text[position : position + 1] != ["("]:
                        break
                    given, position = arguments(text, position)
                elif used is not active:
                    break
                filled = self._substitute(body, _bind(parameters or [], given), active, depth + 1)
                used = used | {name}
                expanded = self.expand(filled, active | {name}, depth + 1)
                result[-1:] = expanded
                if not expanded:
                    break
        return result

    def _substitute(
        self, body: list[str], bound: dict[str, list[str]], active: frozenset[str], depth: int
    ) -> list[str]:
        body = _with_options(body, bool(bound.get(_REST)))
        result: list[str] = []
        can_paste = False  # whether the piece before gave a token
        for before, token, after in zip(["", *body], body, [*body[1:], ""], strict=False):
            if token == "##" or (token == "#" and after in bound):
                continue
            value = bound.get(token, [token])
            if token in bound and before == "#":
                value = [json.dumps(_joined(value))]
            elif token in bound and "##" not in (before, after):
                value = self.expand(value, active, depth)
            self._spend(value, depth)
            if before == "##" and token == _REST and result[-1:] == [","]:  # GNU drops the comma before nothing
                result[-1:] = [",", *value] if value else []
            elif before == "##" and can_paste and value:
                result[-1:] = [result[-1] + value[0], *value[1:]]
            else:
                result += value
            can_paste = bool(value) or (before == "##" and can_paste)
        return result


def _joined(text: list[str]) -> str:
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(text))


def _with_options(body: list[str], has_rest: bool) -> list[str]:
    """`__VA_OPT__(x)` is x if there are variable arguments, and else nothing."""
    while "__VA_OPT__" in body:
        start = body.index("__VA_OPT__")
        end = arguments(body, start + 1)[1]
        body = [*body[:start], *(body[start + 2 : end - 1] if has_rest else []), *body[end:]]
    return body


def _bind(parameters: list[str], given: list[list[str]]) -> dict[str, list[str]]:
    bound = {name: given[index] if index < len(given) else [] for index, name in enumerate(parameters)}
    if _REST in bound:
        bound[_REST] = [token for each in given[len(parameters) - 1 :] for token in (",", *each)][1:]
    return bound


def expand(text: str, macros: Macros) -> list[str]:
    return _Expander(macros).expand(tokens(text), frozenset(), 0)


def shapes(definition: str) -> Iterator[tuple[str, int]]:
    """What a macro makes of each parameter, such as `OP_{stem}`, with the parameter's position."""
    _, parameters, body = parse(definition)
    for word in re.sub(r" ?## ?", "#", " ".join(body)).split():
        pieces = word.split("#")
        used = [piece for piece in pieces if parameters and piece in parameters]
        if parameters and len(used) == 1:
            yield "".join("{stem}" if piece in used else piece for piece in pieces), parameters.index(used[0])
