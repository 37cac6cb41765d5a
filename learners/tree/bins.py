"""Columns cut into a few bins each, for the searches that count rows and do not sort them.

A column's bins are first those that are in order, then any categories that are not, and last the gaps'.
"""

import sys
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learners.data.schema import Column, Kind
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.support.progress import Progress, unwatched
from learners.support.threads import map_threads, thread_count
from learners.tree.growth import Growth
from learners.tree.kernels.bin_search import FACTS, Columns
from learners.tree.kernels.binning import BYTE_BINS, bin_numbers, padded
from learners.tree.orders import ranks_of
from learners.tree.problem import Problem
from learners.tree.routing import cells_of
from learners.tree.splits import Split
from learners.tree.thresholds import place_thresholds

_NONE = np.empty(0)
_BINS_FOR_TAILS = 100
_TAIL = 0.025  # of the rows, at each end


@dataclass(frozen=True, eq=False)
class ColumnBins:
    column: int
    size: int  # its bins, counting the gaps'
    ordered: int  # how many of them are in order
    edges: Floats  # of a number or date: the upper limit of every bin but the last
    bin_of_level: Ints  # of categories

    def split(self, branch_of_bin: Ints) -> Split:
        """The test that sends each bin to this branch. One with -1 takes the heaviest."""
        known, gaps = branch_of_bin[: self.size - 1], int(branch_of_bin[self.size - 1])
        gap_branch, branches = None if gaps < 0 else gaps, int(branch_of_bin[: self.size].max()) + 1
        if len(self.bin_of_level):
            taken = branch_of_bin[self.bin_of_level]
            groups = tuple(tuple(np.flatnonzero(taken == branch).tolist()) for branch in range(branches))
            return Split(self.column, groups=groups, gap_branch=gap_branch)
        thresholds = [*self.edges[known[1:] != known[:-1]].tolist(), np.inf]
        return Split(self.column, tuple(thresholds[: branches - 1]), gap_branch=gap_branch)


