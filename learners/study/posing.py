"""Turning a Dataset and a Setup into a Problem and a Partition, with notes on what was left out."""

import weakref
from dataclasses import replace
from functools import lru_cache

import numpy as np

from learners.arrays import Floats, Mask
from learners.data.dataset import Dataset
from learners.data.schema import Kind
from learners.data.target import as_classes, is_classes
from learners.errors import Refusal
from learners.evaluation.partition import Partition, hold_out
from learners.study.setup import BALANCED, Setup
from learners.tree.problem import Problem, Target, require_squarable
from learners.tree.stakes import class_weight_array, cost_matrix, without_sway
from learners.wording import counted, listed


@lru_cache(maxsize=1)  # the window asks after every change, and the answer takes a pass over the rows
def _looks_numeric(dataset: "weakref.ref[Dataset]", target: str, rows: int) -> bool:
    table = dataset()
    assert table is not None
    column, own = table.index(target), replace(table, values=table.values[:, :rows])
    return table.schema[column].kind == Kind.NUMERIC and not is_classes(own, column)


def is_regression(dataset: Dataset, setup: Setup) -> bool:
    """The answers in a separate file have no say."""
    if setup.task:
        return setup.task == "regression"
    return _looks_numeric(weakref.ref(dataset), setup.target, setup.own_rows(dataset.rows))


def _answers(dataset: Dataset, setup: Setup) -> tuple[Floats, tuple[str, ...]]:
    column = dataset.index(setup.target)
    name, kind = dataset.schema[column].name, dataset.schema[column].kind
    if kind == Kind.IDENTIFIER:
        raise Refusal(
            f"The target {name!r} is an identifier: it is different in every row. Choose another column."
        )
    if not is_regression(dataset, setup):
        if kind == Kind.DATE and setup.task is None:
            raise Refusal(f"The target {name!r} holds dates. Choose a column of classes or numbers.")
        codes, classes = as_classes(dataset, column)
        return np.where(codes < 0, np.nan, codes), classes
    if kind != Kind.NUMERIC:
        raise Refusal(f"Regression needs a numeric target, but {name!r} is {kind}.")
    if setup.class_weights is not None or setup.costs is not None:
        raise Refusal(f"Class weights and error costs need classes, but the target {name!r} is a number.")
    numbers = np.where(np.isinf(dataset.values[column]), np.nan, dataset.values[column])
    require_squarable(name, numbers)
    return numbers, ()


def _row_weights(dataset: Dataset, setup: Setup, usable: np.ndarray) -> Floats | None:
    if setup.weight_column is None:
        return None
    column = dataset.index(setup.weight_column)
    name, weights = dataset.schema[column].name, dataset.values[column]
    if dataset.schema[column].kind != Kind.NUMERIC or column == dataset.index(setup.target):
        raise Refusal(f"The weight column {name!r} must be numeric, and not the target.")
    bad = np.flatnonzero(usable & ~(np.isfinite(weights) & (weights >= 0)))
    if len(bad):
        value = dataset.cell(column, int(bad[0])) or "nothing"
        raise Refusal(
            f"The weight column {name!r} has {value} in data row {bad[0] + 1}. Weights must be 0 or more."
        )
    return weights


def _times(dataset: Dataset, setup: Setup) -> Floats | None:
    if setup.time_column is None:
        return None
    column = dataset.index(setup.time_column)
    if dataset.schema[column].kind == Kind.CATEGORICAL:
        raise Refusal(f"The time column {dataset.schema[column].name!r} must hold dates or numbers.")
    return dataset.values[column]


def _shares_a_group(groups: Floats | None, own_rows: int) -> Mask | bool:
    return groups is not None and np.isin(groups, groups[own_rows:]) & (np.arange(len(groups)) < own_rows)


