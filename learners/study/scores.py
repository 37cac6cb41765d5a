"""A tree's metrics on one set of rows, each with an interval and beside the trivial baseline."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from learners.evaluation.intervals import wilson
from learners.evaluation.metrics import CLASS_METRICS, NUMBER_METRICS, Outcomes, Residuals
from learners.evaluation.scorecard import Scorecard
from learners.progress import Progress, unwatched
from learners.pruning.cuts import Pruned
from learners.wording import score

_RESAMPLES = 200
_CELLS = 2_000_000  # resampled in all, which bounds the wait after a cut


@dataclass(frozen=True, eq=False)
class ScoreSheet:
    outcomes: Outcomes | Residuals
    names: list[str]
    lines: list[list[str]]  # the tree's scores, their intervals, and the baseline's scores


def _resampled(
    outcomes: Outcomes | Residuals, rows: float, generator: np.random.Generator
) -> Outcomes | Residuals:
    if isinstance(outcomes, Residuals):
        return replace(outcomes, weights=outcomes.weights * generator.exponential(size=len(outcomes.weights)))
    # Two imaginary rows of each kind, right and wrong, or a tree with no errors would seem certain.
    counts, right = outcomes.counts * rows / outcomes.counts.sum(), np.zeros(outcomes.counts.shape, np.bool_)
    right[np.arange(len(right)), outcomes.predicted] = True
    occurs = (counts.sum(axis=1) > 0)[:, None] & (counts.sum(axis=0) > 0)
    for kind in (right & occurs, ~right & occurs):
        counts += 2 * kind / max(kind.sum(), 1)
    return replace(outcomes, counts=generator.gamma(counts))


def score_sheet(card: Scorecard, pruned: Pruned, progress: Progress = unwatched) -> ScoreSheet:
    """The intervals are from a Bayesian bootstrap of the rows."""
    outcomes, generator = card.outcomes(pruned), np.random.default_rng(0)
    size = len(outcomes.weights) if isinstance(outcomes, Residuals) else outcomes.counts.size
    resamples, draws = min(max(_CELLS // size, 20), _RESAMPLES), []
    for done in range(resamples):
        progress(done / resamples)
        draws.append(list(_resampled(outcomes, card.effective_rows, generator).scores().values()))
    scores = outcomes.scores()
    baseline = card.outcomes(Pruned.whole(pruned.tree).with_cuts(np.zeros(1, np.int64))).scores()

    def written(values: Iterable[float]) -> list[str]:
        return [score(value) for value in values]

    margins = [f"± {text}".replace("± –", "–") for text in written(1.96 * np.std(draws, axis=0))]
    lines = [
        ["This tree", *written(scores.values())],
        ["95% interval", *margins],
        ["No tree", *written(baseline.values())],
    ]
    return ScoreSheet(outcomes, [(CLASS_METRICS | NUMBER_METRICS)[name] for name in scores], lines)


def rates_by_class(outcomes: Outcomes) -> list[list[str]]:
    """Precision and recall, each with half its 95% interval, and F1."""

    def with_interval(share: float, rows: float) -> str:
        return "–" if np.isnan(share) else f"{share:.0%} ± {50 * np.ptp(wilson(share, rows)):.0f}"

    parts = zip(
        outcomes.precision,
        outcomes.confusion.sum(axis=0),
        outcomes.recall,
        outcomes.confusion.sum(axis=1),
        outcomes.f1,
        strict=True,
    )
    return [
        [
            with_interval(precision, predicted),
            with_interval(recall, actual),
            "–" if np.isnan(f1) else f"{f1:.2f}",
        ]
        for precision, predicted, recall, actual, f1 in parts
    ]
