"""A finished tree as something that predicts."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from learners.data.columns.recoding import gap_values
from learners.data.float32 import to_float32
from learners.data.formulas.deriving import fill_in
from learners.data.formulas.formula import raw_part
from learners.data.matching import match_columns
from learners.data.names import distinct_names
from learners.data.schema import Kind, Storage
from learners.export.inputs import widened_columns
from learners.export.model import Model
from learners.scoring.loading import read_model
from learners.support.arrays import Floats, Ints
from learners.support.errors import Refusal
from learners.support.paths import is_study
from learners.tree.routing import outputs_for, predictions, route
from learners.tree.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


class Predictor:
    """A finished tree that predicts for DataFrames.

    Columns are matched by name, and their text is read as the study's table was.

    Parameters
    ----------
    model : Model
        The tree with its schema and reading options, as from `Study.model`.
    n_jobs : int, optional
        The number of threads that route rows.

    Attributes
    ----------
    classes : tuple of str
        The class labels. Empty for a regression tree.
    """

    def __init__(self, model: Model, n_jobs: int | None = None) -> None:
        self.model = model
        self.n_jobs = n_jobs
        self.classes = model.tree.target.classes
        self._tests_plain_numbers = not model.formulas and all(
            column.kind is Kind.NUMERIC
            and column.storage is not Storage.FLOAT32
            and not gap_values(column, model.options)
            for column in (model.schema[index] for index in model.tested)
        )
        self._widened = widened_columns(model)
        self._last_layout: tuple[tuple[str, ...], Tree] | None = None

    def predict(self, frame: pd.DataFrame) -> NDArray[Any]:
        """Predict each row's class label, or its number for a regression tree."""
        tree, values, reached = self._route(frame)
        if not tree.fractional:
            return self._named(tree.prediction)[reached]
        return self._named(predictions(tree, values, reached))

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        """Predict class probabilities, of shape (rows, classes) and in the order of `classes`."""
        if not self.classes:
            raise Refusal(f"“{self.model.tree.target.name}” is a number, so it has no class probabilities.")
        return outputs_for(*self._route(frame))

    def leaves(self, frame: pd.DataFrame) -> Ints:
        """Each row's leaf, from 1, or 0 for a row that is shared among several."""
        return self.model.leaf_number[self._route(frame)[2]]

    def _named(self, predicted: Floats | Ints) -> NDArray[Any]:
        return np.array(self.classes, object)[predicted.astype(np.int64)] if self.classes else predicted

    def _route(self, frame: pd.DataFrame) -> tuple[Tree, Floats, Ints]:
        """A tree, the values that its features index, and the node that each row reaches."""
        if self._tests_plain_numbers and (frame.dtypes == np.float64).all():
            tree = self._tree_over(tuple(map(str, frame.columns)))
            values = frame.to_numpy().T
        else:
            tree = self.model.tree
            values = self._encoded(frame)
        return tree, values, route(tree, values, n_jobs=self.n_jobs)

    def _tree_over(self, labels: tuple[str, ...]) -> Tree:
        """The tree with a frame's own positions for features, so that the frame need not be copied."""
        model = self.model
        last = self._last_layout
        if last is None or last[0] != labels:
            places = match_columns(model.schema, distinct_names(labels)[0], model.tested)
            moved = np.array([*(places.get(index, -1) for index in range(len(model.schema))), -1])
            last = self._last_layout = labels, replace(model.tree, feature=moved[model.tree.feature])
        return last[1]

    def _encoded(self, frame: pd.DataFrame) -> Floats:
        from learners.data.frames import encode_frame, storage_of  # which loads pandas

        model = self.model
        raw = raw_part(model.schema)
        values = encode_frame(raw, frame, model.inputs, model.options)
        if len(raw) < len(model.schema):
            values = np.pad(values, ((0, len(model.schema) - len(raw)), (0, 0)), constant_values=np.nan)
            fill_in(model.formulas, values)
        if self._widened:
            places = match_columns(raw, distinct_names(list(map(str, frame.columns)))[0], model.inputs)
            for index in self._widened:
                if storage_of(frame.iloc[:, places[index]]) is Storage.FLOAT32:
                    values[index] = to_float32(values[index])
        return values


def load_model(path: str | os.PathLike[str]) -> Predictor:
    """Load a tree that was exported as JSON.

    Parameters
    ----------
    path : str or path-like
        The exported file. A saved study is refused: open that with `Study.open`.

    Returns
    -------
    Predictor
    """
    if is_study(path):
        raise Refusal("load_model takes a tree exported as JSON. Open a study with Study.open.")
    return Predictor(read_model(path))
