"""Making a study's first state of a tree that scikit-learn fitted."""

from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from learners.data.dataset import Dataset
from learners.data.frames import from_frame
from learners.data.names import name_key
from learners.data.quoting import quoted_list
from learners.data.sparse import dense
from learners.data.target import as_classes
from learners.evaluation.recipe import Recipe
from learners.evaluation.scored_tree import ScoredTree
from learners.export.scikit_learn import from_sklearn, require_fitted_tree
from learners.study.draft import Draft
from learners.study.problems import build_problem, fold_notes
from learners.study.setup import Setup
from learners.study.state import TreeState
from learners.study.steps import Step
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.wording import counted
from learners.tree.growth import PLAIN_CART, Growth
from learners.tree.recounting import recount
from learners.tree.tree import Tree

_OTHER_ROWS = (
    "These are not the rows that the tree was fitted on. Pass the same X and y as to fit, "
    "and the same sample_weight if it had one."
)


def adopted(estimator: Any, X: Any, y: Any, sample_weight: Any, n_jobs: int | None) -> TreeState:
    """The estimator's tree, counted on the rows that it was fitted on. None of them can be held out."""
    require_fitted_tree(estimator)
    frame = _features(estimator, X)
    target = _free_name(frame, "y" if getattr(y, "name", None) is None else str(y.name))
    try:
        y = column_or_1d(y)
        check_consistent_length(frame, y, sample_weight)
    except ValueError as error:
        raise Refusal(f"{_OTHER_ROWS} {error}") from error
    step = Step("from_estimator", keywords={"weighted": sample_weight is not None})
    classifies = is_classifier(estimator)
    if classifies and set(y.tolist()) != set(estimator.classes_.tolist()):
        raise Refusal(_OTHER_ROWS)
    frame[target] = y if classifies else y.astype(np.float64)
    by_class = compute_sample_weight(estimator.class_weight, y) if classifies else np.ones(len(y))
    if not by_class.all():  # a study's class weights are positive, but a row's may be 0
        sample_weight = by_class * (1 if sample_weight is None else np.asarray(sample_weight))
        by_class = np.ones(len(y))
    weight_column = None if sample_weight is None else _free_name(frame, "weight")
    if weight_column:
        frame[weight_column] = np.asarray(sample_weight, np.float64)

    dataset = from_frame(frame)
    target = dataset.schema[estimator.n_features_in_].name
    positions, class_weights = np.empty(0, np.int64), None
    if classifies:
        codes, labels = as_classes(dataset, estimator.n_features_in_)
        examples = np.unique(y, return_index=True)[1]
        positions = codes[examples]
        if (by_class != 1).any():
            class_weights = {labels[codes[row]]: float(by_class[row]) for row in examples}
    task = "classification" if classifies else "regression"
    setup = Setup(
        target, task, validation=0, test=0, weight_column=weight_column, class_weights=class_weights
    )
    problem, partition, notes = build_problem(dataset, setup)

    theirs = from_sklearn(estimator, problem.target, positions)
    tree = _without_idle_gap_branches(recount(theirs, problem, partition.training), dataset.values)
    overrides = _overrides(estimator, theirs, tree, positions)
    draft = Draft(dataset, setup, Recipe(_growth(estimator, dataset, tree, positions)))
    base = ScoredTree(tree, problem, partition, draft.recipe, setup.seed, n_jobs, as_grown=False)
    notes += fold_notes(problem, partition, draft.recipe.folds)
    notes.append(Note("adopted", "The tree was fitted on all these rows, so judge it by cross-validation."))
    return TreeState(
        f"From scikit-learn · {counted(tree.leaves, 'leaf')}",
        dataset,
        setup,
        base,
        overrides=overrides,
        notes=tuple(notes),
        edited=True,  # so that History never forgets it
        steps=(step,),
    )


