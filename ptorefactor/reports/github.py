"""GitHub Actions annotations, then the full list."""

import secrets
from collections.abc import Iterator

from click import unstyle

from ptorefactor.base.wording import plain
from ptorefactor.checks.engine.drift import Outcome
from ptorefactor.reports import findings

_MOST_PER_LEVEL = 10  # GitHub drops any more from one step
_LONGEST_MESSAGE = 4096


def _data(value: str) -> str:
    return plain(value.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(value: str) -> str:
    return _data(value).replace(":", "%3A").replace(",", "%2C")


def report(outcome: Outcome) -> Iterator[str]:
    for level in ("error", "warning"):
        for each in [each for each in outcome.findings if each.severity == level][:_MOST_PER_LEVEL]:
            where = f"file={_property(each.path)},line={each.place.line},col={each.place.column}"
            yield f"::{level} {where},title={_property(each.rule)}::{_data(each.message[:_LONGEST_MESSAGE])}"
    # The list quotes the repository, so the runner must not read commands in it.
    token = secrets.token_hex(16)
    yield f"::stop-commands::{token}"
    yield from map(unstyle, findings.as_lines(outcome))
    yield f"::{token}::"
