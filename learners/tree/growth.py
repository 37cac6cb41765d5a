"""The settings for growing a tree."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from learners.support.errors import Refusal
from learners.support.settings import (
    Choice,
    check_settings,
    count_or_share,
    require_choice,
    require_number,
    require_text,
    setting,
    settings_of,
)

ALGORITHMS = {
    "cart": Choice("CART", "Always splits in two, putting categories into two groups."),
    "c45": Choice("C4.5", "Gives each category a branch, and follows the split rules of Weka's J48."),
    "id3": Choice("ID3", "Gives each category a branch, and takes the split with the most information gain."),
    "chaid": Choice(
        "CHAID", "Merges the categories or bands that do not differ, and gives the rest a branch each."
    ),
}
FOR_NUMBERS = ("cart", "chaid")  # the algorithms that can predict a number
DIRECTIONS = {
    "up": Choice("Up", "With all else equal, a higher value never lowers the event's rate, or the mean."),
    "down": Choice("Down", "With all else equal, a higher value never raises the event's rate, or the mean."),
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
SELECTIONS = {
    "fair": Choice(
        "Fair", "Charges each split for the others that its column offered, so none wins by chance."
    ),
    "plain": Choice("Plain", "Takes the largest gain, as scikit-learn and rpart do."),
}
THRESHOLDS = {
    "round": Choice("Round", "Takes the roundest number near the midpoint that parts the rows alike."),
    "midpoint": Choice("Midpoint", "Takes the midpoint of two neighbouring values."),
}
_TEXTBOOK_MIN_LEAF = 2
_ROOTS_PER_LEAF = 5
_USUAL_CRITERION = {"cart": "gini", "c45": "gain_ratio", "id3": "entropy", "chaid": "gini"}
_CHAID_LEVEL = 0.05


@dataclass(frozen=True)
class Randomization:
    """What makes an ensemble's member differ from the others. For CART, with gaps taking the best branch."""

    seed: int
    features: int  # searched at each node
    random_splits: bool = False  # which need no sorted rows


