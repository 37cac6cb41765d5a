"""The settings for pruning."""

from dataclasses import dataclass

from learners.support.settings import Choice, require_choice, require_number

CRITERIA = {
    "pessimistic": Choice("Pessimistic", "The training error plus a charge of Ω errors for each leaf."),
    "c45": Choice("C4.5 estimate", "An upper confidence bound on each leaf's error, summed over the leaves."),
    "mdl": Choice("MDL", "The bits needed to describe the tree, and then the answers given the tree."),
    "reduced-error": Choice("Reduced error", "The error on the validation rows."),
    "cost-complexity": Choice("Cost-complexity", "The training error or impurity plus α for each leaf."),
    "aic": Choice("AIC", "Twice the free parameters, less twice the log-likelihood."),
    "bic": Choice("BIC", "Like AIC, but each parameter costs the logarithm of the number of rows."),
}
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
    "error": Choice("Error", "Ranks the weakest links by the error that they save, as rpart does."),
    "impurity": Choice(
        "Impurity", "Ranks the weakest links by the impurity they save, as scikit-learn does."
    ),
}


@dataclass(frozen=True)
class Pruning:
    criterion: str = "pessimistic"
    omega: float = 0.5
    confidence: float = 0.25
    c45_bound: str = "j48"
    mdl_code: str = "full"
    leaf_bits: float = 5.0
    error_bits: float = 1.0
    alpha_rule: str = "cv"
    alpha: float = 0.01  # per leaf, as a rate; used by the manual rule
    risk: str = "error"

    def __post_init__(self) -> None:
        require_choice("The pruning criterion", self.criterion, CRITERIA)
        require_choice("The C4.5 bound", self.c45_bound, C45_BOUNDS)
        require_choice("The MDL code", self.mdl_code, MDL_CODES)
        require_choice("The α rule", self.alpha_rule, ALPHA_RULES)
        require_choice("The risk", self.risk, RISKS)
        require_number("Ω (omega)", self.omega)
        require_number("CF (confidence)", self.confidence, 0.5, zero=False)
        require_number("The bits per leaf", self.leaf_bits)
        require_number("The bits per error", self.error_bits)
        require_number("α (alpha)", self.alpha)

    @property
    def uses_validation(self) -> bool:
        """Whether the validation rows choose the cuts."""
        by_alpha = self.criterion == "cost-complexity" and self.alpha_rule == "validation"
        return by_alpha or self.criterion == "reduced-error"
