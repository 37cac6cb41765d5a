"""Which rows a study's trees have learned from or been validated on, so that none passes as untouched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from learners.study.state import TreeState
from learners.support.arrays import Mask


def _files(state: TreeState) -> Iterator[tuple[str, slice]]:
    """A key for the table and for each separate file, with its rows. Reading it again keeps the key."""
    yield f"table of {state.own_rows} rows", slice(0, state.own_rows)
    for role, start, end in state.setup.separate_rows:
        source = state.dataset.sources.get(role)
        yield f"file {source.checksum if source else role} of {end - start} rows", slice(start, end)


@dataclass(frozen=True, eq=False)
class Exposure:
    """It outlasts the trees themselves, which History may forget."""

    used: Mapping[str, Mask] = field(default_factory=dict)  # by file

    def _used_rows(self, state: TreeState) -> Mask:
        used = np.zeros(state.dataset.rows, np.bool_)
        for key, rows in _files(state):
            used[rows] = self.used.get(key, False)
        return used

    def including(self, state: TreeState) -> "Exposure":
        used = self._used_rows(state)
        used[state.scored.partition.training] = used[state.scored.partition.validation] = True
        return Exposure({**self.used, **{key: used[rows] for key, rows in _files(state)}})

    def among_test_rows(self, state: TreeState) -> int:
        return int(np.count_nonzero(self._used_rows(state)[state.scored.partition.test]))
