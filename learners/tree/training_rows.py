"""The rows that a model learns from, sorted or binned only when it asks, and then only once."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from learners.support.arrays import Ints, Mask
from learners.support.progress import Progress, unwatched
from learners.tree.bins import Binning
from learners.tree.growth import PLAIN_CART
from learners.tree.kernels.binning import BYTE_BINS
from learners.tree.presort import SortedRows, presort
from learners.tree.problem import Problem


class BinnedRows(NamedTuple):
    binning: Binning
    bins: np.ndarray  # [feature, place among the rows]


class TrainingRows:
    """Some of a problem's rows. Their subsets, such as folds, share one sorting and one binning.

    The bins' edges come from the columns alone, so they tell a fold nothing of its held-out answers.
    """

    def __init__(self, problem: Problem, rows: Ints, n_jobs: int | None = None) -> None:
        self.rows = rows
        self._problem = problem
        self._n_jobs = n_jobs
        self._whole: TrainingRows | None = None
        self._keep: Mask | None = None  # of the whole's rows
        self._made: dict[str, Any] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._whole is None:
            return TrainingRows, (self._problem, self.rows, self._n_jobs)
        return TrainingRows.subset, (self._whole, self._keep)

    def subset(self, keep: Mask) -> "TrainingRows":
        some = TrainingRows(self._problem, self.rows[keep], self._n_jobs)
        some._whole, some._keep = self._whole or self, keep
        if self._keep is not None:
            some._keep = self._keep.copy()
            some._keep[self._keep] = keep
        return some

    def _once(self, name: str, make: Callable[[], Any]) -> Any:
        with self._lock:
            if name not in self._made:
                self._made[name] = make()
            return self._made[name]

    def sorted(self, progress: Progress = unwatched) -> SortedRows:
        """A new copy each time, since growing uses it up."""
        if (whole := self._whole) is None:
            return presort(self._problem, self.rows, self._n_jobs, progress)
        return whole._once("sorted", lambda: whole.sorted(progress)).subset(self._keep)

    def binned(self, progress: Progress = unwatched) -> BinnedRows:
        if self._whole is not None and self._keep is not None:
            binning, bins = self._whole.binned(progress)
            return BinnedRows(binning, bins.compress(self._keep, axis=1))

        def make() -> BinnedRows:
            binning = Binning.of(self._problem, self.rows, BYTE_BINS - 1, PLAIN_CART, self._n_jobs)
            return BinnedRows(binning, binning.bins(self._problem.values, self.rows, self._n_jobs, progress))

        return self._once("binned", make)
