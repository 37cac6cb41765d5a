"""A tree's metrics on one set of rows, each with an interval and beside the trivial baseline."""

from dataclasses import dataclass, replace

import numpy as np

from learners.evaluation.intervals import Z_95, wilson
from learners.evaluation.metrics import Outcomes, Residuals, metric_name
from learners.evaluation.scorecard import Scorecard
from learners.pruning.cuts import Pruned
from learners.study.state import TreeState
from learners.support.progress import Progress, unwatched
from learners.support.wording import score

_RESAMPLES = 200
_CELLS = 2_000_000  # resampled in all, which bounds the wait after a cut


@dataclass(frozen=True, eq=False)
class ScoreSheet:
    outcomes: Outcomes | Residuals
    names: list[str]
    lines: list[list[str]]  # the tree's scores, any intervals, and the baseline's scores
    rows: float | None  # how many independent rows the intervals rest on; None if there are no intervals


def _resampled(
    outcomes: Outcomes | Residuals, rows: float, generator: np.random.Generator
) -> Outcomes | Residuals:
    if isinstance(outcomes, Residuals):
        # A row that is one of several copies carries only its part of an independent draw.
        weights = outcomes.weights
        worth = min(rows * (weights @ weights) / weights.sum() ** 2, 1)
        return replace(outcomes, weights=weights * generator.gamma(worth, size=len(weights)))
    # Two imaginary rows of each kind, right and wrong, or a tree with no errors would seem certain.
    counts, right = outcomes.counts * rows / outcomes.counts.sum(), np.zeros(outcomes.counts.shape, np.bool_)
    right[np.arange(len(right)), outcomes.predicted] = True
    occurs = (counts.sum(axis=1) > 0)[:, None] & (counts.sum(axis=0) > 0)
    for kind in (right & occurs, ~right & occurs):
        counts += 2 * kind / max(kind.sum(), 1)
    return replace(outcomes, counts=generator.gamma(counts))


def _margins(outcomes: Outcomes | Residuals, rows: float, event: int | None, progress: Progress) -> list[str]:
    """Half of each score's 95% interval, from a Bayesian bootstrap of the rows."""
    generator = np.random.default_rng(0)
    size = len(outcomes.weights) if isinstance(outcomes, Residuals) else outcomes.counts.size
    resamples, draws = min(max(_CELLS // size, 20), _RESAMPLES), []
    for done in range(resamples):
        progress(done / resamples)
        draws.append(list(_resampled(outcomes, rows, generator).scores(event).values()))
    return ["–" if np.isnan(half) else f"± {score(half)}" for half in Z_95 * np.std(draws, axis=0)]


def score_sheet(state: TreeState, card: Scorecard, progress: Progress = unwatched) -> ScoreSheet:
    outcomes = card.outcomes(state.pruned)
    scores = outcomes.scores(state.event)
    baseline = card.outcomes(Pruned.whole(card.tree).with_cuts(np.zeros(1, np.int64))).scores(state.event)
    lines = [["This tree", *map(score, scores.values())], ["No tree", *map(score, baseline.values())]]
    rows = None
    if state.is_independent(card):
        rows = card.real_rows
        lines.insert(1, ["95% interval", *_margins(outcomes, rows, state.event, progress)])
    unweighted = replace(state.problem, row_weights=None)  # the sheet says so once, and not in each heading
    return ScoreSheet(outcomes, [metric_name(unweighted, name, state.event) for name in scores], lines, rows)


def rates_by_class(outcomes: Outcomes, rows: float | None) -> list[list[str]]:
    """Precision, recall and F1. Given the independent rows, the first two have half their 95% interval."""
    confusion = outcomes.confusion

    def with_interval(share: float, weight: float) -> str:
        if np.isnan(share):
            return "–"
        if rows is None:
            return f"{share:.0%}"
        return f"{share:.0%} ± {50 * np.ptp(wilson(share, rows * weight / confusion.sum())):.0f}"

    precision = map(with_interval, outcomes.precision, confusion.sum(axis=0))
    recall = map(with_interval, outcomes.recall, confusion.sum(axis=1))
    f1 = ("–" if np.isnan(value) else f"{value:.2f}" for value in outcomes.f1)
    return [list(cells) for cells in zip(precision, recall, f1, strict=True)]
