"""What to do with a tree, and why, in a sentence."""

from dataclasses import dataclass

from learners.evaluation.pricing import Pricing
from learners.evaluation.rounding import Rounding
from learners.export.phrases import readable_name
from learners.pruning.cuts import Pruned
from learners.pruning.settings import CRITERIA
from learners.study.state import TreeState
from learners.support.arrays import Ints
from learners.support.wording import counted, figure


@dataclass(frozen=True)
class Advice:
    sentence: str
    leaves: int | None = None  # what the suggested cuts would leave, if there are any


def no_better_than_none(pricing: Pricing, pruned: Pruned) -> str | None:
    """Says so if held-out rows find no merit in the tree's probabilities.

    The folds judge a tree of this size, unless its splits were edited. Otherwise the validation rows do.
    """
    scored = pricing.scored
    if pruned.leaves == 1:
        return None
    if pricing.folds and scored.as_grown:
        sequence, scores = pricing.folds.sequence, pricing.folds.advising.error
        own, without = scores[min(sequence.step_near(pruned.leaves), len(scores) - 2)], scores[-1]
        where = "In the folds"
    elif card := scored.validation_brier:
        own, without = card.error(pruned), card.node_loss[0]
        where = "In validation"
    else:
        return None
    answers = "predictions" if scored.tree.target.regression else "probabilities"
    return None if own < without else f"{where}, these {answers} are no better than no tree."


def _reason(pricing: Pricing, pruned: Pruned, leaves: int) -> str:
    """Why the criterion leaves this many leaves."""
    criterion, size = pricing.settings.criterion, counted(leaves, "leaf")
    if criterion != "auto":
        label = f"“{CRITERIA[criterion].label}”"
        return (
            f"{label} is lowest at {size}."
            if leaves < pruned.leaves
            else f"{label} finds nothing more to cut."
        )
    assert pricing.folds is not None
    best = int(pricing.folds.sequence.leaves[pricing.folds.recommended_steps[1]])
    if best == leaves == 1:
        return "No split holds up under cross-validation: a tree is no better than no tree here."
    if leaves < pruned.leaves:
        return f"Cross-validation finds little to gain beyond {size}."
    if pricing.scored.as_grown and leaves < best:
        return f"Every split here holds up, and cross-validation would keep {counted(best, 'leaf')}."
    if pricing.scored.as_grown and leaves == best:
        return "This is the recommended size: cross-validation finds little to gain from more leaves."
    return "No further cut is recommended."


def advice_for(pricing: Pricing, pruned: Pruned, cuts: Ints) -> Advice:
    """`cuts` are those that the pricing suggests."""
    leaves = pruned.leaves - int((pruned.leaves_under(cuts) - 1).sum())
    reason = pricing.chosen.obstacle or _reason(pricing, pruned, leaves)
    warning = (
        None if pricing.settings.criterion == "auto" and leaves == 1 else no_better_than_none(pricing, pruned)
    )
    return Advice(" ".join(filter(None, (warning, reason))), leaves if len(cuts) else None)


def moves_in_words(state: TreeState, rounding: Rounding) -> list[tuple[str, str, str]]:
    """For each threshold that moves: its column, where it was and where it goes."""
    columns = (state.dataset.schema[column] for column, _, _ in rounding.moves)
    return [
        (readable_name(column), column.show(old), column.show(new))
        for column, (_, old, new) in zip(columns, rounding.moves, strict=True)
    ]


def rounding_cost(state: TreeState, rounding: Rounding) -> str:
    if not rounding.moves:
        return "No threshold can be rounder without cross-validation seeing the difference."
    name, before, after = "Brier score", rounding.brier_before, rounding.brier_after
    if state.target.regression:
        name, before, after = "RMSE", before**0.5, after**0.5
    return (
        f"Rounding {counted(len(rounding.moves), 'threshold')} takes the cross-validated {name} "
        f"from {figure(before)} to {figure(after)}."
    )
