"""What the data panel shows about a table, with the sealed test rows left out."""

from dataclasses import dataclass

import numpy as np

from learners.data.formulas.deriving import rows_where
from learners.data.summary import ColumnSummary, Leak, likely_leaks, summarise
from learners.study.draft import Draft
from learners.study.problems import build_problem, fold_notes
from learners.study.state import TreeState
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.progress import Progress, part
from learners.support.threads import map_threads, thread_count


@dataclass(frozen=True, eq=False)
class Survey:
    rows: Ints
    classes: tuple[str, ...]  # empty text for one that only test rows have
    event: int | None  # the position of the class of interest
    columns: list[ColumnSummary]
    leaks: list[Leak]
    notes: list[Note]


def sealed_rows(draft: Draft, state: TreeState | None) -> Ints:
    """Of the draft's table: a separate test file's rows, and the current tree's test rows."""
    spans = [np.arange(start, end) for role, start, end in draft.setup.separate_rows if role == "test"]
    own = draft.setup.own_rows(draft.dataset.rows)
    if state and state.own_rows == own:
        spans.append(state.partition.test[state.partition.test < own])
    return np.concatenate([np.empty(0, np.int64), *spans])


def _event(draft: Draft, classes: tuple[str, ...], codes: Ints | None, rows: Ints) -> int | None:
    """The chosen class or, failing that, the rarer of two among these rows."""
    if draft.setup.event in classes:
        return classes.index(draft.setup.event)
    if codes is None or len(classes) != 2:
        return None
    return int((codes[rows] == 1).sum() <= (codes[rows] == 0).sum())


def survey(draft: Draft, sealed: Ints, progress: Progress) -> Survey:
    """Leaves out the `sealed` rows, and those that the draft would seal."""
    dataset, setup = draft.dataset, draft.setup
    shown, codes, leaks = rows_where(dataset, setup.where), None, []
    shown[sealed] = False
    classes: tuple[str, ...] = ()
    try:
        problem, partition, notes = build_problem(dataset, setup)
    except Refusal as refusal:
        notes = [Note("refused", *refusal.parts)]
    else:
        notes += fold_notes(problem, partition, draft.recipe.folds)
        shown[partition.test] = False
        classes = tuple(
            "" if at in problem.target.sealed else name for at, name in enumerate(problem.target.classes)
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
    return Survey(rows, classes, _event(draft, classes, codes, rows), columns, leaks, notes)
