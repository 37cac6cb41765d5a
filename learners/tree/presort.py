"""Each column's rows in order of value: sorted once, then filtered for folds and regrown branches."""

from dataclasses import dataclass

import numpy as np

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints, Mask
from learners.support.progress import Progress, unwatched
from learners.support.threads import map_threads, thread_count
from learners.tree.kernels.sorting import MOST_BUCKETS, SHORT_RUN, filter_entries, nearly_sort, rank_entries
from learners.tree.problem import Problem

_CACHED_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class SortedRows:
    rows: Ints  # of the problem; a slot is a position in this array
    entries: Ints  # [feature, place], laid out as kernels.buffers describes

    def copy(self) -> "SortedRows":
        """A copy to grow a tree on, since growing reorders the entries."""
        return SortedRows(self.rows, self.entries.copy())

    def subset(self, keep: Mask) -> "SortedRows":
        """A copy that holds only the marked slots."""
        entries = np.empty((len(self.entries), np.count_nonzero(keep)), np.int64)
        filter_entries(self.entries, np.where(keep, np.cumsum(keep) - 1, -1), entries)
        return SortedRows(self.rows[keep], entries)


def sorted_entries(values: Floats, categorical: bool, entries: Ints) -> Ints:
    """Fill in and return the entries of one column's values, which are used up."""
    keys = values.view(np.int64)
    width = len(values).bit_length()
    rows = len(values)
    counts = np.empty(min(MOST_BUCKETS, 4 * rows + 1), np.int64)
    runs = np.empty((rows // SHORT_RUN + 1, 2), np.int64)
    known, lossy = nearly_sort(
        values, keys, categorical, width, entries, np.empty_like(entries), counts, runs
    )
    own = entries[:known]
    while not rank_entries(own, keys, categorical, width, lossy):
        own[:] = own[np.argsort(keys[own & (1 << width) - 1], kind="stable")]
    return entries


def presort(
    problem: Problem, rows: Ints, n_jobs: int | None = None, progress: Progress = unwatched
) -> SortedRows:
    entries = np.empty((len(problem.features), len(rows)), np.int64)
    threads = thread_count(n_jobs, entries.size)
    by_row = not problem.values.flags.c_contiguous
    unsorted = entries.view(np.float64)
    features = np.array(problem.features, np.int64)
    step = _CACHED_CELLS // max(len(problem.values), 1) + 8

    def transpose(start: int) -> None:
        progress(0)
        unsorted[:, start : start + step] = problem.values.T[rows[start : start + step]].T[features]

    def sort(position: int) -> None:
        progress(position / len(entries))
        column = problem.features[position]
        values = unsorted[position].copy() if by_row else problem.values[column].take(rows)
        sorted_entries(values, problem.schema[column].kind == Kind.CATEGORICAL, entries[position])

    if by_row:  # taking one column at a time would read the whole table for each
        map_threads(transpose, range(0, len(rows), step), threads)
    map_threads(sort, range(len(entries)), threads)
    return SortedRows(rows, entries)
