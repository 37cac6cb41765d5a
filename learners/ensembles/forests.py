"""Bagging, random forests and extra trees: independent trees, averaged."""

from collections.abc import Iterator

import numpy as np

from learners.ensembles.committee import Committee, Member
from learners.ensembles.settings import Ensembling
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress
from learners.support.threads import stream_threads, thread_count
from learners.tree.grow import grow
from learners.tree.growth import Randomization
from learners.tree.packing import pack
from learners.tree.presort import SortedRows
from learners.tree.problem import Problem


def member_seeds(seed: int, count: int) -> list[int]:
    return np.random.default_rng(seed).integers(2**62, size=count).tolist()


def _copies(seed: int, rows: int) -> Ints:
    return np.bincount(np.random.default_rng(seed).integers(rows, size=rows), minlength=rows)


def forest_members(
    problem: Problem,
    rows: SortedRows,
    settings: Ensembling,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Member]:
    features = settings.features_of(len(problem.features), problem.target.regression)
    growth = settings.growth
    done = 0

    def member(own_seed: int) -> Member:
        def watched(_: float) -> None:
            progress(done / settings.members)

        if settings.model == "extra-trees":
            return Member(
                pack(
                    grow(
                        problem, rows.rows, growth, 1, watched, chance=Randomization(own_seed, features, True)
                    )
                )
            )
        copies = _copies(own_seed, len(rows.rows))
        drawn, shares = rows.subset(copies > 0), copies[copies > 0].astype(np.float64)
        return Member(
            pack(grow(problem, drawn, growth, 1, watched, shares, Randomization(own_seed, features)))
        )

    threads = thread_count(n_jobs, len(rows.rows) * len(problem.features))
    for grown in stream_threads(member, member_seeds(seed, settings.members), threads):
        done += 1
        yield grown


def out_of_bag(forest: Committee, problem: Problem, rows: Ints, seed: int) -> tuple[Floats, float]:
    """Each row's outputs from the trees that never saw it, NaN if all did; and the error of those."""
    total, times = np.zeros((len(rows), len(forest.start))), np.zeros(len(rows))
    for member, own_seed in zip(forest.members, member_seeds(seed, len(forest.members)), strict=True):
        unseen = np.flatnonzero(_copies(own_seed, len(rows)) == 0)
        total[unseen] += forest.contribution(member, problem.values, rows[unseen])
        times[unseen] += 1
    outputs, judged = total / np.where(times > 0, times, np.nan)[:, None], times > 0
    if not judged.any():
        return outputs, np.nan
    predicted = forest.conclude(outputs[judged], forest.members[:1])[1]
    losses = problem.target.row_loss(problem.y[rows[judged]], predicted)
    return outputs, float(
        np.average(losses, weights=problem.weights_times(problem.target.importance, rows[judged]))
    )
