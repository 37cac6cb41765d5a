"""The test rows' seal: the looks taken at them, and the rows that any tree has used."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learners.study.state import TreeState
from learners.support.arrays import Mask


def _files(state: TreeState) -> Iterator[tuple[str, slice]]:
    """A key for the table and for each separate file, with its rows. Reading it again keeps the key."""
    table = f"table {state.setup.table_key}".strip()
    yield f"{table} of {state.own_rows} rows", slice(0, state.own_rows)
    for role, start, end in state.setup.separate_rows:
        source = state.dataset.sources.get(role)
        yield f"file {source.checksum if source else role} of {end - start} rows", slice(start, end)


@dataclass(frozen=True, eq=False)
class Seal:
    """It outlasts the trees themselves, which History may forget."""

    looks: tuple[TreeState, ...] = ()  # the trees that were scored on the test rows
    used: Mapping[str, Mask] = field(default_factory=dict)  # by file, the training and validation rows

    def is_open_for(self, state: TreeState) -> bool:
        return any(state.same_tree(seen) for seen in self.looks)

    def opened_for(self, state: TreeState) -> "Seal":
        return self if self.is_open_for(state) else replace(self, looks=(*self.looks, replace(state)))

    def used_rows(self, state: TreeState) -> Mask:
        used = np.zeros(state.dataset.rows, np.bool_)
        for key, rows in _files(state):
            used[rows] = self.used.get(key, False)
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
        return replace(self, used={**self.used, **{key: used[rows] for key, rows in _files(state)}})

    def used_test_rows(self, state: TreeState) -> int:
        return int(np.count_nonzero(self.used_rows(state)[state.partition.test]))
