"""Each column's rows in order of value: sorted once, then filtered for folds and regrown branches."""

from dataclasses import dataclass

import numpy as np

from learners.arrays import Floats, Ints, Mask
from learners.data.schema import Kind
from learners.progress import Progress, unwatched
from learners.threads import map_threads, thread_count
from learners.tree.kernels.sorting import filter_entries, pack_keys, rank_entries
from learners.tree.problem import Problem


@dataclass(frozen=True, eq=False)
class SortedRows:
    rows: Ints  # of the problem; a slot is a position in this array
    entries: Ints  # [feature, place], laid out as kernels.buffers describes

    def subset(self, keep: Mask) -> "SortedRows":
        """A copy that holds only the marked slots."""
        entries = np.empty((len(self.entries), np.count_nonzero(keep)), np.int64)
        filter_entries(self.entries, np.where(keep, np.cumsum(keep) - 1, -1), entries)
        return SortedRows(self.rows[keep], entries)


def sorted_entries(values: Floats, categorical: bool, entries: Ints) -> Ints:
    """Fill in and return the entries of one column's values, which are used up."""
    keys, width = values.view(np.int64), len(values).bit_length()
    lossy = pack_keys(values, keys, categorical, width, entries)
    entries.sort()
    while not rank_entries(entries, keys, categorical, width, lossy):
        entries[:] = entries[np.argsort(keys[entries & (1 << width) - 1], kind="stable")]
    return entries


def presort(
    problem: Problem, rows: Ints, n_jobs: int | None = None, progress: Progress = unwatched
) -> SortedRows:
    entries = np.empty((len(problem.features), len(rows)), np.int64)

    everyone = np.array_equal(rows, np.arange(problem.values.shape[1]))

    def sort(position: int) -> None:
        progress(position / len(entries))
        column = problem.features[position]
        categorical = problem.schema[column].kind == Kind.CATEGORICAL
        values = problem.values[column]
        sorted_entries(values.copy() if everyone else values[rows], categorical, entries[position])

    map_threads(sort, range(len(entries)), thread_count(n_jobs, entries.size))
    return SortedRows(rows, entries)
