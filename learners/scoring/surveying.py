"""Taking the Census of a file, which is read as for scoring. A study's own rows are kept apart."""

from collections import Counter
from contextlib import closing
from typing import NamedTuple

import numpy as np

from learners.data.cells import Cells, distinct, take
from learners.data.class_labels import is_placeholder, labels_differ
from learners.data.options import ReadOptions, Source
from learners.data.quoting import quoted_list
from learners.export.model import Model
from learners.scoring.census import Census, CensusTaker
from learners.scoring.metrics import encoded_label
from learners.scoring.own_rows import NEW, OwnRows, RowMatcher
from learners.scoring.raw_rows import RawRows
from learners.support.arrays import Floats, Mask
from learners.support.errors import Refusal
from learners.support.progress import Progress
from learners.support.wording import counted

_MOST_LABELS = 1000


class FileCensus(NamedTuple):
    census: Census
    has_answers: bool
    is_weighted: bool
    notes: list[str]


class _Answers:
    """Turns a file's target column into numbers or class positions."""

    def __init__(self, model: Model, column: int) -> None:
        self.column = column
        self._classes = model.tree.target.classes
        self._encoded = np.array([encoded_label(model.schema[column], label) for label in self._classes])
        self.unknown = {True: Counter[str](), False: Counter[str]()}  # labels, by whether their rows are new

    def read(self, values: Floats, written: Cells, is_new: Mask) -> Floats:
        if not self._classes:
            return values
        order = np.argsort(self._encoded)
        places = order[self._encoded[order].searchsorted(values).clip(max=len(order) - 1)]
        is_known = self._encoded[places] == values
        for side, labels in self.unknown.items():
            if len(rows := np.flatnonzero(~is_known & ~np.isnan(values) & (is_new == side))):
                texts, codes = distinct(take(written, rows))
                for text, count in zip(texts.to_pylist(), np.bincount(codes).tolist(), strict=True):
                    if not is_placeholder(text) and (text.strip() in labels or len(labels) < _MOST_LABELS):
                        labels[text.strip()] += count
        return np.where(is_known, places, np.nan)


def census_of_file(
    model: Model,
    taker: CensusTaker,
    own: OwnRows,
    weight_column: int | None,
    source: Source,
    options: ReadOptions,
    progress: Progress,
) -> FileCensus:
    """Count the file's rows. The study's own are counted without their answers, which cannot judge it."""
    assert model.target_column is not None
    answers = _Answers(model, model.target_column)
    raw = RawRows(model, model.tested, [*own.columns, *([] if weight_column is None else [weight_column])])
    matcher: RowMatcher | None = None
    counts: dict[bool, Census] = {}  # by whether the rows are new
    unweighable = 0

    with closing(raw.batches(source, options, progress)) as batches:
        for batch in batches:
            places, inside = raw.report.present, raw.inside(batch)
            matcher = matcher or RowMatcher(own, places)
            for rows in raw.cases(batch):
                values = batch.values[:, rows] if raw.has_counts else batch.values
                is_new = matcher.roles(values) == NEW
                y = np.where(inside[rows], values[answers.column], np.nan)
                if answers.column in places:
                    y = answers.read(y, take(raw.written(batch, answers.column), rows), is_new)
                weights = values[weight_column] if weight_column in places else np.ones(len(y))
                is_weight = np.isfinite(weights) & (weights >= 0)
                unweighable += int(np.count_nonzero(~is_weight & inside[rows]))
                for side in (True, False):
                    taken = np.flatnonzero((is_new == side) & inside[rows])
                    part = taker.take(values, y, np.where(is_weight, weights, 0), taken)
                    counts[side] = counts[side] + part if side in counts else part
    assert matcher is not None
    if not any(part.rows.any() for part in counts.values()):
        what = f"meets the tree's filter, {model.where}" if model.where else "has a count above 0"
        raise Refusal(f"No row of this file {what}.")

    notes = raw.notes("They are left out.")
    if weight_column is not None:
        name = model.schema[weight_column].name
        if weight_column not in places:
            notes.append(f"The file has no “{name}”, so every row counts once, then and now.")
        elif unweighable:
            notes.append(
                f"{counted(unweighable, 'row')} with no weight of 0 or more in “{name}” weigh nothing."
            )
    census, unknown = counts[True] + counts[False], answers.unknown[True] + answers.unknown[False]
    own_rows = round(counts[False].rows.sum()) if matcher.found_own_rows else 0
    only_own = own_rows and not counts[True].rows.any()
    judged = counts[True] if own_rows else census
    if own_rows:
        census, unknown = counts[True] + counts[False].without_answers(), answers.unknown[True]
    if only_own:
        notes.append("Every row of this file is one of the study's own, so it gives shares but no rates.")
    elif own_rows and answers.column in places:
        notes.append(f"The rates leave out {counted(own_rows, 'row')} that the study has already.")
    if not census.weight.any():
        raise Refusal("No row of this file has a weight above 0.")
    has_answers = not only_own and answers.column in places and _check_answers(model, judged, unknown, notes)
    return FileCensus(census, has_answers, weight_column in places, notes)


def _check_answers(model: Model, census: Census, unknown: Counter[str], notes: list[str]) -> bool:
    """Whether the answers can give rates. The notes gain why not, or which rows are left out."""
    tree, name = model.tree, model.tree.target.name
    if tree.target.classes:
        known = dict(zip(tree.target.classes, tree.tally.counts[0].tolist(), strict=True))
        rows = census.in_rows(census.sums.sum(axis=0)).tolist()
        found = {label: count for label, count in zip(known, rows, strict=True) if count}
        if difference := labels_differ(known, found | unknown):
            notes.append(f"There are no rates, because this file words “{name}” differently. {difference}")
            return False
    if unknown:
        count, labels = counted(unknown.total(), "row"), quoted_list(sorted(unknown))
        notes.append(f"The rates leave out {count} with a class that training never saw: {labels}.")
    if lacking := round(census.rows.sum() - census.answered[:, 0].sum()) - unknown.total():
        notes.append(
            f"The rates leave out {counted(lacking, 'row')} with no value for “{name}”, or no weight."
        )
    return bool(census.answered.any())
