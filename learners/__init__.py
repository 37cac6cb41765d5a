"""Everything in Secateur that computes. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import Any

_ENSEMBLES = ("Bagging", "Forest", "ExtraTrees", "GradientBoosting", "Stacking")
_HOMES = {
    "Refusal": "learners.support.errors",
    "read_table": "learners.data.reader",
    "Study": "learners.study.study",
    "load_model": "learners.scoring.predictor",
    "TreeClassifier": "learners.estimators.trees",
    "TreeRegressor": "learners.estimators.trees",
    **{
        kind + task: "learners.estimators.ensembles"
        for kind in _ENSEMBLES
        for task in ("Classifier", "Regressor")
    },
    "AdaBoostClassifier": "learners.estimators.ensembles",
    "IsolationForest": "learners.estimators.unsupervised",
    "RandomTreesEmbedding": "learners.estimators.unsupervised",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'learners' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
