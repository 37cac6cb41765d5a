"""The ways in which work ends early."""


class Refusal(ValueError):
    """Bad input or a bad setting. The message is for the user and names the cause."""


class ChangedOnDisk(Refusal):
    """A study's file has been saved by something else since the study last opened or saved it."""


class Cancelled(Exception):
    """The user cancelled the work."""
