"""Each metric along the weakest-link sequence: in training, in validation and over the folds."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from learners.evaluation.cross_validation import CrossValidation, grow_fold, within_one_standard_error
from learners.evaluation.metrics import LOWER_IS_BETTER
from learners.evaluation.recipe import Recipe
from learners.evaluation.resampling import Fold
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.sequence import PruningSequence
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part, unwatched

_METRIC_POINTS = 40


@dataclass(frozen=True, eq=False)
class FoldBand:
    """A figure's mean over the folds and its standard error, at some steps of the tree as it was grown."""

    sequence: PruningSequence
    steps: Ints
    mean: Floats
    standard_error: Floats
    good: tuple[int, int]  # the positions of the largest and smallest tree within one standard error

    @classmethod
    def of_error(cls, folds: CrossValidation) -> "FoldBand":
        steps = np.arange(len(folds.error))
        return cls(folds.sequence, steps, folds.error, folds.standard_error, folds.good_steps)


@dataclass(frozen=True, eq=False)
class MetricCurves:
    """Each metric at some steps of the sequence."""

    steps: Ints
    training: dict[str, Floats]
    validation: dict[str, Floats] | None
    folds: dict[str, FoldBand]  # without the metrics that fewer than two folds have


def _spread_steps(sequence: PruningSequence) -> Ints:
    sizes = np.geomspace(1, sequence.tree.leaves, _METRIC_POINTS)
    return np.unique([sequence.step_near(size) for size in sizes])


def _band(name: str, sequence: PruningSequence, steps: Ints, by_fold: Floats) -> FoldBand | None:
    scores = np.ma.masked_invalid(by_fold)
    folds = scores.count(axis=0)
    if folds.min() < 2:
        return None
    mean = scores.mean(axis=0).data
    standard_error = (scores.std(axis=0, ddof=1) / np.sqrt(folds)).data
    loss = mean if name in LOWER_IS_BETTER else -mean
    return FoldBand(sequence, steps, mean, standard_error, within_one_standard_error(loss, standard_error))


def _scores_at(
    card: Scorecard, sequence: PruningSequence, steps: Ints, event: int | None, progress: Progress
) -> dict[str, Floats]:
    scores = []
    for done, step in enumerate(steps.tolist()):
        progress(done / len(steps))
        scores.append(card.outcomes(sequence.pruned(step)).scores(event))
    return {name: np.array([one[name] for one in scores]) for name in scores[0]}


def _fold_scores(
    recipe: Recipe, risk: str, alphas: Floats, event: int | None, fold: Fold, progress: Progress
) -> dict[str, Floats]:
    sequence, _, held_out = grow_fold(fold, recipe, risk, part(progress, 0, 0.7))
    return _scores_at(
        held_out,
        sequence,
        PruningSequence.steps_among(sequence.alphas, alphas),
        event,
        part(progress, 0.7, 1),
    )


def metric_curves(
    scored: ScoredTree, risk: str, event: int | None, progress: Progress = unwatched
) -> MetricCurves:
    sequence = scored.sequence(risk)
    steps = _spread_steps(sequence)
    training = _scores_at(scored.training, sequence, steps, event, part(progress, 0, 0.1))
    validation = (
        _scores_at(scored.validation, sequence, steps, event, part(progress, 0.1, 0.15))
        if scored.validation
        else None
    )
    if not scored.plan.is_possible:
        return MetricCurves(steps, training, validation, {})
    as_grown = scored.sequence_as_grown(risk, part(progress, 0.15, 0.2))
    fold_steps = _spread_steps(as_grown)
    work = partial(_fold_scores, scored.recipe, risk, as_grown.typical_alphas[fold_steps], event)
    folds = list(scored.plan.run(work, scored.n_jobs, part(progress, 0.2, 1)))
    bands = {
        name: band
        for name in training
        if (band := _band(name, as_grown, fold_steps, np.array([fold[name] for fold in folds])))
    }
    return MetricCurves(steps, training, validation, bands)
