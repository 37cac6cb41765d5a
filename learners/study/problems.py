"""Turning a Dataset and a Setup into a Problem and a Partition, with notes on what was left out."""

import weakref
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from learners.data.class_labels import is_placeholder, labels_differ
from learners.data.dataset import Dataset
from learners.data.formulas.deriving import rows_where
from learners.data.formulas.formula import raw_part
from learners.data.quoting import quoted_list
from learners.data.schema import Kind
from learners.data.target import as_classes, is_classes
from learners.evaluation.copies import copies_among, find_copies
from learners.evaluation.partition import Partition, hold_out
from learners.study.counting import require_one_role
from learners.study.leaks import filter_uses_target, tied_to_target
from learners.study.setup import BALANCED, Setup
from learners.support.arrays import Floats, Ints, Mask
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.wording import counted, listed
from learners.tree.costs import class_weight_array, cost_matrix, without_sway
from learners.tree.problem import Problem, Target, require_squarable

FILTER_NOTES = ("rows-filtered", "filter-on-target", "none-held-out")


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


def _encoded_target(dataset: Dataset, setup: Setup) -> tuple[Floats, tuple[str, ...]]:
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


def nameable_classes(dataset: Dataset, setup: Setup) -> tuple[str, ...]:
    """The classes that can be given costs and weights. One that only the test file has stays sealed."""
    y, classes = _encoded_target(dataset, setup)
    shown = ~np.isnan(y)
    for role, start, end in setup.separate_rows:
        shown[start:end] &= role != "test"
    rows = np.bincount(y[shown].astype(np.int64), minlength=len(classes)) if classes else ()
    named = {*(setup.costs or ()), *(setup.class_weights or ())}
    return tuple(label for label, count in zip(classes, rows, strict=True) if count or label in named)


def _checked_labels(y: Floats, classes: tuple[str, ...], setup: Setup) -> Floats:
    """Refuse a separate file whose labels are not the table's. A placeholder in one becomes a gap."""

    def counts(start: int, end: int) -> Counter[str]:
        known = y[start:end][~np.isnan(y[start:end])].astype(np.int64)
        return +Counter(dict(zip(classes, np.bincount(known, minlength=len(classes)).tolist(), strict=True)))

    for role, start, end in setup.separate_rows:
        if classes:
            own = counts(0, setup.own_rows(len(y)))
            unknown = [at for at, label in enumerate(classes) if is_placeholder(label) and label not in own]
            y = np.where(np.isin(y, unknown), np.nan, y)
            if difference := labels_differ(own, counts(start, end)):
                raise Refusal(f"The {role} file cannot be used to score {setup.target!r}. {difference}")
        if np.isnan(y[start:end]).all():
            raise Refusal(f"The {role} file has no answers for {setup.target!r}, so it cannot score a tree.")
    return y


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
            f"The weight column {name!r} has {value} in data row {dataset.line_of(bad[0]) + 1}. "
            "Weights must be 0 or more."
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


def _lacking_in_separate_files(dataset: Dataset, setup: Setup, features: tuple[int, ...]) -> Iterator[Note]:
    for role, start, end in setup.separate_rows:
        names = [
            repr(dataset.schema[at].name) for at in features if np.isnan(dataset.values[at, start:end]).all()
        ]
        if names:
            lacks = f"The {role} file has no values for {listed(names, most=5)}"
            yield Note(
                "columns-lacking", f"{lacks}, so its rows take the branches for missing values.", role=role
            )


def _without_copied_rows(problem: Problem, usable: Mask, setup: Setup, notes: list[Note]) -> None:
    """Unmark the rows of a separate file that the table has too, or that the validation file has."""
    earlier = np.flatnonzero(usable[: setup.own_rows(len(usable))])
    for role, start, end in sorted(setup.separate_rows, reverse=True):  # validation comes before test
        rows = start + np.flatnonzero(usable[start:end])
        if not (len(rows) and len(earlier)):
            continue
        copied = copies_among(problem, rows, earlier)
        if copied.all():
            raise Refusal(f"Every row of the {role} file is already in use, so it holds nothing out.")
        if copied.any():
            count = counted(int(copied.sum()), "row")
            others = "training" if role == "validation" else "training or validation"
            words = f"Left out {count} of the {role} file, for also being among the {others} rows."
            notes.append(Note("rows-in-use", words, role=role))
        usable[rows[copied]] = False
        earlier = np.concatenate((earlier, rows[~copied]))


def _copies(problem: Problem, usable: Mask, setup: Setup, notes: list[Note]) -> Ints | None:
    """The table and each separate file are searched apart, so that adding a file moves no row."""
    own = setup.own_rows(len(usable))
    copies = np.arange(len(usable))
    for _, start, end in (("table", 0, own), *setup.separate_rows):
        if (found := find_copies(problem, start + np.flatnonzero(usable[start:end]))) is not None:
            copies[start:end] = found[start:end]
    is_copy = copies != np.arange(len(usable))
    if count := int(is_copy[:own].sum()):
        kept = "A row and its copies are kept together, on one side of every split and fold."
        notes.append(Note("copies", f"The table has {counted(count, 'copy')} of other rows. {kept}"))
    return copies if is_copy.any() else None


def _divide(problem: Problem, usable: Mask, setup: Setup, notes: list[Note]) -> Partition:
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


