"""Random splits, for extra trees and isolation forests. They need no sorted entries, only the table."""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine, vectorised
from learners.tree.kernels.buffers import (
    C45_EPSILON,
    CURSOR,
    END,
    FEATURE,
    GAIN,
    GAP_BRANCH,
    KNOWN,
    LEFT,
    LEVELS,
    NODE,
    NODE_THRESHOLD,
    ROW,
    SHARE,
    START,
    WEIGHT,
    GrowerParams,
    Scratch,
    Workspace,
    Y,
)
from learners.tree.kernels.impurity import clear, purity, purity_of_halves
from learners.tree.kernels.routing import Cells
from learners.tree.kernels.seeds import draw_column, mixed

_UNIT = 2.0**-62
_LARGEST = 1e300


@subroutine
def _gather(rows: Floats, cells: Cells, first_cell: int, values: Floats) -> tuple[float, float, bool]:
    """Copy the node's values, and return their range and whether any is missing."""
    low, high, gaps = np.inf, -np.inf, False
    for place in range(len(rows)):
        value = cells.flat[np.uint64(first_cell + int(rows[place]) * cells.row_step)]
        values[place] = value
        low = value if value < low else low
        high = value if value > high else high
        gaps |= value != value
    return low, high, gaps


@vectorised("reassoc")
def _above(values: Floats, threshold: float, moments: Floats) -> tuple[float, float]:
    """The count and the moment of the values above the threshold."""
    count = moment = 0.0
    for place in range(len(values)):
        count += 1.0 if values[place] > threshold else 0.0
        moment += moments[place] * (1.0 if values[place] > threshold else 0.0)
    return count, moment


@vectorised()
def _mark_above(values: Floats, threshold: float, branches: np.ndarray) -> None:
    for place in range(len(values)):
        branches[place] = values[place] > threshold


@subroutine
def _branch(value: float, threshold: float, low: float, high: float, categorical: bool, seed: int) -> int:
    if value != value:
        return 1 if low == high else mixed(seed, 1) & 1
    if categorical and low < value < high:
        return mixed(seed, int(value) + 2) & 1
    return int(value > threshold)


@subroutine
def _threshold(low: float, high: float, seed: int) -> float:
    """A random threshold. With only one known value, it parts that from the missing ones."""
    share = mixed(seed, 0) * _UNIT
    drawn = (low if low > -_LARGEST else -_LARGEST) * (1 - share) + (
        high if high < _LARGEST else _LARGEST
    ) * share
    return np.inf if low == high else drawn if low <= drawn < high else low


@subroutine
def choose_at_random(
    record: Ints, rows: float, seed: int, cells: Cells, space: Workspace, params: GrowerParams,
    scratch: Scratch, measures: Floats, groups: Ints,
) -> int:  # fmt: skip
    """Take the best of one random split on each of a few random columns. Returns the column, or -1."""
    start, end, columns, width = record[START], record[END], len(scratch.order), params.width
    values = space.spare[start:end].view(np.float64)
    branches = space.destination[start:end]
    sums = scratch.sums
    table_rows = space.facts[ROW, start:end]
    y = space.facts[Y, start:end]
    moments = space.moment[start:end]
    weights, shares, side = space.facts[WEIGHT, start:end], space.facts[SHARE, start:end], sums[LEFT]
    for index in range(width + 1):
        sums[KNOWN, index] = sums[NODE, index]
    least, heaviest = params.min_leaf - C45_EPSILON, sums[NODE, width] - params.min_weight
    winner, best, examined, any_gaps = -1, -np.inf, 0, False
    for turn in range(columns):
        # Every split of two rows is the same split.
        if winner >= 0 and (examined >= params.max_features or len(values) == 2):
            break
        column = draw_column(scratch.order, turn, seed)
        low, high, gaps = _gather(table_rows, cells, params.columns[column] * cells.column_step, values)
        if not (low < high or (low == high and gaps)):
            continue
        examined += 1
        own_seed = mixed(seed, -2 - columns - column)
        categorical = params.categorical[column]
        threshold, plain = _threshold(low, high, own_seed), not (gaps or categorical)
        weight = moment = taken = 0.0
        if plain and params.unit_weights and width <= 2:
            taken, moment = _above(values, threshold, moments)
            weight = taken
        else:
            clear(side)
            for place in range(len(values)):
                branch = _branch(values[place], threshold, low, high, categorical, own_seed)
                weight = weight + branch * weights[place]
                moment = moment + branch * moments[place]
                taken = taken + branch * shares[place]
                if width > 2:
                    side[np.uint32(y[place])] += branch * weights[place]
        if not (least <= taken <= rows - least and params.min_weight <= weight <= heaviest):
            continue
        if width <= 2:
            side[0], side[width - 1] = weight - moment, moment
        side[width] = weight
        score = purity_of_halves(sums, width, params.impurity, params.n_log_n)
        if score - 1e-11 * abs(score) > best:
            winner = column
            best = score
            any_gaps = gaps
            measures[NODE_THRESHOLD] = np.nan if categorical else threshold
            if plain:
                _mark_above(values, threshold, branches)
            for place in range(0 if plain else len(values)):
                branches[place] = _branch(values[place], threshold, low, high, categorical, own_seed)
    if winner < 0:
        return winner

    record[FEATURE] = winner
    scratch.findings[winner, GAIN] = best - purity(sums[KNOWN], width, params.impurity, params.n_log_n)
    if not (any_gaps or params.categorical[winner]):
        return winner
    _gather(table_rows, cells, params.columns[winner] * cells.column_step, values)
    branch_of = scratch.levels[CURSOR] if params.categorical[winner] else scratch.levels[CURSOR, :0]
    for code in range(len(branch_of)):
        branch_of[code] = -1
    for place in range(len(values)):
        if values[place] != values[place]:
            record[GAP_BRANCH] = branches[place]
        elif len(branch_of):
            branch_of[int(values[place])] = branches[place]
    for code in range(len(branch_of)):
        if branch_of[code] >= 0:
            groups[record[LEVELS], 0], groups[record[LEVELS], 1] = code, branch_of[code]
            record[LEVELS] += 1
    return winner
