"""What a plan changes, for a person to review. Unless it is `verbose`, it fits on a screen."""

import posixpath
import shlex
from collections.abc import Iterator

from click import style

from ptorefactor.base.wording import count, listing, plain
from ptorefactor.write.plan import Plan

_MOST_IDENTIFIERS = 12
_MOST_FOLDERS = 5
_MOST_TOKENS = 8
_MOST_PLACES = 3


def plan(made: Plan, applied: bool, verbose: bool) -> Iterator[str]:
    if made.spellings:
        yield "Spellings: " + ", ".join(
            f"{plain(old)} -> {style(plain(new), bold=True)}" for old, new in made.spellings.items()
        )
    if made.identifiers:
        width = max(len(old) for old, _, _ in made.identifiers[: None if verbose else _MOST_IDENTIFIERS])
        lines = [f"{number:6}  {plain(old):<{width}} -> {plain(new)}" for old, new, number in made.identifiers]
        yield from _section(f"{count(len(lines), 'identifier')}:", lines, None if verbose else _MOST_IDENTIFIERS)
    if made.moved and not made.command.startswith("undo"):
        yield from _section("Moves:", _moves(made), None if verbose else _MOST_FOLDERS)
    if made.undecided:
        yield from _undecided(made, applied, verbose)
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


def _section(title: str, lines: list[str], most: int | None) -> Iterator[str]:
    yield style(title, bold=True)
    yield from lines[:most]
    if most and len(lines) > most:
        yield f"        and {len(lines) - most} more (--verbose lists all)"


def _moves(made: Plan) -> list[str]:
    """One line for each folder from which files move."""
    pairs: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for old, new in made.moved.items():
        pairs.setdefault((posixpath.dirname(old), posixpath.dirname(new)), []).append((old, new))
    lines = []
    for (source, target), files in sorted(pairs.items(), key=lambda pair: -len(pair[1])):
        old, new = files[0] if source == target or len(files) == 1 else (f"{source}/", f"{target}/")
        shared = posixpath.commonpath([old, new])
        more = ", ..." if source == target and len(files) > 1 else ""
        change = f"{old.removeprefix(f'{shared}/')} -> {new.removeprefix(f'{shared}/')}"
        lines.append(plain(f"{len(files):6}  {shared or '.'}/: {change}{more}"))
    return lines


def _undecided(made: Plan, applied: bool, verbose: bool) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for each in made.undecided:
        groups.setdefault((each.token, each.reason), []).append(f"{each.path}:{each.line}")
    can_settle = made.command.startswith(("rename", "revert"))
    is_short = can_settle and not verbose
    yield style(f"Left as it is{'; --include and --exclude settle these' if can_settle else ''}:", fg="yellow")
    for (token, reason), places in list(groups.items())[: _MOST_TOKENS if is_short else None]:
        yield plain(f"  {token}: {reason}")
        yield from (plain(f"      {place}") for place in places[: _MOST_PLACES if is_short else None])
        if is_short and len(places) > _MOST_PLACES:
            yield f"      and {len(places) - _MOST_PLACES} more files"
    if is_short and len(groups) > _MOST_TOKENS:
        yield f"  and {len(groups) - _MOST_TOKENS} more (--verbose lists all)"
    if can_settle:
        command = f"{'ptorefactor undo && ' if applied else ''}ptorefactor {made.command}"
        yield plain(f"  To change one: {command} --include {shlex.quote(made.undecided[0].token)}")
