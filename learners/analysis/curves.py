"""What the plots show: errors and costs against size, and the folds at one size."""

from dataclasses import dataclass, replace
from typing import Any

from learners.evaluation.cross_validation import CrossValidation, smallest_within
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.cuts import Pruned
from learners.pruning.sequence import PruningSequence
from learners.pruning.settings import Pruning
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part
from learners.tree.grow import grow


@dataclass(frozen=True, eq=False)
class Curves:
    """One value for each tree of the weakest-link sequence, the largest first."""

    sequence: PruningSequence
    training: Floats
    validation: Floats | None
    folds: CrossValidation | None

    @property
    def leaves(self) -> Ints:
        return self.sequence.leaves

    def records(self) -> list[dict[str, Any]]:
        """The folds follow the tree as it was grown, which may lack a size that an edited tree has."""
        folds = self.folds
        fold_state = {int(size): step for step, size in enumerate(folds.sequence.leaves)} if folds else {}
        records = []
        for step, leaves in enumerate(self.leaves.tolist()):
            at = fold_state.get(leaves)
            records.append(
                {
                    "leaves": leaves,
                    "alpha": float(self.sequence.alphas[step]),
                    "training": float(self.training[step]),
                    "validation": None if self.validation is None else float(self.validation[step]),
                    "cross_validated": float(folds.error[at]) if folds and at is not None else None,
                    "standard_error": float(folds.standard_error[at]) if folds and at is not None else None,
                    "folds": folds.held_out[:, at].tolist() if folds and at is not None else None,
                }
            )
        return records


def curves_of(scored: ScoredTree, risk: str) -> Curves:
    """The folds are there once `Grown.run_folds` has finished."""
    sequence = scored.sequence(risk)
    validation = scored.validation.errors_along(sequence) if scored.validation else None
    return Curves(sequence, scored.training.errors_along(sequence), validation, scored.cross_validation(risk))


def cost_curve(scored: ScoredTree, name: str, settings: Pruning) -> tuple[Floats, int] | None:
    """A criterion's cost along the sequence and the step of its minimum, if the criterion applies."""
    criterion = scored.criterion(name, settings)
    if criterion.obstacle:
        return None
    totals = scored.sequence(settings.risk).totals(criterion.costs)
    return totals, smallest_within(totals)


def grown_in_full(scored: ScoredTree, settings: Pruning, progress: Progress) -> ScoredTree:
    """The tree that the same rows give without the rules for stopping early."""
    growth = scored.growth.unstopped()
    tree = grow(scored.problem, scored.partition.training, growth, scored.n_jobs, part(progress, 0, 0.2))
    full = replace(scored, tree=tree, growth=growth, as_grown=True, _folds={})
    full.run_folds(settings.risk, part(progress, 0.2, 1))
    return full


def post_pruned(step: TreeState, full: ScoredTree, settings: Pruning) -> TreeState | None:
    if full.criterion(settings.criterion, settings).obstacle:
        return None
    return replace(step, scored=full).then("", full.prune(Pruned.whole(full.tree), settings))
