"""How a tree is made. Every front end builds a Recipe, and does nothing else about making trees."""

from dataclasses import dataclass, field, replace
from typing import Any

from learners.pruning.settings import Pruning
from learners.support.settings import require_number, require_whole
from learners.support.wording import counted
from learners.tree.growth import ALGORITHMS, Growth

FULL = "full"  # as grown
PRUNED = "pruned"  # by the pruning criterion
NESTED = "nested"  # by whichever criterion inner folds prefer


@dataclass(frozen=True)
class Recipe:
    """How a tree is grown, and then brought to its size.

    Parameters
    ----------
    growth : Growth
    pruning : Pruning
        It also gives Ω to the stopping rule `min_pessimistic_gain`, and the risk to a size in leaves.
    size : {"full", "pruned", "nested"} or int
        A number asks for the best subtree with that many leaves, or the nearest smaller one.
    folds : int
        The folds that draw the curve and choose α.
    validation_share : float
        Of its own rows, what a fit holds back if its pruning needs validation rows and it has none.
    """

    growth: Growth = field(default_factory=Growth)
    pruning: Pruning = field(default_factory=Pruning)
    size: str | int = FULL
    folds: int = 10
    validation_share: float = 0.25

    def __post_init__(self) -> None:
        if self.size not in (FULL, PRUNED, NESTED):
            require_whole("The number of leaves", self.size, 1)
        require_whole("The number of folds", self.folds, 2)
        require_number("The validation fraction", self.validation_share, 0.9, zero=False)

    def with_growth(self, **settings: Any) -> "Recipe":
        """With these fields of Growth changed. Another algorithm drops the settings that it would refuse."""
        if "algorithm" in settings:
            settings.setdefault("criterion", None)
        if settings.get("algorithm") == "chaid":
            settings.setdefault("missing", "learned")
            settings.setdefault("correction", "bonferroni")
        return replace(self, growth=replace(self.growth, **settings))

    def with_pruning(self, **settings: Any) -> "Recipe":
        return replace(self, pruning=self.pruning.changed(**settings))

    def grows_like(self, other: "Recipe") -> bool:
        """Whether the two give the same grown tree and the same folds."""
        same_omega = self.growth.min_pessimistic_gain is None or self.pruning.omega == other.pruning.omega
        return (self.growth, self.folds) == (other.growth, other.folds) and same_omega

    @property
    def uses_validation(self) -> bool:
        return self.size == PRUNED and self.pruning.uses_validation

    @property
    def uses_folds(self) -> bool:
        return self.size == PRUNED and self.pruning.uses_folds

    @property
    def label(self) -> str:
        words = {FULL: "unpruned", PRUNED: self.pruning.label, NESTED: "pruning chosen by inner folds"}
        size = words[self.size] if isinstance(self.size, str) else counted(self.size, "leaf")
        return f"{ALGORITHMS[self.growth.algorithm].label}, {size}"
