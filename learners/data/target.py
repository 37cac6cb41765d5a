"""Choosing the column to predict, and reading it as classes."""

import numpy as np

from learners.data.dataset import Dataset
from learners.data.limits import MAX_CLASSES
from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal

_TARGET_NAMES = (
    "target",
    "class",
    "label",
    "outcome",
    "response",
    "survived",
    "churn",
    "churned",
    "attrition",
    "default",
    "bad",
    "fraud",
    "y",
    "目标",
    "类别",
    "标签",
)
_OFTEN_FEATURES = ("class", "default")  # in mid-table, these are a ticket's class and an earlier default
_FLAGS = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"})
_OFTEN_MISSING = 0.05
_FEW_CLASSES = 20
_ROWS_PER_CLASS = 3


def suggest_target(dataset: Dataset) -> int:
    """The likely target: a column named like one, or else whichever end of the table looks more like one."""
    usable = [
        index
        for index, column in enumerate(dataset.schema)
        if column.kind in (Kind.NUMERIC, Kind.CATEGORICAL) and not np.isnan(dataset.values[index]).all()
    ]
    if not usable:
        return len(dataset.schema) - 1
    first, last = usable[0], usable[-1]
    by_name = {dataset.schema[index].name.casefold(): index for index in usable}
    if "x" in by_name and by_name.get("y") != last:  # a coordinate
        by_name.pop("y", None)
    for name in _TARGET_NAMES:
        if name in by_name and (name not in _OFTEN_FEATURES or by_name[name] in (first, last)):
            return by_name[name]
    if by_name.get("year") == last and len(usable) > 1:
        return first if dataset.schema[first].kind is Kind.CATEGORICAL else usable[-2]
    two_classes = len(dataset.schema[last].levels) == 2
    return first if _likeness(dataset, first) > _likeness(dataset, last) + two_classes else last


def _likeness(dataset: Dataset, column: int) -> int:
    """How much a column looks like a target: 2 for a flag such as 0/1, and 0 if it is often missing."""
    values, described = dataset.values[column], dataset.schema[column]
    if np.isnan(values).mean() > _OFTEN_MISSING:
        return 0
    if described.kind is Kind.CATEGORICAL:
        return 1 + ({level.casefold() for level in described.levels} in _FLAGS)
    return 1 + bool(np.isin(_present(values), (0, 1)).all())


def is_classes(dataset: Dataset, column: int) -> bool:
    """Whether the column is categorical, or holds a few whole numbers that repeat."""
    described = dataset.schema[column]
    if described.kind is not Kind.NUMERIC:
        return described.kind is Kind.CATEGORICAL
    if dataset.options.kinds.get(described.name) is Kind.NUMERIC:
        return False
    present = _present(dataset.values[column])
    if not present.size or not np.isfinite(present).all() or (present != np.floor(present)).any():
        return False
    different = len(np.unique(present))
    return different <= 2 or (different <= _FEW_CLASSES and len(present) >= _ROWS_PER_CLASS * different)


def as_classes(dataset: Dataset, column: int) -> tuple[Ints, tuple[str, ...]]:
    """Each row's class, -1 where it has none, and the labels as they were written."""
    described = dataset.schema[column]
    values = dataset.values[column]
    has_class = ~np.isnan(values)
    codes = np.full(dataset.rows, -1, np.int64)
    if described.kind is Kind.CATEGORICAL:
        _check_classes(described.name, len(described.levels))
        codes[has_class] = values[has_class]
        return codes, described.levels
    _, first, codes[has_class] = np.unique(values[has_class], return_index=True, return_inverse=True)
    _check_classes(described.name, len(first))
    return codes, tuple(dataset.cell(column, row) for row in np.flatnonzero(has_class)[first])


def _present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _check_classes(name: str, count: int) -> None:
    if count > MAX_CLASSES:
        raise Refusal(
            f"“{name}” has {count:,} different values, and the limit is {MAX_CLASSES:,} classes. "
            "Choose another target, or regression if it is a quantity."
        )
