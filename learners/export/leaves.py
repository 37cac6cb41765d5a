"""The leaf table: each leaf's rule and how it did on the training rows."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from learners.export.conditions import leaf_conditions
from learners.export.model import Model
from learners.export.phrases import Phrases
from learners.support.arrays import Floats
from learners.tree.tree import Tree


class LeafRow(NamedTuple):
    number: int  # from 1, left to right
    node: int  # in the model's compact tree
    rule: str
    prediction: str | float
    prediction_text: str  # as rules and cards print it
    rows: float
    support: float  # the leaf's share of the training weight
    accuracy: float | None  # the predicted class's share of the leaf; None for regression
    lift: float | None  # that share, or the mean, over the whole table's; None if that is not positive
    deviation: float | None  # the target's standard deviation; None for classification


def accuracy(tree: Tree, node: int) -> float:
    return float(tree.outputs[node, int(tree.prediction[node])])


def deviation(tree: Tree, node: int) -> float:
    return math.sqrt(tree.tally.squares[node] / tree.tally.weight[node])


def lifts(tree: Tree) -> Floats:
    """Each node's share of its predicted class, or its mean, over the root's. NaN unless that is positive."""
    output = np.zeros(len(tree), np.int64) if tree.target.regression else tree.prediction.astype(np.int64)
    overall = tree.outputs[0, output]
    return tree.outputs[np.arange(len(tree)), output] / np.where(overall > 0, overall, np.nan)


def leaf_table(model: Model, most: int | None = None) -> list[LeafRow]:
    """A row for each leaf. `most` limits the categories that one condition names."""
    tree = model.tree
    phrases = Phrases(model)
    regression = model.tree.target.regression
    lift = lifts(tree).tolist()
    return [
        LeafRow(
            int(model.leaf_number[leaf]),
            leaf,
            str(phrases.premise(conditions, most)),
            model.answer(leaf),
            phrases.prediction(leaf),
            float(tree.tally.rows[leaf]),
            float(tree.tally.weight[leaf] / tree.tally.weight[0]),
            None if regression else accuracy(tree, leaf),
            None if math.isnan(lift[leaf]) else lift[leaf],
            deviation(tree, leaf) if regression else None,
        )
        for leaf, conditions in leaf_conditions(tree)
    ]


def leaves_csv(model: Model) -> bytes:
    from learners.export.spreadsheet import csv_bytes

    quality = "deviation" if model.tree.target.regression else "accuracy"
    fields = ("rule", "prediction", "rows", "support", quality, "lift")
    header = ["leaf", *(name.replace("deviation", "standard deviation") for name in fields)]
    return csv_bytes(header, map(attrgetter("number", *fields), leaf_table(model)))
