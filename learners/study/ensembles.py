"""An ensemble fitted on the same rows as a tree, which a study can keep."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from learners.ensembles.committee import Committee
from learners.ensembles.procedures import Ensemble, EnsembleProcedure
from learners.ensembles.settings import Ensembling
from learners.evaluation.estimates import mean_loss
from learners.study.state import TreeState
from learners.support.progress import Progress, unwatched
from learners.tree.training_rows import TrainingRows


@dataclass(frozen=True, eq=False)
class FittedEnsemble:
    """An ensemble fitted on a tree's training rows."""

    state: TreeState
    settings: Ensembling
    ensemble: Ensemble
    errors: tuple[float, ...] = ()  # on the validation rows, after each tree


def fit_ensemble(
    state: TreeState,
    settings: Ensembling,
    progress: Progress = unwatched,
    arrived: Callable[[tuple[float, ...]], object] | None = None,
) -> FittedEnsemble:
    """`arrived` is given the validation errors so far."""
    scored, errors = state.scored, list[float]()
    problem, rows = scored.problem, scored.partition.validation
    total = np.zeros((len(rows), len(problem.target.classes) or 1))

    def score_newest(committee: Committee) -> None:
        total[:] += committee.contribution(committee.members[-1], problem.values, rows)
        losses = problem.target.row_loss(problem.y[rows], committee.conclude(total, committee.members)[1])
        errors.append(mean_loss(problem, rows, losses))
        if arrived:
            arrived(tuple(errors))

    training = TrainingRows(problem, scored.partition.training, scored.n_jobs)
    ensemble = EnsembleProcedure(settings).fit(
        problem, training, scored.seed, scored.n_jobs, progress, score_newest if len(rows) else None
    )
    return FittedEnsemble(state, settings, ensemble, tuple(errors))
