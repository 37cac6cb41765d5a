"""The columns that formulas tie to the target, which no tree may test."""

from learners.data.dataset import Dataset
from learners.data.formulas.deriving import built_on, columns_behind
from learners.data.formulas.formula import Formula
from learners.study.redoing import filter_columns
from learners.study.setup import Setup


def tied_to_target(dataset: Dataset, setup: Setup) -> set[int]:
    """The target, what it is derived from, and whatever is derived from any of those."""
    return built_on(dataset.schema, columns_behind(dataset.schema, [dataset.index(setup.target)]))


def filter_uses_target(dataset: Dataset, setup: Setup) -> bool:
    return not tied_to_target(dataset, setup).isdisjoint(filter_columns(dataset, setup))


def reads_target(dataset: Dataset, setup: Setup, formula: Formula) -> bool:
    return not tied_to_target(dataset, setup).isdisjoint(formula.columns)
