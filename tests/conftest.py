import os

import pytest

pytest.register_assert_rewrite("helpers")

from helpers import NAV, Repo  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def _own_environment():
    """Keep the developer's git settings, and those of a hook that runs the tests, out of the test repositories."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT", "NO_COLOR"))]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        # After a commit, git tidies up in the background, under a test that is already copying the repository.
        patch.setenv("GIT_CONFIG_COUNT", "1")
        patch.setenv("GIT_CONFIG_KEY_0", "maintenance.auto")
        patch.setenv("GIT_CONFIG_VALUE_0", "false")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "test")
            patch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture(scope="session")
def _sample(tmp_path_factory, _own_environment):
    repo = Repo.create(tmp_path_factory.mktemp("sample") / "repo", fixture="sample")
    repo.git("repack", "-adq")  # one file copies faster than hundreds
    return repo


@pytest.fixture(scope="session")
def _clean(tmp_path_factory, _sample):
    repo = _sample.copy(tmp_path_factory.mktemp("clean") / "repo")
    entry = "          - TMUL: docs/isa/TMUL.md\n"
    repo.replace(NAV, entry, entry + entry.replace("TMUL", "TMADD"))
    repo.commit()
    assert repo.findings() == []
    return repo


@pytest.fixture
def sample(_sample, tmp_path):
    """The sample repository, with its one finding and an empty cache."""
    return _sample.copy(tmp_path / "repo")


@pytest.fixture
def repo(_clean, tmp_path):
    """The sample repository with no drift, and a warm cache."""
    return _clean.copy(tmp_path / "repo")
