"""The ways in which work ends early."""

from learners.support.notes import Part, in_python, worded


class Refusal(ValueError):
    """Bad input or a bad setting. The message is for the user and names the cause."""

    def __init__(self, *parts: Part) -> None:
        super().__init__(worded(parts, in_python))
        self.parts = parts


class ChangedOnDisk(Refusal):
    """A study's file has been saved by something else since the study last opened or saved it."""


class Cancelled(Exception):
    """The user cancelled the work."""
