"""Adopts the tool in a repository: the rules, the hook, and a baseline of today's drift."""

from collections.abc import Sequence

from ptorefactor.base.errors import Refusal, Unreadable
from ptorefactor.checks.engine import run
from ptorefactor.codemods.accept import plan_of
from ptorefactor.codemods.init import config
from ptorefactor.codemods.init.config import CONFIG
from ptorefactor.inventory.project import Project
from ptorefactor.rules.load import OWN_RULES
from ptorefactor.state import baseline
from ptorefactor.tree.draft import Draft
from ptorefactor.write import private_hook
from ptorefactor.write.plan import Plan

_SHARING = (
    "ptorefactor was not installed from a git URL, so colleagues and CI could not install a shared hook. "
    "To share one, run `ptorefactor init --repo URL --rev REV`."
)


def init(project: Project, source: tuple[str, str] | None, like: Sequence[str]) -> Plan:
    plan, tree = Plan("init", adopted=[CONFIG]), project.work_tree
    drafted = Draft(tree, {OWN_RULES: _drafted_rules(project, like, plan)} if like else {})
    inventory = project.inventory(drafted)
    plan.changes += drafted.changes()
    _add_hook(project, source, plan)
    if tree.is_file(baseline.PATH):
        plan.notes.append(f"{baseline.PATH} already exists.")
    else:
        accepted = plan_of(tree, map(baseline.known, run.run(inventory)))
        plan.changes += accepted.changes
        plan.notes += accepted.notes
    if plan.changes:
        plan.notes.append(f"Next: {'`pre-commit install`, then ' if source else ''}`git commit -a`.")
    return plan


def _drafted_rules(project: Project, like: Sequence[str], plan: Plan) -> bytes:
    from ptorefactor.drafting import choice, document

    if project.rules_file or project.work_tree.exists(OWN_RULES) or (project.root / OWN_RULES).exists():
        raise Refusal(f"{project.rules_file or OWN_RULES} has the rules already. Delete it to draft them anew.")
    chosen = choice.choose(project.tracked_tree, list(dict.fromkeys(like)))
    plan.notes.append(document.summary(chosen))
    return document.rules(chosen).encode()


def _add_hook(project: Project, source: tuple[str, str] | None, plan: Plan) -> None:
    tree = project.work_tree
    if CONFIG in tree.links:
        raise Refusal(f"{CONFIG} is a symlink, and nothing is written through one. Add the hook by hand.")
    text = tree.read(CONFIG) if tree.is_file(CONFIG) else b"repos:\n"
    try:
        if config.has_hook(text):
            plan.notes.append(f"{CONFIG} already has the hook.")
        elif source:
            plan.changes += Draft(tree, {CONFIG: config.with_hook(text, source)}).changes()
            plan.notes.append(f"Added the hook to {CONFIG}, from {source[0]}.")
        else:
            _protect_this_clone(project, plan)
    except Unreadable as error:
        raise Refusal(f"{tree.where(CONFIG, error.offset)}: {error}.") from None


def _protect_this_clone(project: Project, plan: Plan) -> None:
    file = private_hook.place(project.require_git("The hook"))
    if not file:
        plan.notes.append("This clone has hooks of its own. Add `ptorefactor check --hook --strict` to them.")
    elif private_hook.is_installed(file):
        plan.notes.append("This clone already has the hook.")
    else:
        plan.private_hook = str(file)
        plan.notes.append(f"The hook in {file} protects this clone only. Delete that file to switch it off.")
    plan.notes.append(_SHARING)
