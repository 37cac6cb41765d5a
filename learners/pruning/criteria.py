"""The pruning criteria. Each fills in what a node costs as a leaf and what its split costs.

To add one, write a class here, add it to BY_NAME, and give its name and summary in settings.CRITERIA.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from learners.pruning.cuts import NodeCosts, Pruned
from learners.pruning.kernels.bounds import estimate_errors, label_bits
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.settings import RISKS, Pruning
from learners.support.arrays import Floats
from learners.support.lazy import cached_property
from learners.support.wording import amount, counted, figure, rate

J48_SLACK = 0.1  # J48 makes a cut that adds less than this many estimated errors
_NEEDS_CLASSES = "It counts misclassified rows, and this target is a number."


@dataclass(frozen=True, eq=False)
class Criterion(ABC):
    statistics: NodeStatistics
    settings: Pruning
    validation_loss: Floats | None = None  # each node's part of the validation error, as a leaf
    alpha: float | None = None  # None while the rule that chooses it has no answer

    parameters: ClassVar[tuple[str, ...]] = ()  # the settings that it reads

    @property
    def unit(self) -> str:
        """One of "error", like the tree's own; "loss", of another kind per row; "bits"; and "score"."""
        return "error"

    @property
    def obstacle(self) -> str | None:
        """Why the criterion does not apply, if it does not."""
        return None

    @property
    @abstractmethod
    def costs(self) -> NodeCosts: ...

    @abstractmethod
    def formula(self, pruned: Pruned) -> str:
        """The cost of this tree, worked out with its numbers."""

    def _leaves_only(self, leaf: Floats, slack: float = 0.0) -> NodeCosts:
        return NodeCosts(leaf, np.zeros(len(leaf)), slack)

    def _losses(self, pruned: Pruned) -> str:
        loss = float(self.statistics.loss[pruned.leaf_nodes].sum())
        return counted(loss, "error") if self.statistics.tree.target.costs is None else f"{amount(loss)} cost"

    def _rate(self, value: float) -> str:
        return rate(value, self.statistics.tree.target.measure, decimals=2)


class Pessimistic(Criterion):
    parameters = ("omega",)

    @property
    def obstacle(self) -> str | None:
        return _NEEDS_CLASSES if self.statistics.tree.target.regression else None

    @cached_property
    def costs(self) -> NodeCosts:
        return self._leaves_only((self.statistics.loss + self.settings.omega) / self.statistics.rows)

    def formula(self, pruned: Pruned) -> str:
        charge = f"{self.settings.omega:g} × {counted(pruned.leaves, 'leaf')}"
        total = self._rate(pruned.total(self.costs))
        return f"({self._losses(pruned)} + {charge}) / {counted(self.statistics.rows, 'row')} = {total}"


class C45(Criterion):
    parameters = ("confidence", "c45_bound")

    @property
    def obstacle(self) -> str | None:
        return _NEEDS_CLASSES if self.statistics.tree.target.regression else None

    @property
    def bound(self) -> tuple[float, float, bool]:
        """CF, z and whether the bound is the plain one."""
        confidence = float(self.settings.confidence)
        plain = self.settings.c45_bound == "wilson"
        if plain:  # the textbooks' z comes from interpolating this short table of C4.5's, to two places
            tails = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1)
            deviates = (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)
            return confidence, round(float(np.interp(confidence, tails, deviates)), 2), True
        return confidence, -NormalDist().inv_cdf(confidence), False

    @property
    def slack(self) -> float:
        return J48_SLACK if self.statistics.growth.algorithm == "c45" else 0.0

    @cached_property
    def costs(self) -> NodeCosts:
        upper = np.empty(len(self.statistics.tree))
        scale = self.statistics.cost_per_count / self.statistics.rows
        estimate_errors(self.statistics.weight, self.statistics.errors, *self.bound, upper)
        return self._leaves_only(upper * scale, self.slack * scale)

    def formula(self, pruned: Pruned) -> str:
        total = pruned.total(self.costs)
        margin = total * self.statistics.rows - self.statistics.loss[pruned.leaf_nodes].sum()
        allowance = f"{margin:,.1f} margin at CF {self.settings.confidence:g}"
        rows = counted(self.statistics.rows, "row")
        return f"({self._losses(pruned)} + {allowance}) / {rows} = {self._rate(total)}"


