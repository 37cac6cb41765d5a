"""What there is to know about a node, or about each leaf."""

from dataclasses import dataclass

import numpy as np

from learners.data.schema import Kind
from learners.evaluation.intervals import mean_margin, wilson
from learners.evaluation.scorecard import Scorecard
from learners.export.conditions import node_conditions
from learners.study.state import TreeState
from learners.support.arrays import Floats
from learners.support.wording import amount, figure

_BARS = 40
_MOST_CLASSES = 50
_OUTLYING = 0.002  # of the rows at each end, which join the outermost bars


@dataclass(frozen=True, eq=False)
class Histogram:
    """Of a numeric column, between `edges`; of a categorical one, by the codes in `edges`."""

    edges: Floats
    counts: Floats  # [bar, class], with one class for regression
    gaps: float


def path_in_words(state: TreeState, node: int, most: int | None = 8) -> str:
    conditions = node_conditions(state.tree, node)
    return str(state.phrases.premise(conditions, most)) if node else "All rows"


def _share_in_words(state: TreeState, card: Scorecard | None, node: int, label: int | None) -> str:
    if card is None or card.tally.rows[node] == 0:
        return "–"
    tally, weight = card.tally, card.tally.weight[node]
    # Unequal weights and copies make the rows worth fewer independent ones.
    rows = card.real_rows_by_node[node] if state.is_independent(card) else 0
    if label is None:
        if rows <= 1:
            return state.phrases.prediction(node) if card.trained_on else figure(tally.mean[node])
        margin = float(mean_margin(tally.squares[node] / weight, np.array(rows)))
        return f"{figure(tally.mean[node])} ± {figure(margin, 2)}"
    share = tally.counts[node, label] / weight
    words = f"{amount(tally.counts[node, label])} · {share:.0%}"
    if not rows:
        return words
    low, high = wilson(share, rows)
    return f"{words} ({100 * low:.0f}–{100 * high:.0f})"


def answers_at(state: TreeState, node: int) -> tuple[list[str], list[list[str]]]:
    """The headings and lines of a table of each class's count and share, or of the mean."""
    scored, target = state.scored, state.target
    cards = (scored.training, scored.validation)
    common = np.argsort(-scored.tree.tally.counts[node, target.learnable], kind="stable")[:_MOST_CLASSES]
    lines = [["rows", *(amount(card.tally.rows[node]) if card else "–" for card in cards)]]
    for label in target.learnable[np.sort(common)].tolist() or [None]:
        name = "mean" if label is None else state.phrases.classes[label]
        lines.append([name, *(_share_in_words(state, card, node, label) for card in cards)])
    corner = "" if scored.problem.row_weights is None else "weighted"
    return [corner, "training", "validation" if state.tuned else "validation (95%)"], lines


def histogram_at(state: TreeState, node: int, column: int) -> Histogram:
    problem = state.problem
    rows, shares = state.scored.training.rows_at(node)
    values = problem.values[column][rows]
    known = ~np.isnan(values)
    gaps = float(shares[~known].sum())
    rows, shares, values = rows[known], shares[known], values[known]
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
    label = 0 if problem.target.regression else problem.y[rows].astype(np.int64)
    counts = (
        np.bincount(bar * classes + label, shares, bars * classes).astype(np.float64).reshape(bars, classes)
    )
    if problem.schema[column].kind == Kind.CATEGORICAL:
        edges, counts = edges[counts.any(axis=1)], counts[counts.any(axis=1)]
    return Histogram(edges, counts, gaps)


def node_errors(state: TreeState) -> tuple[Floats, str]:
    """Each node's error as a leaf, and the rows that it is on. With none of them there, it is 0."""
    card = state.scored.validation or state.scored.training
    return np.nan_to_num(card.node_error), "training" if card.trained_on else "validation"
