"""Enough of the C preprocessor to follow conditions and token pasting."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import DEEPEST

_TOKEN = re.compile(r"\w+|##|&&|\|\||[<>=!]=|<<|>>|\.\.\.|\S")
_DEFINE = re.compile(r"(\w*)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_MOST_CHARACTERS = 2_000_000
_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "|": (3, operator.or_),
    "&": (4, operator.and_),
    "==": (5, operator.eq),
    "!=": (5, operator.ne),
    "<": (6, operator.lt),
    "<=": (6, operator.le),
    ">": (6, operator.gt),
    ">=": (6, operator.ge),
    "+": (7, operator.add),
    "-": (7, operator.sub),
    "*": (8, operator.mul),
}

Macros = Mapping[str, str]  # name -> the whole text after `#define`


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


@cache
def parse(definition: str) -> tuple[str, list[str] | None, list[str]]:
    """The name, parameters and body of the text after `#define`."""
    name, parameters, body = _DEFINE.findall(definition)[0]
    if not definition.startswith("(", len(name)):
        return name, None, tokens(body)
    return name, [each.replace("...", "__VA_ARGS__") for each in tokens(parameters) if each != ","], tokens(body)


def name_of(definition: str) -> str:
    return definition.replace("(", " ").split(maxsplit=1)[0] if definition.strip("( ") else ""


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
        result, position = [], 0
        while position < len(text):
            name = text[position]
            position += 1
            if name not in self.macros or name in active:
                result.append(name)
                continue
            _, parameters, body = parse(self.macros[name])
            given: list[list[str]] = []
            if parameters is not None:
                if text[position : position + 1] != ["("]:
                    result.append(name)
                    continue
                given, position = arguments(text, position)
            filled = self._substitute(body, _bind(parameters or [], given), active, depth + 1)
            result += self.expand(filled, active | {name}, depth + 1)
        return result

    def _substitute(
        self, body: list[str], bound: dict[str, list[str]], active: frozenset[str], depth: int
    ) -> list[str]:
        result: list[str] = []
        for before, token, after in zip(["", *body], body, [*body[1:], ""], strict=False):
            if token == "##":
                continue
            value = bound.get(token, [token])
            if token in bound and "##" not in (before, after):
                value = self.expand(value, active, depth)
            if before == "##" and result and value:
                value = [result.pop() + value[0], *value[1:]]
            self._spend(value, depth)
            result += value
        return result


def _bind(parameters: list[str], given: list[list[str]]) -> dict[str, list[str]]:
    bound = {name: given[index] if index < len(given) else [] for index, name in enumerate(parameters)}
    if "__VA_ARGS__" in bound:
        bound["__VA_ARGS__"] = [token for each in given[len(parameters) - 1 :] for token in (",", *each)][1:]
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


def holds(condition: str, macros: Macros) -> bool:
    """Evaluate the text after `#if`. As in a compiler, a name that is not defined is zero."""
    known = re.sub(
        r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))", lambda match: str(int((match[1] or match[2]) in macros)), condition
    )
    return bool(_expression(expand(known, macros)[::-1], 0, 0))


def _expression(pending: list[str], weakest: int, depth: int) -> int:
    value = _operand(pending, depth + 1)
    while pending and pending[-1] in _BINARY and _BINARY[pending[-1]][0] > weakest:
        strength, apply = _BINARY[pending.pop()]
        value = apply(value, _expression(pending, strength, depth + 1))
    return value


def _operand(pending: list[str], depth: int) -> int:
    if depth > DEEPEST:
        raise Unreadable(f"a condition nests deeper than the limit of {DEEPEST}")
    token = pending.pop() if pending else "0"
    if token == "!":
        return not _operand(pending, depth + 1)
    if token == "-":
        return -_operand(pending, depth + 1)
    if token == "(":
        value = _expression(pending, 0, depth)
        del pending[-1:]
        return value
    if pending[-1:] == ["("]:  # such as __has_include(...), which only a compiler can answer
        del pending[len(pending) - arguments(pending[::-1], 0)[1] :]
    number = re.match(r"0[xX][0-9a-fA-F]{1,16}|[1-9][0-9]{0,19}", token)
    return int(number[0], 0) if number else token == "true"
