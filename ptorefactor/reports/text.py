"""For people at a terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from click import style

from ptorefactor.base.findings import Finding, Place
from ptorefactor.base.wording import count, listing, plain
from ptorefactor.rules.schema import RuleText

if TYPE_CHECKING:
    from ptorefactor.inventory.survey import Survey
    from ptorefactor.usages.refs import Refs
    from ptorefactor.write.plan import Plan

_COLOURS = {"error": "red", "warning": "yellow"}
_MOST_RELATED = 4
_MOST_FILES = 3


def _place(place: Place) -> str:
    return plain(f"{place.path}:{place.line}:{place.column}")


def _fix_mark(each: Finding) -> str:
    if not each.fix:
        return ""
    return " [unsafe fix]" if each.fix.is_unsafe else " [fixable]"


def finding(each: Finding) -> Iterator[str]:
    label = style(f"{each.severity} {plain(each.rule)}", fg=_COLOURS[each.severity])
    yield f"{style(_place(each.place), bold=True)}: {label}: {plain(each.message)}{_fix_mark(each)}"
    for place in each.related[:_MOST_RELATED]:
        yield f"    see {_place(place)}"
    if len(each.related) > _MOST_RELATED:
        yield f"    and {len(each.related) - _MOST_RELATED} more (--format json lists all)"


def findings(found: list[Finding], known: int) -> Iterator[str]:
    for each in found:
        yield from finding(each)
    left_out = f" ({count(known, 'known finding')} left out)" if known else ""
    if not found:
        yield style(f"No {'new ' if known else ''}drift{left_out}.", fg="green")
        return
    yield ""
    for (rule, severity), number in Counter((each.rule, each.severity) for each in found).most_common():
        yield f"{number:6}  {style(plain(rule), fg=_COLOURS[severity])}"
    errors = sum(each.severity == "error" for each in found)
    fixes = Counter(each.fix.is_unsafe for each in found if each.fix)
    advice = f" `ptorefactor check --fix` mends {fixes[False]}." if fixes[False] else ""
    advice += f" `--fix --unsafe-fixes` mends {fixes[True]}{' more' if advice else ''}." if fixes[True] else ""
    yield f"{count(errors, 'error')}, {count(len(found) - errors, 'warning')}{left_out}.{advice}"


def plan(made: "Plan", applied: bool) -> Iterator[str]:
    if made.spellings:
        yield "Spellings: " + ", ".join(
            f"{plain(old)} -> {style(plain(new), bold=True)}" for old, new in made.spellings.items()
        )
    if made.undecided:
        yield from _undecided(made)
    if made.untracked:
        title = "Left as they are, since they are untracked (`git add --intent-to-add` takes one in):"
        yield listing(style(title, fg="yellow"), map(plain, made.untracked))
    if made.changes:
        edited = len(made.edited) - len(made.created)
        sizes = {"edited": edited, "moved": len(made.moved), "created": len(made.created), "deleted": len(made.deleted)}
        summary = ", ".join(f"{count(size, 'file')} {verb}" for verb, size in sizes.items() if size)
        advice = "" if made.command.startswith("undo") else " `ptorefactor undo` takes this back."
        yield (
            style(f"{plain(made.command)}: {summary}.", fg="green") + advice
            if applied
            else f"{plain(made.command)} (nothing written): {summary}."
        )
    elif not made.notes:
        yield "Nothing to change."
    for note in made.notes:
        yield from map(plain, note.split("\n"))


def _undecided(made: "Plan") -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in made.undecided:
        groups.setdefault((each.token, each.reason), []).append(f"{each.path}:{each.line}")
    can_settle = made.command.startswith(("rename", "revert"))
    yield style(f"Left as it is{'; --include and --exclude settle these' if can_settle else ''}:", fg="yellow")
    for (token, reason), places in groups.items():
        yield plain(f"  {token}: {reason}")
        yield from (plain(f"      {place}") for place in places[: _MOST_FILES if can_settle else None])
        if can_settle and len(places) > _MOST_FILES:
            yield f"      and {len(places) - _MOST_FILES} more files"


def refs(found: "Refs") -> Iterator[str]:
    for surface, title in [*found.titles.items(), (None, "elsewhere")]:
        group = [each for each in found.refs if each.surface == surface]
        if group:
            yield style(plain(title), bold=True)
        for each in {(each.path, each.kind, each.line, each.role, each.rule): each for each in group}.values():
            place = f"{each.path}:{each.line}" if each.kind == "content" else f"{each.path} ({each.kind})"
            role = {"ask": "undecided", "keep": "kept"}.get(each.verdict, each.role)
            rule = style(f"[{each.rule}]", dim=True)
            yield f"  {style(f'{role:<12}', fg='cyan')} {plain(place)}: {plain(each.text[:160])}  {rule}"
    yield (
        f"{count(len(found.refs), 'occurrence')} of {plain(found.name)} in "
        f"{count(len({each.path for each in found.refs}), 'path')}."
    )
    if found.absent:
        yield style("Absent from: ", fg="yellow") + ", ".join(plain(found.titles[each]) for each in found.absent)


def surfaces(found: list["Survey"]) -> Iterator[str]:
    width = max((len(each.surface) for each in found), default=0)
    yield style(f"{'surface':<{width}}  entries  coverage  files", bold=True)
    for each in found:
        coverage = f"{each.covered}/{each.names}"
        yield plain(f"{each.surface:<{width}}  {each.count:7}  {coverage:>8}  {', '.join(each.files)}")
        if each.problem:
            yield style(f"    It is empty: {plain(each.problem)}.", fg="yellow")
        for entry in each.entries:
            yield plain(f"  {entry.path}:{entry.line}: {entry.name}{'' if entry.known else ' (no such name)'}")


def rule(name: str, text: RuleText) -> Iterator[str]:
    """As Markdown, so that the reference is this very text."""
    yield from (f"## {name}", "", f"{text.severity.capitalize()}. {text.what} {text.why}".rstrip())
    for title, example in ("Bad", text.bad), ("Good", text.good):
        if example:
            yield from ("", f"{title}:", "", *(f"    {line}" for line in example.splitlines()))
    if text.fix:
        yield from ("", f"`check --fix`: {text.fix}")
