"""The figures of a tree, and of the tree that a cut would leave."""

from dataclasses import dataclass, replace

import numpy as np

from learners.evaluation.metrics import is_weighted
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.cuts import Pruned
from learners.pruning.settings import CRITERIA, Pruning
from learners.study.state import TreeState
from learners.support import wording

_SAME = 1e-10
_RARE_SHARE = 0.1


@dataclass(frozen=True)
class Figures:
    leaves: int
    nodes: int
    training_error: float
    validation_error: float | None
    costs: dict[str, float | None]  # by criterion; None where it does not apply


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

    @property
    def arrow(self) -> str:
        return {-1: "▼ ", 0: "", 1: "▲ "}[self.direction]


@dataclass(frozen=True)
class Preview:
    node: int
    now: Figures
    after: Figures
    pruned: Pruned  # as it would be


def figures_of(scored: ScoredTree, pruned: Pruned, settings: Pruning) -> Figures:
    criteria = scored.criteria(settings).items()
    return Figures(
        pruned.leaves,
        pruned.leaves + len(pruned.split_nodes),
        scored.training.error(pruned),
        scored.validation.error(pruned) if scored.validation else None,
        {name: None if criterion.obstacle else pruned.total(criterion.costs) for name, criterion in criteria},
    )


def baseline_error(scored: ScoredTree) -> float:
    """Of always giving the root's answer, on the validation rows if there are any."""
    return float((scored.validation or scored.training).node_loss[0])


def _line(
    key: str, label: str, explanation: str, unit: str, decimals: int, now: float | None, after: float | None
) -> Line:
    def show(value: float) -> str:
        return f"{value:,.{decimals}f}" if unit == "plain" else wording.rate(value, unit, decimals)

    if now is None or after is None:
        return Line(key, label, explanation, "–" if now is None else show(now))
    gap = abs(after - now)
    if gap <= _SAME * max(abs(now), abs(after)):
        return Line(key, label, explanation, show(now), show(after), "same")
    if unit in (wording.ERROR, "plain"):
        gap *= 100 if unit == wording.ERROR else 1
        change = f"{gap:,.{decimals}f}" if gap >= 10**-decimals else wording.figure(gap, 1)
    else:
        change = wording.figure(gap, 2)
    suffix = " pt" if unit == wording.ERROR else ""
    return Line(key, label, explanation, show(now), show(after), change + suffix, 1 if after > now else -1)


def priced_like(reference: TreeState, settings: Pruning) -> Pruning:
    """The settings with α fixed at the reference's, since costs at different α do not compare."""
    alpha = reference.scored.criterion("cost-complexity", settings).alpha
    return settings if alpha is None else replace(settings, alpha_rule="manual", alpha=alpha)


def figures_beside(state: TreeState, reference: TreeState, settings: Pruning) -> Figures:
    """Priced with the reference's α and noise, if both predict the same thing."""
    scored, other = state.scored, reference.scored
    same_target = scored.tree.target.regression and np.array_equal(scored.training.y, other.training.y)
    if (
        same_target
        and other.tree.target.regression
        and scored.statistics.variance != other.statistics.variance
    ):
        scored = replace(scored, variance=other.statistics.variance)
    if scored.tree.target.name == other.tree.target.name:
        settings = priced_like(reference, settings)
    return figures_of(scored, state.pruned, settings)


def table_lines(
    scored: ScoredTree, settings: Pruning, now: Figures, after: Figures | None = None
) -> list[Line]:
    measure = scored.tree.target.measure
    meaning = {wording.COST: "cost per row", wording.MSE: "mean squared error"}.get(measure, measure)
    if is_weighted(scored.problem):
        meaning = f"weighted {meaning}"
    no_rows = "" if scored.validation else " None are held out."
    about_training = f"The {meaning} on the rows that the tree was grown on."
    about_validation = f"The {meaning} on the rows held out to guide pruning.{no_rows}"
    lines = [
        _line(key, label, about, unit, decimals, getattr(now, field), getattr(after, field, None))
        for key, field, label, about, unit, decimals in (
            ("leaves", "leaves", "Leaves", "The number of rules in the tree.", "plain", 0),
            ("training", "training_error", f"Training {measure}", about_training, measure, 1),
            ("validation", "validation_error", f"Validation {measure}", about_validation, measure, 1),
        )
    ]
    for name, criterion in scored.criteria(settings).items():
        label, summary = CRITERIA[name]
        label += ", bits" if criterion.unit == "bits" else ""
        explanation = f"{summary} {criterion.obstacle or ''}".strip()
        unit, decimals = (measure, 2) if criterion.unit == "error" else ("plain", 1)
        then = after.costs[name] if after else None
        lines.append(_line(name, label, explanation, unit, decimals, now.costs[name], then))
    return lines


def change_in_words(scored: ScoredTree, settings: Pruning, preview: Preview) -> str:
    lines = table_lines(scored, settings, preview.now, preview.after)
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
        f"This tree never predicts {target.classes[rare]!r}. It is only "
        f"{wording.figure(100 * shares[rare], 2)}% of the training rows, so missing it costs little "
        "when every error counts the same."
    )
