"""The settings for pruning."""

from dataclasses import dataclass, replace
from typing import Any

from learners.support.errors import Refusal
from learners.support.settings import (
    Choice,
    check_settings,
    setting,
    sorted_by_kind,
)

CRITERIA = {
    "auto": Choice(
        "Recommended", "The smallest tree whose predictions hold up as well as any under cross-validation."
    ),
    "pessimistic": Choice("Pessimistic", "The training error plus a charge of Ω errors for each leaf."),
    "c45": Choice("C4.5 estimate", "An upper confidence bound on each leaf's error, summed over the leaves."),
    "mdl": Choice("MDL", "The bits needed to describe the tree, and then the answers given the tree."),
    "reduced-error": Choice("Reduced error", "The error on the validation rows."),
    "cost-complexity": Choice("Cost-complexity", "The training error or impurity plus α for each leaf."),
    "aic": Choice("AIC", "Twice the free parameters, less twice the log-likelihood."),
    "bic": Choice("BIC", "Like AIC, but each parameter costs the logarithm of the number of rows."),
}
NEED_CLASSES = ("pessimistic", "c45")
C45_BOUNDS = {
    "j48": Choice("As in J48", "The bound of Weka's J48, which has a continuity correction."),
    "wilson": Choice("Textbook", "The plain Wilson bound of the textbooks, which prunes less."),
}
MDL_CODES = {
    "full": Choice("Full code", "Counts the bits for the tree's shape, for its tests and for the answers."),
    "simple": Choice("Simple", "Charges fixed bits for each leaf and for each error."),
}
ALPHA_RULES = {
    "cv": Choice("Lowest CV error", "Takes the α whose tree has the lowest cross-validated error."),
    "one-se": Choice("Within 1 SE", "Takes the smallest tree within one standard error of the lowest."),
    "validation": Choice("Validation", "Takes the α whose tree has the lowest error on the validation rows."),
    "manual": Choice("By hand", "Uses the α that you give."),
}
RISKS = {
    "brier": Choice("Brier score", "Ranks the weakest links by the squared error of their probabilities."),
    "error": Choice("Error", "Ranks the weakest links by the error that they save, as rpart does."),
    "impurity": Choice(
        "Impurity", "Ranks the weakest links by the impurity they save, as scikit-learn does."
    ),
}


@dataclass(frozen=True)
class Pruning:
    """The criterion that suggests cuts, and the parameters of every criterion."""

    # fmt: off
    criterion: str = setting(
        "auto", "The pruning criterion", "Suggest cuts by", "The cost that pruning lowers.", choices=CRITERIA
    )
    omega: float = setting(
        0.5, "Ω (omega)", "Ω per leaf", "Ω: the errors that the pessimistic cost charges for each leaf.",
        step=0.25,
    )
    confidence: float = setting(
        0.25, "CF (confidence)", "CF",
        "CF: the confidence factor of the C4.5 estimate, where lower prunes more.",
        least=0.0001, most=0.5, step=0.05, zero=False,
    )
    c45_bound: str = setting(
        "j48", "The C4.5 bound", "Bound", "Which upper bound the C4.5 estimate uses.", choices=C45_BOUNDS
    )
    raising: bool = setting(
        False, "Subtree raising", "Raise subtrees too",
        "Lets C4.5's pruning replace a split with its busiest branch, as J48 does by default.",
    )
    mdl_code: str = setting("full", "The MDL code", "Code", "How MDL counts its bits.", choices=MDL_CODES)
    leaf_bits: float = setting(
        5.0, "The bits per leaf", "Bits per leaf", "What the simple MDL code charges for each leaf.", step=1.0
    )
    error_bits: float = setting(
        1.0, "The bits per error", "Bits per error", "What the simple MDL code charges for each error.",
        step=1.0,
    )
    alpha_rule: str = setting(
        "cv", "The α rule", "Choose α", "How cost-complexity pruning chooses α.", choices=ALPHA_RULES
    )
    alpha: float = setting(
        0.01, "α (alpha)", "α per leaf",
        "α: the error rate or impurity that cost-complexity pruning charges for each leaf.", step=0.001,
    )
    risk: str | None = setting(
        None, "The risk", "Measure",
        "What cost-complexity, the curve and a number of leaves weigh against size.", choices=RISKS,
        off="the error under cost-complexity, and otherwise the Brier score",
    )
    # fmt: on

    def __post_init__(self) -> None:
        check_settings(self)
        if self.raising and self.criterion != "c45":
            raise Refusal("Subtree raising is part of C4.5's pruning, so it needs the criterion c45.")

    def changed(self, **settings: Any) -> "Pruning":
        """With these fields changed. Giving α chooses it by hand, and raising goes with C4.5's criterion."""
        given = sorted_by_kind(settings, Pruning)[0]
        if "alpha" in given:
            given.setdefault("alpha_rule", "manual")
        if given.get("criterion", "c45") != "c45":
            given.setdefault("raising", False)
        return replace(self, **given)

    def suited_to(self, regression: bool) -> "Pruning":
        """The recommendation stands in for a criterion that counts misclassified rows, if there are none."""
        if regression and self.criterion in NEED_CLASSES:
            return self.changed(criterion="auto")
        return self

    @property
    def sequence_risk(self) -> str:
        """The risk in force. The recommendation is always made on the Brier score."""
        if self.criterion == "auto":
            return "brier"
        return self.risk or ("error" if self.criterion == "cost-complexity" else "brier")

    @property
    def uses_folds(self) -> bool:
        """Whether cross-validation chooses the cuts."""
        by_alpha = self.criterion == "cost-complexity" and self.alpha_rule in ("cv", "one-se")
        return by_alpha or self.criterion == "auto"

    @property
    def uses_validation(self) -> bool:
        """Whether the validation rows choose the cuts."""
        by_alpha = self.criterion == "cost-complexity" and self.alpha_rule == "validation"
        return by_alpha or self.criterion == "reduced-error"

    @property
    def label(self) -> str:
        parameters = {"pessimistic": f", Ω {self.omega:g}", "c45": f", CF {self.confidence:g}"}
        if self.alpha_rule == "manual":
            parameters["cost-complexity"] = f", α {self.alpha:.3g}"
        label = CRITERIA[self.criterion].label + parameters.get(self.criterion, "")
        return f"{label}, raising" if self.raising else label
