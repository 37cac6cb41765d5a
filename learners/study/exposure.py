"""Which rows a study's trees have learned from or been validated on, so that none passes as untouched."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from learners.arrays import Mask
from learners.study.steps import Step


def _files(step: Step) -> Iterator[tuple[str, slice]]:
    """A key for the table and for each separate file, with its rows. Reading it again keeps the key."""
    yield f"table of {step.own_rows} rows", slice(0, step.own_rows)
    for role, start, end in step.setup.separate_rows:
        source = step.dataset.sources.get(role)
        yield f"file {source.checksum if source else role} of {end - start} rows", slice(start, end)


@dataclass(frozen=True, eq=False)
class Exposure:
    """It outlasts the trees themselves, which History may forget."""

    used: Mapping[str, Mask] = field(default_factory=dict)  # by file

    def _used_rows(self, step: Step) -> Mask:
        used = np.zeros(step.dataset.rows, np.bool_)
        for key, rows in _files(step):
            used[rows] = self.used.get(key, False)
        return used

    def including(self, step: Step) -> "Exposure":
        used = self._used_rows(step)
        used[step.grown.partition.training] = used[step.grown.partition.validation] = True
        return Exposure({**self.used, **{key: used[rows] for key, rows in _files(step)}})

    def among_test_rows(self, step: Step) -> int:
        return int(np.count_nonzero(self._used_rows(step)[step.grown.partition.test]))
