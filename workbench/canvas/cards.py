"""What a node's card and its line in the outline say."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learners.analysis import branch_into, break_reasons, node_rates
from learners.export import Branch, one_line
from learners.pruning import Remark
from learners.study import TreeState
from learners.support import amount, counted, figure
from learners.tree import STOP_REASONS

ROOT = "All rows"
REMEMBERED_NODES = 4000
_MOST_DECIMALS = 4
_LISTED_CLASSES = 8


@dataclass(frozen=True)
class CardText:
    name: str  # which the analyst gave
    prediction: str  # the class; empty for a number
    rate: str  # on the training rows
    validation: str  # the same figure on the validation rows, a dash with none here, or empty
    rows: float


def percent(share: float, decimals: int = 0) -> str:
    """Never rounds a few rows to none, or most rows to all."""
    least = 10.0 ** -(decimals + 2)
    if 0 < share < least / 2:
        return f"<{least:.{decimals}%}"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.{decimals}%}"


class Cards:
    """The words for one grown tree's nodes."""

    def __init__(self, state: TreeState) -> None:
        self.state = state
        self.tree = state.tree
        self.rates = node_rates(state)
        self.text = lru_cache(REMEMBERED_NODES)(self._text)
        self.branch = lru_cache(REMEMBERED_NODES)(self._branch)

    def suit(self, state: TreeState) -> bool:
        """Whether another state has the same cards. A mean's digits depend on the cuts."""
        own = self.state
        if own.base is not state.base or state.target.regression:
            return own is state
        return (own.remarks, own.overrides, own.event) == (state.remarks, state.overrides, state.event)

    @property
    def shows_mix(self) -> bool:
        return not self.tree.target.regression and self.state.event is None

    @property
    def subject(self) -> str:
        """What the rate is of, such as "churn is Yes"."""
        target, event = self.tree.target, self.state.event
        name = self.state.phrases.target
        if event is None:
            return f"mean {name}" if target.regression else name
        return f"{name} is {self.state.phrases.classes[event]}"

    @property
    def rate_decides(self) -> bool:
        """Whether the rate shows which class a node predicts, unless that is set by hand."""
        target = self.tree.target
        is_plain = target.costs is None and target.class_weights is None
        return target.regression or (is_plain and len(target.learnable) == 2)

    def rate_in_words(self, value: float) -> str:
        if math.isnan(value):
            return "–"
        if self.tree.target.regression:
            return figure(value)
        overall = self.rates.training[0]
        if self.shows_mix or not 0 < overall < 0.1 or not 0 < value < 0.0995:
            return percent(value)
        # A rare event's rates differ in their decimals.
        return percent(value, min(-math.floor(math.log10(max(overall, value))) - 1, _MOST_DECIMALS))

    def _branch(self, node: int) -> Branch:
        return branch_into(self.state, node)

    def _text(self, node: int) -> CardText:
        regression, held_out = self.tree.target.regression, self.rates.validation
        prediction = self.state.phrases.prediction(node)
        rows = float(self.tree.tally.rows[node])
        rate = prediction if regression else self.rate_in_words(self.rates.training[node])
        return CardText(
            name=one_line(self.state.remarks.get(node, Remark()).name),
            prediction="" if regression else prediction,
            rate=rate if rows else f"was {rate}",  # from before a filter or a refresh emptied it
            validation="" if held_out is None else self.rate_in_words(held_out[node]),
            rows=round(rows) if rows >= 100 else rows,
        )

    def cut_leaves(self, node: int) -> str:
        return f"{counted(int(self.tree.is_leaf[node : self.tree.end[node]].sum()), 'leaf')} cut"

    def details(self, node: int, state: TreeState | None = None) -> str:
        """Everything that the card has to shorten or leave out. `state` has the cuts as they now are."""
        tree, text, phrases = self.tree, self.text(node), self.state.phrases
        held_out = self.state.scored.validation
        lines = [phrases.condition_into(node, most=60) if node else "All training rows"]
        lines.append(f"Predicts {phrases.prediction(node)}, from {counted(text.rows, 'training row')}")
        if tree.target.regression:
            spread = math.sqrt(tree.tally.squares[node] / tree.tally.weight[node])
            lines.append(f"Standard deviation {figure(spread, 3)}")
        else:
            largest = np.argsort(-tree.tally.counts[node], kind="stable")[:_LISTED_CLASSES]
            counts = [(tree.tally.counts[node, at], phrases.classes[at]) for at in largest]
            lines.append(", ".join(f"{name}: {amount(count)}" for count, name in counts if count))
        if held_out:
            lines.append(counted(held_out.tally.rows[node], "validation row"))
        lines += filter(None, self.state.remarks.get(node, ()))
        if node in tree.overrides:
            lines.append("Its class was set by hand")
        if tree.is_leaf[node]:
            lines.append(f"A leaf because {STOP_REASONS.get(int(tree.stop[node]))}")
        else:
            lines.append(f"Split on {phrases.column(node)}")
        return "\n".join([*lines, *break_reasons(state or self.state, node)])
