"""Does one command's work through the API, and prints the seconds that it took, imports of the package aside."""

import sys
import time
from collections.abc import Callable

from ptorefactor import api
from ptorefactor.api import Project, Scope

# Each command line, and the same thing as a program would ask for it.
CALLS: dict[str, Callable[[Project], object]] = {
    "check": api.check,
    "check --since HEAD": lambda project: api.check(project, Scope(since=["HEAD"])),
    "check --fix --unsafe-fixes": lambda project: api.plan_fixes(project, Scope(unsafe_fixes=True))[0],
    "rename TMUL TPRODUCT": lambda project: api.plan_rename(project, [("TMUL", "TPRODUCT")]),
    "revert": api.plan_revert,
    "undo": lambda project: api.undo(project).command,
    "migrate": api.plan_migrate,
    "refs TMUL": lambda project: api.refs(project, "TMUL"),
    "add TNEW --like TMUL": lambda project: api.plan_add(project, "TNEW", "TMUL"),
    "add TNEW --like TMUL --backend cpu": lambda project: api.plan_add(project, "TNEW", "TMUL", backends=["cpu"]),
    "remove TMUL --force": lambda project: api.plan_remove(project, "TMUL", force=True),
    "move include/pto/cpu include/pto/host": lambda project: api.plan_move(
        project, "include/pto/cpu", "include/pto/host"
    ),
    "surfaces": api.surfaces,
    "report --html report.html": lambda project: api.report(project, "report.html"),
    "init --repo URL --rev REV": lambda project: api.plan_init(project, ("URL", "REV")),
    "explain": api.explain,
}


def main() -> None:
    start = time.perf_counter()
    project = Project()
    result = CALLS[sys.argv[1]](project)
    if isinstance(result, api.Plan):
        api.apply(project, result)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
