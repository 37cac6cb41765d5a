"""The few figures, and the two lines on how it was grown, that stand above a tree."""

import math
from typing import NamedTuple

from learners.evaluation.intervals import auc_margin
from learners.evaluation.metrics import measure_name
from learners.evaluation.scorecard import Scorecard
from learners.export.phrases import readable_class, readable_target
from learners.reports.abbreviating import abbreviated
from learners.reports.figures import r_squared
from learners.reports.resampling import with_margin
from learners.reports.seal import seal_in_words
from learners.study.state import TreeState
from learners.study.study import Study
from learners.support.wording import amount, counted, rate, titled
from learners.tree.growth import ALGORITHMS


class KeyFigure(NamedTuple):
    title: str
    value: str
    note: str
    explanation: str = ""


def _error(state: TreeState, part: str, card: Scorecard | None, remark: str = "") -> KeyFigure:
    name, measure = measure_name(state.problem), state.target.measure
    title = f"{titled(name)}, {part}"
    if card is None:
        return KeyFigure(title, "–", "no rows held out")
    error = card.error(state.pruned)
    value = rate(error, measure)
    about = "These rows shaped the tree, so they flatter it and give no interval."
    if state.is_independent(card):
        interval = card.interval(state.pruned)
        value = with_margin(error, interval, measure)
        about = f"95% interval: {' to '.join(rate(limit, measure) for limit in interval)}."
    if state.target.regression and (explained := r_squared(card, error)) is not None:
        title, about = f"{title} · R² {explained:z.2f}", f"{about} R² is {explained:z.3f}."
    note = " · ".join(filter(None, [counted(len(card.rows), "row"), remark]))
    return KeyFigure(
        title, abbreviated(value), note, f"{about} With no tree: {rate(card.node_loss[0], measure)}."
    )


def _auc(state: TreeState) -> dict[str, KeyFigure]:
    scored, event = state.scored, state.event
    card = scored.validation or scored.training
    if event is None or (auc := card.auc(state.pruned, event)) is None:
        return {}
    value, note = f"{auc:.2f}", counted(len(card.rows), "row")
    if state.is_independent(card):
        events = card.real_rows * card.tally.counts[0, event] / card.tally.weight[0]
        value += f" ± {auc_margin(auc, events, card.real_rows - events):.2f}"
    if scored.validation and (in_training := scored.training.auc(state.pruned, event)) is not None:
        note = f"training {in_training:.2f}"
    about = "The chance that a row with the event is ranked above one without it. With no tree it is 0.5."
    return {"auc": KeyFigure(f"AUC, {'validation' if scored.validation else 'training'}", value, note, about)}


def _baseline(state: TreeState, card: Scorecard) -> str:
    answer = "the mean" if state.target.regression else f"“{state.phrases.prediction(0)}”"
    return f"always {answer}: {abbreviated(rate(card.node_loss[0], state.target.measure))}"


def _test(study: Study) -> KeyFigure:
    card = study.state.scored.test
    assert card is not None
    if not study.test_revealed:
        return KeyFigure("Test", "sealed", f"{counted(len(card.rows), 'row')} ·", seal_in_words(study))
    return _error(study.state, "test", card, f"seen {counted(len(study.seal.looks_on(study.state)), 'time')}")


def key_figures(study: Study) -> dict[str, KeyFigure]:
    """The current tree's figures, in the order in which they are shown. Each names its rows."""
    state = study.state
    scored = state.scored
    baseline = _baseline(state, scored.validation or scored.training)
    figures = {
        "leaves": KeyFigure("Leaves", f"{state.pruned.leaves:,}", f"of {scored.tree.leaves:,} grown"),
        **_auc(state),
        "training": _error(state, "training", scored.training, "" if scored.validation else baseline),
        "validation": _error(
            state,
            "validation",
            scored.validation,
            "chose the cuts, so it flatters" if state.tuned else baseline,
        ),
        **({"test": _test(study)} if scored.test else {}),
    }
    if "auc" in figures:  # which leaves room for only one error
        del figures["training" if scored.validation else "validation"]
    return figures


def growing_in_words(state: TreeState) -> tuple[str, str]:
    """What the tree predicts and from what, and then the rows that a filter leaves, and its smallest leaf."""
    target, growth = state.target, state.base.growth
    subject = readable_target(state.phrases.model)
    if state.event is not None:
        subject += f" is {readable_class(state.phrases.model, target.classes[state.event])}"
    columns = counted(len(state.problem.features), "column")
    # A filter, a refresh or a hand edit can leave a leaf smaller than growing allowed.
    fewest = math.floor(state.tree.tally.rows[state.pruned.leaf_nodes].min() + 1e-6)
    left, smallest = rows_left(state), min(state.base.smallest_leaf, fewest)
    if not smallest:
        limit = "leaves under a row" if state.tree.fractional else "empty leaves"
    else:
        limit = f"≥ {amount(smallest)} a leaf" if left else f"at least {counted(smallest, 'row')} a leaf"
    return (
        f"{subject} · {columns} · {ALGORITHMS[growth.algorithm].label}",
        f"{left} · {limit}" if left else limit,
    )


def rows_left(state: TreeState) -> str:
    """How many rows the filter leaves, such as "412 of 1,000 rows kept". It is empty with no filter."""
    if not state.setup.where:
        return ""
    kept = sum(map(len, vars(state.partition).values()))
    return f"{kept:,} of {counted(state.dataset.size, 'row')} kept"
