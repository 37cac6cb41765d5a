"""The condition on one branch in a few words, for a picture of the tree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.data.schema import Column
from learners.export.conditions import Categories, branch_conditions
from learners.support.arrays import Ints, Mask
from learners.support.wording import listed
from learners.tree.tree import Tree

_LARGEST_WHOLE = 1e15  # beyond this, a float cannot hold the next whole number


@dataclass(frozen=True)
class Branch:
    """A branch's condition.

    Attributes
    ----------
    column : str
        The name of the tested column.
    values : str
        A range such as "≤ 6" or "7 to 24". It is empty for categories.
    categories : sequence of str
        The categories that take the branch or, if `negated`, those that do not.
    missing : bool
        Whether the split sends missing values here.
    """

    column: str
    values: str = ""
    categories: Sequence[str] = ()
    negated: bool = False
    missing: bool = False

    def _words(self, most: int | None, complement: str, joint: str) -> str:
        if self.values:
            return f"{self.values} or missing" if self.missing else self.values
        if not self.categories:
            return "not missing" if self.negated else "missing"
        names = list(self.categories)
        words = f"{complement} {listed(names, joint, most)}" if self.negated else listed(names, "or", most)
        return f"{words} (or missing)" if self.missing else words

    def label(self, most: int | None = None) -> str:
        """Without the column's name. `most` limits the categories that are named."""
        return self._words(most, "all but", "and")

    def clause(self, most: int | None = None) -> str:
        """With the column's name."""
        verb = "" if self.values.startswith(("≤", "≥", ">")) else "is "
        complement = "not" if len(self.categories) == 1 else "none of"
        return f"{self.column} {verb}{self._words(most, complement, 'or')}"


def range_label(column: Column, low: float | None, high: float, whole: bool) -> str:
    """The words for low < value ≤ high. For a column of `whole` numbers, they name the first and last."""
    limits = [limit for limit in (low, high) if limit is not None and limit != math.inf]
    if whole and not column.is_time and limits and max(map(abs, limits)) < _LARGEST_WHOLE:
        if low is None:
            return f"≤ {math.floor(high)}"
        first = math.floor(low) + 1
        if high == math.inf:
            return f"≥ {first}"
        last = math.floor(high)
        if first <= last:
            return f"{first} to {last}" if first < last else str(first)
    above = [] if low is None else [f"> {column.show(low)}"]
    below = [] if high == math.inf else [f"≤ {column.show(high)}"]
    return ", ".join(above + below)


def _passing(categories: Categories, levels: int) -> Mask:
    named = np.zeros(levels, np.bool_)
    named[list(categories.codes)] = True
    return ~named if categories.excluding else named


def shorter_side(tree: Tree, child: int, categories: Categories, levels: int) -> tuple[Ints, bool]:
    """The codes that take this branch or, if they are fewer, those that do not; and whether they do not.

    A category that an earlier split has sent elsewhere is on neither side.
    """
    path = tree.path(child)
    arriving = np.ones(levels, np.bool_)
    for step in np.flatnonzero(tree.feature[path[:-2]] == categories.column).tolist():
        earlier = branch_conditions(tree, int(path[step]))[int(path[step + 1])]
        assert isinstance(earlier, Categories)
        arriving &= _passing(earlier, levels)
    passing = _passing(categories, levels)
    taking = np.flatnonzero(arriving & passing)
    others = np.flatnonzero(arriving & ~passing)
    return (others, True) if len(others) < len(taking) else (taking, False)
