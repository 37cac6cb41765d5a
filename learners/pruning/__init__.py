"""Costs, best cuts, the weakest-link sequence and subtree raising."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.pruning.criteria import BY_NAME
    from learners.pruning.cuts import Pruned, Remark
    from learners.pruning.paths import nodes_passed
    from learners.pruning.sequence import PruningSequence
    from learners.pruning.settings import CRITERIA, NEED_CLASSES, Pruning
else:
    __getattr__, __all__ = lazy_imports(__name__)
