"""Additive tree ensembles: averaged outputs, weighted votes, or summed boosting scores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from learners.pruning.node_statistics import NodeStatistics
from learners.support.arrays import Floats, Ints
from learners.support.threads import stream_threads, thread_count
from learners.tree.growth import PLAIN_CART
from learners.tree.packing import Packed, unpack
from learners.tree.problem import Target
from learners.tree.routing import route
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

    def contribution(self, member: Member, values: Floats, rows: Ints) -> Floats:
        tree = self.tree(member)
        if self.kind == AVERAGED:
            at_nodes = tree.outputs
        else:
            at_nodes = np.zeros((len(tree), len(self.start)))
            if self.kind == VOTED:
                at_nodes[np.arange(len(tree)), tree.prediction.astype(np.int64)] = member.weight
            else:
                at_nodes[:, member.score] = member.weight * tree.tally.mean
        return np.take(at_nodes, route(tree, values, rows, n_jobs=1), axis=0)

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
        threads = thread_count(self.n_jobs, 10 * len(rows))
        contribution = partial(self.contribution, values=values, rows=rows)
        for part in stream_threads(contribution, self.members, threads):
            total += part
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
