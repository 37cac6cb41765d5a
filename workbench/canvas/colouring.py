"""What the cards' colour stands for."""

import math
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtGui import QColor

from learners.analysis import node_errors, rate_range
from learners.pruning import CRITERIA
from learners.study import TreeState
from learners.support import Choice, Floats, Ints, figure, rate
from workbench.canvas.cards import Cards
from workbench.controls import theme
from workbench.state.models import Models

COLOURINGS = {
    "class": Choice("Rate", "The event's rate, the mean of a number, or the class that is predicted."),
    "error": Choice("Error", "The deeper the colour, the more often the node is wrong as a leaf."),
    "benefit": Choice(
        "Benefit of cutting", "The deeper the colour, the more a cut there lowers the chosen cost."
    ),
    "stability": Choice("Stability", "The deeper the colour, the more folds split on the same column there."),
}
_SHADES = 32
_OVERALL_STRENGTH = 0.35  # at least, so that the rates below a rare event's own can be told apart
_LEAST_POWER = 0.3
_ROUND_TOPS = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10)


@dataclass(frozen=True, eq=False)
class Colouring:
    """Each node's colour, and what its legend says: either a scale, or the names of classes."""

    shade: Ints  # by node, a position among the colours
    fills: list[QColor]  # behind text
    inks: list[QColor]  # for a tree seen from far away
    title: str
    low: str = ""
    high: str = ""
    scale: list[QColor] = field(default_factory=list)  # at even steps from low to high
    classes: list[tuple[str, QColor]] = field(default_factory=list)


def _scaled(
    colours: theme.Colours, position: Floats, title: str, low: str, high: str, power: float = 1
) -> Colouring:
    """`position` is by node, from 0 at `low` to 1 at `high`."""

    def shades(places: Floats) -> Ints:
        return np.round(np.clip(places, 0, 1) ** power * (_SHADES - 1)).astype(np.int64)

    is_dark = QColor(colours.card).lightness() < 128
    weakest, strongest = ("#2c2d33", "#a35316") if is_dark else ("#fffaf3", "#f59a50")
    steps = np.linspace(0, 1, _SHADES)
    fills = [theme.blend(weakest, strongest, step) for step in steps.tolist()]
    inks = [theme.blend(colours.border, colours.worse, step) for step in steps.tolist()]
    return Colouring(shades(position), fills, inks, title, low, high, [fills[at] for at in shades(steps)])


def _rounded_up(share: float) -> float:
    """So that most cuts leave the scale as it is."""
    unit = 10.0 ** math.floor(math.log10(share))
    return next(top * unit for top in _ROUND_TOPS if top * unit >= share * (1 - 1e-9))


def _by_class(state: TreeState, cards: Cards, colours: theme.Colours) -> Colouring:
    tree, target = state.tree, state.target
    inks = [theme.class_colour(position) for position in range(len(target.classes))]
    shade = tree.prediction.astype(np.int64)
    predicted = np.bincount(shade[state.pruned.leaf_nodes], minlength=len(inks)) > 0
    order = np.lexsort((-tree.tally.counts[0], ~predicted))
    named = [(state.phrases.classes[at], inks[at]) for at in order.tolist() if at not in target.sealed]
    fills = [theme.blend(colours.card, ink, 0.2) for ink in inks]
    return Colouring(shade, fills, inks, cards.subject, classes=named)


def by_rate(state: TreeState, cards: Cards, colours: theme.Colours) -> Colouring:
    if cards.shows_mix:
        return _by_class(state, cards, colours)
    rates = cards.rates.training
    low, high = rate_range(state, rates)
    if state.target.regression:
        return _scaled(colours, (rates - low) / (high - low or 1), cards.subject, figure(low), figure(high))
    top = _rounded_up(high or 1)
    overall = rates[0] / top
    power = math.log(_OVERALL_STRENGTH, overall) if 0 < overall < _OVERALL_STRENGTH else 1
    beyond = " or more" if rates[state.pruned.leaf_nodes].max() > top * (1 + 1e-9) else ""
    highest = f"{100 * top:.3g}%{beyond}"
    return _scaled(colours, rates / top, cards.subject, "0%", highest, max(power, _LEAST_POWER))


def colouring_for(name: str, models: Models, cards: Cards) -> Colouring:
    state, colours = models.study.state, theme.colours
    if name == "error":
        errors, rows = node_errors(state)
        worst = max(2 * errors[0], 1e-300)
        return _scaled(
            colours, errors / worst, f"Error on {rows} rows", "0", rate(worst, state.target.measure)
        )
    if name == "benefit":
        benefits = np.maximum(models.editor.pricing.benefits(state.pruned), 0)
        title = f"Gain from a cut, by {CRITERIA[models.study.pruning.criterion].label}"
        return _scaled(colours, benefits / (benefits.max() or 1), title, "none", "most", power=0.5)
    if name == "stability" and (found := models.results.stability):
        title = "Folds that split on the same column"
        return _scaled(colours, found.agreeing / found.folds, title, "0", str(found.folds))
    return by_rate(state, cards, colours)
