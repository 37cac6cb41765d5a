"""The best few bands of one column at one node, as suggestions for a split by hand.

The bands that make the target likeliest are found by dynamic programming. Where a column has more values than
that can take, it is run on some of them, and each cut is then moved to its best place between its neighbours.
"""

from dataclasses import dataclass, replace

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints, ratio
from learners.tree.bins import cuts_between
from learners.tree.chaid import unstopped_chaid
from learners.tree.directions import Directions
from learners.tree.growth import Growth
from learners.tree.kernel_inputs import smallest_leaf
from learners.tree.orders import ranks_of
from learners.tree.problem import Problem
from learners.tree.splits import Split
from learners.tree.thresholds import is_date, place_thresholds, resolutions, roundest

_MOST_PLACES = 400
_MOST_SUMS = 5_000_000
_MOST_PLACES_FOR_ONE_CUT = 4096
_BY_CHANCE = 3.84  # the fall in 2 ln L that a χ² test at 5% cannot tell from none
_GAIN_GIVEN_UP = 0.01


@dataclass(frozen=True)
class _Rows:
    """A node's rows in order of `keys`. Those outside the order come last, with NaN."""

    keys: Floats
    y: Floats  # a number is standardised
    weights: Floats  # which average 1 for a whole row
    shares: Floats
    class_weights: Floats  # empty for a numeric target
    min_leaf: float
    sign: int
    event: int

    def sums(self, cuts: Ints) -> Floats:
        """[field, cut]: up to each cut, the weight by class or the sum, then the weight and the rows."""
        span = slice(cuts[0], cuts[-1])
        part = np.repeat(np.arange(1, len(cuts)), np.diff(cuts))
        y, weights, classes = self.y[span], self.weights[span], len(self.class_weights)
        if classes:
            sums = np.bincount(y.astype(np.int64) * len(cuts) + part, weights, classes * len(cuts))
        else:
            sums = np.bincount(part, weights * y, len(cuts))
        totals = [np.bincount(part, amounts, len(cuts)) for amounts in (weights, self.shares[span])]
        return np.cumsum(np.vstack((sums.reshape(-1, len(cuts)), *totals)), axis=1)

    def fit(self, sums: Floats) -> Floats:
        """2 ln L of each band, up to a constant. It is −∞ for one that is too small."""
        weight = np.maximum(sums[-2], 1e-300)
        if len(self.class_weights):
            fit = 2 * sum(own * np.log(np.maximum(own, 1e-300) / weight) for own in sums[:-2])
        else:
            fit = sums[0] ** 2 / weight
        return np.where(sums[-1] > self.min_leaf - 1e-6, fit, -np.inf)

    def rate(self, sums: Floats) -> Floats:
        """Signed so that it must not fall from one band to the next."""
        total = np.tensordot(1 / self.class_weights, sums[:-2], 1) if len(self.class_weights) else sums[-2]
        return self.sign * sums[self.event] / np.maximum(total, 1e-300)


def _best_cuts(rows: _Rows, known: int, count: int) -> Ints:
    """The positions at which up to `count` bands begin, and the last ends."""
    most = min(_MOST_PLACES, int(np.sqrt(_MOST_SUMS / (len(rows.class_weights) + 3))))
    places = np.concatenate(([0], cuts_between(rows.keys[:known], most), [known]))
    running = rows.sums(places)
    bands = np.triu(running[:, None, :] - running[:, :, None])
    fit, rate = rows.fit(bands), rows.rate(bands)
    best = np.where(np.arange(len(places))[:, None] == 0, fit, -np.inf)  # [last band's start, its end]
    steps: list[Ints] = []
    while len(steps) + 1 < count:
        longer, before = np.full(fit.shape, -np.inf), np.zeros(fit.shape, np.int64)
        for start in np.flatnonzero(np.isfinite(best).any(axis=0)).tolist():
            by_rate = np.argsort(rate[:start, start], kind="stable")
            so_far = np.maximum.accumulate(best[by_rate, start])
            leader = by_rate[np.searchsorted(so_far, so_far)]
            allowed = np.searchsorted(rate[by_rate, start], rate[start], side="right") - 1
            longer[start] = np.where(allowed >= 0, so_far[allowed] + fit[start], -np.inf)
            before[start] = leader[allowed]
        if not np.isfinite(longer[:, -1]).any():
            break
        best = longer
        steps.append(before)
    chosen = [len(places) - 1, int(best[:, -1].argmax())]
    for before in reversed(steps):
        chosen.append(int(before[chosen[-1], chosen[-2]]))
    return places[chosen[::-1]]


