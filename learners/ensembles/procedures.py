"""Each ensemble as a procedure that resampling can score."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from learners.ensembles.adaboost import adaboost_members
from learners.ensembles.boosting import gradient_members, starting_scores
from learners.ensembles.committee import AVERAGED, BOOSTED, VOTED, Committee, Member
from learners.ensembles.forests import forest_members
from learners.ensembles.neighbours import NeighboursProcedure
from learners.ensembles.settings import MODELS, Ensembling
from learners.ensembles.stacking import STACKING_FOLDS, Stack, fit_stack
from learners.evaluation.fitting import TreeProcedure
from learners.evaluation.procedures import Procedure
from learners.evaluation.recipe import PRUNED, Recipe
from learners.pruning.settings import Pruning
from learners.support.progress import Progress, unwatched
from learners.tree.packing import pack
from learners.tree.problem import Problem
from learners.tree.training_rows import TrainingRows

Ensemble = Committee | Stack
_TREES_A_MEMBER = {
    "bagging": 0.3,
    "forest": 0.15,
    "extra-trees": 0.25,
    "adaboost": 0.1,
    "gradient-boosting": 0.03,
}


@dataclass(frozen=True)
class _OneTree:
    """A pruned tree as a committee of one, so that a stack holds only two kinds of learner."""

    settings: Ensembling
    label: str = "Tree"
    trees: float = 1

    def fit(
        self, problem: Problem, rows: TrainingRows, seed: int, n_jobs: int | None, progress: Progress
    ) -> Committee:
        tree = (
            TreeProcedure(Recipe(self.settings.growth, Pruning("mdl"), PRUNED))
            .fit(problem, rows, seed, n_jobs, progress)
            .pruned.compact()
        )
        return Committee(
            AVERAGED, problem.target, [Member(pack(tree))], np.zeros(tree.outputs.shape[1]), n_jobs
        )


@dataclass(frozen=True)
class EnsembleProcedure:
    settings: Ensembling = field(default_factory=Ensembling)

    @property
    def label(self) -> str:
        return MODELS[self.settings.model].label

    @property
    def trees(self) -> float:
        if self.settings.model == "stacking":
            return STACKING_FOLDS * sum(learner.trees for learner in self._first_level())
        return self.settings.members * _TREES_A_MEMBER[self.settings.model]

    def _first_level(self) -> list[Procedure]:
        others: dict[str, Procedure] = {"tree": _OneTree(self.settings), "neighbours": NeighboursProcedure()}
        return [
            others.get(name) or EnsembleProcedure(replace(self.settings, model=name))
            for name in self.settings.first_level
        ]

    def fit(
        self,
        problem: Problem,
        rows: TrainingRows,
        seed: int,
        n_jobs: int | None,
        progress: Progress = unwatched,
        arrived: Callable[[Committee], object] | None = None,
    ) -> Ensemble:
        """`arrived` is given the committee after each new member."""
        if self.settings.model == "stacking":
            return fit_stack(self._first_level(), problem, rows, seed, n_jobs, progress)
        kinds = {"adaboost": (VOTED, adaboost_members), "gradient-boosting": (BOOSTED, gradient_members)}
        kind, grow_members = kinds.get(self.settings.model, (AVERAGED, forest_members))
        members: list[Member] = []
        committee = Committee(
            kind, problem.target, members, starting_scores(problem, rows.rows) * (kind == BOOSTED), n_jobs
        )
        for member in grow_members(problem, rows, self.settings, seed, n_jobs, progress):
            members.append(member)
            if arrived:
                arrived(committee)
        return committee
