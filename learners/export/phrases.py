"""Conditions and predictions in words, for rules, cards and labels."""

import math
from functools import lru_cache

import numpy as np

from learners.data.schema import Column, Kind
from learners.export.conditions import Categories, Condition, Interval, branch_condition
from learners.export.model import Model
from learners.lazy import cached_property
from learners.tree.tree import THRESHOLD
from learners.wording import figure, listed

FALLBACK_MARK = "*"
REMEMBERED_CONDITIONS = 1024
_LABEL_LEVELS = 3
_LABEL_DIGITS = 7


def one_line(text: str) -> str:
    """Users' text with its line breaks and control characters made visible."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _short(column: Column, value: float) -> str:
    text = column.show(value)
    whole, _, fraction = text.partition(".")
    keep = max(_LABEL_DIGITS - len(whole.lstrip("-0")), 2) + len(fraction) - len(fraction.lstrip("0"))
    if column.kind == Kind.DATE or "e" in text or len(fraction) <= keep + 1:
        return text
    return f"{whole}.{fraction[:keep]}…"


class Phrases:
    def __init__(self, model: Model) -> None:
        self.tree, self.schema = model.tree, model.schema
        # Neighbouring leaves share nearly all their conditions.
        self.condition = lru_cache(REMEMBERED_CONDITIONS)(self._condition)

    @cached_property
    def _columns_with_gaps(self) -> set[int]:
        return set(self.tree.feature[self.tree.gap_branch >= 0].tolist())

    def column(self, node: int) -> str:
        return one_line(self.schema[self.tree.feature[node]].name)

    def prediction(self, node: int) -> str:
        target, predicted = self.tree.target, self.tree.prediction[node]
        return figure(float(predicted)) if target.regression else one_line(target.classes[int(predicted)])

    def branch(self, child: int, brief: bool = False) -> str:
        """The label on the branch into this node. A brief one counts categories instead of naming them."""
        tree, parent = self.tree, int(self.tree.parent[child])
        column = self.schema[tree.feature[parent]]
        takes_gaps = tree.gap_branch[parent] == tree.branch[child]
        if tree.test[parent] == THRESHOLD:
            threshold, first = float(tree.threshold[parent]), child == parent + 1
            if math.isinf(threshold):
                return "not missing" if first else "missing"
            label = f"{'≤' if first else '>'} {_short(column, threshold)}"
        else:
            codes = tree.levels_into(child)
            if not len(codes):
                return "missing"
            label = ", ".join(one_line(column.levels[code]) for code in codes[: _LABEL_LEVELS + 1])
            if len(codes) > (1 if brief else _LABEL_LEVELS):
                label = "all others" if tree.heaviest_child[parent] == child else f"{len(codes):,} categories"
        return label + ((" or ?" if brief else " or missing") if takes_gaps else "")

    def step(self, child: int, most: int | None = None) -> str:
        """The test that leads to this node, as a clause."""
        return self.condition(branch_condition(self.tree, child), most=most)

    def _condition(self, condition: Condition, mark: str = "", most: int | None = None) -> str:
        """`mark` flags the condition that new categories, and gaps unseen in training, count as meeting."""
        name = one_line(self.schema[condition.column].name)
        column = self.schema[condition.column]
        if isinstance(condition, Interval):
            text, fallback = _interval(name, column, condition), False
        else:
            text, fallback = _categories(name, column, condition, most), condition.excluding
        if condition.missing and not text:
            text = f"{name} is missing"
        elif condition.missing and condition.column in self._columns_with_gaps:
            text += " (or missing)"
        elif condition.missing:
            fallback = True
        return (text or f"{name} is a new category") + (mark if fallback else "")


def _interval(name: str, column: Column, interval: Interval) -> str:
    if not interval.admits_values:
        return ""
    high = "" if math.isinf(interval.high) else f" ≤ {column.show(interval.high)}"
    if interval.low is None:
        return name + (high or " is not missing")
    low = column.show(interval.low)
    return f"{low} < {name}{high}" if high else f"{name} > {low}"


def _categories(name: str, column: Column, categories: Categories, most: int | None) -> str:
    named, verb = sorted(categories.codes), "is"
    if categories.excluding:
        if len(column.levels) - len(named) <= max(len(named), _LABEL_LEVELS):
            named = np.setdiff1d(np.arange(len(column.levels)), named).tolist()
        elif not named:
            return f"{name} is not missing"
        else:
            verb = "is not"
    words = [_quoted(column.levels[code]) for code in named]
    return f"{name} {verb} {listed(words, 'or', most)}" if words else ""


def _quoted(level: str) -> str:
    """Quoted only where it could be mistaken for part of the sentence."""
    text = one_line(level)
    unclear = (
        "," in text
        or text.endswith(FALLBACK_MARK)
        or {"or", "and", "not", "missing"} & set(text.lower().split())
    )
    return f"“{text}”" if unclear else text
