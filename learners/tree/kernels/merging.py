"""CHAID's merging of one column's bins into groups.

The pair whose targets differ least is merged, again and again. Groups that hold ordered bins merge only with
their neighbours. Any other group *floats*, and may merge with any.
"""

import math
from typing import NamedTuple

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import subroutine
from learners.tree.kernels.tails import log_chi_squared_tail, log_f_tail

# A row of a table has a weight for each class, or else the weighted sum and sum of squares. These follow.
WEIGHT, ROWS = -2, -1
_ROUNDING = 1e-12
_UNKNOWN = 1.0  # not the logarithm of a p-value


class MergeRules(NamedTuple):
    regression: bool
    event: int
    log_level: float  # two groups merge while the logarithm of their p-value is above this
    most_groups: int
    min_rows: float
    min_weight: float


class Merger(NamedTuple):
    """One thread's buffers. A group is known by its first bin."""

    log_p: Floats  # [group, later group]
    groups: Ints  # those that are left, in order
    pair: Ints
    group_of: Ints  # by bin; -1 if it has no rows
    totals: Floats
    ways: Floats


@subroutine
def rate_of(sums: Floats, rules: MergeRules) -> float:
    return sums[rules.event] / sums[WEIGHT]


@subroutine
def log_p_value(table: Floats, groups: Ints, regression: bool, totals: Floats) -> float:
    """That these groups' targets differ only by chance: by Pearson's χ² test, or for a number the F test."""
    for field in range(len(totals)):
        totals[field] = 0.0
        for group in groups:
            totals[field] += table[group, field]
    association, classes = 0.0, 0
    for field in range(1 if regression else len(totals) - 2):
        scale = 1.0 if regression else totals[field]
        if scale > 0:
            classes += 1
            for group in groups:
                excess = table[group, field] - totals[field] * table[group, WEIGHT] / totals[WEIGHT]
                association += excess * excess / (table[group, WEIGHT] * scale)
    if not regression:
        return log_chi_squared_tail(totals[ROWS] * association, (len(groups) - 1.0) * (classes - 1))
    noise = _ROUNDING * totals[1]
    within = totals[1] - totals[0] * totals[0] / totals[WEIGHT] - association
    between = association if association > noise else 0.0
    return log_f_tail(between, max(within, noise), float(len(groups)), totals[ROWS])


@subroutine
def _is_unfit(sums: Floats, rules: MergeRules, low: float, high: float) -> bool:
    too_small = sums[ROWS] < rules.min_rows or sums[WEIGHT] < rules.min_weight
    return too_small or not low <= rate_of(sums, rules) <= high


@subroutine
def merge_bins(
    table: Floats, ordered: int, direction: int, low: float, high: float, rules: MergeRules, merger: Merger
) -> int:
    """Merge the table's rows in place, and return how many groups are left.

    The first `ordered` bins are in order. A pair must merge, however it differs, if it goes against the
    direction, or if either group is too small or has a rate outside `low` and `high`.
    """
    groups, log_p, pair = merger.groups, merger.log_p, merger.pair
    count = 0
    for one in range(len(table)):
        merger.group_of[one] = one if table[one, ROWS] > 0 else -1
        if table[one, ROWS] > 0:
            for earlier in groups[:count]:
                log_p[earlier, one] = _UNKNOWN
            groups[count] = one
            count += 1
    while count > 1:
        kept = place = -1
        highest = -np.inf
        for first in range(count - 1):
            one = groups[first]
            for second in range(first + 1, count):
                other = groups[second]
                if other < ordered and second > first + 1:
                    continue
                if log_p[one, other] == _UNKNOWN:
                    pair[0], pair[1] = one, other
                    log_p[one, other] = log_p_value(table, pair, rules.regression, merger.totals)
                if log_p[one, other] <= highest + _ROUNDING:
                    continue
                alike = count > rules.most_groups or (count > 2 and log_p[one, other] > rules.log_level)
                rise = rate_of(table[other], rules) - rate_of(table[one], rules)
                if (
                    alike
                    or (other < ordered and direction * rise < 0)
                    or _is_unfit(table[one], rules, low, high)
                    or _is_unfit(table[other], rules, low, high)
                ):
                    kept, place, highest = one, second, log_p[one, other]
        if kept < 0:
            break
        gone = groups[place]
        for field in range(table.shape[1]):
            table[kept, field] += table[gone, field]
        for one in range(len(table)):
            if merger.group_of[one] == gone:
                merger.group_of[one] = kept
        count -= 1
        for later in range(place, count):
            groups[later] = groups[later + 1]
        for other in groups[:count]:
            log_p[kept, other] = log_p[other, kept] = _UNKNOWN
    return count


@subroutine
def log_groupings(ordered: int, floating: int, groups: int, ways: Floats) -> float:
    """The logarithm of the number of ways to merge that many ordered and floating bins into the groups."""
    for runs in range(groups + 1):
        ways[runs] = 0.0 if runs == ordered == 0 else -np.inf
        if 1 <= runs <= ordered:
            ways[runs] = math.lgamma(ordered) - math.lgamma(runs) - math.lgamma(ordered - runs + 1)
    for _ in range(floating):  # each joins one of the groups, or starts another
        for made in range(groups, 0, -1):
            joining, starting = ways[made] + math.log(made), ways[made - 1]
            larger = max(joining, starting)
            if larger > -np.inf:
                ways[made] = larger + math.log1p(math.exp(-abs(joining - starting)))
        ways[0] = -np.inf
    return ways[groups]
