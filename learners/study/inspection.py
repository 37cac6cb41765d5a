"""What there is to know about one node, and how to find nodes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from learners.arrays import Floats, Ints
from learners.data.cells import from_texts, take
from learners.data.dataset import Dataset
from learners.data.schema import DAY, Column, Kind
from learners.evaluation.intervals import Z_95, wilson
from learners.evaluation.scorecard import Scorecard
from learners.export.conditions import node_conditions
from learners.export.spreadsheet import csv_bytes, csv_fields, csv_lines
from learners.progress import Progress, unwatched
from learners.pruning.cuts import Pruned
from learners.study.steps import Step
from learners.study.typed import value_from
from learners.tree.routing import outputs_for, predictions, route, visits
from learners.tree.tree import Tally
from learners.wording import amount, figure

_BARS = 40
_MOST_CLASSES = 50
_OUTLYING = 0.002  # of the rows at each end, which join the outermost bars


@dataclass(frozen=True, eq=False)
class Histogram:
    """Of a numeric column, between `edges`; of a categorical one, by the codes in `edges`."""

    edges: Floats
    counts: Floats  # [bar, class], with one class for regression
    gaps: float


def path_in_words(step: Step, node: int, most: int | None = 8) -> str:
    clauses = [
        step.phrases.condition(condition, most=most) for condition in node_conditions(step.grown.tree, node)
    ]
    return " AND ".join(clauses) or "All rows"


def _share_in_words(tally: Tally, node: int, label: int | None) -> str:
    rows, weight = tally.rows[node], tally.weight[node]
    if rows == 0:
        return "–"
    if label is None:
        margin = Z_95 * np.sqrt(tally.squares[node] / weight / max(rows - 1, 1))
        return figure(tally.mean[node]) + (f" ± {figure(margin, 2)}" if rows > 1 else "")
    share = tally.counts[node, label] / weight
    low, high = wilson(share, rows)
    return f"{amount(tally.counts[node, label])} · {share:.0%} ({100 * low:.0f}–{100 * high:.0f})"


def answers_at(step: Step, node: int) -> list[tuple[str, str, str]]:
    """Each class's count, share and 95% interval, or the mean, on training and on validation rows."""
    grown, target = step.grown, step.grown.tree.target
    tallies = [grown.tree.tally, grown.validation.tally if grown.validation else None]
    common = np.sort(np.argsort(-grown.tree.tally.counts[node], kind="stable")[:_MOST_CLASSES]).tolist()
    lines = [("rows", *(amount(tally.rows[node]) if tally else "–" for tally in tallies))]
    for label in common or [None]:
        name = "mean" if label is None else target.classes[label]
        lines.append((name, *(_share_in_words(tally, node, label) if tally else "–" for tally in tallies)))
    return [(name, training, validation) for name, training, validation in lines]


