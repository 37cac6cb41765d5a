"""A chosen tree with all that is needed to apply it, and no data rows."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learners.data.formulas.deriving import compiled, formulas_behind, named_categories
from learners.data.formulas.formula import Formula
from learners.data.options import ReadOptions
from learners.data.schema import Schema
from learners.support.arrays import Ints
from learners.support.errors import Refusal
from learners.support.lazy import cached_property
from learners.support.paths import Fingerprint
from learners.tree.tree import Tree, leaf_numbers


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree  # compact: it has no cuts
    schema: Schema
    options: ReadOptions = field(default_factory=ReadOptions)  # for reading files to score
    sources: tuple[Fingerprint, ...] = ()  # of the files that the tree came from
    event: int | None = None  # the position of the class of interest
    names: Mapping[int, str] = field(default_factory=dict)  # by node, for the leaves that have one
    where: str = ""  # the condition on the rows that the tree was built for
    count_column: str | None = None  # of the cases that each line stands for

    @cached_property
    def tested(self) -> list[int]:
        """The schema's columns that the tree tests, in order."""
        return np.unique(self.tree.feature[~self.tree.is_leaf]).tolist()

    @cached_property
    def formulas(self) -> dict[int, Formula]:
        """By column and in order, the derived columns that the tree needs."""
        return formulas_behind(self.schema, self.tested)

    @cached_property
    def needed(self) -> list[int]:
        """The tested columns, and all that they are worked out from."""
        return sorted({*self.tested, *(at for formula in self.formulas.values() for at in formula.columns)})

    @cached_property
    def inputs(self) -> list[int]:
        """The columns that a raw table must have."""
        return [at for at in self.needed if at not in self.formulas]

    @cached_property
    def filter(self) -> Formula | None:
        return compiled(self.where, self.schema, condition=True) if self.where else None

    @property
    def provisos(self) -> list[str]:
        """Sentences on the rows that the tree was built for, and on its derived columns."""
        derived = (self.schema[at] for at in self.formulas)
        lines = [f"The tree was built for the rows where {self.where}."] if self.where else []
        lines += [f"“{column.name}” is derived: {column.formula}." for column in derived]
        return [
            " ".join("".join(mark if mark.isprintable() else " " for mark in line).split()) for line in lines
        ]

    def require_steps(self, format_name: str, operations: Collection[str], in_words: str) -> None:
        """Refuse a format that cannot work out a derived column that the tree needs."""
        for at, formula in self.formulas.items():
            is_null = any(step.operation == "constant" and math.isnan(step.value) for step in formula.steps)
            if (is_null and "if" not in operations) or any(
                step.operation not in operations for step in formula.steps
            ):
                raise Refusal(
                    f"The {format_name} export cannot work out the derived column “{self.schema[at].name}”, "
                    f"as it has only {in_words}. Export SQL, Python or JSON, or leave the column out."
                )

    @cached_property
    def target_column(self) -> int | None:
        names = [column.name for column in self.schema]
        return names.index(self.tree.target.name) if self.tree.target.name in names else None

    @cached_property
    def leaf_number(self) -> Ints:
        """For each node, its place among the leaves from left to right, from 1. It is 0 for a split."""
        return leaf_numbers(self.tree.is_leaf)

    @property
    def event_label(self) -> str | None:
        return None if self.event is None else self.tree.target.classes[self.event]

    @cached_property
    def names_by_number(self) -> dict[int, str]:
        """The names of the leaves that have one, by leaf number and in its order."""
        return {int(self.leaf_number[node]): self.names[node] for node in sorted(self.names)}

    @cached_property
    def narrowed(self) -> "Model":
        """The same model over only the columns that it needs."""
        from learners.data.columns.recoding import options_for  # loads Arrow

        feature = np.where(self.tree.is_leaf, -1, np.searchsorted(self.needed, self.tree.feature))
        schema = tuple(self.schema[index] for index in self.needed)
        options = options_for(self.schema, self.options)
        return replace(self, tree=replace(self.tree, feature=feature), schema=schema, options=options)

    def without_sealed_classes(self) -> "Model":
        tree, target, column = self.tree, self.tree.target, self.target_column
        if not target.sealed or column is None:
            return self
        kept = target.learnable
        classes = tuple(target.classes[label] for label in kept)
        weights = None if target.class_weights is None else target.class_weights[kept]
        costs = None if target.costs is None else target.costs[np.ix_(kept, kept)]
        tree = replace(
            tree,
            target=replace(target, classes=classes, class_weights=weights, costs=costs, sealed=()),
            tally=replace(tree.tally, counts=tree.tally.counts[:, kept]),
            overrides={node: int(kept.searchsorted(label)) for node, label in tree.overrides.items()},
        )
        schema = list(self.schema)
        named = named_categories(self.schema, self.where).get(target.name, set())
        schema[column] = replace(
            schema[column],
            levels=tuple(level for level in schema[column].levels if level in {*classes, *named}),
            spellings=tuple(pair for pair in schema[column].spellings if pair[1] in classes),
        )
        event = None if self.event_label not in classes else classes.index(self.event_label)
        return replace(self, tree=tree, schema=tuple(schema), event=event)

    def answer(self, node: int) -> str | float:
        """The class or number that a node predicts."""
        target = self.tree.target
        predicted = self.tree.prediction[node]
        return float(predicted) if target.regression else target.classes[int(predicted)]

    def probability(self, node: int) -> float:
        """The event's share of a node's training rows or, where there is no event, the predicted class's."""
        label = int(self.tree.prediction[node]) if self.event is None else self.event
        return float(self.tree.outputs[node, label])
