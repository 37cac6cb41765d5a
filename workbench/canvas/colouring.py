"""What the cards' colour stands for."""

from dataclasses import dataclass

import numpy as np

from learners.analysis import node_errors
from learners.pruning import CRITERIA
from learners.support import Choice, Floats, rate
from workbench.state.models import Models

COLOURINGS = {
    "class": Choice("Prediction", "Each card has the colour of what it predicts."),
    "error": Choice("Error", "The deeper the colour, the more often the node is wrong as a leaf."),
    "benefit": Choice(
        "Benefit of cutting", "The deeper the colour, the more a cut there lowers the chosen cost."
    ),
    "stability": Choice("Stability", "The deeper the colour, the more folds split on the same column there."),
}


@dataclass(frozen=True, eq=False)
class Tint:
    strength: Floats  # by node, from 0 to 1
    low: str
    high: str


def tint_for(colouring: str, models: Models) -> Tint | None:
    state, pruning = models.study.state, models.study.pruning
    if colouring == "error":
        errors, rows = node_errors(state)
        worst = max(2 * errors[0], 1e-300)
        return Tint(
            np.minimum(errors / worst, 1),
            "never wrong",
            f"{rate(worst, state.target.measure)} or more on {rows} rows",
        )
    if colouring == "benefit":
        benefits = np.maximum(models.editor.pricing.benefits(state.pruned), 0)
        return Tint(
            np.sqrt(benefits / (benefits.max() or 1)),
            "no gain from a cut",
            f"most gain: {CRITERIA[pruning.criterion].label}",
        )
    if colouring == "stability" and (found := models.results.stability):
        return Tint(
            found.agreeing / found.folds, "in no fold, or a leaf", f"same column in all {found.folds} folds"
        )
    return None