def _moving_one(rows: _Rows, cuts: Ints, index: int) -> tuple[Ints, Floats]:
    """The places that one cut could take, and the fit of the two bands beside it at each."""
    start, end = cuts[index - 1], cuts[index + 1]
    places = np.union1d(start + cuts_between(rows.keys[start:end], _MOST_PLACES_FOR_ONE_CUT), cuts[index])
    running = rows.sums(np.concatenate(([start], places, [end])))
    below, above = running[:, 1:-1], running[:, -1:] - running[:, 1:-1]
    rates = np.concatenate(([-np.inf], rows.rate(np.diff(rows.sums(cuts))), [np.inf]))
    lower, upper = rows.rate(below), rows.rate(above)
    in_order = (rates[index - 1] <= lower) & (lower <= upper) & (upper <= rates[index + 2])
    return places, np.where(in_order | (places == cuts[index]), rows.fit(below) + rows.fit(above), -np.inf)


def _thresholds(
    problem: Problem, column: int, rows: _Rows, cuts: Ints, growth: Growth, training: Ints
) -> Floats:
    """Round ones go as far as makes no real difference to the fit. `cuts` moves with them."""
    columns, keys = np.full(len(cuts) - 2, column), rows.keys
    thresholds = place_thresholds(problem, columns, keys[cuts[1:-1] - 1], keys[cuts[1:-1]], growth, training)
    units, dates = resolutions(problem, columns[:1], training), is_date(problem, columns[:1])
    gain = rows.fit(np.diff(rows.sums(cuts))).sum() - rows.fit(np.diff(rows.sums(cuts[[0, -1]]))).sum()
    for index in range(1, len(cuts) - 1 if growth.thresholds == "round" else 0):
        places, fit = _moving_one(rows, cuts, index)
        here = np.searchsorted(places, cuts[index])
        worse = np.flatnonzero(fit < fit[here] - max(_BY_CHANCE, _GAIN_GIVEN_UP * gain))
        first = worse[worse < here].max(initial=-1) + 1
        last = worse[worse > here].min(initial=len(places)) - 1
        least, limit = keys[places[[first]] - 1], keys[places[[last]]]
        rounded = roundest(thresholds[[index - 1]], least, np.nextafter(limit, -np.inf), units, dates)
        if least <= rounded < limit:
            thresholds[index - 1] = rounded[0]
            cuts[index] = np.searchsorted(keys, rounded[0], side="right")
    return thresholds


def _level_keys(problem: Problem, column: int, codes: Floats, y: Floats, weights: Floats) -> Floats:
    """Each category's rank or, if they have no order, its place by rate. Any without one has NaN."""
    described = problem.schema[column]
    if described.order:
        return np.where((ranks := ranks_of(described)) < 0, np.nan, ranks)
    known = ~np.isnan(codes)
    sums, totals = (
        np.bincount(codes[known].astype(np.int64), amounts[known], len(described.levels)).astype(np.float64)
        for amounts in (weights * y, weights)
    )
    return np.where(totals > 0, np.argsort(np.argsort(ratio(sums, totals), kind="stable")), np.nan)


def _by_merging(
    problem: Problem, rows: Ints, growth: Growth, training: Ints, column: int, count: int | None
) -> Split | None:
    merging = Growth(
        algorithm="chaid",
        min_leaf=smallest_leaf(problem, training, growth),
        thresholds=growth.thresholds,
        merge_level=growth.merge_level,
        significance=1.0,
        max_depth=1,
        monotone=growth.monotone,
        monotone_class=growth.monotone_class,
    )
    stump = unstopped_chaid(replace(problem, features=(column,)), rows, merging, training, groups=count).tree
    return Split.at(stump, 0) if len(stump) > 1 else None


