"""The settings for ensembles. Light enough to import while parsing a command line."""

import math
from dataclasses import dataclass, replace

from learners.support.errors import Refusal
from learners.support.settings import Choice, require_choice, require_number, require_whole
from learners.tree.growth import PLAIN_CART, Growth

MODELS = {
    "forest": Choice(
        "Random forest", "Averages trees grown on bootstrap samples, with random columns at each split."
    ),
    "bagging": Choice("Bagging", "Averages full trees grown on bootstrap samples."),
    "extra-trees": Choice("Extra trees", "Averages trees grown on all rows with random thresholds."),
    "adaboost": Choice(
        "AdaBoost", "Lets small trees vote, each grown with more weight on the rows missed so far."
    ),
    "gradient-boosting": Choice(
        "Gradient boosting", "Adds up small trees, each fitted to the error that remains."
    ),
    "stacking": Choice(
        "Stacking", "Blends a tree, a forest, boosting and nearest neighbours by their held-out answers."
    ),
}
FIRST_LEVEL = ("tree", "forest", "gradient-boosting", "neighbours")
USUAL = "usual"
_USUAL_DEPTH = {"adaboost": 1, "gradient-boosting": 3}


@dataclass(frozen=True)
class Ensembling:
    model: str = "forest"
    members: int = 100
    max_features: float | str | None = USUAL  # a count, a share, "sqrt", "log2", or None for all
    max_depth: int | str | None = USUAL
    min_split: int = 2
    min_leaf: int = 1
    min_leaf_weight: float = 0.0
    criterion: str | None = None
    learning_rate: float | None = None  # None: 0.1 for gradient boosting and 1 for AdaBoost
    subsample: float = 1.0  # of the rows, for each round of gradient boosting
    patience: int | None = None  # rounds without progress on held-back rows before gradient boosting stops
    validation: float = 0.1  # the share held back for that
    first_level: tuple[str, ...] = FIRST_LEVEL

    def __post_init__(self) -> None:
        require_choice("The model", self.model, MODELS)
        require_whole("The number of trees (n_estimators)", self.members, 1)
        require_number("The learning rate", self.rate, zero=False)
        require_number("The subsample", self.subsample, 1, zero=False)
        require_number("The validation share", self.validation, 0.9, zero=False)
        require_whole("The patience (n_iter_no_change)", 1 if self.patience is None else self.patience, 1)
        if self.criterion == "gain_ratio":
            raise Refusal("The criterion gain_ratio is for single trees. Use gini or entropy.")
        if not self.first_level:
            raise Refusal("The first level of a stack needs at least one learner.")
        for name in self.first_level:
            require_choice("A first-level learner", name, {"tree", "neighbours", *MODELS} - {"stacking"})
        _ = self.growth, self.features_of(1, False)

    @property
    def rate(self) -> float:
        usual = 1.0 if self.model == "adaboost" else 0.1
        return usual if self.learning_rate is None else self.learning_rate

    @property
    def draws_rows(self) -> bool:
        """Whether the result could depend on the order of the rows."""
        return self.model != "gradient-boosting" or self.subsample < 1 or self.patience is not None

    @property
    def growth(self) -> Growth:
        depth = _USUAL_DEPTH.get(self.model) if self.max_depth == USUAL else self.max_depth
        return replace(
            PLAIN_CART,
            criterion=self.criterion,
            min_leaf=self.min_leaf,
            min_leaf_weight=self.min_leaf_weight,
            min_split=self.min_split,
            max_depth=depth,  # type: ignore[arg-type]
        )

    def features_of(self, features: int, regression: bool) -> int:
        """How many of this many columns are searched at a node."""
        wanted = self.max_features
        if wanted == USUAL:
            wanted = "sqrt" if self.model in ("forest", "extra-trees") and not regression else None
        if wanted is None:
            return features
        if isinstance(wanted, str):
            require_choice("max_features", wanted, ("sqrt", "log2"))
            return max(1, int((math.sqrt if wanted == "sqrt" else math.log2)(max(features, 1))))
        if isinstance(wanted, float):
            require_number("max_features, as a share,", wanted, 1, zero=False)
            return max(1, int(wanted * features))
        require_whole("max_features", wanted, 1)
        return min(int(wanted), features)
