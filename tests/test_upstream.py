"""Opt-in: `PTO_ISA=path/to/clone make test` renames every instruction of a real clone. The clone is not changed."""

import os

import pytest

from ptorefactor import api

from helpers import Repo

CLONE = os.environ.get("PTO_ISA")
NAMES = sorted(api.Project(CLONE).inventory().known_names()) if CLONE else []


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    clone = Repo(os.path.abspath(CLONE)).clone(tmp_path_factory.mktemp("upstream") / "clone")
    clone.ok("check", "--update-baseline")
    clone.commit()
    return clone


@pytest.mark.parametrize("name", NAMES)
def test_a_rename_adds_no_finding_and_reverts_exactly(upstream, name):
    clone = upstream
    clone.git("reset", "--quiet", "--hard")
    clone.git("clean", "-qfdx")
    clone.ok("rename", name, "TRENAMED_OP" if "_" in name else "TRENAMEDOP", "--all-namespaces")
    assert clone.findings("--ignore", "baseline-stale") == []  # a near miss of the old name is none of the new
    clone.ok("revert")
    assert clone.git("status", "--short", "--ignored") == ""
