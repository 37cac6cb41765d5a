"""What the plots show: errors and costs against size, and the folds at one size."""

from dataclasses import dataclass, replace
from typing import Any

from learners.evaluation.cross_validation import CrossValidation, smallest_within
from learners.evaluation.pricing import Pricing
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.sequence import PruningSequence
from learners.pruning.settings import Pruning
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints
from learners.support.progress import Progress, part


@dataclass(frozen=True, eq=False)
class Curves:
    """One value for each tree of the weakest-link sequence, the largest first."""

    sequence: PruningSequence
    training: Floats
    validation: Floats | None

    @property
    def leaves(self) -> Ints:
        return self.sequence.leaves

    def records(self, folds: CrossValidation | None) -> list[dict[str, Any]]:
        """The folds follow the tree as it was grown, which may lack a size that an edited tree has."""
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
                    "cross_validated_brier": float(folds.brier.error[at])
                    if folds and at is not None
                    else None,
                    "folds": folds.held_out[:, at].tolist() if folds and at is not None else None,
                }
            )
        return records


def curves_of(scored: ScoredTree, risk: str, brier: bool = False) -> Curves:
    """The errors or, with `brier`, the Brier scores."""
    sequence = scored.sequence(risk)
    training = scored.training_brier if brier else scored.training
    validation = scored.validation_brier if brier else scored.validation
    return Curves(
        sequence, training.errors_along(sequence), validation.errors_along(sequence) if validation else None
    )


def cost_curve(pricing: Pricing, name: str) -> tuple[Floats, int] | None:
    """A criterion's cost along the sequence and the step of its minimum, if the criterion applies."""
    criterion = pricing.criteria[name]
    if criterion.obstacle:
        return None
    totals = pricing.scored.sequence(pricing.settings.sequence_risk).totals(criterion.costs)
    return totals, smallest_within(totals)


def grown_in_full(
    state: TreeState, risk: str, progress: Progress
) -> tuple[TreeState, CrossValidation | None]:
    """The tree that the same rows give without the rules for stopping early, and its folds."""
    recipe = replace(state.base.recipe, growth=state.base.growth.unstopped())
    full = ScoredTree.grow(
        recipe, state.problem, state.partition, state.base.seed, None, part(progress, 0, 0.2)
    )
    return TreeState("", state.dataset, state.setup, full), full.cross_validate(risk, part(progress, 0.2, 1))


def post_pruned(full: TreeState, folds: CrossValidation | None, settings: Pruning) -> TreeState | None:
    pricing = Pricing(full.scored, settings.changed(raising=False), folds)
    return None if pricing.chosen.obstacle else full.then("", pricing.prune(full.pruned))
