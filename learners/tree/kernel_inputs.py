"""Translating a Problem and its Growth into what the kernel takes."""

import math

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints
from learners.tree.directions import Directions
from learners.tree.growth import Growth, Randomization
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import GrowerParams, Workspace
from learners.tree.orders import ranks_of
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem
from learners.tree.scheduler import workspace

IMPURITIES = {
    "gini": buffers.SQUARES,
    "squared_error": buffers.SQUARES,
    "entropy": buffers.ENTROPY,
    "gain_ratio": buffers.ENTROPY,
    "misclassification": buffers.MISCLASSIFIED,
}
FEW_LEVELS = 12
_MANY_VALUED = 0.3  # levels per row at which C4.5 leaves a column out of the average gain


def most_branches(problem: Problem) -> int:
    return 2 + max((len(problem.schema[column].levels) for column in problem.features), default=0)


def smallest_leaf(problem: Problem, training: Ints, growth: Growth) -> int:
    """The fewest rows in a leaf of a tree that is grown on these rows."""
    by_classes = growth.min_leaf is None and len(problem.target.classes) > 2
    classes = np.count_nonzero(np.bincount(problem.y[training].astype(np.int64))) if by_classes else 2
    return growth.smallest_leaf(len(training), int(classes))


def _level_bits(problem: Problem, training: Ints, column: int) -> float:
    """For a column of many levels, the bits that say how many of them a group has. For others, 0."""
    if len(problem.schema[column].levels) <= FEW_LEVELS or problem.schema[column].order:
        return 0.0
    codes = problem.values[column].take(training)
    levels = np.count_nonzero(np.bincount(codes[~np.isnan(codes)].astype(np.int64)))
    return math.log2(levels) if levels > FEW_LEVELS else 0.0


def whole_logarithms(impurity: int, rows: int) -> Floats:
    """n log n up to this many rows, if the impurity needs it."""
    whole = np.arange(rows + 1.0 if impurity == buffers.ENTROPY else 1.0)
    return whole * np.log2(np.maximum(whole, 1))


def _ranks(problem: Problem) -> Ints:
    """As `GrowerParams.ranks` holds them."""
    starts: list[int] = []
    ranks: list[int] = []
    for column in (problem.schema[at] for at in problem.features):
        starts.append(len(problem.features) + len(ranks) if column.order else -1)
        ranks += ranks_of(column).tolist() if column.order else []
    return np.array(starts + ranks, np.int64)


def set_up_kernel(
    problem: Problem,
    rows: SortedRows,
    growth: Growth,
    shares: Floats | None,
    training: Ints,
    randomization: Randomization | None = None,
) -> tuple[Workspace, GrowerParams, float]:
    """The workspace, the parameters and the mean weight. Weights are divided by it, to count as rows.

    `training` is the rows of the whole tree, of which `rows` may be one branch's.
    """
    shares = np.ones(len(rows.rows)) if shares is None else shares
    weights = problem.weights_times(problem.target.split_weights, rows.rows) * shares
    mean_weight = float(weights.sum() / shares.sum())
    y = problem.learnable_y(rows.rows)
    facts = np.stack((rows.rows, y, weights / mean_weight, shares), dtype=np.float64)
    params = _params(problem, rows, facts, growth, training, randomization)
    return workspace(rows.entries, facts), params, mean_weight


def _params(
    problem: Problem,
    rows: SortedRows,
    facts: Floats,
    growth: Growth,
    training: Ints,
    randomization: Randomization | None,
) -> GrowerParams:
    target = problem.target
    count = float(facts[buffers.SHARE].sum())
    c45 = growth.algorithm == "c45"
    criterion = growth.criterion_for(target.regression)
    categorical = np.array([problem.schema[c].kind == Kind.CATEGORICAL for c in problem.features], np.bool_)
    many_valued = np.zeros(len(categorical), np.bool_)
    if c45:
        for position in np.flatnonzero(categorical):
            codes = rows.entries[position] >> buffers.SLOT_BITS
            levels = np.count_nonzero(np.diff(codes, append=buffers.GAP))
            many_valued[position] = levels > _MANY_VALUED * count - buffers.C45_EPSILON
    has_gaps = bool((rows.entries[:, -1:] >> buffers.SLOT_BITS == buffers.GAP).any())
    fractional = growth.missing == "fractional" and has_gaps
    depths = (len(rows.rows), growth.max_depth, growth.max_leaves)  # K leaves are at most K − 1 deep
    min_leaf = smallest_leaf(problem, training, growth)
    level_bits = [
        _level_bits(problem, training, column) if growth.is_fair else 0.0 for column in problem.features
    ]
    directions = Directions.of(problem, growth, training)
    return GrowerParams(
        impurity=IMPURITIES[criterion],
        by_ratio=criterion == "gain_ratio",
        many_way=growth.algorithm != "cart",
        c45=c45,
        fair=growth.is_fair,
        fractional=fractional,
        regression=target.regression,
        unit_weights=not fractional and bool((facts[buffers.WEIGHT :] == 1).all()),
        keep_evidence=growth.significance is not None,
        directed=bool(directions.signs),
        event=int(np.searchsorted(target.learnable, directions.event or 0)),
        width=len(target.learnable) or 1,
        classes_present=int(np.count_nonzero(np.bincount(facts[buffers.Y].astype(np.int64)))) if c45 else 1,
        max_depth=min(int(depth) for depth in depths if depth is not None),
        max_features=randomization.features if randomization else len(categorical),
        seed=randomization.seed if randomization else 0,
        discount=1.0,
        min_leaf=float(min_leaf),
        min_weight=float(growth.min_leaf_weight) * count,
        min_split=float(max(growth.min_split, 2 * min_leaf)),
        min_gain=float(growth.min_gain) * count * (1 - 1e-12),
        columns=np.array(problem.features, np.int64),
        categorical=categorical,
        averaged=~many_valued | many_valued.all(),
        level_bits=np.array(level_bits, np.float64),
        n_log_n=whole_logarithms(IMPURITIES[criterion], round(count)),
        directions=np.array([directions.signs.get(column, 0) for column in problem.features], np.int64),
        class_weights=np.ones(1) if target.regression else target.split_weights[target.learnable],
        ranks=_ranks(problem),
    )
