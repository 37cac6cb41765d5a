"""Each metric along the weakest-link sequence: in training, in validation and over the folds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from learners.arrays import Floats, Ints
from learners.evaluation.cross_validation import grow_fold
from learners.evaluation.grown import Grown
from learners.evaluation.resampling import Fold
from learners.evaluation.scorecard import Scorecard
from learners.progress import Progress, part, unwatched
from learners.pruning.sequence import Sequence
from learners.tree.growth import Growth

_METRIC_POINTS = 40


@dataclass(frozen=True, eq=False)
class MetricCurves:
    """Each metric at some steps of the sequence. `folds` is [fold, point]."""

    steps: Ints
    training: dict[str, Floats]
    validation: dict[str, Floats] | None
    folds: dict[str, Floats] | None

    def over_folds(self, name: str) -> tuple[Floats, Floats] | tuple[None, None]:
        """The mean and its standard error, over the folds in which the metric exists."""
        scores = np.ma.masked_invalid(self.folds[name] if self.folds else np.full((1, 1), np.nan))
        if scores.count(axis=0).min() < 2:
            return None, None
        return scores.mean(axis=0).data, (scores.std(axis=0, ddof=1) / np.sqrt(scores.count(axis=0))).data


def _scores_at(card: Scorecard, sequence: Sequence, steps: Ints, progress: Progress) -> dict[str, Floats]:
    scores = []
    for done, step in enumerate(steps.tolist()):
        progress(done / len(steps))
        scores.append(card.outcomes(sequence.pruned(step)).scores())
    return {name: np.array([one[name] for one in scores]) for name in scores[0]}


def _fold_scores(
    growth: Growth, risk: str, alphas: Floats, fold: Fold, progress: Progress
) -> dict[str, Floats]:
    sequence, _, held_out = grow_fold(fold, growth, risk, part(progress, 0, 0.7))
    return _scores_at(
        held_out, sequence, Sequence.steps_among(sequence.alphas, alphas), part(progress, 0.7, 1)
    )


def metric_curves(grown: Grown, risk: str, progress: Progress = unwatched) -> MetricCurves:
    sequence = grown.sequence(risk)
    steps = np.unique(
        [sequence.step_near(size) for size in np.geomspace(1, grown.tree.leaves, _METRIC_POINTS)]
    )
    training = _scores_at(grown.training, sequence, steps, part(progress, 0, 0.1))
    validation = (
        _scores_at(grown.validation, sequence, steps, part(progress, 0.1, 0.15)) if grown.validation else None
    )
    if not grown.plan.is_possible:
        return MetricCurves(steps, training, validation, None)
    work = partial(_fold_scores, grown.growth, risk, sequence.typical_alphas[steps])
    folds = list(grown.plan.run(work, grown.n_jobs, part(progress, 0.15, 1)))
    return MetricCurves(
        steps, training, validation, {name: np.array([fold[name] for fold in folds]) for name in training}
    )
