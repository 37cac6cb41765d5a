"""What the data panel shows about a table, with the sealed test rows left out."""

from dataclasses import dataclass

import numpy as np

from learners.data.dataset import Dataset
from learners.data.formulas.deriving import previewed, rows_where
from learners.data.schema import Kind
from learners.data.summary import ColumnSummary, Leak, likely_leaks, summarise
from learners.export.phrases import one_line, readable_levels
from learners.study.chores import typed_formula
from learners.study.draft import Draft
from learners.study.leaks import reads_target
from learners.study.problems import build_problem, fold_notes
from learners.study.state import TreeState
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.notes import Note
from learners.support.progress import Progress, part
from learners.support.threads import map_threads, thread_count
from learners.support.wording import counted

_MOST_LABELLED = 30  # a column with more numbers than this holds measures, not codes
_RESULTS = {Kind.NUMERIC: "numbers", Kind.CATEGORICAL: "categories", Kind.DATE: "dates"}


@dataclass(frozen=True, eq=False)
class Survey:
    rows: Ints
    kept: int  # by the filter, with the sealed rows
    classes: tuple[str, ...]  # as people read them; empty text for one that only test rows have
    event: int | None  # the position of the class of interest
    columns: list[ColumnSummary]
    leaks: list[Leak]
    notes: list[Note]


def sealed_rows(draft: Draft, state: TreeState | None) -> Ints:
    """Of the draft's table: a separate test file's rows, and the current tree's test rows."""
    spans = [np.arange(start, end) for role, start, end in draft.setup.separate_rows if role == "test"]
    if state:
        lines = draft.dataset.lines[: draft.setup.own_rows(draft.dataset.rows)]
        tree_lines = state.dataset.lines[: state.own_rows]
        test = state.partition.test[state.partition.test < state.own_rows]
        if np.array_equal(lines, tree_lines):
            spans.append(test)
        elif lines[-1] == tree_lines[-1]:  # counted otherwise, so a line is sealed if all its cases were
            is_open = np.bincount(np.delete(tree_lines, test), minlength=lines[-1] + 1) > 0
            spans.append(np.flatnonzero(~is_open[lines]))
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
    kept = int(shown.sum())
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
    readable = tuple(readable_levels(dataset.schema[dataset.index(setup.target)], classes))
    return Survey(rows, kept, readable, _event(draft, classes, codes, rows), columns, leaks, notes)


@dataclass(frozen=True)
class FormulaSample:
    """What a formula gives, beside the columns that it reads, in a few rows."""

    summary: str
    headers: list[str]
    lines: list[list[str]]


def formula_sample(
    draft: Draft, text: str, rows: Ints, condition: bool, replacing: int | None
) -> FormulaSample:
    """The lines are the first of these `rows`. The summary counts all, unless that would open the seal."""
    dataset, formula = draft.dataset, typed_formula(draft, text, condition, replacing)
    found = previewed(dataset, formula, rows, only_shown=reads_target(dataset, draft.setup, formula))
    tried = counted(found.rows, "row") + (" that this page shows" if found.rows < dataset.size else "")
    results = [value or "missing" for value in found.first]
    if condition:
        results = ["yes" if value == "1" else "no" for value in found.first]
        summary = f"Keeps {found.kept:,} of {tried}."
        unknown = f" It drops {found.missing:,} because a value is missing."
    else:
        what = "1 and 0" if formula.is_condition else _RESULTS[found.kind]
        summary = f"A column of {what}."
        unknown = f" It is missing in {found.missing:,} of {tried}."
    return FormulaSample(
        summary + (unknown if found.missing else ""),
        ["Kept" if condition else "Result", *(one_line(dataset.schema[at].name) for at in formula.columns)],
        [
            [result, *(dataset.cell(at, row) for at in formula.columns)]
            for result, row in zip(results, rows[: len(results)].tolist(), strict=True)
        ],
    )


def values_to_label(dataset: Dataset, column: int, rows: Ints) -> list[str]:
    """A column's categories in order or, if these rows hold few numbers, those; and any that has a label."""
    described = dataset.schema[column]
    values = [described.levels[code] for code in described.codes_in_order]
    if described.kind is Kind.NUMERIC:
        numbers = np.unique(dataset.values[column, rows])
        numbers = numbers[~np.isnan(numbers)]
        values = list(map(described.as_written, numbers.tolist())) if len(numbers) <= _MOST_LABELLED else []
    return list(dict.fromkeys([*values, *dict(described.level_labels)]))
