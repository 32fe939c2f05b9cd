"""Uses, surfaces and rules, for people at a terminal."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from click import style

from ptorefactor.base.wording import count, plain
from ptorefactor.rules.schema import RuleText

if TYPE_CHECKING:
    from ptorefactor.inventory.survey import Survey
    from ptorefactor.usages.refs import Refs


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
