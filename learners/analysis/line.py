"""The line between the segments to act on and the rest. Its place is the number of segments above it."""

import math
from typing import NamedTuple

import numpy as np

from learners.analysis.segments import Segments
from learners.support.errors import Refusal
from learners.support.settings import require_number


class Side(NamedTuple):
    """What lies on one side of the line. A figure that has no rows or answers to go on is NaN."""

    segments: int
    rows: float
    share: float  # of all the rows
    rate: float
    events: float  # as a share of all the events
    lift: float


def sides(segments: Segments, place: int) -> tuple[Side, Side]:
    """Above the line, and below it."""

    def side(part: slice) -> Side:
        events = segments.events[part].sum()
        with np.errstate(all="ignore"):
            rate = events / segments.answered[part].sum()
            figures = (
                segments.shares[part].sum(),
                rate,
                events / segments.events.sum(),
                rate / segments.overall_rate,
            )
        return Side(len(segments.nodes[part]), float(segments.rows[part].sum()), *map(float, figures))

    return side(slice(place)), side(slice(place, None))


def line_by_share(segments: Segments, share: float) -> int:
    """The place that has the nearest to this share of the rows above it."""
    require_number("The share of rows", share, 1)
    return int(np.abs(segments.gains[0] - share).argmin())


def line_by_rate(segments: Segments, rate: float) -> int:
    """Below every segment whose training rate, or mean, is at least this."""
    is_certain = isinstance(rate, float) and math.isclose(rate, 1)  # weights may sum to just over it
    if not segments.state.target.regression and not is_certain:
        require_number("The rate", rate, 1)
    return int(np.count_nonzero(segments.training_rates >= rate - 1e-12 * abs(rate)))


def line_by_costs(segments: Segments) -> int:
    """Below as many segments as it is cheapest to predict the event for."""
    state = segments.state
    if state.event is None:
        raise Refusal("Error costs can set the line only where one class is the event.")
    return int(np.count_nonzero(state.target.decide(state.tree.tally.counts[segments.nodes]) == state.event))


def decided_line(segments: Segments) -> int | None:
    """The place of the tree's own decision, if the segments that predict the event are the top ones."""
    state = segments.state
    acted_on = state.tree.prediction[segments.nodes] == state.event
    place = int(np.count_nonzero(acted_on))
    return place if state.event is not None and acted_on[:place].all() else None
