"""Which rows each fold trains and tests on, and running the folds through joblib."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from learners.evaluation.methods import Resampling
from learners.evaluation.partition import block_positions, hold_out, originals, shuffled
from learners.support.arrays import Ints, Mask
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.progress import Progress, unwatched
from learners.support.threads import thread_count
from learners.tree.problem import Problem
from learners.tree.training_rows import TrainingRows

_Result = TypeVar("_Result")


def deal_folds(problem: Problem, rows: Ints, folds: int, seed: int, stratified: bool = True) -> Ints:
    """Each row's fold. Rows are dealt like cards, so a class of any size is spread as evenly as it can be.

    Times are cut into one block more than the folds. The first, fold -1, is only ever trained on.
    """
    if (positions := block_positions(problem, rows, seed)) is not None:
        timed = problem.times is not None
        middles, block = np.unique(positions, return_inverse=True)
        count, index = min(folds + timed, len(middles)), np.arange(len(middles))
        # However uneven the blocks are, no fold is skipped or left empty.
        fold = index + np.minimum.accumulate(np.minimum((middles * count).astype(np.int64) - index, 0))
        return np.maximum(fold, index + count - len(middles))[block] - timed
    single, member = originals(problem, rows)
    fold = np.empty(len(single), np.int64)
    fold[shuffled(problem, single, seed, stratified)] = np.arange(len(single)) % folds
    return fold[member]


@dataclass(frozen=True, eq=False)
class Fold:
    """All that a fold may learn from, and the rows that it is tested on."""

    number: int
    problem: Problem  # with class weights balanced, and a bootstrap's copies weighted, for this fold
    training: TrainingRows
    tested: Ints
    seed: int


@dataclass(frozen=True, eq=False)
class Plan:
    """Folds are made one at a time, so memory grows with the threads and not with the folds."""

    problem: Problem
    rows: Ints
    resampling: Resampling

    def __post_init__(self) -> None:
        method, timed = self.resampling.method, self.problem.times is not None
        if timed and method in ("loo", "bootstrap"):
            raise Refusal(
                f"The method {method} would train on the future. With a time column, use cv or holdout."
            )
        if (timed or method == "loo") and self.resampling.rounds > 1:
            raise Refusal("The number of repeats must be 1: these folds would be the same every time.")

    @cached_property
    def per_round(self) -> int:
        if self.resampling.method in ("holdout", "bootstrap"):
            return 1
        return int(self._first_deal.max()) + 1

    def __len__(self) -> int:
        return self.per_round * self.resampling.rounds

    @cached_property
    def _first_deal(self) -> Ints:
        return self._dealt(0)

    def _dealt(self, repeat: int) -> Ints:
        settings = self.resampling
        folds = len(self.rows) if settings.method == "loo" else settings.folds
        return deal_folds(self.problem, self.rows, folds, settings.seed + repeat, settings.stratified)

    def divisions(self, first: int = 0) -> Iterator[tuple[Ints, Mask]]:
        """For each fold from `first` on, how many times it trains on each row, and which it tests."""
        problem, rows, settings = self.problem, self.rows, self.resampling
        for repeat in range(first // self.per_round, settings.rounds):
            seed = settings.seed + repeat
            if settings.method == "holdout":
                tested = np.isin(rows, hold_out(problem, rows, settings.share, 0, seed).validation)
                yield (~tested).astype(np.int64), tested
            elif settings.method == "bootstrap":
                single, member = originals(problem, rows)
                unit = np.arange(len(single))[member]
                if (positions := block_positions(problem, rows, seed)) is not None:
                    unit = np.unique(positions, return_inverse=True)[1]
                units, generator = int(unit.max()) + 1, np.random.default_rng(seed)
                copies = np.ones(len(rows), np.int64)
                while copies.all() and units > 1:  # a tiny table can be drawn whole, leaving nothing to test
                    copies = np.bincount(generator.integers(units, size=units), minlength=units)[unit]
                yield copies, copies == 0
            else:
                fold_of = self._dealt(repeat) if repeat else self._first_deal
                for fold in range(max(first - repeat * self.per_round, 0), self.per_round):
                    trained = fold_of != fold if problem.times is None else fold_of < fold
                    yield trained.astype(np.int64), fold_of == fold

    @property
    def is_possible(self) -> bool:
        copies, tested = next(self.divisions(), (np.zeros(0), np.zeros(0)))
        return bool(copies.any() and tested.any())

    def fold(self, number: int) -> Fold:
        return _fold(
            self.problem,
            TrainingRows(self.problem, self.rows),
            self.resampling.seed,
            number,
            *next(self.divisions(number)),
        )

    def run(
        self,
        work: Callable[[Fold, Progress], _Result],
        n_jobs: int | None = None,
        progress: Progress = unwatched,
    ) -> Iterator[_Result]:
        """Each fold's result, in order, as soon as it is known."""
        from joblib import Parallel, delayed
        from joblib.parallel import get_active_backend

        everything = TrainingRows(self.problem, self.rows, n_jobs)
        done = np.zeros(len(self))
        local = getattr(get_active_backend(prefer="threads")[0], "uses_threads", False)

        def progress_of(number: int) -> Progress:
            def report(share: float) -> None:
                done[number] = share
                progress(float(done.mean()))

            return report if local else unwatched  # another process can neither report nor be told to stop

        threads = thread_count(n_jobs, len(self.rows) * len(self.problem.features)) if local else -1
        tasks = (
            delayed(_work_on)(
                work, progress_of(number), self.problem, everything, self.resampling.seed, number, *division
            )
            for number, division in enumerate(self.divisions())
        )
        for number, result in enumerate(Parallel(threads, prefer="threads", return_as="generator")(tasks)):
            done[number] = 1
            if not local:
                progress(float(done.mean()))
            yield result


def _fold(
    problem: Problem, everything: TrainingRows, seed: int, number: int, copies: Ints, tested: Mask
) -> Fold:
    training = everything.subset(copies > 0)
    if copies.max() > 1:
        weights = np.zeros(len(problem.y))
        weights[everything.rows] = problem.weights(everything.rows) * np.maximum(copies, 1)
        problem = replace(problem, row_weights=weights)
    return Fold(number, problem.balanced_on(training.rows), training, everything.rows[tested], seed + number)


def _work_on(work: Callable[[Fold, Progress], _Result], progress: Progress, *fold: object) -> _Result:
    progress(0)
    return work(_fold(*fold), progress)  # type: ignore[arg-type]
