"""CHAID's split of one column, written plainly with SciPy's tests."""

from itertools import combinations

import numpy as np
from scipy import stats


def p_value(samples, regression):
    if regression:
        return stats.f_oneway(*samples).pvalue
    classes = np.unique(np.concatenate(samples))
    table = [[np.sum(sample == label) for label in classes] for sample in samples]
    return stats.chi2_contingency(table, correction=False).pvalue if len(classes) > 1 else 1.0


def groupings(values):
    """Every way to put the values into groups."""
    if not values:
        yield []
        return
    for rest in groupings(values[1:]):
        yield [[values[0]], *rest]
        for at in range(len(rest)):
            yield [*rest[:at], [values[0], *rest[at]], *rest[at + 1 :]]


def is_run(group, in_order):
    places = [in_order.index(value) for value in group if value in in_order]
    return not places or max(places) - min(places) == len(places) - 1


def merged(x, y, ordered, regression, min_leaf):
    """The groups of values, and their corrected p-value. A missing value is 99."""
    values = np.unique(x).tolist()
    in_order = [value for value in values if ordered and value != 99]
    groups = [[value] for value in values]

    def samples(some):
        return [y[np.isin(x, group)] for group in some]

    while len(groups) > 1:
        scored = [(p_value(samples(pair), regression), pair) for pair in combinations(groups, 2)]
        allowed = [
            (p, pair)
            for p, pair in scored
            if is_run(pair[0] + pair[1], in_order)
            and ((p > 0.05 and len(groups) > 2) or min(map(len, samples(pair))) < min_leaf)
        ]
        if not allowed:
            break
        first, second = max(allowed, key=lambda one: round(one[0], 11))[1]
        first += second
        groups.remove(second)
    if len(groups) == 1:
        return groups, np.inf
    ways = sum(
        len(one) == len(groups) and all(is_run(group, in_order) for group in one) for one in groupings(values)
    )
    return sorted(map(sorted, groups)), p_value(samples(groups), regression) * ways
