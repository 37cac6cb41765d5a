"""What a node's card says."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from learners.export import one_line
from learners.study import TreeState
from learners.support import COST, ERROR, Ints, amount, cached_property, counted, figure
from learners.tree import STOP_REASONS
from workbench.canvas.colouring import Tint
from workbench.controls import theme

_SHADES = 8
_LEGEND_CLASSES = 14


@dataclass(frozen=True)
class CardText:
    prediction: str
    rows: str
    rate: str
    validation: str
    bar: list[tuple[float, QColor]]  # each part's share of the width
    fill: QColor


def _percent(share: float) -> str:
    """Never rounds a few rows to none, or most rows to all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


class Cards:
    """The wording and colours of one grown tree's cards."""

    def __init__(self, state: TreeState, colours: theme.Colours, tint: Tint | None = None) -> None:
        self.colours, self.tint = colours, tint
        self.remarks = state.remarks
        self.scored, self.tree, self.phrases = state.scored, state.tree, state.phrases

    @cached_property
    def _range(self) -> tuple[float, float]:
        """Of the numeric predictions, leaving aside the extremes of tiny leaves."""
        tally = self.tree.tally
        means = tally.mean[tally.rows >= min(0.01 * tally.rows[0], 20)]
        return float(means.min()), float(means.max())

    @cached_property
    def palette(self) -> list[QColor]:
        """Of the cards' fills."""
        if self.tint is None:
            return self._answer_colours
        return [
            theme.blend(self.colours.border, self.colours.worse, shade / (_SHADES - 1))
            for shade in range(_SHADES)
        ]

    @cached_property
    def shade(self) -> Ints:
        """Each node's fill, as a position in the palette."""
        return (
            self._answer_shade
            if self.tint is None
            else np.round(self.tint.strength * (_SHADES - 1)).astype(np.int64)
        )

    @cached_property
    def _answer_colours(self) -> list[QColor]:
        if self.tree.target.regression:
            low, high = theme.class_colour(0), theme.class_colour(1)
            return [theme.blend(low, high, shade / (_SHADES - 1)) for shade in range(_SHADES)]
        return [theme.class_colour(position) for position in range(len(self.tree.target.classes))]

    @cached_property
    def _answer_shade(self) -> Ints:
        if not self.tree.target.regression:
            return self.tree.prediction.astype(np.int64)
        low, high = self._range
        return np.round(
            np.clip((self.tree.tally.mean - low) / (high - low or 1), 0, 1) * (_SHADES - 1)
        ).astype(np.int64)

    def legend(self) -> list[tuple[str, QColor | None]]:
        weighted = self.scored.problem.row_weights is not None
        return [*self._colours_explained(), *([("figures are weighted", None)] if weighted else [])]

    def _colours_explained(self) -> list[tuple[str, QColor | None]]:
        target = self.tree.target
        if self.tint:
            return [(self.tint.low, self.palette[0]), (self.tint.high, self.palette[-1])]
        if target.regression:
            low, high = self._range
            return [
                (f"low {one_line(target.name)} ({figure(low, 3)})", self.palette[0]),
                (f"high ({figure(high, 3)})", self.palette[-1]),
            ]
        common = np.sort(np.argsort(-self.tree.tally.counts[0], kind="stable")[:_LEGEND_CLASSES])
        common = common[~np.isin(common, target.sealed)]
        rest = len(target.learnable) - len(common)
        entries: list[tuple[str, QColor | None]] = [
            (one_line(target.classes[at]), self.palette[at]) for at in common
        ]
        return [*entries, *([(f"and {rest:,} more", None)] if rest else [])]

    def text(self, node: int) -> CardText:
        tree, colour = self.tree, self._answer_colours[self._answer_shade[node]]
        if tree.target.regression:
            low, high = self._range
            filled = min(max((tree.tally.mean[node] - low) / (high - low or 1), 0.02), 1)
            bar = [(filled, colour), (1 - filled, QColor(self.colours.border))]
            rate = f"spread ± {figure(math.sqrt(tree.tally.squares[node] / tree.tally.weight[node]), 3)}"
        else:
            shares = tree.outputs[node]
            bar = [(float(shares[at]), self._answer_colours[at]) for at in np.flatnonzero(shares)]
            # With two classes every card quotes the same one, the rarer, so that cards can be compared.
            known = tree.target.learnable
            quoted = known[tree.outputs[0, known].argmin()] if len(known) == 2 else int(tree.prediction[node])
            rate = f"{_percent(shares[quoted])} {one_line(tree.target.classes[quoted])}"
        strength = 0.06 + 0.08 * math.log1p(tree.tally.rows[node]) / math.log1p(tree.tally.rows[0])
        fill = theme.blend(self.colours.card, self.palette[self.shade[node]], 0.4 if self.tint else strength)
        rows = tree.tally.rows[node]
        count = counted(round(rows) if rows >= 100 else rows, "row")
        return CardText(
            self.phrases.prediction(node) + " ✎" * (node in tree.overrides),
            count,
            rate,
            self._validation(node),
            bar,
            fill,
        )

    def _validation(self, node: int) -> str:
        held_out, measure = self.scored.validation, self.tree.target.measure
        if held_out is None:
            return ""
        if held_out.node_weight[node] == 0:
            return "no validation rows"
        loss = held_out.node_error[node]
        if measure == ERROR:
            return f"validation {_percent(loss)} wrong"
        return (
            f"validation cost {loss:.2f}" if measure == COST else f"validation ± {figure(math.sqrt(loss), 3)}"
        )

    def details(self, node: int) -> str:
        """Everything that the card has to shorten."""
        tree, text = self.tree, self.text(node)
        lines = [self.phrases.condition_into(node, most=30) if node else "All training rows"]
        lines.append(f"Predicts {text.prediction}, from {text.rows} of training data")
        if not tree.target.regression:
            largest = np.argsort(-tree.tally.counts[node], kind="stable")[:8]
            counts = [(tree.tally.counts[node, at], one_line(tree.target.classes[at])) for at in largest]
            lines.append(", ".join(f"{name}: {amount(count)}" for count, name in counts if count))
        if self.scored.validation and self.scored.validation.tally.rows[node]:
            lines.append(
                f"As a leaf: {text.validation}, of {counted(self.scored.validation.tally.rows[node], 'row')}"
            )
        lines += [text for text in self.remarks.get(node, ()) if text]
        lines += ["Its class was set by hand"] * (node in tree.overrides)
        why = STOP_REASONS.get(int(tree.stop[node]))
        lines.append(
            f"A leaf because {why}" if tree.is_leaf[node] else f"Split on {self.phrases.column(node)}"
        )
        return "\n".join(lines)
