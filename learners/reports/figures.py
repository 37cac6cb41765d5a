"""A tree's figures in words, beside those of the tree that an edit would leave."""

from dataclasses import dataclass

import numpy as np

from learners.evaluation.metrics import brier_name, is_weighted
from learners.evaluation.pricing import Figures, Preview, Pricing
from learners.evaluation.scorecard import Scorecard
from learners.evaluation.scored_tree import ScoredTree
from learners.export.phrases import readable_classes
from learners.pruning.cuts import Pruned
from learners.pruning.settings import CRITERIA
from learners.support import wording

_SAME = 1e-10
_RARE_SHARE = 0.1


@dataclass(frozen=True)
class Line:
    """One row of the table of now, after and change."""

    key: str
    label: str
    explanation: str
    now: str
    after: str = ""
    change: str = ""
    direction: int = 0  # -1 lower, 1 higher
    improves: bool = False

    @property
    def arrow(self) -> str:
        return {-1: "▼ ", 0: "", 1: "▲ "}[self.direction]


def baseline_error(scored: ScoredTree) -> float:
    """Of always giving the root's answer, on the validation rows if there are any."""
    return float((scored.validation or scored.training).node_loss[0])


def _line(
    key: str,
    label: str,
    explanation: str,
    unit: str,
    decimals: int,
    now: float | None,
    after: float | None,
    better: int = -1,
) -> Line:
    """`unit` is a measure of error, or "plain" for a number with just these decimals."""

    def show(value: float) -> str:
        return f"{value:z,.{decimals}f}" if unit == "plain" else wording.rate(value, unit, decimals)

    if now is None or after is None:
        return Line(key, label, explanation, "–" if now is None else show(now))
    if abs(after - now) <= _SAME * max(abs(now), abs(after)):
        return Line(key, label, explanation, show(now), show(after), "same")
    gap = abs(wording.shown(after, unit) - wording.shown(now, unit))
    if unit in (wording.ERROR, "plain"):
        gap *= 100 if unit == wording.ERROR else 1
        change = f"{gap:,.{decimals}f}" if gap >= 10**-decimals else wording.figure(gap, 1)
    else:
        change = wording.figure(gap, 2)
    suffix = " pt" if unit == wording.ERROR else ""
    direction = 1 if after > now else -1
    return Line(
        key, label, explanation, show(now), show(after), change + suffix, direction, direction == better
    )


def r_squared(card: Scorecard | None, error: float | None) -> float | None:
    """The share of these rows' variance that a tree with this mean squared error explains."""
    if card is None or error is None or not card.tally.squares[0] > 0:
        return None
    return float(1 - error * card.tally.weight[0] / card.tally.squares[0])


def _quality_line(scored: ScoredTree, now: Figures, after: Figures | None) -> Line:
    """The Brier score or, for a number, R². It is on the validation rows if there are any."""
    role = "validation" if scored.validation else "training"
    score, then = (getattr(figures, f"{role}_brier", None) for figures in (now, after))
    if scored.tree.target.regression:
        about = f"The share of the target's variance that the tree explains, on the {role} rows."
        score, then = (r_squared(getattr(scored, role), one) for one in (score, then))
        return _line("quality", f"R², {role}", about, "plain", 3, score, then, better=1)
    about = f"The {brier_name(scored.problem)} on the {role} rows: the squared error of the probabilities."
    return _line("quality", f"Brier, {role}", about, "plain", 4, score, then)


def table_lines(pricing: Pricing, now: Figures, after: Figures | None = None) -> list[Line]:
    scored = pricing.scored
    measure = scored.tree.target.measure
    name = wording.titled(wording.name_shown(measure))
    meaning = {wording.COST: "cost per row", wording.MSE: "root mean squared error"}.get(measure, measure)
    if is_weighted(scored.problem):
        meaning = f"weighted {meaning}"
    no_rows = "" if scored.validation else " None are held out."
    about_training = f"The {meaning} on the rows that the tree was grown on."
    about_validation = f"The {meaning} on the rows held out to guide pruning.{no_rows}"
    lines = [
        _line(key, label, about, unit, decimals, getattr(now, field), getattr(after, field, None))
        for key, field, label, about, unit, decimals in (
            ("leaves", "leaves", "Leaves", "The number of rules in the tree.", "plain", 0),
            ("training", "training_error", f"{name}, training", about_training, measure, 1),
            ("validation", "validation_error", f"{name}, validation", about_validation, measure, 1),
        )
    ]
    if now.auc is not None:
        role = "validation" if scored.validation else "training"
        about = f"The chance that a {role} row with the event is ranked above one without it."
        lines.insert(
            1, _line("auc", f"AUC, {role}", about, "plain", 3, now.auc, getattr(after, "auc", None), 1)
        )
    lines.append(_quality_line(scored, now, after))
    for key, criterion in pricing.criteria.items():
        label, summary = CRITERIA[key]
        label += ", bits" if criterion.unit == "bits" else ""
        explanation = f"{summary} {criterion.obstacle or ''}".strip()
        unit, decimals = {"error": (measure, 2), "loss": ("plain", 4)}.get(criterion.unit, ("plain", 1))
        then = after.costs[key] if after else None
        lines.append(_line(key, label, explanation, unit, decimals, now.costs[key], then))
    return lines


def change_in_words(pricing: Pricing, preview: Preview) -> str:
    scored, settings = pricing.scored, pricing.settings
    lines = table_lines(pricing, preview.now, preview.after)
    shown = [
        line for line in lines if line.key in ("leaves", "validation", settings.criterion) and line.change
    ]
    verb = "Cut here" if preview.after.leaves < preview.now.leaves else "Restore here"
    if is_weighted(scored.problem):
        verb += ", weighted"
    return f"{verb}: " + " · ".join(f"{line.label} {line.arrow}{line.change}" for line in shown)


def rare_class_warning(scored: ScoredTree, pruned: Pruned) -> str | None:
    """Why the tree ignores a rare class, if it does and no weights or costs have been set."""
    tree, target = scored.tree, scored.tree.target
    if target.regression or target.class_weights is not None or target.costs is not None:
        return None
    shares = tree.outputs[0]
    ignored = (shares > 0) & (shares < min(_RARE_SHARE, 0.5 / len(shares)))
    ignored[tree.prediction[pruned.leaf_nodes].astype(np.int64)] = False
    if not ignored.any():
        return None
    rare = int(np.where(ignored, shares, 0).argmax())
    return (
        f"This tree never predicts {readable_classes(scored.problem.schema, target)[rare]!r}. It is only "
        f"{wording.figure(100 * shares[rare], 2)}% of the training rows, so missing it costs little "
        "when every error counts the same."
    )
