"""Which parts of a file the preprocessor takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from msgspec import Struct

from ptorefactor.base.errors import Unreadable
from ptorefactor.syntax.cpp import conditions
from ptorefactor.syntax.cpp.conditions import Setting

OPENING = ("if", "ifdef", "ifndef")
BRANCHING = ("elif", "elifdef", "elifndef", "else")
Taken = bool | None  # None where that cannot be told


class Directive(Struct, array_like=True, gc=False):
    kind: str
    text: str
    start: int
    end: int


def both(one: Taken, other: Taken) -> Taken:
    return False if False in (one, other) else one and other


def holds(directive: Directive, setting: Setting) -> Taken:
    """The condition of a directive that opens a branch."""
    if directive.kind in ("if", "elif"):
        return conditions.holds(directive.text, setting)
    if directive.kind == "else":
        return True
    is_defined = setting.is_defined("".join(directive.text.split()[:1]))
    return None if is_defined is None else is_defined != directive.kind.endswith("ndef")


def walk(directives: Sequence[Directive], test: Callable[[Directive], Taken]) -> Iterator[tuple[Directive, Taken]]:
    """Each directive, with whether the text after it is taken. `test` is asked just before each answer is needed."""
    blocks: list[tuple[Taken, Taken]] = []  # for each open `#if`: is the text around it taken, and is no branch yet
    taken: Taken = True
    for directive in directives:
        if directive.kind in OPENING:
            blocks.append((taken, True))
        if blocks and directive.kind == "endif":
            taken = blocks.pop()[0]
        elif blocks and (directive.kind in OPENING or directive.kind in BRANCHING):
            around, is_free = blocks[-1]
            condition = both(around, is_free) is not False and test(directive)
            taken = both(both(around, is_free), condition)
            blocks[-1] = around, both(is_free, None if condition is None else not condition)
        yield directive, taken


@cache
def _constant(kind: str, text: str) -> Taken:
    try:
        return holds(Directive(kind, text, 0, 0), Setting())
    except Unreadable:
        return None  # a build that comes to it will say so


def dead(directives: Sequence[Directive]) -> Iterator[tuple[int, int]]:
    """The stretches that no build takes, such as those under `#if 0`."""
    if imbalance(directives):
        return
    since = None
    for directive, taken in walk(directives, lambda each: _constant(each.kind, each.text)):
        if since is None and taken is False:
            since = directive.end
        elif since is not None and taken in (True, None):
            yield since, directive.start
            since = None


def imbalance(directives: Sequence[Directive]) -> Unreadable | None:
    """What is wrong with the nesting of the conditions, if anything is."""
    blocks: list[list[Directive]] = []  # the directives of each open block
    last_closed = None
    for directive in directives:
        if directive.kind in OPENING:
            blocks.append([directive])
        elif directive.kind == "endif" or directive.kind in BRANCHING:
            if not blocks or (blocks[-1][-1].kind == "else" and directive.kind != "endif"):
                return Unreadable(f"this #{directive.kind} has no #if", directive.start)
            blocks[-1].append(directive)
            if directive.kind == "endif":
                last_closed = blocks.pop()
    if not blocks:
        return None
    culprit = blocks[-1][0]
    # An include guard looks open only because a block inside it has taken its `#endif`.
    if last_closed and last_closed[-1] is directives[-1] and culprit is guard_of(directives):
        culprit = last_closed[0]
    return Unreadable(f"this #{culprit.kind}, or one inside it, has no #endif", culprit.start)


def guard_of(found: Sequence[Directive]) -> Directive | None:
    first = [each for each in found[:3] if each.kind != "pragma"][:2]
    kinds = [each.kind for each in first]
    if kinds == ["ifndef", "define"] and first[0].text == first[1].text and found[-1].kind == "endif":
        return first[0]
    return None


def is_included_once(directives: Sequence[Directive]) -> bool:
    return guard_of(directives) is not None or any(each.kind == "pragma" and each.text == "once" for each in directives)


def opened(directives: Iterable[Directive]) -> int:
    """How many more `#if` blocks these directives open than close."""
    return sum((each.kind in OPENING) - (each.kind == "endif") for each in directives)
