"""Additive tree ensembles: averaged outputs, weighted votes, or summed boosting scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from learners.pruning.node_statistics import NodeStatistics
from learners.support.arrays import Floats, Ints
from learners.support.lazy import cached_property
from learners.tree.growth import PLAIN_CART
from learners.tree.packing import Packed, unpack
from learners.tree.problem import Target
from learners.tree.routing import route
from learners.tree.summing import Summing, end_to_end
from learners.tree.tree import Tree

AVERAGED = "averaged"
VOTED = "voted"
BOOSTED = "boosted"


class Member(NamedTuple):
    packed: Packed
    weight: float = 1.0
    score: int = 0  # the class whose score a boosted tree adds to


def softmax(scores: Floats) -> Floats:
    shares = np.exp(scores - scores.max(axis=1, keepdims=True))
    return shares / shares.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Committee:
    """A fitted forest or boosted ensemble."""

    kind: str  # AVERAGED, VOTED or BOOSTED
    target: Target
    members: Sequence[Member]
    start: Floats  # the scores before any tree: one for each class, or one for a number
    n_jobs: int | None = None
    leaves = None
    choice = ""

    def tree(self, member: Member) -> Tree:
        plain = Target(self.target.name, () if self.kind == BOOSTED else self.target.classes)
        return unpack(member.packed, self.target if self.kind == AVERAGED else plain)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_of_all"}

    def _outputs(self, members: Sequence[Member]) -> tuple[Ints, Ints, Floats]:
        """Leaves, numbered through all these trees, each with a column and the amount that it adds there."""
        trees = [member.packed for member in members]
        leaves = np.flatnonzero(end_to_end(trees, "feature") < 0)
        owner = np.searchsorted(np.cumsum([len(tree["parent"]) for tree in trees]), leaves, side="right")
        weights = np.array([member.weight for member in members], np.float64)[owner]
        if self.kind == BOOSTED or self.target.regression:
            scores = np.array([member.score for member in members])[owner]
            return leaves, scores, weights * end_to_end(trees, "mean")[leaves]
        counts = end_to_end(trees, "counts").take(leaves, axis=0)
        if self.kind == VOTED:
            return leaves, Target("", self.target.classes).decide(counts), weights
        entries = np.flatnonzero(counts)
        leaf, label = np.divmod(entries, counts.shape[1])
        amounts = counts.ravel()[entries].astype(np.float64)
        return leaves[leaf], label, amounts / np.bincount(leaf, amounts)[leaf]

    @cached_property
    def _of_all(self) -> Summing:
        return Summing.of([member.packed for member in self.members], *self._outputs(self.members))

    def contribution(self, member: Member, values: Floats, rows: Ints) -> Floats:
        tree, (leaves, columns, amounts) = self.tree(member), self._outputs([member])
        at_nodes = np.zeros((len(tree), len(self.start)))
        at_nodes[leaves, columns] = amounts
        return at_nodes.take(route(tree, values, rows, n_jobs=1), axis=0)

    def conclude(self, total: Floats, members: Iterable[Member]) -> tuple[Floats, Floats | Ints]:
        """The outputs and predictions, given the sum of these members' contributions."""
        weight = sum(member.weight for member in members)
        classes = len(self.target.classes)
        if self.kind == VOTED:  # the costs are already in the votes
            return softmax(total * classes / max(classes - 1, 1) ** 2 / weight), total.argmax(axis=1)
        outputs = total / weight if self.kind == AVERAGED else total + self.start
        outputs = softmax(outputs) if self.kind == BOOSTED and classes else outputs
        return outputs, self.target.decide(outputs) if classes else outputs[:, 0]

    def answer(self, values: Floats, rows: Ints) -> tuple[Floats, Floats | Ints]:
        total = np.zeros((len(rows), len(self.start)))
        self._of_all.add(values, rows, total, self.n_jobs)
        return self.conclude(total, self.members)

    @property
    def tested(self) -> list[int]:
        features = {int(column) for member in self.members for column in np.unique(member.packed["feature"])}
        return sorted(features - {-1})

    def importances(self, columns: int) -> Floats:
        """Each column's share of the total decrease in impurity."""
        total = np.zeros(columns)
        for member in self.members:
            tree = self.tree(member)
            gains = NodeStatistics(tree, PLAIN_CART, columns).falls_by_column(columns)
            total += gains if self.kind == BOOSTED else member.weight * gains / (gains.sum() or 1)
        return total / (total.sum() or 1)