def histogram_at(step: Step, node: int, column: int) -> Histogram:
    problem = step.grown.problem
    rows, shares = step.grown.training.rows_at(node)
    values = problem.values[column][rows]
    known = ~np.isnan(values)
    gaps = float(shares[~known].sum())
    rows = rows[known]
    shares = shares[known]
    values = values[known]
    if problem.schema[column].kind == Kind.CATEGORICAL:
        bar = values.astype(np.int64)
        edges = np.arange(len(problem.schema[column].levels), dtype=np.float64)
    else:
        finite = values[np.isfinite(values)][:: len(values) // 50_000 + 1]
        low, high = (
            np.quantile(finite, [_OUTLYING, 1 - _OUTLYING], method="nearest") if len(finite) else (0, 0)
        )
        whole = high - low < _BARS and (finite == np.round(finite)).all()
        edges = np.arange(low - 0.5, high + 1) if whole or low == high else np.linspace(low, high, _BARS + 1)
        edges = edges if len(edges) > 1 else np.array([low * 0.99, high * 1.01])
        bar = np.searchsorted(edges[1:-1], values)
    classes = len(problem.target.classes) or 1
    bars = len(edges) - (problem.schema[column].kind != Kind.CATEGORICAL)
    label = 0 if problem.target.regression else problem.answers[rows].astype(np.int64)
    counts = (
        np.bincount(bar * classes + label, shares, bars * classes).astype(np.float64).reshape(bars, classes)
    )
    if problem.schema[column].kind == Kind.CATEGORICAL:
        edges, counts = edges[counts.any(axis=1)], counts[counts.any(axis=1)]
    return Histogram(edges, counts, gaps)


def rows_at(step: Step, node: int) -> Ints:
    """Training and validation rows. The test rows stay sealed."""
    cards = [card for card in (step.grown.training, step.grown.validation) if card]
    return np.sort(np.concatenate([card.rows_at(node)[0] for card in cards]))


def matching_nodes(step: Step, text: str) -> Ints:
    """The splits on a column, the leaves of a class, and the named nodes, whose name holds the text."""
    tree, pruned, wanted = step.grown.tree, step.pruned, text.strip().casefold()
    if not wanted:
        return np.empty(0, np.int64)
    columns = [at for at, column in enumerate(step.dataset.schema) if wanted in column.name.casefold()]
    classes = [at for at, label in enumerate(tree.target.classes) if wanted in label.casefold()]
    found = np.where(pruned.ends_here, np.isin(tree.prediction, classes), np.isin(tree.feature, columns))
    found[[node for node, remark in tree.remarks.items() if wanted in " ".join(remark).casefold()]] = True
    return np.flatnonzero(found & pruned.present)


def typed_row(step: Step, cells: Mapping[str, object]) -> Floats:
    """One encoded row. A column that is not given is missing."""
    row = np.full(len(step.dataset.schema), np.nan)
    for name, cell in cells.items():
        column = step.dataset.index(name)
        row[column] = value_from(step.dataset.schema[column], cell)
    return row


def path_of(step: Step, row: Floats) -> tuple[Ints, str]:
    """The nodes of the current tree that a row passes, and what the tree says of it."""
    present = np.flatnonzero(step.pruned.present)
    tree = step.pruned.compact()
    values = row[:, None].copy()
    reached = route(tree, values)
    output = outputs_for(tree, values, reached)
    nodes = (
        np.sort(visits(tree, values, np.zeros(1, np.int64)).indices)
        if tree.fractional
        else tree.path(int(reached[0]))
    )
    predicted = predictions(tree, values, reached)[0]
    if tree.target.regression:
        return present[nodes], figure(predicted)
    return present[
        nodes
    ], f"{tree.target.classes[predicted]} ({output[0, predicted]:.0%} of such training rows)"


def node_errors(step: Step) -> tuple[Floats, str]:
    """Each node's error as a leaf, and the rows that it is on. With none of them there, it is 0."""
    card = step.grown.validation or step.grown.training
    errors = card.node_loss * card.node_weight[0] / np.where(card.node_weight > 0, card.node_weight, 1)
    return errors, "training" if card.trained_on else "validation"


def rows_confused(card: Scorecard, pruned: Pruned, actual: int, predicted: int) -> Ints:
    return card.rows[(card.answers == actual) & (card.predictions(pruned) == predicted)]


def round_threshold(column: Column, value: float, span: float) -> float:
    """A dragged threshold, with no more digits than a hand can place across this range."""
    if column.kind == Kind.DATE:
        unit = 60 if column.has_times and span < 30 * DAY else DAY
        return float(round(value / unit) * unit)
    return round(value, 2 - math.floor(math.log10(span * 1.5)))


def leaf_figures(step: Step) -> list[Floats]:
    """For each current leaf: its number, prediction, rows, training and validation error, and lift."""
    grown, tree, leaves = step.grown, step.grown.tree, step.pruned.leaf_nodes
    errors = []
    for card in (grown.training, grown.validation):
        weights = card.node_weight[leaves] if card else np.zeros(len(leaves))
        errors.append(
            (card.node_loss[leaves] * card.node_weight[0] if card else 0)
            / np.where(weights > 0, weights, np.nan)
        )
    output = (
        np.zeros(len(leaves), np.int64)
        if tree.target.regression
        else tree.prediction[leaves].astype(np.int64)
    )
    overall = tree.outputs[0, output]
    lift = tree.outputs[leaves, output] / np.where(overall > 0, overall, np.nan)
    return [
        np.arange(1.0, len(leaves) + 1),
        tree.prediction[leaves].astype(np.float64),
        tree.tally.rows[leaves],
        *errors,
        lift,
    ]


def rows_csv(dataset: Dataset, rows: Ints, progress: Progress = unwatched) -> bytes:
    fields = []
    for at, column in enumerate(dataset.schema):
        progress(at / len(dataset.schema))
        if column.name in dataset.texts:
            cells = take(dataset.texts[column.name], rows)
        else:
            different, codes = np.unique(dataset.values[at, rows], return_inverse=True)
            cells = take(from_texts([column.as_written(value) for value in different.tolist()]), codes)
        fields.append(csv_fields(cells.cast("large_string")))
    return csv_bytes([column.name for column in dataset.schema]) + (csv_lines(fields) if len(rows) else b"")
