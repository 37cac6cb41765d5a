"""An ensemble's trees as fitted tree estimators."""

from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

from learners.estimators.base import Estimator
from learners.estimators.trees import TreeClassifier, TreeRegressor
from learners.export.model import Model
from learners.pruning.node_statistics import NodeStatistics
from learners.tree.growth import PLAIN_CART
from learners.tree.tree import Tree

# Unpacked trees are large, so they are made only when asked for, and are never pickled with the ensemble.
_MADE: WeakKeyDictionary[Any, list[Any]] = WeakKeyDictionary()


def members_of(ensemble: Estimator, fitted: object, trees: Iterable[Tree]) -> list[Any]:
    """`trees` is read only the first time that this fitted model is given."""
    if fitted not in _MADE:
        _MADE[fitted] = [_member(ensemble, tree) for tree in trees]
    return _MADE[fitted]


def _member(ensemble: Estimator, tree: Tree) -> Any:
    member: Any = TreeRegressor() if tree.target.regression else TreeClassifier()
    shared = ["schema_", "n_features_in_", "feature_names_in_"]
    shared += [] if tree.target.regression else ["classes_", "n_classes_"]
    vars(member).update({name: value for name, value in vars(ensemble).items() if name in shared})
    columns = len(ensemble.schema_)
    member.model_ = Model(tree, ensemble.schema_, event=tree.rarer_class)
    member.feature_importances_ = NodeStatistics(tree, PLAIN_CART, columns).importances(columns)
    return member