def _features(estimator: Any, X: Any) -> pd.DataFrame:
    """X as the estimator saw it, in 32 bits."""
    names = list(getattr(estimator, "feature_names_in_", ()))
    if names and isinstance(X, pd.DataFrame):
        if absent := [name for name in names if name not in X.columns]:
            raise Refusal(f"X lacks {quoted_list(absent)}, which the tree was fitted with.")
        X = X[names]
    X = dense(X)
    try:
        values = check_array(X, dtype=np.float32, ensure_all_finite="allow-nan")
    except ValueError as error:
        raise Refusal(f"X must hold the numbers that the tree was fitted on. {error}") from error
    if values.shape[1] != estimator.n_features_in_:
        raise Refusal(
            f"X has {counted(values.shape[1], 'column')}, and the tree takes {estimator.n_features_in_}."
        )
    return pd.DataFrame(values, columns=names or [f"x{at}" for at in range(values.shape[1])])


def _free_name(frame: pd.DataFrame, name: str) -> str:
    taken = {name_key(column) for column in frame.columns}
    names = chain([name], (f"{name} {number}" for number in count(2)))
    return next(one for one in names if name_key(one) not in taken)


def _without_idle_gap_branches(tree: Tree, values: Floats) -> Tree:
    """scikit-learn names a branch for missing values at every split, which would clutter the rules."""
    has_gaps = np.isnan(values.min(axis=1))[tree.feature]
    is_idle = ~has_gaps & (tree.gap_child == tree.heaviest_child)
    return replace(tree, gap_branch=np.where(is_idle, -1, tree.gap_branch))


def _overrides(estimator: Any, theirs: Tree, tree: Tree, positions: np.ndarray) -> dict[int, float]:
    """The leaves whose class scikit-learn chose otherwise, in a tie or under monotonic_cst."""
    if not np.allclose(
        tree.weight_of(tree.tally), theirs.tally.weight, rtol=1e-6, atol=1e-9 * tree.tally.weight[0]
    ):
        raise Refusal(_OTHER_ROWS)
    leaves = np.flatnonzero(tree.is_leaf)
    is_clipped = estimator.monotonic_cst is not None
    if tree.target.regression:
        means = theirs.tally.mean[leaves]
        if np.allclose(tree.tally.mean[leaves], means, rtol=1e-7, atol=1e-9 * np.abs(means).max()):
            return {}
        if is_clipped or estimator.criterion == "absolute_error":
            cause = "monotonic_cst" if is_clipped else 'criterion="absolute_error"'
            raise Refusal(f"A study's leaves predict their mean, and with {cause} this tree's do not.")
        raise Refusal(_OTHER_ROWS)
    counts = tree.tally.counts * tree.target.weight_by_class
    if not is_clipped and not np.allclose(counts, theirs.tally.counts, rtol=1e-6, atol=1e-9 * counts.max()):
        raise Refusal(_OTHER_ROWS)
    labels = positions[theirs.tally.counts[:, positions].argmax(axis=1)]
    return {int(leaf): int(labels[leaf]) for leaf in leaves[labels[leaves] != tree.prediction[leaves]]}


def _growth(estimator: Any, dataset: Dataset, tree: Tree, positions: np.ndarray) -> Growth:
    """The nearest settings, for the folds and for branches that are grown again."""
    min_leaf, min_split = estimator.min_samples_leaf, estimator.min_samples_split
    signs = () if estimator.monotonic_cst is None else estimator.monotonic_cst
    monotone = {
        dataset.schema[at].name: "up" if sign > 0 else "down" for at, sign in enumerate(signs) if sign
    }
    criterion = "gini" if estimator.criterion == "gini" else "entropy"
    return replace(
        PLAIN_CART,
        criterion=None if tree.target.regression else criterion,
        max_depth=estimator.max_depth and int(estimator.max_depth),
        max_leaves=estimator.max_leaf_nodes and int(estimator.max_leaf_nodes),
        min_leaf=_rows(min_leaf, dataset.rows),
        min_split=max(2, _rows(min_split, dataset.rows)),
        min_gain=float(estimator.min_impurity_decrease),
        min_leaf_weight=float(estimator.min_weight_fraction_leaf),
        monotone=monotone,
        monotone_class=tree.target.classes[positions[-1]] if monotone and len(positions) else None,
    )


def _rows(count_or_share: float, rows: int) -> int:
    return int(np.ceil(count_or_share * rows) if isinstance(count_or_share, float) else count_or_share)
