"""check, refs, report and explain."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ptorefactor.base.errors import Refusal
from ptorefactor.base.wording import suggest
from ptorefactor.cli import base

if TYPE_CHECKING:
    from ptorefactor.checks.engine.drift import Outcome, Scope
    from ptorefactor.inventory.project import Project

_FORMATS = ["text", "json", "github", "sarif", "gitlab"]


@click.command()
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
@base.dry_run
@click.option("--format", "output", type=click.Choice(_FORMATS), default="text", help="Output format.")
def check(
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
    dry_run: bool,
    output: str,
) -> None:
    """Report drift."""
    from ptorefactor.checks.engine import drift

    if (fix or update_baseline) and (staged or rev or hook or (fix and update_baseline)):
        raise Refusal("--fix and --update-baseline each work alone, on the work tree.")
    if dry_run and not (fix or update_baseline):
        raise Refusal("--dry-run goes with --fix or --update-baseline.")
    with base.opened() as project:
        scope = drift.Scope(staged=staged, rev=rev, select=select, ignore=ignore, use_baseline=not no_baseline)
        if hook:
            drift.of_this_commit(project, scope)
        if since:
            scope.since = [*scope.since, since]
        if branch:
            scope.since = [*scope.since, project.require_git("--base").merge_base(branch, rev or "HEAD")]
        if update_baseline:
            from ptorefactor import api

            base.finish(project, api.plan_baseline(project, scope), dry_run, output)
            return
        outcome = _fix(project, scope, dry_run, output) if fix else _show(drift.check(project, scope), output)
    raise click.exceptions.Exit(base.FOUND if outcome.fails(strict) else 0)


def _fix(project: "Project", scope: "Scope", dry_run: bool, output: str) -> "Outcome":
    from ptorefactor import api
    from ptorefactor.reports import structured

    plan, outcome = api.plan_fixes(project, scope)
    base.carry_out(project, plan, dry_run)
    if output == "json":
        base.say_json(structured.findings(outcome.findings, outcome.known) | structured.plan(plan, not dry_run))
        return outcome
    if not dry_run:
        _show(outcome, output)
    if output == "text" or dry_run:
        base.report(plan, dry_run, "text")
    return outcome


def _show(outcome: "Outcome", output: str) -> "Outcome":
    found, known = outcome.findings, outcome.known
    if output == "text":
        from ptorefactor.reports import text

        base.say(text.findings(found, known))
    elif output == "github":
        from ptorefactor.reports import github

        base.say(github.report(found, known))
    else:
        from ptorefactor.reports import structured

        formats = {
            "json": lambda: structured.findings(found, known),
            "sarif": lambda: structured.sarif(found, outcome.loaded),
            "gitlab": lambda: structured.gitlab(found),
        }
        base.say_json(formats[output]())  # type: ignore[no-untyped-call]
    return outcome


@click.command()
@click.argument("name", shell_complete=base.complete_names)
@click.option("--symbol", is_flag=True, help="NAME is any identifier or word.")
@base.all_namespaces
@base.text_or_json
def refs(name: str, symbol: bool, all_namespaces: bool, output: str) -> None:
    """List where NAME is defined, registered and used."""
    import msgspec

    from ptorefactor.reports import text
    from ptorefactor.usages.refs import refs as find

    with base.opened() as project:
        inventory = project.inventory(any_repository=symbol)
        found = find(inventory, name, symbol, all_namespaces)
        if output == "json":
            base.say_json(msgspec.to_builtins(found))
        else:
            base.say(text.refs(found, {each: inventory.loaded.title(each) for each in inventory.rules.surfaces}))


@click.command()
@click.option(
    "--html", "file", type=click.Path(dir_okay=False, path_type=Path), required=True, help="The page to write."
)
@base.text_or_json
def report(file: Path, output: str) -> None:
    """Write the instruction x surface matrix as one page."""
    from ptorefactor.checks.engine import run
    from ptorefactor.reports import html

    with base.opened() as project:
        inventory = project.inventory()
        found = run.run(inventory)
        file.write_text(html.render(inventory, found, project.root.name), "utf-8")
        sizes = {"instructions": len(inventory.instructions()), "findings": len(found)}
    if output == "json":
        base.say_json({"html": str(file), **sizes})
    else:
        base.say([f"Wrote {file}: {sizes['instructions']} instructions, {sizes['findings']} findings."])


@click.command()
@click.argument("rule", required=False)
@click.option("--all", "everything", is_flag=True, help="Print every rule in full, as Markdown.")
@base.text_or_json
def explain(rule: str | None, everything: bool, output: str) -> None:
    """Say what RULE means, or list the rules."""
    import msgspec

    from ptorefactor.reports import text

    with base.opened() as project:
        loaded = project.rules()
    if rule and rule not in loaded.catalog:
        raise Refusal(f"there is no rule {rule}.{suggest(rule, loaded.catalog)}")
    chosen = {rule: loaded.catalog[rule]} if rule else loaded.catalog
    if output == "json":
        base.say_json(
            {
                "rules": [
                    {"rule": name, **msgspec.to_builtins(each), "severity": loaded.severity(name)}
                    for name, each in chosen.items()
                ]
            }
        )
    elif rule or everything:
        base.say(
            ["\n\n".join("\n".join(text.rule(name, each, loaded.severity(name))) for name, each in chosen.items())]
        )
    else:
        base.say(f"{name:<20} {loaded.severity(name):<8} {each.what}" for name, each in chosen.items())


COMMANDS = [check, refs, report, explain]
