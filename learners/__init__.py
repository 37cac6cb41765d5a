"""Everything in Secateur that computes. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import Any

_HOMES = {
    "Refusal": "learners.errors",
    "read_table": "learners.data.reader",
    "Study": "learners.study.study",
    "TreeClassifier": "learners.estimators.trees",
    "TreeRegressor": "learners.estimators.trees",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'learners' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
