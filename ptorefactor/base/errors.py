"""The failures that users see as a message, never as a traceback."""


class Refusal(Exception):
    """A command cannot run, and has changed nothing."""


class Unreadable(Exception):
    """A file's bytes make no sense to its reader."""

    def __init__(self, reason: str, offset: int = 0) -> None:
        super().__init__(reason)
        self.offset = offset


class Unfinished(Exception):
    """A command stopped after it had changed files, and could not take that back."""


class SavedMeanwhile(Refusal):
    """A file changed between two looks at it, so the command must start again."""
