"""The settings for growing a tree."""

from dataclasses import dataclass, replace

from learners.support.errors import Refusal
from learners.support.settings import Choice, require_choice, require_number, require_whole

ALGORITHMS = {
    "cart": Choice("CART", "Always splits in two, putting categories into two groups."),
    "c45": Choice("C4.5", "Gives each category a branch, and follows the split rules of Weka's J48."),
    "id3": Choice("ID3", "Gives each category a branch, and takes the split with the most information gain."),
}
CRITERIA = {
    "gini": Choice("Gini", "Takes the split that most lowers the chance that two rows differ in class."),
    "entropy": Choice("Entropy", "Takes the split with the most information gain."),
    "gain_ratio": Choice("Gain ratio", "Divides gain by the split's own entropy, to curb many-way splits."),
    "misclassification": Choice("Error rate", "Takes the split that most lowers the misclassification rate."),
    "squared_error": Choice("Squared error", "Takes the split that most lowers the target's variance."),
}
MISSING = {
    "learned": Choice("Best branch", "A row with a gap takes the one branch that suited such rows best."),
    "fractional": Choice("All branches", "A row with a gap is shared among all branches, as in C4.5."),
}
CORRECTIONS = {
    "bonferroni": Choice("Bonferroni", "Multiplies the p-value by the number of splits tried at the node."),
    "benjamini-hochberg": Choice(
        "Benjamini–Hochberg", "Limits the share of false discoveries among columns."
    ),
    "none": Choice("None", "Uses the raw p-value, which is too hopeful when many splits were tried."),
}
_USUAL_CRITERION = {"cart": "gini", "c45": "gain_ratio", "id3": "entropy"}


@dataclass(frozen=True)
class Randomization:
    """What makes an ensemble's member differ from the others. For CART, with gaps taking the best branch."""

    seed: int
    features: int  # searched at each node
    random_splits: bool = False  # which need no sorted rows


@dataclass(frozen=True)
class Growth:
    algorithm: str = "cart"
    criterion: str | None = None  # None: the algorithm's own, or squared error for regression
    missing: str = "learned"
    min_leaf: int = 2
    min_leaf_weight: float = 0.0  # as a share of all the training rows' weight
    min_split: int = 2
    max_depth: int | None = None
    max_leaves: int | None = None
    min_gain: float = 0.0  # the least fall in the whole tree's impurity
    significance: float | None = None  # of the χ² test; None: no test
    correction: str = "bonferroni"
    min_pessimistic_gain: float | None = None  # as a rate; None: no such rule
    omega: float = 0.5  # the charge per leaf in that rule

    def __post_init__(self) -> None:
        require_choice("The algorithm", self.algorithm, ALGORITHMS)
        require_choice("The handling of missing values", self.missing, MISSING)
        require_choice("The χ² correction", self.correction, CORRECTIONS)
        require_whole("The minimum rows in a leaf", self.min_leaf, 1)
        require_whole("The minimum rows to split", self.min_split, 2)
        require_number("The minimum share of weight in a leaf", self.min_leaf_weight, 0.5)
        require_number("The minimum gain", self.min_gain)
        require_number("Ω (omega)", self.omega)
        if self.criterion is not None:
            require_choice("The criterion", self.criterion, CRITERIA)
        if self.max_depth is not None:
            require_whole("The maximum depth", self.max_depth, 0)
        if self.max_leaves is not None:
            require_whole("The maximum leaves", self.max_leaves, 1)
        if self.significance is not None:
            require_number("The χ² significance level", self.significance, 1, zero=False)
        if self.min_pessimistic_gain is not None:
            require_number("The minimum pessimistic gain", self.min_pessimistic_gain)

    def criterion_for(self, regression: bool) -> str:
        """The criterion in force, refusing settings that do not suit the task."""
        if not regression:
            if self.criterion == "squared_error":
                raise Refusal("The criterion squared_error is for regression, but the target has classes.")
            return self.criterion or _USUAL_CRITERION[self.algorithm]
        if self.algorithm != "cart":
            label = ALGORITHMS[self.algorithm].label
            raise Refusal(f"The algorithm {label} predicts classes. Use CART to predict a number.")
        if self.criterion not in (None, "squared_error"):
            raise Refusal(f"The criterion {self.criterion} needs classes. Regression uses squared_error.")
        if self.min_pessimistic_gain is not None:
            raise Refusal("The minimum pessimistic gain counts misclassified rows, so it needs classes.")
        return "squared_error"

    def suited_to(self, regression: bool) -> "Growth":
        """Without the settings that this task would refuse."""
        if regression:
            return replace(self, algorithm="cart", criterion=None, min_pessimistic_gain=None)
        return replace(self, criterion=None) if self.criterion == "squared_error" else self

    def unstopped(self) -> "Growth":
        """The same way of splitting, with the optional rules for stopping early switched off."""
        least_leaf = min(self.min_leaf, Growth.min_leaf)
        plain = Growth(self.algorithm, self.criterion, self.missing, least_leaf)
        return replace(plain, correction=self.correction, omega=self.omega)
