"""What a tree costs under each criterion, and the cuts that the chosen one suggests."""

from dataclasses import dataclass, replace

import numpy as np

from learners.evaluation.cross_validation import CrossValidation, smallest_within
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.criteria import BY_NAME, C45, Criterion
from learners.pruning.cuts import NodeCosts, Pruned
from learners.pruning.raising import prune_with_raising
from learners.pruning.settings import CRITERIA, Pruning
from learners.pruning.sizes import with_leaves
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.progress import Progress, unwatched


@dataclass(frozen=True)
class Figures:
    """A tree's size, errors and costs.

    Attributes
    ----------
    leaves, nodes : int
    training_error, validation_error : float
        An error rate, a cost per row or a mean squared error. The second is None with no validation rows.
    costs : dict
        The cost by each criterion's name, or None where the criterion does not apply.
    training_brier, validation_brier : float
        The mean squared error of the probabilities. For a numeric target these are the errors again.
    auc : float
        Of the event, on the validation rows or else the training rows. None if there is no event.
    """

    leaves: int
    nodes: int
    training_error: float
    validation_error: float | None
    costs: dict[str, float | None]
    training_brier: float
    validation_brier: float | None
    auc: float | None


@dataclass(frozen=True)
class Preview:
    """The Figures `now` and `after` cutting or restoring a `node`, and the tree as it would be."""

    node: int
    now: Figures
    after: Figures
    pruned: Pruned


@dataclass(frozen=True)
class Pricing:
    """The criteria for one tree under one set of settings. Without `folds`, they cannot choose α."""

    scored: ScoredTree
    settings: Pruning
    folds: CrossValidation | None = None
    event: int | None = None
    priced_like: "Pricing | None" = None  # whose α values are kept

    @cached_property
    def alpha(self) -> float | None:
        """None if the rule that chooses it has nothing to go on."""
        rule, validation = self.settings.alpha_rule, self.scored.validation
        if self.priced_like:
            return self.priced_like.alpha
        if rule == "manual":
            return self.settings.alpha
        risk = self.settings.risk or "error"
        if rule == "validation" and validation:
            sequence = self.scored.sequence(risk)
            card = (self.scored.validation_brier if risk == "brier" else None) or validation
            return sequence.alpha_for(smallest_within(card.errors_along(sequence)))
        if rule != "validation" and self.folds and risk == self.settings.sequence_risk:
            folds = self.folds.brier if risk == "brier" else self.folds
            return folds.sequence.alpha_for(folds.best_step(rule == "one-se"))
        return None

    @cached_property
    def recommended_alpha(self) -> float | None:
        """None until there are folds that follow the Brier score."""
        if self.priced_like:
            return self.priced_like.recommended_alpha
        if self.folds is None or self.settings.sequence_risk != "brier":
            return None
        return self.folds.sequence.alpha_for(self.folds.recommended_steps[1])

    @cached_property
    def criteria(self) -> dict[str, Criterion]:
        alphas = {"auto": self.recommended_alpha, "cost-complexity": self.alpha}

        def criterion(name: str) -> Criterion:
            # Each is given only its own parameters, so changing another's does not work it out again.
            own = {parameter: getattr(self.settings, parameter) for parameter in BY_NAME[name].parameters}
            return self.scored.criterion(name, Pruning(**own), alphas.get(name))

        return {name: criterion(name) for name in CRITERIA}

    @property
    def chosen(self) -> Criterion:
        return self.criteria[self.settings.criterion]

    def applied_to(self, other: ScoredTree) -> "Pricing":
        """For another tree of the same target, at this α and noise, since only then do costs compare."""
        own, target = self.scored, other.tree.target
        if (target.name, target.task) != (own.tree.target.name, own.tree.target.task):
            return Pricing(other, self.settings)
        if target.regression and other.statistics.variance != own.statistics.variance:
            other = replace(other, variance=own.statistics.variance, routed_like=other)
        return Pricing(other, self.settings, event=self.event, priced_like=self)

    def figures(self, pruned: Pruned) -> Figures:
        validation, brier = self.scored.validation, self.scored.validation_brier
        return Figures(
            pruned.leaves,
            pruned.leaves + len(pruned.split_nodes),
            self.scored.training.error(pruned),
            validation.error(pruned) if validation else None,
            {name: None if one.obstacle else pruned.total(one.costs) for name, one in self.criteria.items()},
            self.scored.training_brier.error(pruned),
            brier.error(pruned) if brier else None,
            None if self.event is None else (validation or self.scored.training).auc(pruned, self.event),
        )

    def preview(self, pruned: Pruned, node: int, now: Figures | None = None) -> Preview:
        after = pruned.toggled(node)
        return Preview(node, now or self.figures(pruned), self.figures(after), after)

    def suggested_cuts(self, pruned: Pruned) -> Ints:
        """The topmost nodes at which the chosen criterion would cut."""
        return pruned.cuts[:0] if self.chosen.obstacle else pruned.new_leaves(pruned.best(self.chosen.costs))

    def benefits(self, pruned: Pruned) -> Floats:
        """By node, how far cutting there alone lowers the chosen cost, or else the training error."""
        if not self.chosen.obstacle:
            return pruned.benefits(self.chosen.costs)
        risk = self.scored.statistics.risk("error")
        return pruned.benefits(NodeCosts(risk, np.zeros(len(risk))))

    def cuts_by_benefit(self, pruned: Pruned) -> Ints:
        splits = pruned.split_nodes[~pruned.protected[pruned.split_nodes]]
        return splits[np.argsort(-self.benefits(pruned)[splits].round(12), kind="stable")]

    def prune(self, pruned: Pruned, progress: Progress = unwatched) -> Pruned:
        """Make every further cut that the chosen criterion suggests."""
        scored, criterion = self.scored, self.chosen
        if self.settings.uses_folds and self.folds is None and not scored.plan.is_possible:
            return pruned
        if criterion.obstacle:
            label = CRITERIA[self.settings.criterion].label
            raise Refusal(f"{label} pruning does not apply. {criterion.obstacle}")
        if self.settings.raising and isinstance(criterion, C45):
            if scored.growth.monotone:
                raise Refusal(
                    "Raising a subtree recounts it, which can break a direction. Prune without raising."
                )
            return prune_with_raising(pruned, scored.problem, scored.partition.training, criterion, progress)
        return pruned.best(criterion.costs)

    def with_leaves(
        self, pruned: Pruned, leaves: int, progress: Progress = unwatched, upwards: bool = False
    ) -> Pruned:
        """Many subtrees of one size make the same number of errors. The purest of them is taken."""
        statistics = self.scored.statistics
        risk = statistics.risk(self.settings.risk or self.settings.sequence_risk) + 1e-9 * statistics.risk(
            "impurity"
        )
        return with_leaves(pruned, risk, leaves, progress, upwards)
