"""Choosing one node's split: search each column, pick the winner, and give each row its branch."""

import math

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine
from learners.tree.kernels.buffers import (
    ABOVE,
    BELOW,
    BOUNDS,
    C45_EPSILON,
    CHI_SQUARED,
    CODE,
    ENTROPY,
    EVERY_BRANCH,
    FREEDOM,
    GAIN,
    GAP,
    GAPS_FIRST,
    GROUP,
    INFORMATION,
    KNOWN,
    MERIT,
    NO_SPLIT,
    NODE,
    PARTS,
    PLACE,
    ROW,
    SCORE,
    SHARE,
    SLOT_BITS,
    SLOT_MASK,
    SPLIT_ENTROPY,
    SPREAD,
    SQUARES,
    SQUARES_GAIN,
    TESTS,
    TRIED,
    WEIGHT,
    GrowerParams,
    Scratch,
    Workspace,
    Y,
)
from learners.tree.kernels.categories import search_categories
from learners.tree.kernels.charges import gain_needed, merit_of, price_of_a_bit
from learners.tree.kernels.impurity import add_row, clear, purity, times_log
from learners.tree.kernels.seeds import draw_column
from learners.tree.kernels.thresholds import could_beat, count_changes, search_threshold

# Gains this close, relative to the node, are a tie, which the earlier candidate wins.
_ROUNDING = 1e-11
_BELOW_AVERAGE = 1e-3
_TINY = 128  # rows


@subroutine
def count_known(entries: Ints) -> int:
    """The entries before the first gap, by bisection."""
    low, high = 0, len(entries)
    if entries[high - 1] >> SLOT_BITS != GAP:
        return high
    while low < high:
        middle = (low + high) // 2
        if entries[middle] >> SLOT_BITS == GAP:
            high = middle
        else:
            low = middle + 1
    return low


@subroutine
def _assign_branches(
    entries: Ints, column: int, space: Workspace, params: GrowerParams, scratch: Scratch
) -> int:
    """Write each slot's branch under the column's finding, and return the number of branches."""
    finding, known = scratch.findings[column], count_known(entries)
    level, branches = 0, 2
    for place in range(len(entries)):
        if place >= known and params.fractional:
            branch = EVERY_BRANCH
        elif params.categorical[column]:
            level += entries[place] >> SLOT_BITS != scratch.levels[CODE, level]
            branch = scratch.levels[GROUP, level]
            if branch >= branches:
                branches = branch + 1
        elif place >= known:
            branch = 1 - int(finding[GAPS_FIRST])
        else:
            branch = 1 if place > finding[PLACE] else 0
        space.destination[entries[place] & SLOT_MASK] = branch
    return branches


@subroutine
def _weigh_evidence(
    start: int,
    end: int,
    branches: int,
    space: Workspace,
    params: GrowerParams,
    scratch: Scratch,
    evidence: Floats,
) -> None:
    """Pearson's χ² between branch and class. For a numeric target, rows × R² stands in for it."""
    width, table, facts, known = params.width, scratch.table, space.facts, scratch.sums[KNOWN]
    clear(known)
    for branch in range(branches):
        clear(table[branch])
    rows = squares = 0.0
    for slot in range(start, end):
        branch, weight, moment = space.destination[slot], facts[WEIGHT, slot], space.moment[slot]
        if branch != EVERY_BRANCH:
            add_row(table[branch], width, params.regression, facts[Y, slot], weight, moment)
            add_row(known, width, params.regression, facts[Y, slot], weight, moment)
            rows += facts[SHARE, slot]
            squares += moment * moment / weight
    association, outcomes = 0.0, 0
    for index in range(width):
        variance = squares - known[0] * known[0] / known[1] if params.regression else known[index]
        if variance > 0:
            outcomes += 1
            for branch in range(branches):
                excess = table[branch, index] - known[index] * table[branch, width] / known[width]
                association += excess * excess / (table[branch, width] * variance)
    evidence[CHI_SQUARED] = rows * association
    evidence[FREEDOM] = (branches - 1) * (outcomes - 1 if outcomes > 2 else 1)

    total, n_log_n = scratch.sums[NODE, width], params.n_log_n
    for impurity in (SQUARES, ENTROPY):
        gain = -purity(known, width, impurity, n_log_n)
        for branch in range(branches):
            gain += purity(table[branch], width, impurity, n_log_n)
        evidence[SQUARES_GAIN if impurity == SQUARES else INFORMATION] = gain / total
    spread = times_log(total, n_log_n) - times_log(total - known[width], n_log_n)
    for branch in range(branches):
        spread -= times_log(table[branch, width], n_log_n)
    evidence[SPLIT_ENTROPY], evidence[PARTS] = spread / total, branches


