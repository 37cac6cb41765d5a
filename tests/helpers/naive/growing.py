"""A plain, slow, recursive grower that tries every split from scratch. It shares no code with the kernels."""

import itertools
import math

import numpy as np

GAP = "gap"
RANGES = 4


def impurity(criterion, answers, weights):
    """Summed over the rows."""
    total = weights.sum()
    if criterion == "squared_error":
        return float(weights @ (answers - weights @ answers / total) ** 2)
    shares = np.array([weights[answers == label].sum() / total for label in set(answers)])
    gini = total * (1 - shares @ shares)
    if criterion == "gini":
        return gini
    if criterion == "misclassification":
        return total * (1 - shares.max()) + 1e-6 * gini
    return float(-total * shares @ np.log2(shares))


def candidate_splits(values, categorical, many_way, fractional):
    """Each split is a branch number for every row, or -1 for a row that takes all branches."""
    gaps = np.isnan(values)
    if categorical:
        keys = [GAP if gap else value for value, gap in zip(values, gaps, strict=True)]
        levels = sorted(set(values[~gaps])) + ([GAP] if gaps.any() and not fractional else [])
        if len(levels) < 2:
            return
        if many_way:
            groupings = [range(len(levels))]
        else:
            groupings = [
                (0, *rest) for rest in itertools.product((0, 1), repeat=len(levels) - 1) if any(rest)
            ]
        for grouping in groupings:
            branch_of = dict(zip(levels, grouping, strict=True))
            yield np.array([branch_of.get(key, -1) for key in keys])
        return
    distinct = sorted(set(values[~gaps]))
    for gap_branch in [-1] if fractional else [1, 0] if gaps.any() else [1]:
        for value in distinct if gap_branch == 1 and gaps.any() else distinct[:-1]:
            yield np.where(gaps, gap_branch, values > value)


def gain_of(split, criterion, answers, weights):
    parts = [split == branch for branch in range(split.max() + 1)]
    known = split >= 0
    return impurity(criterion, answers[known], weights[known]) - sum(
        impurity(criterion, answers[part], weights[part]) for part in parts
    )


def best_gain(problem, rows, shares, growth):
    """The most that any admissible split gains, or None if there is none."""
    criterion, best = growth.criterion_for(problem.target.regression), None
    weights = problem.weights_times(problem.target.split_weights, rows) * shares
    for column in problem.features:
        categorical = bool(problem.schema[column].levels)
        values = problem.values[column, rows]
        for split in candidate_splits(
            values, categorical, growth.algorithm != "cart", growth.missing == "fractional"
        ):
            sizes = [shares[split == branch].sum() for branch in range(split.max() + 1)]
            if sum(size > growth.min_leaf - 1e-6 for size in sizes) >= 2:
                gain = gain_of(split, criterion, problem.y[rows], weights)
                best = gain if best is None else max(best, gain)
    return best


def branch_taken(tree, node, value):
    """Read from the tree's arrays, one value at a time. -1 for a value that takes all branches."""
    children = [child for child in range(len(tree)) if tree.parent[child] == node]
    weights = [round(tree.tally.weight[child], 9) for child in children]
    heaviest = weights.index(max(weights))
    if math.isnan(value):
        return -1 if tree.fractional else tree.gap_branch[node] if tree.gap_branch[node] >= 0 else heaviest
    if not math.isnan(tree.threshold[node]):
        return int(value > tree.threshold[node])
    listed = tree.level_node == node
    if tree.test[node] == RANGES:
        return sum(value > threshold for threshold in tree.level_code[listed])
    return dict(zip(tree.level_code[listed], tree.level_branch[listed], strict=True)).get(value, heaviest)


def walk(tree, problem, rows, shares=None, node=0):
    """Yields each node with its rows, their shares, and the branch that each takes."""
    shares = np.ones(len(rows)) if shares is None else shares
    if tree.feature[node] < 0:
        yield node, rows, shares, None
        return
    split = np.array([branch_taken(tree, node, value) for value in problem.values[tree.feature[node], rows]])
    yield node, rows, shares, split
    weights = problem.weights_times(problem.target.split_weights, rows) * shares
    for branch, child in enumerate(np.flatnonzero(tree.parent == node)):
        fraction = weights[split == branch].sum() / weights[split >= 0].sum()
        taken = (split == branch) | (split < 0)
        yield from walk(
            tree, problem, rows[taken], np.where(split < 0, shares * fraction, shares)[taken], child
        )


def output_for(tree, row, node=0):
    if tree.feature[node] < 0:
        return tree.outputs[node]
    children = np.flatnonzero(tree.parent == node)
    branch = branch_taken(tree, node, row[tree.feature[node]])
    if branch >= 0:
        return output_for(tree, row, children[branch])
    return (
        sum(output_for(tree, row, child) * tree.tally.weight[child] for child in children)
        / tree.tally.weight[node]
    )
