"""Conditions and predictions in words, for rules, cards and labels."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from learners.data.dataset import Dataset
from learners.data.schema import Column, Schema, Storage
from learners.export.branches import Branch, range_label, shorter_side
from learners.export.conditions import Categories, Condition, Interval, branch_conditions
from learners.export.model import Model
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.support.settings import Choice
from learners.support.wording import figure, listed
from learners.tree.problem import Target
from learners.tree.splits import Split

REMEMBERED_CONDITIONS = 1024
_REMEMBERED_SPLITS = 128
_ALPHABETICAL_LEVELS = 3  # a longer list may be shortened, so it starts with the commonest
_SHORTEST_RUN = 3  # of ordered categories, to be named by its ends
_LEAST_DIGITS = 4
_MOST_DIGITS = 14  # two means that agree this far differ only by the rounding of their sums
_SENTENCE_PARTS = re.compile(r"(?i)[,“”]|\b(?:n?or|and|not|neither|none of|missing|new category)\b")


class Premise(NamedTuple):
    """The "if" part of a rule."""

    clauses: list[str]  # one for each column
    proviso: str  # what the clauses leave unsaid about missing values; may be empty

    def __str__(self) -> str:
        return f"{' AND '.join(self.clauses)} {self.proviso}" if self.proviso else " AND ".join(self.clauses)


def one_line(text: str) -> str:
    """Users' text with its line breaks and control characters made visible."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def readable_name(column: Column) -> str:
    """A column as people read it: by its label, if it has one."""
    return one_line(column.label or column.name)


def readable_levels(column: Column, levels: Iterable[str]) -> list[str]:
    """Categories or classes as people read them."""
    labels = dict(column.level_labels)
    return [labels.get(level, level) for level in levels]


def readable_cell(dataset: Dataset, column: int, row: int) -> str:
    return readable_levels(dataset.schema[column], [dataset.cell(column, row)])[0]


def readable_classes(schema: Schema, target: Target) -> list[str]:
    """Each class as people read it, on one line."""
    columns = [column for column in schema if column.name == target.name]
    return list(map(one_line, readable_levels(columns[0], target.classes) if columns else target.classes))


def readable_name_of(schema: Schema, name: str) -> str:
    return next((readable_name(column) for column in schema if column.name == name), one_line(name))


def column_choice(column: Column) -> Choice:
    """For a list of columns to choose from. Behind a label is the real name."""
    return Choice(readable_name(column), column.name if column.label else "")


def level_choices(column: Column, levels: Sequence[str]) -> dict[str, Choice]:
    """For a list of categories or classes to choose from, in the column's order."""
    places, labels = {level: at for at, level in enumerate(column.order)}, dict(column.level_labels)
    return {
        level: Choice(one_line(labels.get(level, level)), level if level in labels else "")
        for level in sorted(levels, key=lambda level: places.get(level, len(places)))
    }


def class_choices(schema: Schema, target: Target) -> dict[str, Choice]:
    return level_choices(next(one for one in schema if one.name == target.name), target.known_classes)


def kind_in_words(column: Column) -> str:
    if column.is_time:
        return "time of day" if column.storage is Storage.TIME else "duration"
    return "ordered" if column.order else str(column.kind)


def readable_target(model: Model) -> str:
    at = model.target_column
    return one_line(model.tree.target.name) if at is None else readable_name(model.schema[at])


def readable_class(model: Model, label: str) -> str:
    at = model.target_column
    return one_line(label if at is None else readable_levels(model.schema[at], [label])[0])


def split_in_words(column: Column, split: Split) -> str:
    """A split's column with any thresholds, such as "income at 80, 120 and 200"."""
    thresholds = listed([column.show(threshold) for threshold in split.finite_thresholds])
    name = column.label or column.name
    return f"{name} at {thresholds}" if thresholds else name


def _told_apart(value: float, among: Floats) -> str:
    """A value with enough digits to differ from its neighbours among these sorted values."""

    def rounded(number: float, digits: int) -> float:
        return float(figure(number, digits).replace(",", ""))

    noise = abs(value) * 10.0**-_MOST_DIGITS
    below = among[: among.searchsorted(value - noise)][-1:]
    above = among[among.searchsorted(value + noise, side="right") :][:1]
    digits = _LEAST_DIGITS
    while any(rounded(other, digits) == rounded(value, digits) for other in (*below, *above)):
        digits += 1
    return figure(value, digits)


