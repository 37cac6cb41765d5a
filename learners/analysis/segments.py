"""The leaves as segments: ranked by their training rate, and counted on any set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from learners.data.schema import Kind
from learners.evaluation.intervals import mean_margin, wilson_limits
from learners.evaluation.metrics import Ranking, falling_places
from learners.evaluation.scorecard import Scorecard
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints, ratio
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.settings import require_choice
from learners.tree.tree import Tally

ROLES = ("training", "validation", "test")


class NewRows(Protocol):
    """The rows of a new file, by leaf."""

    @property
    def name(self) -> str: ...
    @property
    def rows(self) -> Floats: ...
    @property
    def shares_now(self) -> Floats: ...  # by weight, with or without an answer
    @property
    def tally(self) -> Tally | None: ...  # of those that have an answer


class Extra(NamedTuple):
    """The mean or the total of another column in each segment."""

    column: str
    statistic: str = "mean"  # or "total"


@dataclass(frozen=True, eq=False)
class Segments:
    """Each array has an entry for each leaf, the highest training rate first.

    A rate is the event's. For a numeric target it is the mean, and `events` is the total. With many classes
    and no event it is how often the leaf's class is right. Row weights count, and class weights do not.
    """

    state: TreeState
    source: str  # "training", "validation", "test" or the name of a file
    nodes: Ints  # in the grown tree
    numbers: Ints  # from 1, as on the cards
    rows: Floats
    weights: Floats  # on any scale
    events: Floats  # NaN for rows with no answers
    training_rates: Floats
    limits: Floats  # [segment, 2]: the rate's 95% interval; NaN on rows that shaped the tree
    answered: Floats  # the weight of the rows that have an answer
    extras: dict[Extra, Floats] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def shares(self) -> Floats:
        return ratio(self.weights, self.weights.sum())

    @cached_property
    def rates(self) -> Floats:
        return ratio(self.events, self.answered)

    @property
    def overall_rate(self) -> float:
        return float(ratio(self.events.sum(), self.answered.sum()))

    @cached_property
    def lifts(self) -> Floats:
        return ratio(self.rates, self.overall_rate)

    @cached_property
    def cumulative_rows(self) -> Floats:
        return np.cumsum(self.shares)

    @cached_property
    def cumulative_events(self) -> Floats:
        return ratio(np.cumsum(self.events), self.events.sum())

    @property
    def gains(self) -> tuple[Floats, Floats]:
        """The shares of rows and of events, from none to all. Inside a segment, gains are a straight line."""
        return np.append(0, self.cumulative_rows), np.append(0, self.cumulative_events)

    @cached_property
    def _ranking(self) -> Ranking | None:
        """Segments with the same training rate are a tie. None unless there are events and other rows."""
        misses = self.answered - self.events
        if self.state.event is None or not (self.events.sum() > 0 and misses.sum() > 0):
            return None
        return Ranking.of(falling_places(self.training_rates), self.events, misses)

    @property
    def auc(self) -> float | None:
        return self._ranking.auc if self._ranking else None

    @property
    def gini(self) -> float | None:
        return None if self.auc is None else 2 * self.auc - 1

    @property
    def ks(self) -> float | None:
        ranking = self._ranking
        return float(np.abs(ranking.recall - ranking.false_positive_rate).max()) if ranking else None


def _events(state: TreeState, tally: Tally) -> Floats:
    """`tally` has an entry for each leaf."""
    if state.target.regression:
        return tally.mean * tally.weight
    if state.event is not None:
        return tally.counts[:, state.event]
    own = state.tree.prediction[state.pruned.leaf_nodes].astype(np.int64)
    return tally.counts[np.arange(len(own)), own]


def leaf_rates(state: TreeState, tally: Tally) -> Floats:
    """As in Segments, from a tally with an entry for each leaf. NaN for a leaf with no rows."""
    return ratio(_events(state, tally), tally.weight)


def _limits(state: TreeState, tally: Tally, independent_rows: Floats) -> Floats:
    rates = leaf_rates(state, tally)
    if not state.target.regression:
        return np.column_stack(wilson_limits(rates, independent_rows))
    half = mean_margin(ratio(tally.squares, tally.weight), independent_rows)
    return np.column_stack((rates - half, rates + half))


def _extra(state: TreeState, card: Scorecard, extra: Extra) -> Floats:
    """Rows where the column is missing are left out."""
    require_choice("The statistic", extra.statistic, ("mean", "total"))
    column = state.dataset.index(extra.column)
    if state.dataset.schema[column].kind != Kind.NUMERIC:
        raise Refusal(f"The column {extra.column!r} has no {extra.statistic}, because it is not numeric.")
    totals, weights = card.column_sums(column)[state.pruned.leaf_nodes].T
    return totals if extra.statistic == "total" else ratio(totals, weights)


def segments_of(
    state: TreeState, rows: str | NewRows | None = None, extras: Sequence[Extra] = ()
) -> Segments:
    """On the rows of this role, or of a new file. By default on the validation rows, if there are any.

    It is for the caller to keep the test rows sealed.
    """
    leaves = state.pruned.leaf_nodes
    training_rates = leaf_rates(state, state.tree.tally.take(leaves))
    limits = np.full((len(leaves), 2), np.nan)
    if rows is None or isinstance(rows, str):
        source = rows or ("validation" if state.scored.validation else "training")
        require_choice("The rows", source, ROLES)
        if (card := getattr(state.scored, source)) is None:
            raise Refusal(f"No {source} rows are held out.")
        tally: Tally | None = card.tally.take(leaves).without_vanishing_weights()
        assert tally is not None
        counts, weights = tally.rows, tally.weight
        if state.is_independent(card):
            limits = _limits(state, tally, card.real_rows_by_node[leaves])
        others = {extra: _extra(state, card, extra) for extra in extras}
    else:
        source, counts, tally = rows.name, np.asarray(rows.rows, np.float64), rows.tally
        weights = rows.shares_now
        limits = _limits(state, tally, tally.rows) if tally else limits
        others = {extra: np.full(len(leaves), np.nan) for extra in extras}
    order = np.argsort(-training_rates.round(12), kind="stable")
    unknown = np.full(len(leaves), np.nan)
    return Segments(
        state,
        source,
        nodes=leaves[order],
        numbers=order + 1,
        rows=counts[order],
        weights=weights[order],
        events=_events(state, tally)[order] if tally else unknown,
        training_rates=training_rates[order],
        limits=limits[order],
        answered=tally.weight[order] if tally else unknown,
        extras={extra: values[order] for extra, values in others.items()},
    )
