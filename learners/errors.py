"""The two ways in which work ends early."""


class Refusal(ValueError):
    """Bad input or a bad setting. The message is for the user and names the cause."""


class Cancelled(Exception):
    """The user cancelled the work."""