class Phrases:
    """The words for one tree's nodes. `leaves` are the nodes at which it ends, if it has cuts."""

    def __init__(self, model: Model, leaves: Ints | None = None) -> None:
        self.tree, self.schema = model.tree, model.schema
        self.model = model
        self._is_leaf = self.tree.is_leaf
        if leaves is not None:
            self._is_leaf = np.zeros(len(self.tree), np.bool_)
            self._is_leaf[leaves] = True
        # Neighbouring leaves share nearly all their conditions.
        self.condition = lru_cache(REMEMBERED_CONDITIONS)(self._condition)
        self._branch_conditions = lru_cache(_REMEMBERED_SPLITS)(partial(branch_conditions, self.tree))

    @cached_property
    def _columns_with_missing_values(self) -> set[int]:
        return set(self.tree.feature[self.tree.gap_branch >= 0].tolist())

    @cached_property
    def _leaf_values(self) -> Floats:
        return np.sort(self.tree.prediction[self._is_leaf]).astype(np.float64)

    @cached_property
    def target(self) -> str:
        return readable_target(self.model)

    @cached_property
    def classes(self) -> list[str]:
        return readable_classes(self.schema, self.tree.target)

    def column(self, node: int) -> str:
        return readable_name(self.schema[self.tree.feature[node]])

    def prediction(self, node: int) -> str:
        """A node's class, or its number with enough digits to differ from every other leaf's."""
        target = self.tree.target
        predicted = self.tree.prediction[node]
        if not target.regression:
            return readable_class(self.model, target.classes[int(predicted)])
        if self._is_leaf[node]:
            return _told_apart(float(predicted), self._leaf_values)
        return figure(float(predicted))

    def branch(self, child: int, whole: bool = False, commonness: Callable[[], Ints] | None = None) -> Branch:
        """The condition on the branch into this node.

        `whole` says that the column holds only whole numbers, and `commonness` gives a count by category.
        """
        tree = self.tree
        parent = int(tree.parent[child])
        condition = self._branch_conditions(parent)[child]
        column = self.schema[condition.column]
        name = readable_name(column)
        missing = bool(tree.gap_branch[parent] == tree.branch[child])
        if isinstance(condition, Interval):
            if condition.low == math.inf:
                return Branch(name)
            values = range_label(column, condition.low, condition.high, whole)
            return Branch(name, values, negated=not values, missing=missing)
        if not len(tree.levels_into(child)):
            return Branch(name)
        codes, negated = shorter_side(tree, child, condition, len(column.levels))
        if commonness and len(codes) > _ALPHABETICAL_LEVELS:
            codes = codes[np.argsort(-commonness()[codes], kind="stable")]
        return Branch(name, "", _level_words(column, codes.tolist()), negated, missing)

    def condition_into(self, child: int, most: int | None = None) -> str:
        """The test that leads to this node, as a clause."""
        return self.condition(self._branch_conditions(int(self.tree.parent[child]))[child], most=most)

    def premise(
        self, conditions: Sequence[Condition], most: int | None = None, say_new: bool = True
    ) -> Premise:
        """A rule's conditions in words. `most` limits the categories that one condition names.

        Without `say_new`, they leave unsaid where a category goes that training never saw.
        """
        # Saying "(or missing)" on every other line would bury the columns for which it was learned.
        learned = self._columns_with_missing_values
        aside = [one for one in conditions if one.missing and one.column not in learned]
        clauses = [
            self.condition(one, most=most, say_missing=one not in aside, say_new=say_new)
            for one in conditions
        ]
        if self.tree.fractional and conditions:
            return Premise(clauses, "(met in part if any of these is missing)")
        names = [_quoted(readable_name(self.schema[one.column])) for one in aside]
        return Premise(clauses or ["any row"], f"({listed(names)} may also be missing)" if names else "")

    def _condition(
        self, condition: Condition, most: int | None = None, say_missing: bool = True, say_new: bool = True
    ) -> str:
        """A condition in words. A missing value meets it only where the words say so."""
        column = self.schema[condition.column]
        name = readable_name(column)
        if isinstance(condition, Interval):
            text = range_in_words(name, column, condition.low, condition.high)
            negative = False
        else:
            text, negative = _categories(name, column, condition, most, say_new)
        if not text:
            return f"{name} is missing" if condition.missing else f"{name} has no possible value"
        if condition.missing:
            return f"{text} (or missing)" if say_missing else text
        # Otherwise a reader could take a missing value to be "not red".
        return f"{text} (and not missing)" if negative and not self.tree.fractional else text


def range_in_words(name: str, column: Column, low: float | None, high: float) -> str:
    """The clause for low < value ≤ high. It is empty if no value lies in the range."""
    upper = "" if high == math.inf else f" ≤ {column.show(high)}"
    if low is None:
        return name + (upper or " is not missing")
    if low >= high:
        return ""
    return f"{column.show(low)} < {name}{upper}" if upper else f"{name} > {column.show(low)}"


def _categories(
    name: str, column: Column, categories: Categories, most: int | None, say_new: bool
) -> tuple[str, bool]:
    """The clause, and whether it names the categories that fail rather than those that pass."""

    words = partial(_level_words, column)
    named = sorted(categories.codes)
    if not categories.excluding:
        return (f"{name} is {listed(words(named), 'or', most)}" if named else ""), False
    if not named:
        return f"{name} is not missing", False

    def others() -> list[str]:
        return words(np.setdiff1d(np.arange(len(column.levels)), named).tolist())

    if len(column.levels) <= 2 * len(named) or (column.order and len(others()) <= len(words(named))):
        passing = others()
        if most is not None and len(passing) > most:
            passing[most:] = [f"{len(passing) - most:,} more"]
        if say_new or not passing:
            passing.append("a new category")
        return f"{name} is {listed(passing, 'or')}", False
    if len(named) == 1:
        return f"{name} is not {words(named)[0]}", True
    if len(named) == 2:
        return f"{name} is neither {' nor '.join(words(named))}", True
    return f"{name} is none of {listed(words(named), 'or', most)}", True


def _level_words(column: Column, codes: Sequence[int]) -> list[str]:
    """Ordered categories come in order, and a run of them is named by its ends."""

    def words(own: Iterable[int]) -> list[str]:
        return [_quoted(level) for level in readable_levels(column, (column.levels[code] for code in own))]

    if not column.order:
        return words(codes)
    wanted, placed, found = set(codes), set(column.order), []
    for (is_wanted, has_place), run in groupby(
        column.codes_in_order, lambda code: (code in wanted, column.levels[code] in placed)
    ):
        names = words(run) if is_wanted else []
        if has_place and len(names) >= _SHORTEST_RUN:
            ends = (names[0], names[-1])
            names = [" to ".join(f"“{end}”" if " " in end and end[0] != "“" else end for end in ends)]
        found += names
    return found


def _quoted(words: str) -> str:
    """The text, quoted only where it could be mistaken for part of the sentence."""
    text = one_line(words)
    unclear = text != text.strip() or _SENTENCE_PARTS.search(text)
    return "“" + text.replace("”", "””") + "”" if unclear else text
