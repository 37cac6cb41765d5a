"""Progress reports, which double as the points at which long work can be cancelled."""

from collections.abc import Callable

# Called with the share done so far, 0 to 1, from any thread. It cancels by raising Cancelled.
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """The progress of work that nobody is waiting on."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one stage, which fills the range from `start` to `end` of the whole."""
    return lambda share: progress(start + (end - start) * share)
