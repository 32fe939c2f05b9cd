"""The value of an `#if` condition. None stands for a value that only the compiler could tell."""

import codecs
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.base import DEEPEST
from ptorefactor.syntax.cpp import macros

_BITS = 64
_UNKNOWN = "@"  # a token
_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_HAS_INCLUDE = re.compile(r"\b__has_include\s*\(([^()]*)\)")
_NUMBER = re.compile(r"(?i)(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d{0,19})(u?(?:ll?|z)?|(?:ll?|z)u)")
# What a compiler or its standard library defines by itself, differently on each machine.
_PREDEFINED = re.compile(
    r"__cplusplus|__(?:GNUC|GNUG|clang|STDC|cpp_|has_|SIZEOF_|GLIBC|BYTE_ORDER|ORDER_|x86_64|aarch64|arm|linux|unix|APPLE)\w*"
    r"|_MSC_VER|_WIN(?:32|64)|_GLIBCXX\w*|_LIBCPP\w*"
)
_WORDS = {"not": "!", "and": "&&", "or": "||", "not_eq": "!=", "bitand": "&", "bitor": "|", "xor": "^", "compl": "~"}
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
_STRENGTH = {sign: strength for strength, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_COMPUTE = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}


class Setting:
    """What is known where a condition stands. Here, nothing is: every name may be any macro."""

    def __init__(self) -> None:
        self.macros: dict[str, str] = {}

    def is_defined(self, name: str) -> bool | None:
        return None

    def has_include(self, written: str) -> bool | None:
        """`written` has its quotes or angle brackets."""
        return None


class _Number(NamedTuple):
    value: int | None
    is_unsigned: bool = False


class _Invalid(Exception):
    """The condition does not parse."""


def is_predefined(name: str) -> bool:
    return _PREDEFINED.fullmatch(name) is not None


def holds(condition: str, setting: Setting) -> bool | None:
    def token(answer: bool | None) -> str:
        return f" {_UNKNOWN if answer is None else int(answer)} "

    def answered(text: str) -> str:
        text = _DEFINED.sub(lambda match: token(setting.is_defined(match[1] or match[2])), text)
        return _HAS_INCLUDE.sub(lambda match: token(setting.has_include(header(match[1], setting))), text)

    text = answered(condition)
    if any(setting.is_defined(name) is None for name in macros.used_by(macros.tokens(text), setting.macros)):
        return None
    pending = [_WORDS.get(word, word) for word in reversed(macros.expand(text, setting.macros))]
    try:
        value = _Parser(pending, setting.is_defined).whole().value
    except _Invalid:
        return None
    return None if value is None else value != 0


def header(text: str, setting: Setting) -> str:
    """The name that an include gives, in its quotes or angle brackets. A macro may compute it."""
    text = text.strip()
    return text if text.startswith(('"', "<")) else "".join(macros.expand(text, setting.macros))


class _Parser:
    """Precedence climbing. `pending` holds the tokens, last first."""

    def __init__(self, pending: list[str], is_defined: Callable[[str], bool | None]) -> None:
        self._pending = pending
        self._is_defined = is_defined

    def whole(self) -> _Number:
        number = self._list(0)
        if self._pending:
            raise _Invalid
        return number

    def _take(self, token: str) -> bool:
        return self._pending[-1:] == [token] and bool(self._pending.pop())

    def _list(self, depth: int) -> _Number:
        number = self._choice(depth)
        while self._take(","):
            number = self._choice(depth)
        return number

    def _choice(self, depth: int) -> _Number:
        condition = self._binary(0, depth)
        if not self._take("?"):
            return condition
        first = self._list(depth + 1)
        if not self._take(":"):
            raise _Invalid
        second = self._choice(depth + 1)
        is_open = condition.value is None and first.value != second.value
        return _wrapped(None if is_open else (first if condition.value else second).value, first, second)

    def _binary(self, weakest: int, depth: int) -> _Number:
        number = self._unary(depth + 1)
        while self._pending and _STRENGTH.get(self._pending[-1], 0) > weakest:
            sign = self._pending.pop()
            number = _apply(sign, number, self._binary(_STRENGTH[sign], depth + 1))
        return number

    def _unary(self, depth: int) -> _Number:
        if depth > DEEPEST:
            raise Unreadable(f"a condition nests deeper than the limit of {DEEPEST}")
        if not self._pending:
            raise _Invalid
        token = self._pending.pop()
        if token == "(":
            number = self._list(depth)
            if not self._take(")"):
                raise _Invalid
            return number
        if token not in ("!", "-", "+", "~"):
            return self._operand(token)
        number = self._unary(depth + 1)
        if token == "!":
            return _apply("==", number, _Number(0))
        return _apply("^", _Number(-1), number) if token == "~" else _apply(token, _Number(0), number)

    def _operand(self, token: str) -> _Number:
        if token == _UNKNOWN or token.endswith("'") or token[0].isdigit():
            return _literal(token)
        if not token.isidentifier() or token == "defined":  # a `defined` that a macro gave has no defined meaning
            raise _Invalid
        if self._pending[-1:] == ["("]:  # such as __has_builtin(...)
            del self._pending[len(self._pending) - macros.arguments(self._pending[::-1], 0)[1] :]
            return _Number(None)
        if token in ("true", "false"):
            return _Number(int(token == "true"))
        return _Number(None if self._is_defined(token) is None else 0)


@lru_cache(maxsize=1024)
def _literal(token: str) -> _Number:
    if number := _NUMBER.fullmatch(token.replace("'", "") if token[0].isdigit() else ""):
        digits = number[1]
        value = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
        return _wrapped(value, _Number(0, "u" in number[2].lower() or value >> (_BITS - 1) > 0))
    if character := re.fullmatch(r"'([ -~]|\\[abfnrtv\\'\"]|\\[0-7]{1,2}|\\x[0-7]?[\da-fA-F])'", token):
        text = re.sub(r"x(.)\Z", r"x0\1", character[1]) if len(character[1]) == 3 else character[1]
        return _Number(ord(codecs.decode(text, "unicode_escape")))
    return _Number(None)


def _wrapped(value: int | None, *operands: _Number) -> _Number:
    """The value in the type of the operands: 64 bits, and unsigned if one of them is."""
    is_unsigned = any(operand.is_unsigned for operand in operands)
    if value is None:
        return _Number(None, is_unsigned)
    lowest = 0 if is_unsigned else -(1 << (_BITS - 1))
    return _Number((value - lowest) % (1 << _BITS) + lowest, is_unsigned)


def _apply(sign: str, left: _Number, right: _Number) -> _Number:
    if sign in ("&&", "||"):
        truths = [None if side.value is None else side.value != 0 for side in (left, right)]
        decisive = sign == "||"
        return _Number(int(decisive) if decisive in truths else None if None in truths else int(not decisive))
    if sign in ("<<", ">>"):
        if left.value is None or right.value is None or not 0 <= right.value < _BITS:
            return _wrapped(None, left)
        return _wrapped(left.value << right.value if sign == "<<" else left.value >> right.value, left)
    one, other = (_wrapped(side.value, left, right).value for side in (left, right))
    if sign in _COMPARE:
        return _Number(None if one is None or other is None else int(_COMPARE[sign](one, other)))
    if one is None or other is None or (sign in "/%" and other == 0):
        return _wrapped(None, left, right)
    if sign in _COMPUTE:
        return _wrapped(_COMPUTE[sign](one, other), left, right)
    quotient = abs(one) // abs(other) * (-1 if (one < 0) != (other < 0) else 1)  # C rounds towards zero
    return _wrapped(quotient if sign == "/" else one - quotient * other, left, right)
