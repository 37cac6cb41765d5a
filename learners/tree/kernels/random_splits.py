"""Random splits, for extra trees and isolation forests. They need no sorted entries, only the table."""

import numpy as np

from learners.arrays import Floats, Ints
from learners.compiled import subroutine
from learners.tree.kernels.buffers import (
    ANSWER,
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
    Rules,
    Scratch,
    Workspace,
)
from learners.tree.kernels.chance import draw_column, mixed
from learners.tree.kernels.impurity import clear, purity, purity_of_halves
from learners.tree.kernels.routing import Cells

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


@subroutine
def _draw_branches(
    values: Floats, low: float, high: float, categorical: bool, seed: int, branches: np.ndarray
) -> float:
    """Returns the threshold. With one known value, the split parts it from the gaps."""
    gap_branch, share = 1 if low == high else mixed(seed, 1) & 1, mixed(seed, 0) * _UNIT
    threshold = (low if low > -_LARGEST else -_LARGEST) * (1 - share) + (
        high if high < _LARGEST else _LARGEST
    ) * share
    threshold = np.inf if low == high else threshold if low <= threshold < high else low
    for place in range(len(values)):
        value = values[place]
        if value != value:
            branches[place] = gap_branch
        elif categorical and low < value < high:
            branches[place] = mixed(seed, int(value) + 2) & 1
        else:
            branches[place] = value > threshold
    return np.nan if categorical else threshold


@subroutine
def _gain(start: int, end: int, space: Workspace, rules: Rules, sums: Floats, rows: float) -> float:
    width, side = rules.width, sums[LEFT]
    answers, weights, shares = (
        space.facts[ANSWER, start:end],
        space.facts[WEIGHT, start:end],
        space.facts[SHARE, start:end],
    )
    moments, branches = space.moment[start:end], space.destination[start:end]
    clear(side)
    weight = moment = taken = 0.0
    for place in range(len(branches)):
        weight += branches[place] * weights[place]
        moment += branches[place] * moments[place]
        taken += branches[place] * shares[place]
        if width > 2:
            side[np.uint32(answers[place])] += branches[place] * weights[place]
    if width <= 2:
        side[0] = weight - moment
        side[width - 1] = moment
    side[width] = weight
    least = rules.min_leaf - C45_EPSILON
    if not (
        least <= taken <= rows - least and rules.min_weight <= weight <= sums[KNOWN, width] - rules.min_weight
    ):
        return -np.inf
    return purity_of_halves(sums, width, rules.impurity, rules.n_log_n) - purity(
        sums[KNOWN], width, rules.impurity, rules.n_log_n
    )


@subroutine
def choose_at_random(
    record: Ints, rows: float, seed: int, cells: Cells, space: Workspace, rules: Rules, scratch: Scratch,
    measures: Floats, groups: Ints,
) -> int:  # fmt: skip
    """Take the best of one random split on each of a few random columns. Returns the column, or -1."""
    start, end, columns = record[START], record[END], len(scratch.order)
    values, branches = space.spare[start:end].view(np.float64), space.destination[start:end]
    for index in range(rules.width + 1):
        scratch.sums[KNOWN, index] = scratch.sums[NODE, index]
    winner, best, examined, column, turn = -1, -np.inf, 0, -1, 0
    while True:
        searching = turn < columns and (winner < 0 or examined < rules.max_features)
        if not searching and winner in (column, -1):
            break
        # The last turn draws the winner's split again, unless it is still in place.
        column = draw_column(scratch.order, turn, seed) if searching else winner
        turn += 1
        low, high, gaps = _gather(
            space.facts[ROW, start:end], cells, rules.columns[column] * cells.column_step, values
        )
        if low < high or (low == high and gaps):
            measures[NODE_THRESHOLD] = _draw_branches(
                values, low, high, rules.categorical[column], mixed(seed, -2 - columns - column), branches
            )
            examined += 1
            gain = _gain(start, end, space, rules, scratch.sums, rows) if searching else best
            if gain - 1e-11 * abs(gain) > best:
                winner, best = column, gain
    if winner < 0:
        return winner

    record[FEATURE], scratch.findings[winner, GAIN] = winner, best
    branch_of = scratch.levels[CURSOR] if rules.categorical[winner] else scratch.levels[CURSOR, :0]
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
