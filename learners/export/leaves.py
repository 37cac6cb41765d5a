"""The leaf table: each leaf's rule and how it did on the training rows."""

import math
from typing import NamedTuple

import numpy as np

from learners.export.conditions import leaf_conditions
from learners.export.model import Model
from learners.export.phrases import Phrases, one_line, readable_class
from learners.support.arrays import Floats
from learners.tree.tree import Tree


class LeafRow(NamedTuple):
    number: int  # from 1, left to right
    node: int  # in the model's compact tree
    rule: str
    prediction: str | float
    rows: float
    support: float  # the leaf's share of the training weight
    accuracy: float | None  # the predicted class's share of the leaf; None for regression
    lift: float | None  # as `lifts` gives it; None in place of NaN
    deviation: float | None  # the target's standard deviation; None for classification
    rate: float | None  # the event's share of the leaf; None where there is no event
    name: str  # may be empty


def accuracy(tree: Tree, node: int) -> float:
    return float(tree.outputs[node, int(tree.prediction[node])])


def deviation(tree: Tree, node: int) -> float:
    return math.sqrt(tree.tally.squares[node] / tree.tally.weight[node])


def share_in_words(model: Model, node: int) -> str:
    """A node's event rate, such as "3.1% bad", or where there is no event its predicted class's share."""
    if model.event_label is None:
        return f"{model.probability(node):.0%} of this class"
    return f"{model.probability(node):.1%} {readable_class(model, model.event_label)}"


def leaf_title(model: Model, leaf: int, noun: str = "leaf") -> str:
    """A leaf's number with any name, on one line, such as "leaf 3 “Young renters”"."""
    title = f"{noun} {model.leaf_number[leaf]}"
    return f"{title} “{one_line(model.names[leaf])}”" if leaf in model.names else title


def lifts(tree: Tree, event: int | None = None) -> Floats:
    """Each node's event rate, or mean, over the root's. It is NaN unless the root's is positive.

    Where there is no event, each node's predicted class stands in for it.
    """
    if tree.target.regression or event is not None:
        output = np.full(len(tree), event or 0)
    else:
        output = tree.prediction.astype(np.int64)
    overall = tree.outputs[0, output]
    return tree.outputs[np.arange(len(tree)), output] / np.where(overall > 0, overall, np.nan)


def leaf_table(model: Model, most: int | None = None) -> list[LeafRow]:
    """A row for each leaf. `most` limits the categories that one condition names."""
    tree = model.tree
    phrases = Phrases(model)
    regression = model.tree.target.regression
    lift = lifts(tree, model.event).tolist()
    return [
        LeafRow(
            int(model.leaf_number[leaf]),
            leaf,
            str(phrases.premise(conditions, most)),
            model.answer(leaf),
            float(tree.tally.rows[leaf]),
            float(tree.tally.weight[leaf] / tree.tally.weight[0]),
            None if regression else accuracy(tree, leaf),
            None if math.isnan(lift[leaf]) else lift[leaf],
            deviation(tree, leaf) if regression else None,
            None if model.event is None else model.probability(leaf),
            model.names.get(leaf, ""),
        )
        for leaf, conditions in leaf_conditions(tree)
    ]


def leaves_csv(model: Model) -> bytes:
    from learners.export.spreadsheet import csv_bytes

    about = " ".join(model.provisos)

    def cells(row: LeafRow) -> dict[str, object]:
        is_regression = row.accuracy is None
        return {
            "leaf": row.number,
            "rule": row.rule,
            "prediction": row.prediction,
            "rows": row.rows,
            "support": row.support,
            **({"standard deviation": row.deviation} if is_regression else {"accuracy": row.accuracy}),
            "lift": row.lift,
            **({} if row.rate is None else {"event": model.event_label, "event rate": row.rate}),
            "name": row.name,
            **({"about": about} if about else {}),
        }

    records = [cells(row) for row in leaf_table(model)]
    return csv_bytes(list(records[0]), (list(record.values()) for record in records))
