"""The Tree arrays, growing them, and sending rows down them."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.tree.costs import class_weight_array, cost_matrix
    from learners.tree.directions import has_order
    from learners.tree.growth import ALGORITHMS, CRITERIA, DIRECTIONS, FOR_NUMBERS, Growth
    from learners.tree.problem import Problem
    from learners.tree.ranking import Ranked
    from learners.tree.splits import Split
    from learners.tree.tree import STOP_REASONS
else:
    __getattr__, __all__ = lazy_imports(__name__)