def _lacking_in_separate_files(dataset: Dataset, setup: Setup, features: tuple[int, ...]) -> list[str]:
    return [
        f"The {role} file has no values for {listed(names, most=5)}, so its rows take the branches for gaps."
        for role, start, end in setup.separate_rows
        if (
            names := [
                repr(dataset.schema[at].name)
                for at in features
                if np.isnan(dataset.values[at, start:end]).all()
            ]
        )
    ]


def _divide(problem: Problem, usable: Mask, setup: Setup, notes: list[str]) -> Partition:
    own = usable.copy()
    separate = {role: np.zeros(len(usable), np.bool_) for role in ("validation", "test")}
    for role, start, end in setup.separate_rows:
        own[start:end], separate[role][start:end] = False, usable[start:end]
    if not own.any():
        raise Refusal(" ".join(["No row is left to learn from.", *notes]))
    rows = np.flatnonzero(own)
    drawn = hold_out(problem, rows, *setup.shares(len(rows)), setup.seed)
    held = (np.append(getattr(drawn, role), np.flatnonzero(rows)) for role, rows in separate.items())
    return Partition(drawn.training[~np.isin(drawn.training, setup.dropped_rows)], *held)


def pose(
    dataset: Dataset, setup: Setup, partition: Partition | None = None
) -> tuple[Problem, Partition, list[str]]:
    answers, classes = _answers(dataset, setup)
    name, notes = dataset.schema[dataset.index(setup.target)].name, []
    weights = _row_weights(dataset, setup, ~np.isnan(answers))
    times = _times(dataset, setup)
    groups = None if setup.group_column is None else dataset.values[dataset.index(setup.group_column)]
    usable = np.ones(dataset.rows, np.bool_)
    for reason, unfit in (
        (f"with no value for the target {name!r}", np.isnan(answers)),
        ("whose weight is 0", False if weights is None else weights == 0),
        ("with no time", False if times is None else np.isnan(times)),
        ("whose group is also in a separate file", _shares_a_group(groups, setup.own_rows(dataset.rows))),
    ):
        if count := int(np.count_nonzero(usable & unfit)):
            notes.append(f"Left out {counted(count, 'row')} {reason}.")
            usable &= np.logical_not(unfit)
    if setup.dropped_rows:
        notes.append(f"Left out of training by hand: {counted(len(setup.dropped_rows), 'row')}.")

    unused = {dataset.index(other) for other in setup.not_features}
    features = tuple(
        i for i, column in enumerate(dataset.schema) if i not in unused and column.kind != Kind.IDENTIFIER
    )
    notes += _lacking_in_separate_files(dataset, setup, features)
    problem = Problem(
        dataset.schema, dataset.values, features, Target(name, classes), answers, weights, groups, times
    )
    partition = partition or _divide(problem, usable, setup, notes)
    if classes:
        codes = answers[partition.training].astype(np.int64)
        totals = np.bincount(codes, problem.weights(partition.training), len(classes)).astype(np.float64)
        seen = np.bincount(answers[partition.unsealed].astype(np.int64), minlength=len(classes)) > 0
        costs = without_sway(cost_matrix(setup.costs, classes), seen)
        stakes = class_weight_array(setup.class_weights, classes, totals), costs
        balanced = setup.class_weights == BALANCED
        sealed = tuple(np.flatnonzero(~seen).tolist())
        problem = replace(problem, target=Target(name, classes, *stakes, balanced, sealed))
    return problem, partition, notes


def fold_notes(problem: Problem, partition: Partition, folds: int) -> list[str]:
    if not (classes := problem.target.classes):
        return []
    sizes = np.bincount(problem.answers[partition.training].astype(np.int64), minlength=len(classes))
    if sizes.sum() < folds:
        return [
            f"With {counted(sizes.sum(), 'training row')} there cannot be {folds} folds, so each row is one."
        ]
    small = [
        f"{label!r} ({counted(size, 'row')})"
        for label, size in zip(classes, sizes, strict=True)
        if 0 < size < folds
    ]
    if not small:
        return []
    return [f"Some of the {folds} folds test no row of {listed(small, 'or', most=5)}: too few training rows."]