def build_problem(
    dataset: Dataset, setup: Setup, partition: Partition | None = None
) -> tuple[Problem, Partition, list[Note]]:
    require_one_role(dataset, setup)
    y, classes = _encoded_target(dataset, setup)
    if partition is None:
        y = _checked_labels(y, classes, setup)
    name, notes = dataset.schema[dataset.index(setup.target)].name, []
    weights = _row_weights(dataset, setup, ~np.isnan(y))
    times = _times(dataset, setup)
    groups = None if setup.group_column is None else dataset.values[dataset.index(setup.group_column)]
    usable = np.ones(dataset.rows, np.bool_)
    for reason, unfit in (
        ("whose count is 0", ~dataset.is_case),
        (f"with no value for the target {name!r}", np.isnan(y)),
        ("whose weight is 0", False if weights is None else weights == 0),
        ("with no time", False if times is None else np.isnan(times)),
        ("whose group is also in a separate file", _shares_a_group(groups, setup.own_rows(dataset.rows))),
    ):
        if count := int(np.count_nonzero(usable & unfit)):
            notes.append(Note("rows-left-out", f"Left out {counted(count, 'row')} {reason}."))
            usable &= np.logical_not(unfit)
    if setup.dropped_rows:
        dropped = counted(len(setup.dropped_rows), "row")
        notes.append(Note("rows-dropped", f"Left out of training by hand: {dropped}."))

    features = features_of(dataset, setup, notes)
    notes += _lacking_in_separate_files(dataset, setup, features)
    problem = Problem(
        dataset.schema, dataset.values, features, Target(name, classes), y, weights, groups, times
    )
    if setup.keep_copies_together and not dataset.cases:
        as_read = replace(problem, schema=raw_part(dataset.schema))  # so that deriving a column moves no row
        if partition is None:
            _without_copied_rows(as_read, usable, setup, notes)
        problem = replace(problem, copies=_copies(as_read, usable, setup, notes))
    partition = partition or filtered(_divide(problem, usable, setup, notes), problem, dataset, setup, notes)
    return with_classes(problem, setup, partition), partition, notes


def features_of(dataset: Dataset, setup: Setup, notes: list[Note] | None = None) -> tuple[int, ...]:
    """The columns that a tree may test. The notes gain those that are left out as leaks."""
    unused = {dataset.index(other) for other in setup.not_features}
    leaks = tied_to_target(dataset, setup) - unused
    if leaks and notes is not None:
        names = quoted_list([dataset.schema[at].name for at in sorted(leaks)])
        notes.append(Note("derived-leak", f"Left out {names}, which a formula ties to the target."))
    return tuple(
        at
        for at, column in enumerate(dataset.schema)
        if at not in unused and at not in leaks and column.kind != Kind.IDENTIFIER
    )


def filtered(
    partition: Partition, problem: Problem, dataset: Dataset, setup: Setup, notes: list[Note]
) -> Partition:
    """Only the rows that the filter keeps. Rows are held out first, so no filter changes a row's role."""
    if not setup.where:
        return replace(partition)
    kept = rows_where(dataset, setup.where)
    left = Partition(*(rows[kept[rows]] for rows in vars(partition).values()))
    y = problem.y[left.training]
    if not len(y):
        raise Refusal(f"No training row is left where {setup.where}.")
    if problem.target.classes and y.min() == y.max():
        only = problem.target.classes[int(y[0])]
        raise Refusal(f"Where {setup.where}, every training row is “{only}”, so there is nothing to learn.")

    share = f"{np.count_nonzero(kept):,} of {counted(dataset.size, 'row')}"
    notes.append(Note("rows-filtered", f"Kept {share}, where {setup.where}."))
    if filter_uses_target(dataset, setup):
        words = (
            "The filter uses the target, which is not known when a new row is scored. "
            "The figures hold only for the rows that meet it."
        )
        notes.append(Note("filter-on-target", words))
    for role in ("validation", "test"):
        if len(getattr(partition, role)) and not len(getattr(left, role)):
            notes.append(Note("none-held-out", f"The filter keeps none of the {role} rows."))
    return left


def with_classes(problem: Problem, setup: Setup, partition: Partition) -> Problem:
    """With the classes' weights and costs for these rows."""
    name, classes, y = problem.target.name, problem.target.classes, problem.y
    if not classes:
        return problem
    codes = y[partition.training].astype(np.int64)
    totals = np.bincount(codes, problem.weights(partition.training), len(classes)).astype(np.float64)
    unsealed = np.append(codes, y[partition.validation].astype(np.int64))
    seen = np.bincount(unsealed, minlength=len(classes)) > 0
    costs = without_sway(cost_matrix(setup.costs, classes), seen)
    weights_and_costs = class_weight_array(setup.class_weights, classes, totals), costs
    balanced = setup.class_weights == BALANCED
    sealed = tuple(np.flatnonzero(~seen).tolist())
    return replace(problem, target=Target(name, classes, *weights_and_costs, balanced, sealed))


def fold_notes(problem: Problem, partition: Partition, folds: int) -> list[Note]:
    if not (classes := problem.target.classes):
        return []
    sizes = np.bincount(problem.y[partition.training].astype(np.int64), minlength=len(classes))
    if sizes.sum() < folds:
        rows = counted(sizes.sum(), "training row")
        return [Note("few-rows", f"With {rows} there cannot be {folds} folds, so each row is one.")]
    small = [
        f"{label!r} ({counted(size, 'row')})"
        for label, size in zip(classes, sizes, strict=True)
        if 0 < size < folds
    ]
    if not small:
        return []
    words = f"Some of the {folds} folds test no row of {listed(small, 'or', most=5)}: too few training rows."
    return [Note("rare-classes", words)]
