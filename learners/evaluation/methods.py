"""The settings for resampling. Light enough to import while parsing a command line."""

from dataclasses import dataclass

from learners.support.settings import Choice, require_choice, require_number, require_whole

METHODS = {
    "cv": Choice(
        "Cross-validation", "Deals the rows into folds, and tests on each after training on the rest."
    ),
    "holdout": Choice("Holdout", "Trains on part of the rows and tests on the others."),
    "loo": Choice("Leave one out", "Tests on each row, or each group, after training on all the others."),
    "bootstrap": Choice("Bootstrap", "Trains on rows drawn with replacement, and tests on those not drawn."),
    "nested": Choice("Nested", "Inner folds choose the pruning method and its parameter; outer folds score."),
}
_USUAL_BOOTSTRAPS = 50


@dataclass(frozen=True)
class Resampling:
    method: str = "cv"
    folds: int = 10
    repeats: int | None = None  # None: once, or 50 samples for the bootstrap
    share: float = 0.2  # tested by a holdout
    stratified: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("The method", self.method, METHODS)
        require_whole("The number of folds", self.folds, 2)
        require_whole("The number of repeats", 1 if self.repeats is None else self.repeats, 1)
        require_number("The holdout's validation share", self.share, 0.9, zero=False)
        require_whole("The seed", self.seed, 0)

    @property
    def rounds(self) -> int:
        return self.repeats or (_USUAL_BOOTSTRAPS if self.method == "bootstrap" else 1)
