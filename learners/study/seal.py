"""The test rows' seal: the looks taken at them, and the rows that any tree has used."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learners.study.state import TreeState
from learners.support.arrays import Ints, Mask

_IN_PART = ", in part"


def _files(state: TreeState) -> Iterator[tuple[str, slice, Ints | None]]:
    """A key for the table and for each separate file, its rows, and their lines if they are cases.

    Reading a file again keeps its key.
    """
    spans = [(f"table {state.setup.table_key}".strip(), 0, state.own_rows)]
    for role, start, end in state.setup.separate_rows:
        source = state.dataset.sources.get(role)
        spans.append((f"file {source.checksum if source else role}", start, end))
    for name, start, end in spans:
        cases = state.dataset.cases
        lines = cases.lines[start:end] - cases.lines[start] if cases else None
        yield f"{name} of {end - start if lines is None else lines[-1] + 1} rows", slice(start, end), lines


def _case_keys(key: str, state: TreeState, lines: Ints) -> tuple[str, str]:
    """The keys for the cases that have been used, and for the lines that have such a case."""
    return f"{key}, {len(lines)} cases by {state.dataset.count_column}", key + _IN_PART


def _predict_alike(one: TreeState, other: TreeState) -> bool:
    """A new label or column makes another state, but not another tree."""
    shared = one.base.tree is other.base.tree and one.partition.test is other.partition.test
    return shared and one.same_tree(replace(other, base=one.base))


@dataclass(frozen=True, eq=False)
class Seal:
    """It outlasts the trees themselves, which History may forget."""

    looks: tuple[TreeState, ...] = ()  # the trees that were scored on the test rows
    used: Mapping[str, Mask] = field(default_factory=dict)  # by file, the training and validation rows

    def is_open_for(self, state: TreeState) -> bool:
        return any(_predict_alike(state, seen) for seen in self.looks)

    def opened_for(self, state: TreeState) -> "Seal":
        return self if self.is_open_for(state) else replace(self, looks=(*self.looks, replace(state)))

    def used_rows(self, state: TreeState) -> Mask:
        used = np.zeros(state.dataset.rows, np.bool_)
        for key, rows, lines in _files(state):
            if lines is None:
                used[rows] = self.used.get(key, False) | self.used.get(key + _IN_PART, False)
            else:
                whole = self.used[key][lines] if key in self.used else False
                used[rows] = whole | self.used.get(_case_keys(key, state, lines)[0], False)
        return used

    def looks_on(self, state: TreeState) -> list[TreeState]:
        """The looks that were taken on this state's table."""
        return [seen for seen in self.looks if seen.setup.table_key == state.setup.table_key]

    def including(self, state: TreeState) -> "Seal":
        used = np.zeros(state.dataset.rows, np.bool_)
        used[state.partition.training] = used[state.partition.validation] = True
        return self.with_used(state, used)

    def with_used(self, state: TreeState, more: Mask) -> "Seal":
        """With these rows of the state's table marked as used too."""
        used = self.used_rows(state) | more
        marks = dict(self.used)
        for key, rows, lines in _files(state):
            if lines is None:
                marks[key] = more[rows] | marks.get(key, False)
            else:
                of_cases, of_lines = _case_keys(key, state, lines)
                marks[of_cases] = used[rows]
                marks[of_lines] = (np.bincount(lines, used[rows]) > 0) | marks.get(of_lines, False)
        return replace(self, used=marks)

    def used_test_rows(self, state: TreeState) -> int:
        return int(np.count_nonzero(self.used_rows(state)[state.partition.test]))
