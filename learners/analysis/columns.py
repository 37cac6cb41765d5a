"""What the data panel shows about a table, with the sealed test rows left out."""

from dataclasses import dataclass

import numpy as np

from learners.data.dataset import Dataset
from learners.data.summary import ColumnSummary, Leak, likely_leaks, summarise
from learners.study.problems import build_problem, fold_notes
from learners.study.setup import Setup
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.progress import Progress, part
from learners.support.threads import map_threads, thread_count


@dataclass(frozen=True, eq=False)
class Survey:
    rows: Ints
    classes: tuple[str, ...]  # empty text for one that only test rows have
    columns: list[ColumnSummary]
    leaks: list[Leak]
    notes: list[str]


def survey(dataset: Dataset, setup: Setup, sealed: Ints, progress: Progress) -> Survey:
    """Leaves out the `sealed` rows, and those that this setup would seal."""
    shown, codes, leaks = np.ones(dataset.rows, np.bool_), None, []
    shown[sealed] = False
    classes: tuple[str, ...] = ()
    try:
        problem, partition, notes = build_problem(dataset, setup)
    except Refusal as refusal:
        notes = [str(refusal)]
    else:
        notes += fold_notes(problem, partition, setup.folds)
        shown[partition.test] = False
        classes = tuple(
            name * (at not in problem.target.sealed) for at, name in enumerate(problem.target.classes)
        )
        codes = np.nan_to_num(problem.y, nan=-1).astype(np.int64) if classes else None
        target = dataset.index(setup.target)
        leaks = likely_leaks(
            dataset, target, np.flatnonzero(shown), classes=bool(classes), progress=part(progress, 0, 0.2)
        )
    rows = np.flatnonzero(shown)

    def summary(column: int) -> ColumnSummary:
        progress(0.2 + 0.8 * column / len(dataset.schema))
        return summarise(dataset, column, rows, codes)

    columns = map_threads(summary, range(len(dataset.schema)), thread_count(None, len(rows)))
    return Survey(rows, classes, columns, leaks, notes)