@subroutine
def _best_ratio(findings: Floats, averaged: np.ndarray, weight: float) -> int:
    """The best gain ratio among the splits of at least average gain, or -1."""
    total, counted = 0.0, 0
    for column in range(len(findings)):
        if findings[column, GAIN] > NO_SPLIT and averaged[column]:
            total += findings[column, GAIN]
            counted += 1
    winner, best = -1, 0.0
    for column in range(len(findings) if counted else 0):
        gain, spread = findings[column, GAIN], findings[column, SPREAD]
        good_enough = gain >= total / counted - _BELOW_AVERAGE * weight
        if (
            good_enough
            and gain >= C45_EPSILON
            and spread >= C45_EPSILON
            and gain / spread - best > C45_EPSILON
        ):
            winner, best = column, gain / spread
    return winner


@subroutine
def choose_split(
    start: int, end: int, rows: float, squares: float, space: Workspace, params: GrowerParams,
    scratch: Scratch, evidence: Floats, seed: int, in_full: bool | None,
) -> tuple[int, int, int]:  # fmt: skip
    """Returns the column (or -1), its branches and its levels, leaving each slot's branch written."""
    findings, columns = scratch.findings, len(space.entries)
    weight = scratch.sums[NODE, params.width]
    margin = C45_EPSILON * weight if params.c45 else _ROUNDING * (squares if params.regression else weight)
    floor = margin if params.c45 else -margin  # outside C4.5 a split may gain nothing: that finds XOR
    each_columns_best = params.by_ratio or params.c45 or params.keep_evidence
    winner, bar, branches, levels, examined = -1, floor, 0, 0, 0
    price = price_of_a_bit(start, end, squares, space, params, scratch) if params.fair else 0.0

    # Most nodes are tiny, so most of the time goes in getting ready to search them. Two shortcuts:
    # nothing beats a split that leaves no impurity, and a bare scan rules out most columns.
    squared = params.impurity == SQUARES and params.width <= 2 and not each_columns_best
    scale, mean = (1.0 if params.regression else 2.0), scratch.sums[NODE, params.width - 1] / weight
    perfect = scale * squares if squared else np.inf
    tiny = squared and params.unit_weights and end - start <= _TINY

    # One more turn revisits the winner, whose grouping later columns have overwritten.
    for turn in range(columns + 1):
        if in_full is not None and turn == columns and params.by_ratio:
            winner = _best_ratio(findings, params.averaged, weight)
        column = turn if turn < columns else winner
        if turn < columns and winner >= 0 and (bar > perfect or examined >= params.max_features):
            continue
        if turn < columns and params.max_features < columns:
            column = draw_column(scratch.order, turn, seed)
        if column < 0:
            break
        entries = space.entries[column, start:end]
        lowest, highest = entries[0] >> SLOT_BITS, entries[end - start - 1] >> SLOT_BITS
        plain = tiny and turn < columns and lowest < highest < GAP and not params.categorical[column]
        if plain and not could_beat(entries, space.moment, mean, (bar - margin / 2) / (scale * weight)):
            examined += 1
            continue
        finding, known = findings[column], count_known(entries)
        usable = known if params.fractional else len(entries)
        own_bar = floor if each_columns_best or turn == columns else bar
        finding[MERIT] = NO_SPLIT
        scratch.sums[BOUNDS, 2] = params.directions[column]
        if turn < columns:
            finding[GAIN] = NO_SPLIT
            finding[TRIED] = 0
            if known == 0 or lowest == entries[usable - 1] >> SLOT_BITS:
                continue
            examined += 1
        if params.categorical[column]:
            levels = search_categories(
                entries[:usable], column, price, space, params, scratch, own_bar, margin, in_full
            )
        elif turn < columns:
            charge = price * math.log2(count_changes(entries[:usable])) if params.fair else 0.0
            own_bar = gain_needed(own_bar, charge) if own_bar > 0 else own_bar
            search_threshold(
                entries, known, rows, space, params, scratch.sums, own_bar, margin, finding, in_full
            )
            finding[MERIT] = merit_of(finding[GAIN], charge)
        if turn == columns or (params.keep_evidence and finding[GAIN] > NO_SPLIT):
            branches = _assign_branches(entries, column, space, params, scratch)
            if in_full is not None and turn < columns:
                _weigh_evidence(start, end, branches, space, params, scratch, evidence[column])
                evidence[column, TESTS], evidence[column, SCORE] = finding[TRIED], finding[MERIT] / weight
                place = 0 if params.categorical[column] else int(finding[PLACE])
                evidence[column, BELOW] = space.facts[ROW, entries[place] & SLOT_MASK]
                evidence[column, ABOVE] = space.facts[ROW, entries[place + 1] & SLOT_MASK]
        merit = finding[MERIT] * (params.discount if params.directions[column] else 1.0)
        if turn < columns and merit > bar:
            winner, bar = column, merit + margin
    return winner, branches, levels
