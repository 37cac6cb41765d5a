"""A finished tree as something that predicts."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from learners.arrays import Floats, Ints
from learners.data.schema import Kind
from learners.errors import Refusal
from learners.export.inputs import gap_values
from learners.export.model import Model
from learners.scoring.loading import read_model
from learners.tree.routing import outputs_for, route
from learners.tree.tree import Tree

if TYPE_CHECKING:
    import pandas as pd


def predictions(tree: Tree, values: Floats, reached: Ints) -> Floats | Ints:
    """Each row's number or class position, given `route`'s answer. Only a shared row's is a blend."""
    predicted = tree.prediction[reached]
    if tree.fractional:
        shared = np.flatnonzero(~tree.is_leaf[reached])
        predicted[shared] = tree.conclude(outputs_for(tree, values[:, shared], reached[shared]))
    return predicted


class Predictor:
    """Takes DataFrames, whose columns are matched by name and whose text is read as the study's was."""

    def __init__(self, model: Model, n_jobs: int | None = None) -> None:
        self.model, self.n_jobs = model, n_jobs
        self.classes = model.tree.target.classes

    def predict(self, frame: pd.DataFrame) -> NDArray[Any]:
        """Each row's label, or its number."""
        predicted = predictions(self.model.tree, *self._route(frame))
        return (
            np.array(self.classes, object)[predicted.astype(np.int64, copy=False)]
            if self.classes
            else predicted
        )

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        """[row, class], in the order of `classes`."""
        if not self.classes:
            raise Refusal(f"“{self.model.tree.target.name}” is a number, so it has no class probabilities.")
        return outputs_for(self.model.tree, *self._route(frame))

    def leaves(self, frame: pd.DataFrame) -> Ints:
        """Each row's leaf, from 1, or 0 for a row that is shared among several."""
        return self.model.leaf_number[self._route(frame)[1]]

    def _route(self, frame: pd.DataFrame) -> tuple[Floats, Ints]:
        from learners.data.frames import encode_frame

        model = self.model
        values = encode_frame(model.schema, frame, model.tested, model.options)
        for index in model.tested:
            if model.schema[index].kind is not Kind.CATEGORICAL:
                for gap in gap_values(model.schema[index], model.options):
                    values[index, values[index] == gap] = np.nan
        return values, route(model.tree, values, n_jobs=self.n_jobs)


def load_model(path: str | os.PathLike[str]) -> Predictor:
    """From a tree that was exported as JSON."""
    return Predictor(read_model(path))
