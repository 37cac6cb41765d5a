"""Converting trees to and from scikit-learn's, which round every value to 32 bits before comparing it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learners.data.float32 import as_decimals, floats_around, to_float32
from learners.data.quoting import quoted_list
from learners.data.schema import Column, Kind
from learners.export.leaves import leaf_title
from learners.export.model import Model
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.tree.preorder import preorder
from learners.tree.problem import Target
from learners.tree.routing import route
from learners.tree.splits import Split
from learners.tree.tree import NO_TEST, THRESHOLD, Tally, Tree

_NO_CHILD, _UNDEFINED = -1, -2  # scikit-learn's marks at a leaf
_TIE = 1e-9


def require_fitted_tree(estimator: Any) -> None:
    name = type(estimator).__name__
    if not isinstance(estimator, DecisionTreeClassifier | DecisionTreeRegressor):
        raise Refusal(
            f"This needs scikit-learn's DecisionTreeClassifier or DecisionTreeRegressor, not {name}."
        )
    if not hasattr(estimator, "tree_"):
        raise Refusal(f"This {name} has not been fitted.")
    if estimator.n_outputs_ != 1:
        raise Refusal(f"This {name} predicts {estimator.n_outputs_} targets, and a study has one.")


def from_sklearn(estimator: Any, target: Target, positions: Ints) -> Tree:
    """The same tree, for columns that are stored in 32 bits. Its tally is scikit-learn's, with no squares.

    `positions` gives the place in the target of each of the estimator's classes.
    """
    theirs = estimator.tree_
    splits = np.flatnonzero(theirs.children_left != _NO_CHILD)
    parent, branch = np.full(theirs.node_count, -1), np.zeros(theirs.node_count, np.int64)
    parent[theirs.children_left[splits]] = parent[theirs.children_right[splits]] = splits
    branch[theirs.children_right[splits]] = 1
    nodes = preorder(parent, branch)
    is_split = theirs.children_left[nodes] != _NO_CHILD

    tally = Tally.zeros(len(nodes), len(target.classes))
    tally.rows[:] = theirs.n_node_samples[nodes]
    tally.weight[:] = theirs.weighted_n_node_samples[nodes]
    if target.regression:
        tally.mean[:] = theirs.value[nodes, 0, 0]
    else:
        tally.counts[:, positions] = theirs.value[nodes, 0] * tally.weight[:, None]

    exact = theirs.threshold[nodes]
    nearest = to_float32(exact)
    last_below = np.where(nearest > exact, np.nextafter(nearest, np.float32(-math.inf)), nearest)
    return replace(
        Tree.without_tests(target, tally, np.append(-1, np.argsort(nodes)[parent[nodes[1:]]]), False),
        test=np.where(is_split, THRESHOLD, NO_TEST),
        feature=np.where(is_split, theirs.feature[nodes], -1).astype(np.int64),
        threshold=np.where(is_split, as_decimals(last_below), np.nan),
        gap_branch=np.where(is_split, 1 - theirs.missing_go_to_left[nodes].astype(np.int64), -1),
    )


class _Link(NamedTuple):
    """One of scikit-learn's nodes: it stands for a node's branches from `first` on."""

    node: int
    first: int
    parent: int  # among the links
    side: str  # the parent's field that leads here
    depth: int


def to_sklearn(
    model: Model,
    columns: Sequence[int],
    classes: np.ndarray | None,
    criterion: str | None,
    values: Floats | None = None,
    named: bool = True,
) -> Any:
    """The tree as a fitted DecisionTreeClassifier or DecisionTreeRegressor.

    Parameters
    ----------
    columns : sequence of int
        The schema's columns. It takes the numeric ones among them.
    classes : ndarray or None
        The labels that it is to predict.
    criterion : str or None
        The impurity that it reports is entropy if this is, and otherwise Gini or the variance.
    values : ndarray of shape (columns, rows), optional
        Rows that must reach the same leaves in 32 bits.
    named : bool
        Whether it knows its columns by name.
    """
    tree = model.tree
    _require_expressible(model)
    taken = [at for at in columns if _is_number(model.schema[at])]
    if not taken:
        raise Refusal("A scikit-learn tree needs a numeric column, and this one has none.")
    if values is not None:
        _require_same_routes(model, values)
    by_entropy = criterion in ("entropy", "gain_ratio")

    # Fitting on a stand-in sets whichever attributes this version of scikit-learn expects.
    if classes is None:
        estimator = DecisionTreeRegressor().fit(np.zeros((1, len(taken))), [0.0])
    else:
        codes = np.arange(len(classes)).repeat(2)
        estimator = DecisionTreeClassifier(criterion="entropy" if by_entropy else "gini")
        estimator.fit(np.zeros((len(codes), len(taken))), codes).classes_ = classes
    if named or len(taken) < len(columns):
        estimator.feature_names_in_ = np.array([model.schema[at].name for at in taken], object)

    # It is rebuilt as unpickling would. Giving a state to a tree that has nodes overruns their memory.
    kind, arguments, state = estimator.tree_.__reduce__()
    estimator.tree_ = kind(*arguments)
    links, nodes = _binary_nodes(tree, taken, state["nodes"].dtype)
    outputs = _fill_tally(tree, links, nodes, by_entropy)
    if classes is not None:
        _require_likeliest(model, links, outputs)
    depth = max(link.depth for link in links)
    estimator.tree_.__setstate__(
        state
        | {"max_depth": depth, "node_count": len(nodes), "nodes": nodes, "values": outputs[:, None].copy()}
    )
    return estimator


def class_labels(model: Model) -> np.ndarray | None:
    """The classes, as whole numbers or booleans if the target column holds those."""
    classes, column = model.tree.target.classes, model.target_column
    if not classes:
        return None
    if classes == ("False", "True"):
        return np.array([False, True])
    if column is not None and model.schema[column].kind is Kind.NUMERIC:
        with suppress(ValueError):
            return np.array([int(label) for label in classes])
    return np.array(classes, object)


def _is_number(column: Column) -> bool:
    return column.kind is Kind.NUMERIC and not column.is_time


def _require_expressible(model: Model) -> None:
    if others := [model.schema[at].name for at in model.tested if not _is_number(model.schema[at])]:
        raise Refusal(
            f"A scikit-learn tree tests only numbers, and this one tests the categories, dates or times in "
            f"{quoted_list(others)}. Encode them as numbers, or leave them out."
        )
    if model.tree.fractional:
        raise Refusal('A scikit-learn tree cannot share a row among branches, as missing="fractional" does.')


def _threshold(ours: float) -> float:
    """One that parts 32-bit floats as ours parts their decimals."""
    if math.isinf(ours):
        return ours
    below, above = map(float, floats_around(ours))
    return ours if below <= ours < above else below


def _require_same_routes(model: Model, values: Floats) -> None:
    tree, narrow = model.tree, values.copy()
    narrow[model.tested] = as_decimals(values[model.tested])
    ours, theirs = route(tree, values), route(tree, narrow)
    if len(moved := np.flatnonzero(ours != theirs)):
        fork = np.intersect1d(tree.path(ours[moved[0]]), tree.path(theirs[moved[0]]))[-1]
        raise Refusal(
            f"scikit-learn holds values in 32 bits, which cannot tell apart the values of "
            f"“{model.schema[tree.feature[fork]].name}” that this tree parts. "
            "Subtract a constant, or round them."
        )


def _binary_nodes(tree: Tree, taken: list[int], layout: np.dtype) -> tuple[list[_Link], np.ndarray]:
    """The tests in preorder. A split into bands becomes a chain, which takes one band off at each link."""
    nodes = np.zeros(2 * tree.leaves - 1, layout)
    nodes["left_child"] = nodes["right_child"] = _NO_CHILD
    nodes["feature"] = nodes["threshold"] = _UNDEFINED
    links: list[_Link] = []
    waiting = [_Link(0, 0, -1, "", 0)]
    while waiting:
        here, link = len(links), waiting.pop()
        links.append(link)
        if link.side:
            nodes[link.side][link.parent] = here
        if tree.is_leaf[link.node]:
            continue
        split = Split.at(tree, link.node)
        child, *others = tree.children(link.node)[link.first :].tolist()
        nodes["feature"][here] = taken.index(split.column)
        nodes["threshold"][here] = _threshold(split.thresholds[link.first])
        nodes["missing_go_to_left"][here] = tree.gap_child[link.node] == child
        rest, first = (link.node, link.first + 1) if len(others) > 1 else (others[0], 0)
        waiting.append(_Link(rest, first, here, "right_child", link.depth + 1))
        waiting.append(_Link(child, 0, here, "left_child", link.depth + 1))
    return links, nodes


def _fill_tally(tree: Tree, links: list[_Link], nodes: np.ndarray, by_entropy: bool) -> Floats:
    """Set each node's rows, weight and impurity. Returns the class shares, or the mean as one column."""
    tally = tree.tally.take(np.array([link.node for link in links]))
    tally = replace(tally, counts=tally.counts.astype(np.float64))
    for here, link in enumerate(links):
        if link.first:
            rest = tree.tally.take(tree.children(link.node)[link.first :])
            tally.rows[here], tally.weight[here] = rest.rows.sum(), rest.weight.sum()
            tally.counts[here] = rest.counts.sum(axis=0)
            tally.mean[here] = np.average(rest.mean, weights=rest.weight)
            tally.squares[here] = (rest.squares + rest.weight * (rest.mean - tally.mean[here]) ** 2).sum()
    nodes["n_node_samples"] = tally.rows.round()
    nodes["weighted_n_node_samples"] = weight = tree.weight_of(tally)
    if tree.target.regression:
        nodes["impurity"] = tally.squares / weight
        return tally.mean[:, None]
    shares = tally.counts * tree.target.weight_by_class / weight[:, None]
    surprise = -np.log2(np.where(shares > 0, shares, 1)) if by_entropy else 1 - shares
    nodes["impurity"] = (shares * surprise).sum(axis=1) + 0.0
    return shares


def _require_likeliest(model: Model, links: list[_Link], shares: Floats) -> None:
    """scikit-learn predicts the class with the largest share. A tie is tipped towards our choice."""
    tree = model.tree
    for link, own in zip(links, shares, strict=True):
        if tree.is_leaf[link.node] and own.argmax() != (label := int(tree.prediction[link.node])):
            if own[label] < own.max() * (1 - _TIE):
                cause = "an override or a line" if link.node in tree.overrides else "the error costs"
                raise Refusal(
                    f"A scikit-learn tree predicts each leaf's likeliest class, but because of {cause}, "
                    f"{leaf_title(model, link.node)} predicts “{tree.target.classes[label]}”."
                )
            own[label] = np.nextafter(own.max(), 2)