def best_bands(
    problem: Problem,
    rows: Ints,
    shares: Floats,
    growth: Growth,
    training: Ints,
    column: int,
    count: int | None,
) -> Split | None:
    """The best split into `count` ranges or groups, or into as many as the smallest leaf and direction allow.

    Missing values get a further branch if they can fill a leaf, and otherwise join the band most like them.
    With no `count`, or for unordered categories and over two classes, the groups are CHAID's.
    """
    described, target = problem.schema[column], problem.target
    if growth.missing == "fractional":
        known = ~np.isnan(problem.values[column].take(rows))
        rows, shares = rows[known], shares[known]
    values = problem.values[column].take(rows)
    is_categorical = described.kind == Kind.CATEGORICAL
    if np.isnan(values).all():
        return None
    if count is None or (is_categorical and not described.order and len(target.learnable) > 2):
        return _by_merging(problem, rows, growth, training, column, count)

    y, weights = problem.y[rows], problem.weights_times(target.split_weights, rows) * shares
    y = (y - y.mean()) / (y.std() or 1) if target.regression else y
    keys = values
    if is_categorical:
        level_keys = _level_keys(problem, column, values, y, weights)
        keys = np.append(level_keys, np.nan)[np.fmin(values, len(level_keys)).astype(np.int64)]
    order = np.argsort(keys)
    known_rows = int(np.count_nonzero(~np.isnan(keys)))
    order[known_rows:] = order[known_rows:][np.argsort(values[order[known_rows:]])]
    directions = Directions.of(problem, growth, training)
    node = _Rows(
        keys[order],
        y[order],
        weights[order] * (shares.sum() / weights.sum()),
        shares[order],
        target.split_weights,
        smallest_leaf(problem, training, growth),
        directions.signs.get(column, 0),
        directions.event or 0,
    )
    if not known_rows:
        return _by_merging(problem, rows, growth, training, column, count)
    cuts = _best_cuts(node, known_rows, count)
    for index in [*range(1, len(cuts) - 1)] * 2:
        places, fit = _moving_one(node, cuts, index)
        cuts[index] = places[fit.argmax()]
    thresholds = () if is_categorical else _thresholds(problem, column, node, cuts, growth, training).tolist()

    others, starts = np.unique(values[order[known_rows:]], return_index=True)
    sums = np.diff(node.sums(np.concatenate((cuts[:-1], known_rows + starts, [len(rows)]))))
    taken = _placed(node, sums[:, : len(cuts) - 1], sums[:, len(cuts) - 1 :])
    branches = max([len(cuts) - 1, *(branch + 1 for branch in taken)])
    gap_branch = taken[-1] if np.isnan(others).any() else None
    if branches < 2:
        return None
    if not is_categorical:
        return Split(column, (*thresholds, np.inf)[: branches - 1], gap_branch=gap_branch)
    branch = np.where(np.isnan(level_keys), -1, np.searchsorted(node.keys[cuts[1:-1]], level_keys, "right"))
    branch[others[~np.isnan(others)].astype(np.int64)] = taken[: np.count_nonzero(~np.isnan(others))]
    groups = tuple(tuple(np.flatnonzero(branch == one).tolist()) for one in range(branches))
    return Split(column, groups=groups, gap_branch=gap_branch)


def _placed(rows: _Rows, bands: Floats, others: Floats) -> list[int]:
    """The branch of each category outside the order, and of the missing values."""
    taken: list[int] = []
    own_branch = bands.shape[1]
    any_size = replace(rows, min_leaf=0)
    for sums in others.T:
        if np.isfinite(rows.fit(sums)):
            taken.append(own_branch)
            own_branch += 1
        else:
            taken.append(int((any_size.fit(bands + sums[:, None]) - any_size.fit(bands)).argmax()))
    return taken
