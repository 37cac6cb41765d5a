"""Splitting nodes by CHAID: count each column's bins, merge them, and take the smallest p-value."""

from typing import NamedTuple

import numpy as np

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import kernel, subroutine
from learners.tree.kernels.buffers import NO_USEFUL_SPLIT, NOT_SIGNIFICANT, PURE, SPLIT, TOO_SMALL
from learners.tree.kernels.merging import (
    ROWS,
    WEIGHT,
    Merger,
    MergeRules,
    log_groupings,
    log_p_value,
    merge_bins,
    rate_of,
)


class ChaidTable(NamedTuple):
    bins: Bytes  # [feature, slot]
    sizes: Ints
    ordered: Ints
    directions: Ints
    y: Floats
    weights: Floats
    slots: Ints  # each node owns a range
    spare: Ints
    own_y: Floats  # these two are in the order of `slots`
    own_weights: Floats
    min_split: int
    log_level: float  # a split's p-value must be below this
    bonferroni: bool


class Nodes(NamedTuple):
    """Nodes to be split. The first two arrays are given, and the others filled in."""

    spans: Ints  # [node, 2]
    bounds: Floats  # [node, 2]
    stop: Ints
    feature: Ints
    distinct: Ints
    log_p: Floats
    branch_of_bin: Ints  # [node, bin]
    child_rows: Ints  # [node, branch]
    child_bounds: Floats  # [node, branch, 2]


@subroutine
def _count(bins: Bytes, slots: Ints, y: Floats, weights: Floats, regression: bool, table: Floats) -> None:
    fields = table.shape[1]
    for one in range(len(table)):
        for field in range(fields):
            table[one, field] = 0.0
    for place in range(len(slots)):
        one, weight = bins[np.uint64(slots[place])], weights[place]
        table[one, np.uint64(fields - 1)] += 1
        if regression:
            table[one, 0] += weight * y[place]
            table[one, 1] += weight * y[place] * y[place]
            table[one, 2] += weight
        else:
            table[one, np.uint64(y[place])] += weight
    for one in range(0 if regression else len(table)):
        for field in range(fields - 2):
            table[one, WEIGHT] += table[one, field]


@subroutine
def _gather(data: ChaidTable, start: int, end: int, regression: bool) -> tuple[bool, float]:
    """Returns whether the node is pure, and the mean that has been taken off a numeric target."""
    pure, total, weight = True, 0.0, 0.0
    for place in range(start, end):
        data.own_y[place] = data.y[data.slots[place]]
        data.own_weights[place] = data.weights[data.slots[place]]
        pure &= data.own_y[place] == data.own_y[start]
        total += data.own_weights[place] * data.own_y[place]
        weight += data.own_weights[place]
    mean = total / weight if regression else 0.0
    for place in range(start, end):
        data.own_y[place] -= mean
    return pure, mean


@subroutine
def _name_branches(groups: Ints, group_of: Ints, ordered: int, branch_of_bin: Ints) -> None:
    """An ordered bin with no rows goes with the nearest that has some."""
    for one in range(len(group_of)):
        group = group_of[one]
        for distance in range(1, ordered if one < ordered else 0):
            if group < 0 and one >= distance:
                group = group_of[one - distance]
            if group < 0 and one + distance < ordered:
                group = group_of[one + distance]
        branch_of_bin[one] = -1
        for branch in range(len(groups)):
            if groups[branch] == group:
                branch_of_bin[one] = branch


@subroutine
def _deal(bins: Bytes, branch_of_bin: Ints, rows: Ints, slots: Ints, spare: Ints, cursors: Ints) -> None:
    filled = 0
    for branch in range(len(rows)):
        cursors[branch] = filled
        filled += rows[branch]
    for place in range(len(slots)):
        spare[place] = slots[place]
    for slot in spare:
        branch = branch_of_bin[bins[slot]]
        slots[cursors[branch]] = slot
        cursors[branch] += 1


@kernel
def split_nodes(data: ChaidTable, nodes: Nodes, rules: MergeRules, merger: Merger, counts: Floats) -> None:
    """Find each node's split, and put its slots in the order of its branches."""
    for node in range(len(nodes.spans)):
        start, end = nodes.spans[node, 0], nodes.spans[node, 1]
        pure, mean = _gather(data, start, end, rules.regression)
        if pure or end - start < data.min_split:
            nodes.stop[node] = PURE if pure else TOO_SMALL
            continue
        slots, y, weights = data.slots[start:end], data.own_y[start:end], data.own_weights[start:end]
        low, high = nodes.bounds[node, 0], nodes.bounds[node, 1]
        nodes.stop[node], lowest, branches = NO_USEFUL_SPLIT, np.inf, 0
        for feature in range(len(data.bins)):
            table, ordered = counts[: data.sizes[feature]], data.ordered[feature]
            direction = data.directions[feature]
            _count(data.bins[feature], slots, y, weights, rules.regression, table)
            in_order = floating = 0
            for one in range(len(table)):
                in_order += table[one, ROWS] > 0 and one < ordered
                floating += table[one, ROWS] > 0 and one >= ordered
            known = in_order + floating - (table[len(table) - 1, ROWS] > 0)
            groups = merger.groups[
                : merge_bins(table, ordered, direction, low - mean, high - mean, rules, merger)
            ]
            if len(groups) < 2:
                continue
            log_p = log_p_value(table, groups, rules.regression, merger.totals)
            if data.bonferroni:
                log_p += log_groupings(in_order, floating, len(groups), merger.ways)
            if log_p >= lowest - 1e-9:
                continue
            lowest, branches = log_p, len(groups)
            nodes.feature[node], nodes.distinct[node], nodes.log_p[node] = feature, known, log_p
            nodes.stop[node] = SPLIT if log_p < data.log_level else NOT_SIGNIFICANT
            _name_branches(groups, merger.group_of[: len(table)], ordered, nodes.branch_of_bin[node])
            bounds = nodes.child_bounds[node]
            for branch in range(nodes.child_rows.shape[1]):
                nodes.child_rows[node, branch] = table[groups[branch], ROWS] if branch < branches else 0
                bounds[branch, 0], bounds[branch, 1] = low, high
            for branch in range(1, branches if direction else 0):
                if groups[branch] < ordered:
                    rates = rate_of(table[groups[branch - 1]], rules) + rate_of(table[groups[branch]], rules)
                    bounds[branch - (direction > 0), 1] = bounds[branch - (direction < 0), 0] = (
                        mean + rates / 2
                    )
        if nodes.stop[node] == SPLIT:
            rows = nodes.child_rows[node, :branches]
            bins = data.bins[nodes.feature[node]]
            _deal(bins, nodes.branch_of_bin[node], rows, slots, data.spare[start:end], merger.groups)