@dataclass(frozen=True)
class Growth:
    """How a tree is grown. A field declared with `setting` reaches the command line and the window."""

    # fmt: off
    algorithm: str = setting("cart", "The algorithm", "Algorithm", "How nodes are split.", choices=ALGORITHMS)
    criterion: str | None = setting(
        None, "The criterion", "Criterion", "What makes one split better than another.",
        choices=CRITERIA, off="the algorithm's own",
    )
    missing: str = setting(
        "learned", "The handling of missing values", "Missing values",
        "Where a row goes when the tested value is missing.", choices=MISSING,
    )
    min_leaf: int | float | None = setting(
        None, "The minimum rows in a leaf", "Smallest leaf",
        "The fewest training rows in a branch, as a count or as a share such as 3%.",
        least=1, share=True, off="automatic",
    )
    selection: str = setting(
        "fair", "The selection", "Choosing splits", "How CART compares the splits of different columns.",
        choices=SELECTIONS,
    )
    thresholds: str = setting(
        "round", "The thresholds", "Thresholds", "Where CART and CHAID put a threshold between two values.",
        choices=THRESHOLDS,
    )
    merge_level: float = setting(
        _CHAID_LEVEL, "The merging level", "Merging level",
        "CHAID merges two groups while the p-value of their difference is above this.",
        least=0.01, most=1, step=0.01, zero=False,
    )
    max_depth: int | None = setting(
        None, "The maximum depth", "Greatest depth", "No path from the root has more tests than this.",
        off="no limit", stops=True,
    )
    max_leaves: int | None = setting(
        None, "The maximum leaves", "Most leaves",
        "Growing stops at this many leaves, having taken the best splits first.",
        least=1, off="no limit", stops=True,
    )
    min_split: int = setting(
        2, "The minimum rows to split", "Rows to split",
        "A node with fewer training rows than this is not split.", least=2, stops=True,
    )
    min_gain: float = setting(
        0.0, "The minimum gain", "Least gain",
        "A split must lower the whole tree's impurity by at least this much.", step=0.001, stops=True,
    )
    min_pessimistic_gain: float | None = setting(
        None, "The minimum pessimistic gain", "Pessimistic",
        "A split must lower the pessimistic error rate, and by at least this much.",
        step=0.001, off="off", stops=True,
    )
    significance: float | None = setting(
        None, "The χ² significance level", "χ² level",
        "A split must pass a χ² test of independence from the target at this level. CHAID's default is 0.05.",
        least=0.01, most=1, step=0.01, zero=False, off="off", stops=True,
    )
    correction: str = setting(
        "bonferroni", "The χ² correction", "Correction",
        "How the χ² test allows for the many splits tried at a node.", choices=CORRECTIONS, stops=True,
    )
    min_leaf_weight: float = 0.0  # as a share of all the training rows' weight
    monotone: Mapping[str, str] = field(default_factory=dict, hash=False)  # "up" or "down", by column name
    monotone_class: str | None = None  # whose rate those are about. A study sets it to the event
    # fmt: on

    def __post_init__(self) -> None:
        if isinstance(self.min_leaf, str):
            with suppress(ValueError):
                object.__setattr__(self, "min_leaf", count_or_share(self.min_leaf))
        check_settings(self)
        require_number("The minimum share of weight in a leaf", self.min_leaf_weight, 0.5)
        self._check_directions()
        if self.algorithm == "chaid":
            self._check_chaid()

    def _check_directions(self) -> None:
        if not isinstance(self.monotone, Mapping):
            raise Refusal(f"The directions must give up or down by column name, not {self.monotone!r}.")
        object.__setattr__(self, "monotone", dict(self.monotone))
        for name, direction in self.monotone.items():
            require_text("A column's name", name)
            require_choice(f"The direction of {name!r}", direction, DIRECTIONS)

    def _check_chaid(self) -> None:
        if self.criterion is not None:
            raise Refusal(
                f"CHAID chooses splits by their p-values, so it cannot use the criterion {self.criterion}."
            )
        if self.missing == "fractional":
            raise Refusal(
                "CHAID treats missing values as a category, so it cannot share them among branches."
            )
        if self.correction == "benjamini-hochberg":
            raise Refusal("CHAID's correction must be bonferroni or none.")

    @property
    def split_level(self) -> float:
        """The p-value below which CHAID splits."""
        return _CHAID_LEVEL if self.significance is None else self.significance

    @property
    def is_fair(self) -> bool:
        return self.algorithm == "cart" and self.selection == "fair"

    @property
    def rounds_thresholds(self) -> bool:
        return self.algorithm in ("cart", "chaid") and self.thresholds == "round"

    def smallest_leaf(self, rows: int, classes: int) -> int:
        """The fewest rows in a leaf, given the training rows and how many classes they have.

        The automatic size rises with the square root of the rows, so that a larger table gives both finer and
        surer leaves. Many classes need finer leaves to be told apart.
        """
        if isinstance(self.min_leaf, float):
            return math.ceil(round(self.min_leaf * rows, 6))
        if self.min_leaf is not None:
            return self.min_leaf
        if self.algorithm in ("c45", "id3"):
            return _TEXTBOOK_MIN_LEAF
        return max(_TEXTBOOK_MIN_LEAF, int(math.sqrt(rows) / (_ROOTS_PER_LEAF * max(classes - 1, 1))))

    def criterion_for(self, regression: bool) -> str:
        """The criterion in force, refusing settings that do not suit the task."""
        if not regression:
            if self.criterion == "squared_error":
                raise Refusal("The criterion squared_error is for regression, but the target has classes.")
            return self.criterion or ("entropy" if self.is_fair else _USUAL_CRITERION[self.algorithm])
        if self.algorithm not in FOR_NUMBERS:
            label = ALGORITHMS[self.algorithm].label
            raise Refusal(f"The algorithm {label} predicts classes. Use CART or CHAID to predict a number.")
        if self.criterion not in (None, "squared_error"):
            raise Refusal(f"The criterion {self.criterion} needs classes. Regression uses squared_error.")
        if self.min_pessimistic_gain is not None:
            raise Refusal("The minimum pessimistic gain counts misclassified rows, so it needs classes.")
        return "squared_error"

    def suited_to(self, regression: bool) -> "Growth":
        """Without the settings that this task would refuse."""
        if regression:
            algorithm = self.algorithm if self.algorithm in FOR_NUMBERS else "cart"
            return replace(self, algorithm=algorithm, criterion=None, min_pessimistic_gain=None)
        return replace(self, criterion=None) if self.criterion == "squared_error" else self

    def unstopped(self) -> "Growth":
        """The same way of splitting, with the optional rules for stopping early switched off."""
        usual = {name: getattr(Growth, name) for name, one in settings_of(self).items() if one.stops}
        usual["correction"] = self.correction
        min_leaf = 1 if self.min_leaf == 1 else _TEXTBOOK_MIN_LEAF
        return replace(self, min_leaf=min_leaf, min_leaf_weight=0.0, **usual)


PLAIN_CART = Growth(min_leaf=1, selection="plain", thresholds="midpoint")  # as scikit-learn grows it
