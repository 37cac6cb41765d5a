"""Every column's best split at one node, with the evidence for it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, unwatched
from learners.support.threads import map_threads, thread_count
from learners.tree.chaid import squared_impurity, unstopped_chaid
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.kernel_inputs import most_branches, set_up_kernel
from learners.tree.kernels import buffers
from learners.tree.presort import presort
from learners.tree.problem import Problem
from learners.tree.scheduler import grow_pieces, root_of
from learners.tree.splits import Split
from learners.tree.stopping import corrected_p_values
from learners.tree.thresholds import place_thresholds

_CELLS_AT_ONCE = 6_000_000


@dataclass(frozen=True)
class Ranked:
    column: int
    threshold: float | None
    branches: int
    information_gain: float | None  # in bits; None for regression
    gain_ratio: float | None
    impurity_fall: float  # in Gini, or in variance
    p_value: float


def _by_hand(growth: Growth) -> Growth:
    """The tree's way of splitting, without the rules that would hide a column's best split."""
    if growth.algorithm == "chaid":
        return replace(growth.unstopped(), min_leaf=growth.min_leaf, significance=1.0, max_depth=1)
    by_ratio = growth.criterion == "gain_ratio" or (growth.algorithm, growth.criterion) == ("c45", None)
    criterion = "entropy" if by_ratio else growth.criterion
    algorithm = "id3" if growth.algorithm == "c45" else growth.algorithm
    return Growth(
        algorithm=algorithm,
        criterion=criterion,
        missing=growth.missing,
        min_leaf=growth.min_leaf,
        selection=growth.selection,
        thresholds=growth.thresholds,
        max_depth=1,
        monotone=growth.monotone,
        monotone_class=growth.monotone_class,
    )


def _entropy(amounts: Floats) -> Floats:
    """In bits, along the last axis."""
    shares = amounts / amounts.sum(axis=-1, keepdims=True)
    return -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def _ranked_by_chaid(
    problem: Problem, rows: Ints, growth: Growth, training: Ints, progress: Progress
) -> list[Ranked]:
    found = []
    for done, column in enumerate(problem.features):
        progress(done / len(problem.features))
        stump, log_p = unstopped_chaid(replace(problem, features=(column,)), rows, _by_hand(growth), training)
        if len(stump) == 1:
            continue
        shares = stump.tally.weight / stump.tally.weight[0]
        impurity = squared_impurity(stump.tally) / stump.tally.weight[0]
        gain = ratio = None
        if not problem.target.regression:
            entropy = _entropy(stump.tally.counts)
            gain = max(float(entropy[0] - entropy[1:] @ shares[1:]), 0)
            ratio = gain / float(_entropy(shares[1:]))
        fall = max(float(impurity[0] - impurity[1:].sum()), 0)
        threshold, p_value = Split.at(stump, 0).threshold, math.exp(min(log_p[0], 0))
        found.append((log_p[0], Ranked(column, threshold, len(stump) - 1, gain, ratio, fall, p_value)))
    return [ranked for _, ranked in sorted(found, key=lambda pair: pair[0])]


def rank_columns(
    problem: Problem,
    rows: Ints,
    shares: Floats,
    growth: Growth,
    training: Ints,
    progress: Progress = unwatched,
) -> list[Ranked]:
    """The columns that can split these rows, best first under the tree's own criterion.

    `training` is the rows of the whole tree. Fair selection leaves out a many-level column that does no
    better than chance.
    """
    if growth.algorithm == "chaid":
        return _ranked_by_chaid(problem, rows, growth, training, progress)
    cells = len(rows) * len(problem.features)
    features = np.array(problem.features, np.int64)
    threads = thread_count(None, cells)
    groups = np.array_split(features, threads * (cells // (threads * _CELLS_AT_ONCE) + 1))
    searching = replace(_by_hand(growth), significance=1.0)

    def search(index: int) -> Floats:
        progress(index / len(groups))
        part = replace(problem, features=tuple(groups[index].tolist()))
        space, params, _ = set_up_kernel(part, presort(part, rows, 1), searching, shares, training)
        params = params._replace(min_gain=np.inf)
        return grow_pieces(space, params, root_of(space, params), most_branches(part), 1, unwatched).evidence[
            0
        ]

    evidence = np.concatenate(map_threads(search, range(len(groups)), threads))
    p_values = corrected_p_values(evidence[None], growth.correction)[0]
    ratios = evidence[:, buffers.INFORMATION] / np.maximum(evidence[:, buffers.SPLIT_ENTROPY], 1e-12)
    low, high = (
        problem.values[features, evidence[:, side].astype(np.int64)]
        for side in (buffers.BELOW, buffers.ABOVE)
    )
    thresholds = place_thresholds(problem, features, low, high, searching, training)
    classes = not problem.target.regression
    scores = ratios if growth.criterion_for(not classes) == "gain_ratio" else evidence[:, buffers.SCORE]
    return [
        Ranked(
            int(features[at]),
            None if problem.schema[features[at]].kind == Kind.CATEGORICAL else float(thresholds[at]),
            int(evidence[at, buffers.PARTS]),
            max(float(evidence[at, buffers.INFORMATION]), 0) if classes else None,
            max(float(ratios[at]), 0) if classes else None,
            max(float(evidence[at, buffers.SQUARES_GAIN]), 0),
            float(p_values[at]),
        )
        for at in np.argsort(-scores, kind="stable").tolist()
        if evidence[at, buffers.TESTS] > 0
    ]


def best_split(
    problem: Problem, rows: Ints, shares: Floats, growth: Growth, training: Ints, column: int | None = None
) -> Split | None:
    """The best split on this column, even if chance explains it, or else on the column that ranks first."""
    if column is None:
        ranked = rank_columns(problem, rows, shares, growth, training)
        return best_split(problem, rows, shares, growth, training, ranked[0].column) if ranked else None
    alone, growth = replace(problem, features=(column,)), _by_hand(growth)
    stump = grow(alone, rows, growth, shares=shares, training=training)
    if len(stump) == 1 and growth.is_fair:
        stump = grow(alone, rows, replace(growth, selection="plain"), shares=shares, training=training)
    return Split.at(stump, 0) if len(stump) > 1 else None
