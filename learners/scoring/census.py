"""Counting rows by leaf, and by the values of the tested columns, one batch at a time."""

from dataclasses import dataclass, fields, replace

import numpy as np

from learners.data.schema import Kind
from learners.export.model import Model
from learners.support.arrays import Floats, Ints
from learners.tree.routing import route, visits
from learners.tree.tree import Tally

_BANDS = 10
_MOST_CATEGORIES = 20
_SAMPLE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Census:
    """Sums over some rows. The first axis of all but `bands` is the leaf."""

    rows: Floats
    weight: Floats
    answered: Floats  # [leaf, (rows, weight, squared weight)] of the rows with an answer
    sums: Floats  # [leaf, class] of weights, or the first two moments about the leaf's training mean
    bands: Floats  # [tested column, band] of weights

    def __add__(self, other: "Census") -> "Census":
        return Census(*(getattr(self, one.name) + getattr(other, one.name) for one in fields(self)))

    def without_answers(self) -> "Census":
        return replace(self, answered=np.zeros_like(self.answered), sums=np.zeros_like(self.sums))

    @property
    def effective_rows(self) -> Floats:
        """For each leaf, how many answers of equal weight would be as telling as its own."""
        _, weight, squared = self.answered.T
        return weight**2 / np.where(squared > 0, squared, 1)

    def in_rows(self, weights: Floats) -> Floats:
        """Weights on the scale where an average row weighs 1."""
        return weights * self.rows.sum() / self.weight.sum()


class CensusTaker:
    """Takes a Census of any rows. The training rows fix each column's bands.

    An ordered column has ten bands of equal size. A categorical one has a band for each common category, and
    one for all others. Gaps have a band of their own.
    """

    def __init__(self, model: Model, values: Floats, training: Ints) -> None:
        self._model = model
        self._means = model.tree.tally.mean[model.tree.is_leaf]
        sample = training[:: len(training) // _SAMPLE_ROWS + 1]
        self._guides = {column: self._guide(column, values[column, sample]) for column in model.tested}

    def _guide(self, column: int, values: Floats) -> Floats:
        """The bands' upper limits, or each category's band with a last entry for unseen ones."""
        described = self._model.schema[column]
        known = values[~np.isnan(values)]
        if described.kind is not Kind.CATEGORICAL:
            return (
                np.unique(np.sort(known)[np.arange(1, _BANDS) * len(known) // _BANDS])
                if len(known)
                else known
            )
        sizes = np.bincount(known.astype(np.int64), minlength=len(described.levels))
        common = np.argsort(-sizes, kind="stable")[: min(_MOST_CATEGORIES, np.count_nonzero(sizes))]
        band = np.full(len(sizes) + 1, float(_MOST_CATEGORIES))
        band[common] = np.arange(len(common))
        return band

    def _bands(self, column: int, values: Floats, weights: Floats) -> Floats:
        guide, gaps = self._guides[column], np.isnan(values)
        if self._model.schema[column].kind is Kind.CATEGORICAL:
            band = guide.astype(np.int64)[np.where(gaps, -1, values).astype(np.int64)]
        else:
            band = np.zeros(len(values), np.int8)
            for limit in guide:  # for so few limits, faster than a binary search
                band += values > limit
        band[gaps] = _MOST_CATEGORIES + 1
        return np.bincount(band, weights, _MOST_CATEGORIES + 2).astype(np.float64)

    def _arrivals(self, values: Floats, rows: Ints) -> tuple[Ints, Ints, Floats]:
        """For each arrival at a leaf: its place in `rows`, the leaf's place, and the row's share."""
        tree = self._model.tree
        nodes = route(tree, values, rows)
        places, shares = np.arange(len(rows)), np.ones(len(rows))
        if not tree.is_leaf[nodes].all():
            parts = visits(tree, values, rows).tocoo()
            kept = tree.is_leaf[parts.col]
            places, nodes, shares = parts.row[kept], parts.col[kept], parts.data[kept]
        return places, self._model.leaf_number[nodes] - 1, shares

    def take(self, values: Floats, y: Floats, weights: Floats, rows: Ints) -> Census:
        """Count these rows. `y` is each row's number or class position, or NaN for no answer."""
        leaves, classes = len(self._means), len(self._model.tree.target.classes)
        bands = np.array([self._bands(at, values[at][rows], weights[rows]) for at in self._guides])
        places, leaf, shares = self._arrivals(values, rows)
        y, weights = y[rows[places]], weights[rows[places]]

        def totals(*amounts: Floats) -> Floats:
            return np.stack([np.bincount(leaf, one, leaves) for one in amounts], axis=1).astype(np.float64)

        everything = totals(shares, shares * weights).T
        known = np.isfinite(y) & (weights > 0)
        leaf, y, shares = leaf[known], y[known], shares[known]
        weights = weights[known] * shares
        if classes:
            cells = np.bincount(leaf * classes + y.astype(np.int64), weights, leaves * classes)
            sums = cells.astype(np.float64).reshape(leaves, classes)
        else:
            offsets = y - self._means[leaf]
            sums = totals(weights * offsets, weights * offsets**2)
        return Census(everything[0], everything[1], totals(shares, weights, weights**2), sums, bands)

    def tally(self, census: Census) -> Tally:
        """The rows that have an answer, by leaf."""
        rows, weight, _ = census.answered.T
        if not self._model.tree.target.regression:
            return Tally(rows, weight, census.sums, np.zeros(len(rows)), np.zeros(len(rows)))
        first, second = census.sums.T
        shift = first / np.where(weight > 0, weight, 1)
        squares = np.maximum(second - first * shift, 0)
        return Tally(rows, weight, np.zeros((len(rows), 0)), self._means + shift, squares)