@lru_cache(maxsize=4)
def _wanted_cuts(rows: int, most: int) -> np.ndarray:
    if most < _BINS_FOR_TAILS:
        return np.arange(1, most) * (rows / most)
    tail = np.geomspace(1, rows * _TAIL, most // 10)
    middle = np.linspace(tail[-1], rows - tail[-1], most + 1 - 2 * len(tail))[1:-1]
    return np.concatenate((tail, middle, rows - tail[::-1]))


def cuts_between(in_order: Floats, most: int) -> Ints:
    """Where to cut sorted values into at most this many bins of about one size, never between equals.

    Where there are many, those at either end are ever smaller. A long tail, such as the largest amounts,
    often matters most.
    """
    changes = np.flatnonzero(in_order[1:] != in_order[:-1]) + 1
    if len(changes) < most:
        return changes
    wanted = _wanted_cuts(len(in_order), most)
    after = np.searchsorted(changes, wanted).clip(1, len(changes) - 1)
    before_is_nearer = wanted - changes[after - 1] <= changes[after] - wanted
    return changes[np.unique(after - before_is_nearer)]


def _level_bins(column: int, described: Column, codes: Floats, most: int) -> ColumnBins:
    """Beyond `most`, neighbours in the order share a bin, and so do the rarest of the others."""
    ranks = ranks_of(described) if described.order else np.full(len(described.levels), -1)
    bin_of_level = np.empty(len(ranks), np.int64)
    ranked, others = np.flatnonzero(ranks >= 0), np.flatnonzero(ranks < 0)
    ordered = min(len(ranked), most - min(len(others), most // 2))
    bin_of_level[ranked[np.argsort(ranks[ranked])]] = np.arange(len(ranked)) * ordered // max(len(ranked), 1)
    room = min(len(others), most - ordered)
    if room < len(others):
        sizes = np.bincount(codes[~np.isnan(codes)].astype(np.int64), minlength=len(ranks))
        others = others[np.argsort(-sizes[others], kind="stable")]
    bin_of_level[others] = ordered + np.minimum(np.arange(len(others)), room - 1)
    return ColumnBins(column, ordered + room + 1, ordered, _NONE, bin_of_level)


@dataclass(frozen=True, eq=False)
class Binning:
    """The bins of each of a problem's features."""

    columns: tuple[ColumnBins, ...]

    @classmethod
    def of(
        cls,
        problem: Problem,
        rows: Ints,
        most: int,
        growth: Growth,
        n_jobs: int | None,
        most_levels: int = sys.maxsize,
    ) -> "Binning":
        """Numbers and dates get at most this many bins, of about as many of these rows each."""

        def neighbours(column: int) -> Floats:
            values = problem.values[column].take(rows)
            values.sort()
            cuts = cuts_between(values[: np.searchsorted(values, np.nan)], most)
            return values[np.stack((cuts - 1, cuts))]

        numeric = [at for at in problem.features if problem.schema[at].kind != Kind.CATEGORICAL]
        pairs = map_threads(neighbours, numeric, thread_count(n_jobs, len(rows) * len(numeric) / 10))
        counts = [pair.shape[1] for pair in pairs]
        low, high = np.concatenate([np.empty((2, 0)), *pairs], axis=1)
        owners = np.repeat(np.array(numeric, np.int64), counts)
        edges = np.split(place_thresholds(problem, owners, low, high, growth, rows), np.cumsum(counts))
        found = {
            column: ColumnBins(column, len(own) + 2, len(own) + 1, own, rows[:0])
            for column, own in zip(numeric, edges, strict=False)
        }
        return cls(
            tuple(
                found.get(at)
                or _level_bins(at, problem.schema[at], problem.values[at].take(rows), most_levels)
                for at in problem.features
            )
        )

    @cached_property
    def sizes(self) -> Ints:
        return np.array([column.size for column in self.columns], np.int64)

    @cached_property
    def ordered(self) -> Ints:
        return np.array([column.ordered for column in self.columns], np.int64)

    @cached_property
    def most_bins(self) -> int:
        """Enough for any column, in whole runs of 64."""
        return -(-int(self.sizes.max(initial=BYTE_BINS)) // 64) * 64

    @property
    def kind(self) -> type[np.unsignedinteger]:
        """The type of a bin. Only a column of very many categories needs more than a byte."""
        return np.uint8 if self.most_bins == BYTE_BINS else np.uint32

    @cached_property
    def for_kernels(self) -> Columns:
        """Each category must have a bin of its own."""
        facts = np.empty((len(self.columns), FACTS), np.int64)
        edges = np.full((len(self.columns), BYTE_BINS), np.inf)
        first = 0
        for feature, own in enumerate(self.columns):
            edges[feature, : len(own.edges)] = own.edges
            first_code = first if len(own.bin_of_level) else -1
            facts[feature] = own.column, own.size, own.ordered > 0, own.ordered or own.size, first_code
            first += len(own.bin_of_level)
        codes = [np.argsort(own.bin_of_level) for own in self.columns]
        return Columns(facts, edges, np.concatenate([np.empty(0, np.int64), *codes]))

    @cached_property
    def most_named(self) -> int:
        """The most categories that one split can name."""
        return max((len(own.bin_of_level) for own in self.columns), default=0)

    def bins(
        self, values: Floats, rows: Ints, n_jobs: int | None = None, progress: Progress = unwatched
    ) -> np.ndarray:
        """[feature, place in `rows`]: each cell's bin."""
        bins = np.empty((len(self.columns), len(rows)), self.kind)
        cells = cells_of(values)

        def fill(position: int) -> None:
            progress(position / len(bins))
            own = self.columns[position]
            if len(own.bin_of_level):
                codes = np.fmin(values[own.column].take(rows), len(own.bin_of_level)).astype(np.int64)
                np.append(own.bin_of_level, own.size - 1).astype(self.kind).take(codes, out=bins[position])
                return
            bin_numbers(cells, own.column, rows, padded(own.edges), own.size - 1, bins[position])

        map_threads(fill, range(len(bins)), thread_count(n_jobs, bins.size / 10))
        return bins
