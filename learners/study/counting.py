"""Moving a table and its Setup between lines and the cases that they count."""

from dataclasses import replace

import numpy as np

from learners.data.cases import as_lines, with_cases
from learners.data.dataset import Dataset
from learners.study.setup import Setup
from learners.support.errors import Refusal


def in_lines(dataset: Dataset, setup: Setup) -> tuple[Dataset, Setup]:
    """A row for each line. The setup still names its count column."""
    if dataset.cases is None:
        return dataset, setup
    lines = np.append(dataset.cases.lines, dataset.cases.lines[-1] + 1)
    spans = tuple((role, int(lines[start]), int(lines[end])) for role, start, end in setup.separate_rows)
    dropped = tuple(lines[list(setup.dropped_rows)].tolist())
    return as_lines(dataset), replace(setup, separate_rows=spans, dropped_rows=dropped)


def as_counted(dataset: Dataset, setup: Setup) -> tuple[Dataset, Setup]:
    """A row for each case if the setup has a count column, and otherwise for each line."""
    if dataset.count_column == setup.count_column:
        return dataset, setup
    dataset, setup = in_lines(dataset, setup)
    if setup.count_column is None:
        return dataset, setup
    dataset = with_cases(dataset, setup.count_column)
    assert dataset.cases is not None
    name, lines = dataset.cases
    first = lines.searchsorted
    spans = tuple((role, int(first(start)), int(first(end))) for role, start, end in setup.separate_rows)
    dropped = tuple(np.flatnonzero(np.isin(lines, setup.dropped_rows)).tolist())
    return dataset, replace(setup, count_column=name, separate_rows=spans, dropped_rows=dropped)


def require_one_role(dataset: Dataset, setup: Setup) -> None:
    for role, name in (("target", setup.target), ("weight column", setup.weight_column)):
        if name and dataset.schema[dataset.index(name)].name == setup.count_column:
            raise Refusal(f"“{setup.count_column}” cannot be both the count column and the {role}.")
