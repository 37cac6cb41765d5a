"""Recognising a study's own rows in a file that is being scored, since they cannot judge its tree."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from learners.data.schema import Kind
from learners.evaluation.copies import beyond_chance, row_keys
from learners.evaluation.partition import Partition
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.tree.problem import Problem

ROLES = ("new", "validation", "training", "test")  # the fittest to judge a tree first
NEW, VALIDATION, TRAINING, TEST = range(len(ROLES))

_SAMPLE_ROWS = 2000
_ENOUGH_BITS = 60


@dataclass(frozen=True, eq=False)
class OwnRows:
    problem: Problem
    partition: Partition
    file_sizes: tuple[int, ...]  # the rows of the table and of each separate file

    @cached_property
    def columns(self) -> list[int]:
        """Few enough to read quickly, and enough to tell the rows apart if any can."""
        problem = self.problem
        sample = self.partition.training[:: len(self.partition.training) // _SAMPLE_ROWS + 1]
        bits = {}
        for at, column in enumerate(problem.schema):
            if (
                column.kind is not Kind.IDENTIFIER
                and column.name != problem.target.name
                and not column.formula
            ):
                shares = np.unique(problem.values[at, sample], return_counts=True)[1] / len(sample)
                bits[at] = -math.log2(shares @ shares)
        ranked = sorted(bits, key=lambda at: -bits[at])
        return ranked[: int(np.searchsorted(np.cumsum([bits[at] for at in ranked]), _ENOUGH_BITS)) + 1]


class RowMatcher:
    """Gives each row of a file its role, batch by batch."""

    def __init__(self, own: OwnRows, present: Collection[int]) -> None:
        problem, partition = own.problem, own.partition
        self._file_sizes = own.file_sizes
        self._columns = [at for at in own.columns if at in present]
        roles = np.full(len(problem.y), NEW)
        roles[partition.training] = TRAINING
        roles[partition.validation] = VALIDATION
        roles[partition.test] = TEST
        keys = self._keys_of(problem.values)
        order = np.argsort(keys, kind="stable")
        self._keys, self._roles = keys[order], roles[order]
        self._met = np.zeros(len(keys), np.int64)  # for the first of each run of equal keys
        self._rows = self._matched = self._repeated = 0
        # A new row is as likely to resemble one of these by chance as they are to resemble each other.
        distinct = keys if problem.copies is None else keys[np.unique(problem.copies)]
        counts = np.unique(distinct, return_counts=True)[1]
        self._chance = float((counts[counts > 1].sum() + 1) / len(distinct))

    def _keys_of(self, values: Floats) -> np.ndarray:
        return row_keys((values[at] for at in self._columns), values.shape[1])

    def roles(self, values: Floats) -> Ints:
        """Among identical rows, the first in the file is taken for the first in the study, and so on."""
        keys = self._keys_of(values)
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        first, end = (self._keys.searchsorted(keys, side) for side in ("left", "right"))
        found = np.flatnonzero(first < end)
        first, end = first[found], end[found]
        place = first + self._met[first] + found - keys.searchsorted(keys[found])
        np.add.at(self._met, first, 1)
        self._rows += len(keys)
        self._matched += len(found)
        self._repeated += int(np.count_nonzero(place >= end))
        roles = np.full(len(keys), NEW)
        roles[order[found]] = self._roles[np.minimum(place, end - 1)]
        return roles

    @property
    def found_own_rows(self) -> bool:
        """Once the file has ended: whether it is one of the study's, or more rows match than by chance."""
        is_whole = self._rows in self._file_sizes and self._matched == self._rows and not self._repeated
        return is_whole or beyond_chance(self._matched, self._chance * self._rows, margin=1.5)
