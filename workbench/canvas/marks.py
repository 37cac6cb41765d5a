"""What is picked out on the tree, in the diagram and the outline alike."""

from dataclasses import dataclass, field

import numpy as np

from learners.support import Ints

_FADED, _GLANCED = 0.38, 0.7


def _no_nodes() -> Ints:
    return np.empty(0, np.int64)


def any_between(nodes: Ints, first: int, end: int) -> bool:
    """Whether any of these sorted nodes is in the range."""
    return len(nodes) > 0 and bool(nodes.searchsorted(end) > nodes.searchsorted(first))


def among(nodes: Ints, node: int) -> bool:
    return any_between(nodes, node, node + 1)


@dataclass(frozen=True)
class Marks:
    selected: int | None = None
    faded: range = range(0)  # the nodes that the previewed cut would remove
    glanced: range = range(0)  # those that a cut under the pointer would remove
    suggested: Ints = field(default_factory=_no_nodes)
    found: Ints = field(default_factory=_no_nodes)
    lit: Ints = field(default_factory=_no_nodes)  # a row's path

    def opacity(self, node: int) -> float:
        if len(self.lit):
            return 1 if among(self.lit, node) else _FADED
        return _FADED if node in self.faded else _GLANCED if node in self.glanced else 1