class Mdl(Criterion):
    parameters = ("mdl_code", "leaf_bits", "error_bits")

    @property
    def unit(self) -> str:
        return "bits"

    @property
    def obstacle(self) -> str | None:
        simple = self.settings.mdl_code == "simple"
        return (
            _NEEDS_CLASSES + " Use the full code."
            if simple and self.statistics.tree.target.regression
            else None
        )

    @cached_property
    def _target_bits(self) -> Floats:
        statistics = self.statistics
        if statistics.tree.target.regression:
            # Gaussian residuals to a precision of one σ, and half a log n for stating the leaf's mean.
            residuals = (statistics.loss / statistics.variance + statistics.weight * np.log(2 * np.pi)) / (
                2 * np.log(2)
            )
            return residuals + np.log2(statistics.rows) / 2
        bits = np.empty(len(statistics.tree))
        label_bits(statistics.counts.compress(statistics.counts[0] > 0, axis=1), bits)
        return bits

    @cached_property
    def costs(self) -> NodeCosts:
        tree = self.statistics.tree
        if self.settings.mdl_code == "simple":
            return self._leaves_only(
                self.settings.leaf_bits + self.settings.error_bits * self.statistics.loss
            )
        siblings = np.append(2, tree.branches[tree.parent[1:]])
        split = np.log2(siblings) + np.log2(max(self.statistics.features, 1)) + self.statistics.test_bits
        return NodeCosts(np.log2(siblings / (siblings - 1)) + self._target_bits, split)

    def formula(self, pruned: Pruned) -> str:
        total = pruned.total(self.costs)
        settings = self.settings
        if settings.mdl_code == "simple":
            leaves = f"{settings.leaf_bits:g} × {counted(pruned.leaves, 'leaf')}"
            return f"{leaves} + {settings.error_bits:g} × {self._losses(pruned)} = {total:,.1f} bits"
        targets = self._target_bits[pruned.leaf_nodes].sum()
        return f"{total - targets:,.1f} for the tree + {targets:,.1f} for the answers = {total:,.1f} bits"


class ReducedError(Criterion):
    @property
    def obstacle(self) -> str | None:
        return "It needs validation rows, and none are held out." if self.validation_loss is None else None

    @cached_property
    def costs(self) -> NodeCosts:
        assert self.validation_loss is not None
        return self._leaves_only(self.validation_loss)

    def formula(self, pruned: Pruned) -> str:
        total = self._rate(pruned.total(self.costs))
        return f"loss on the validation rows, summed over {counted(pruned.leaves, 'leaf')} = {total}"


class CostComplexity(Criterion):
    parameters: ClassVar[tuple[str, ...]] = ("alpha_rule", "alpha", "risk")

    @property
    def obstacle(self) -> str | None:
        if self.alpha is not None:
            return None
        if self.settings.alpha_rule == "validation":
            return "Choosing α by validation needs validation rows, and none are held out."
        return "Its α needs a cross-validation of its own, which is run when it suggests the cuts."

    @property
    def risk(self) -> str:
        return self.settings.risk or "error"

    @property
    def unit(self) -> str:
        return "error" if self.risk == "error" or self.statistics.tree.target.regression else "loss"

    @cached_property
    def costs(self) -> NodeCosts:
        assert self.alpha is not None
        return self._leaves_only(self.statistics.risk(self.risk) + self.alpha)

    def formula(self, pruned: Pruned) -> str:
        show = self._rate if self.unit == "error" else figure
        risk = self.statistics.risk(self.risk)[pruned.leaf_nodes].sum()
        charge = f"α {figure(self.alpha or 0, 3)} × {counted(pruned.leaves, 'leaf')}"
        total = show(pruned.total(self.costs))
        if self.statistics.tree.target.regression:
            return f"√(RMSE {show(risk)}² + {charge}) = {total}"
        return f"{RISKS[self.risk].label} {show(risk)} + {charge} = {total}"


class Recommended(CostComplexity):
    """Cost-complexity on the Brier score, at the α of the smallest tree that holds up as well as any."""

    parameters = ()

    @property
    def obstacle(self) -> str | None:
        return "It needs the result of cross-validation, and there is none." if self.alpha is None else None

    @property
    def risk(self) -> str:
        return "brier"


class Aic(Criterion):
    @property
    def unit(self) -> str:
        return "score"

    @property
    def _charge(self) -> float:
        return 2.0

    @cached_property
    def costs(self) -> NodeCosts:
        target = self.statistics.tree.target
        per_leaf = 1 if target.regression else np.count_nonzero(self.statistics.counts[0]) - 1
        leaf = self.statistics.deviance + self._charge * per_leaf
        return NodeCosts(leaf, self._charge * self.statistics.split_parameters)

    def formula(self, pruned: Pruned) -> str:
        total = pruned.total(self.costs)
        deviance = self.statistics.deviance[pruned.leaf_nodes].sum()
        free = round((total - deviance) / self._charge) if self._charge else 0
        return f"{self._charge:.3g} × {counted(free, 'parameter')} + {deviance:,.1f} (−2 ln L) = {total:,.1f}"


class Bic(Aic):
    @property
    def _charge(self) -> float:
        return float(np.log(self.statistics.rows))


BY_NAME: dict[str, type[Criterion]] = {
    "auto": Recommended,
    "pessimistic": Pessimistic,
    "c45": C45,
    "mdl": Mdl,
    "reduced-error": ReducedError,
    "cost-complexity": CostComplexity,
    "aic": Aic,
    "bic": Bic,
}
