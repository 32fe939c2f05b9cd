"""check, refs, report and explain."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ptorefactor.cli import base

if TYPE_CHECKING:
    from ptorefactor.api import Outcome, Project, Scope

_FORMATS = ["text", "json", "github", "sarif", "gitlab"]


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(), metavar="[PATH]...")
@click.option(
    "--name",
    "names",
    metavar="NAME",
    multiple=True,
    shell_complete=base.complete_names,
    help="Report only on this instruction.",
)
@click.option("--summary", is_flag=True, help="Give counts by rule and by instruction.")
@click.option("--staged", is_flag=True, help="Check the index.")
@click.option("--rev", metavar="REV", help="Check a commit.")
@click.option("--since", metavar="REV", help="Report only what REV did not have.")
@click.option("--base", "branch", metavar="REV", help="Report only what the merge base with REV did not have.")
@click.option("--hook", is_flag=True, help="Report only what this commit, or pre-commit's ref range, adds.")
@click.option("--select", metavar="RULE", multiple=True, help="Run only these rules or families.")
@click.option("--ignore", metavar="RULE", multiple=True, help="Leave out these rules or families.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--no-baseline", is_flag=True, help="Report accepted findings too.")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings.")
@click.option("--fix", is_flag=True, help="Mend what has one right answer.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix: also overwrite what a person wrote.")
@base.dry_run
@click.option("--format", "output", type=click.Choice(_FORMATS), default="text", help="Output format.")
def check(
    paths: tuple[str, ...],
    names: tuple[str, ...],
    summary: bool,
    staged: bool,
    rev: str | None,
    since: str | None,
    branch: str | None,
    hook: bool,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    no_baseline: bool,
    update_baseline: bool,
    fix: bool,
    unsafe_fixes: bool,
    dry_run: bool,
    output: str,
) -> None:
    """Report drift, or only that in some files or folders."""
    from ptorefactor import api

    if (fix or update_baseline) and (staged or rev or hook or (fix and update_baseline)):
        raise api.Refusal("--fix and --update-baseline each work alone, on the work tree.")
    if dry_run and not (fix or update_baseline):
        raise api.Refusal("--dry-run goes with --fix or --update-baseline.")
    if update_baseline and (paths or names):
        raise api.Refusal("--update-baseline takes no PATH or --name. Narrow it with --select.")
    if summary and (fix or update_baseline or output not in ("text", "json")):
        raise api.Refusal("--summary goes with a plain check, as text or JSON.")
    if unsafe_fixes and not fix:
        raise api.Refusal("--unsafe-fixes goes with --fix.")
    project = base.project(writes=(fix or update_baseline) and not dry_run)
    scope = api.Scope(
        staged=staged,
        rev=rev,
        since=[since] if since else [],
        base=branch,
        hook=hook,
        select=select,
        ignore=ignore,
        use_baseline=not no_baseline,
        unsafe_fixes=unsafe_fixes,
        paths=[base.in_repository(project, path) for path in paths],
        names=names,
    )
    if update_baseline:
        base.finish(project, api.plan_baseline(project, scope), dry_run, output)
        return
    if fix:
        outcome = _fix(project, scope, dry_run, output)
    else:
        outcome = api.review(project, scope)
        base.say(
            api.formats.summary(outcome, output)
            if summary
            else api.formats.findings(outcome, output, base.terminal_width())
        )
    raise click.exceptions.Exit(base.FOUND if outcome.fails(strict) else 0)


def _fix(project: "Project", scope: "Scope", dry_run: bool, output: str) -> "Outcome":
    from ptorefactor import api

    plan, outcome = api.plan_fixes(project, scope)
    base.carry_out(project, plan, dry_run)
    if output == "json":
        base.say(api.formats.plan(plan, not dry_run, output, outcome))
        return outcome
    if not dry_run:
        base.say(api.formats.findings(outcome, output, base.terminal_width()))
    if output == "text" or dry_run:
        base.report(plan, dry_run, "text")
    return outcome


@click.command()
@click.argument("name", shell_complete=base.complete_names)
@click.option("--symbol", is_flag=True, help="NAME is any identifier or word.")
@click.option("--kept", is_flag=True, help="Also list the uses that a rename would leave.")
@base.all_namespaces
@base.text_or_json
def refs(name: str, symbol: bool, kept: bool, all_namespaces: bool, output: str) -> None:
    """List where NAME is defined, registered and used."""
    from ptorefactor import api

    found = api.refs(base.project(), name, api.Options(symbol=symbol, all_namespaces=all_namespaces), kept)
    base.say(api.formats.refs(found, output))


@click.command()
@click.option("--html", "file", type=click.Path(path_type=Path), required=True, help="The page to write.")
@base.text_or_json
def report(file: Path, output: str) -> None:
    """Write the instruction x surface matrix as one page."""
    from ptorefactor import api

    sizes = api.report(base.project(), base.given_path(file))
    base.note_written()
    if output == "json":
        base.say(json.dumps({"html": str(file), **sizes}))
    else:
        base.say(f"Wrote {file}: {sizes['instructions']} instructions, {sizes['findings']} findings.")


@click.command()
@click.argument("rule", required=False)
@click.option("--all", "everything", is_flag=True, help="Print every rule in full, as Markdown.")
@base.text_or_json
def explain(rule: str | None, everything: bool, output: str) -> None:
    """Say what RULE means, or list the rules."""
    from ptorefactor import api

    base.say(api.formats.rules(api.explain(base.project(), rule), bool(rule) or everything, output))


@click.command()
@click.argument("name", required=False)
@base.text_or_json
def surfaces(name: str | None, output: str) -> None:
    """List what the rules match, or the entries of the surface NAME."""
    from ptorefactor import api

    base.say(api.formats.surfaces(api.surfaces(base.project(), name), output))


COMMANDS = [check, refs, surfaces, report, explain]
