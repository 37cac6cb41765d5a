"""The target along one column at one node, summed once so that any split of it can be counted at once."""

from dataclasses import dataclass

import numpy as np

from learners.analysis.rulers import Ruler, ruler_for
from learners.data.schema import Column, Kind
from learners.evaluation.scorecard import Scorecard
from learners.export.phrases import one_line, readable_levels
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints, ratio
from learners.tree.splits import Split


@dataclass(frozen=True, eq=False)
class Amounts:
    """Of some bars or branches. `sums` is [place, field]: the rows, their weight, and then the totals.

    The one total is the event's weight or the target's weighted sum. With no event, each class has one.
    """

    sums: Floats

    @property
    def rows(self) -> Floats:
        return self.sums[:, 0]

    @property
    def weights(self) -> Floats:
        return self.sums[:, 1]

    @property
    def shares(self) -> Floats:
        return self.rows / (self.rows.sum() or 1)

    @property
    def rates(self) -> Floats:
        """[place, total]. NaN where there are no rows."""
        return ratio(self.sums[:, 2:], self.sums[:, 1:2])


def _running(amounts: Floats | Ints) -> Floats:
    return np.concatenate(([0.0], np.cumsum(amounts)))


class _RunningSums:
    """Over one set of rows in order of value. Missing values come last."""

    def __init__(self, state: TreeState, card: Scorecard, node: int, column: int) -> None:
        problem = state.problem
        rows, shares = card.rows_at(node)
        values, y, weights = problem.values[column][rows], problem.y[rows], problem.weights(rows) * shares
        distinct, places = np.unique(values, return_inverse=True)
        self.values = distinct[~np.isnan(distinct)]
        self._end = len(self.values) + 1
        fields = [shares, weights]
        self._classes = 0
        if state.target.regression or state.event is not None:
            fields.append(weights * (y if state.target.regression else y == state.event))
        else:  # in one array, class after class, so that the memory does not grow with the classes
            self._classes = len(state.target.classes)
            self._keys, own = np.unique(y.astype(np.int64) * self._end + places, return_inverse=True)
            self._by_key = _running(np.bincount(own, weights))
        self._sums = np.stack([_running(np.bincount(places, one, self._end)) for one in fields], axis=1)

    def between(self, limits: Floats) -> Floats:
        """For each range that these upper limits make, and then for the missing values."""
        inner = np.searchsorted(self.values, limits, side="right")
        places = np.concatenate(([0], inner, [self._end - 1, self._end]))
        sums = self._sums[places]
        if self._classes:
            keys = places[:, None] + np.arange(self._classes) * self._end
            sums = np.hstack((sums, self._by_key[np.searchsorted(self._keys, keys)]))
        return np.diff(sums, axis=0)

    def by_value(self) -> Floats:
        """For each of `values`, and then for the missing values."""
        return np.delete(self.between(self.values), -2, axis=0)

    def sample(self, size: int = 2001) -> Floats:
        """The known values at even steps through their rows, from the least to the greatest."""
        running = self._sums[1:-1, 0]
        if not len(running):
            return self.values
        return self.values[np.searchsorted(running, np.linspace(0, running[-1], size))]


class Profile:
    """It reads the training and validation rows, and never the test rows.

    Attributes
    ----------
    bars : Amounts
        The training rows of each range of `ruler`, or of each category in `codes`, and then the missing.
    codes : array of int
        The categories that training rows have here: in their order or, if they have none, by rate.
    names : list of str
        Those categories as people read them.
    ruler : Ruler
        None for categories.
    """

    def __init__(self, state: TreeState, node: int, column: int) -> None:
        scored = state.scored
        self.column: Column = state.dataset.schema[column]
        self._fractional = state.tree.fractional
        self._sets = [
            _RunningSums(state, card, node, column) for card in (scored.training, scored.validation) if card
        ]
        training = self._sets[0]
        self.codes: Ints = np.empty(0, np.int64)
        self.ruler: Ruler | None = None
        if self.column.kind == Kind.CATEGORICAL:
            self._by_value = [one.by_value() for one in self._sets]
            order = self._listing(training.values.astype(np.int64), Amounts(self._by_value[0][:-1]).rates)
            self.codes = training.values[order].astype(np.int64)
            self.bars = Amounts(self._by_value[0][np.append(order, -1)])
        else:
            self.ruler = ruler_for(self.column, training.values, training.sample())
            self.bars = Amounts(training.between(self.ruler.limits[1:-1]))
        levels = (self.column.levels[code] for code in self.codes.tolist())
        self.names = list(map(one_line, readable_levels(self.column, levels)))

    def _listing(self, codes: Ints, rates: Floats) -> Ints:
        if self.column.order:
            return np.argsort(np.argsort(self.column.codes_in_order)[codes])
        rates = np.nan_to_num(rates)
        return np.lexsort((rates.max(axis=1), rates.argmax(axis=1)))

    @property
    def has_missing(self) -> bool:
        return bool(self.bars.rows[-1] > 0)

    def _parts(self, split: Split, role: int) -> tuple[Floats, Ints]:
        """Sums that no branch divides, the missing values' last, and the branch that is named for each."""
        own = self._sets[role]
        if self.ruler is None:
            return self._by_value[role], split.branch_of(np.append(own.values, np.nan))
        gaps = -1 if split.gap_branch is None else split.gap_branch
        return own.between(np.array(split.thresholds)), np.append(np.arange(split.branches), gaps)

    def branches(self, split: Split) -> list[Amounts]:
        """Each branch's training rows and then, if there are any, its validation rows."""
        parts = [self._parts(split, role) for role in range(len(self._sets))]
        sums, named = parts[0]
        weights = np.bincount(named[named >= 0], sums[named >= 0, 1], split.branches)
        found = []
        for sums, named in parts:
            totals = np.zeros((split.branches, sums.shape[1]))
            whole = slice(-1 if self._fractional else None)
            np.add.at(totals, np.where(named < 0, weights.argmax(), named)[whole], sums[whole])
            if self._fractional:
                totals += np.outer(weights / (weights.sum() or 1), sums[-1])
            found.append(Amounts(totals))
        return found
