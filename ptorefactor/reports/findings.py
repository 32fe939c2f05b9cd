"""Findings for people: grouped by file on a terminal, and one line each in a pipe."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from click import style

from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.wording import count, plain
from ptorefactor.checks.engine.drift import Outcome

_COLOURS = {"error": "red", "warning": "yellow"}
_MOST_RELATED = 4
_MOST_INSTRUCTIONS = 10
_LARGE = 20  # findings; with more, the report says where to start


def as_lines(outcome: Outcome) -> Iterator[str]:
    for each in outcome.findings:
        yield f"{style(_place(each.place), bold=True)}: {_label(each)}: {plain(each.message)}{_fix_mark(each)}"
        yield from _related(each)
    yield from _closing(outcome)


def by_file(outcome: Outcome, width: int) -> Iterator[str]:
    for path, found in groupby(sorted(outcome.findings, key=lambda each: each.path), lambda each: each.path):
        yield style(plain(path), bold=True, underline=True)
        for each in found:
            title = outcome.loaded.title(each.surface) if each.surface else None
            about = plain(", ".join(filter(None, [each.instruction, title])))
            yield f"  {each.place.line}:{each.place.column} {_label(each)}{_fix_mark(each)}  {style(about, dim=True)}"
            yield from textwrap.wrap(
                plain(each.message),
                width,
                initial_indent="    ",
                subsequent_indent="    ",
                break_on_hyphens=False,
                break_long_words=False,
            )
            yield from _marked_source(each, width)
            yield from (style(line, dim=True) for line in _related(each))
            yield ""
    yield from _closing(outcome)


def summary(outcome: Outcome) -> Iterator[str]:
    if outcome.findings:
        yield style("By rule", bold=True)
        yield from _rule_counts(outcome, in_detail=True)
    if worst := Counter(each.instruction for each in outcome.findings if each.instruction).most_common(
        _MOST_INSTRUCTIONS
    ):
        yield from ("", style("By instruction", bold=True))
        yield from (f"{number:6}  {plain(name)}" for name, number in worst)
        yield ""
    yield from _advice(outcome)
    yield _total(outcome)


def _place(place: Place) -> str:
    return plain(f"{place.path}:{place.line}:{place.column}")


def _label(each: Finding) -> str:
    return style(f"{each.severity} {plain(each.rule)}", fg=_COLOURS[each.severity])


def _fix_mark(each: Finding) -> str:
    if not each.fix:
        return ""
    return " [unsafe fix]" if each.fix.is_unsafe else " [fixable]"


def _related(each: Finding) -> Iterator[str]:
    for place in each.related[:_MOST_RELATED]:
        yield f"    see {_place(place) if place.offset else plain(place.path)}"
    if len(each.related) > _MOST_RELATED:
        yield f"    and {len(each.related) - _MOST_RELATED} more (--format json lists all)"


def _columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)


def _marked_source(each: Finding, width: int) -> Iterator[str]:
    """The part of the line around the place, with the word there underlined."""
    if not each.source.strip():
        return
    line, at, room = each.source.replace("\t", " "), each.place.column - 1, max(width - 6, 20)
    before, after = plain(line[:at]).lstrip(), plain(line[at:])
    while _columns(before) > room // 2 and _columns(before + after) > room:
        before = "…" + before[max(len(before) - room // 2, 2) :]
    while _columns(before + after) > room:
        after = after[: min(len(after) - 2, room)] + "…"
    word = re.match(r"[\w./:#-]*", after)
    marks = "^" * max(_columns(word[0]) if word else 0, 1)
    yield f"    {style('|', fg='blue')} {before}{after}"
    yield f"    {style('|', fg='blue')} {' ' * _columns(before)}{style(marks, fg=_COLOURS[each.severity])}"


def _closing(outcome: Outcome) -> Iterator[str]:
    if outcome.findings:
        yield ""
        yield from _rule_counts(outcome, in_detail=False)
        yield from _advice(outcome)
    yield _total(outcome)


def _rule_counts(outcome: Outcome, in_detail: bool) -> Iterator[str]:
    for (rule, severity), number in Counter((each.rule, each.severity) for each in outcome.findings).most_common():
        fixes = Counter(each.fix.is_unsafe for each in outcome.findings if each.rule == rule and each.fix)
        kinds = [
            f"{fixes[kind]} {word}" for kind, word in ((False, "fixable"), (True, "with an unsafe fix")) if fixes[kind]
        ]
        detail = " " * (22 - len(rule)) + ", ".join([severity, *kinds]) if in_detail else ""
        yield f"{number:6}  {style(plain(rule), fg=_COLOURS[severity])}{detail}"


def _advice(outcome: Outcome) -> Iterator[str]:
    if len(outcome.findings) < _LARGE:
        return
    yield style("Where to start:", bold=True)
    for harm in ("breaks a build", "skips a test"):
        rules = Counter(each.rule for each in outcome.findings if outcome.loaded.catalog[each.rule].harm == harm)
        if rules:
            yield f"  What {harm} ({rules.total()}): ptorefactor check --select {','.join(sorted(rules))}"
    yield "  One file or instruction: ptorefactor check PATH, ptorefactor check --name NAME"
    yield "  Accept all of it, and stop only new drift: ptorefactor init"


def _total(outcome: Outcome) -> str:
    found, known = outcome.findings, outcome.known
    left_out = f" ({count(known, 'known finding')} left out)" if known else ""
    if not found:
        return style(f"No {'new ' if known else ''}drift{left_out}.", fg="green")
    errors = sum(each.severity == "error" for each in found)
    fixes = Counter(each.fix.is_unsafe for each in found if each.fix)
    advice = f" `ptorefactor check --fix` mends {fixes[False]}." if fixes[False] else ""
    advice += f" `--fix --unsafe-fixes` mends {fixes[True]}{' more' if advice else ''}." if fixes[True] else ""
    return f"{count(errors, 'error')}, {count(len(found) - errors, 'warning')}{left_out}.{advice}"
