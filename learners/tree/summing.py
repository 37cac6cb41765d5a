"""Sending rows down many trees at once, and adding up what their leaves output."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.threads import map_threads, thread_count
from learners.tree.kernels.routing import BLOCK, Outputs, Routes, add_outputs
from learners.tree.packing import Packed
from learners.tree.problem import Target
from learners.tree.routing import cells_of, routes_of
from learners.tree.tree import Tally, Tree

_CACHED_CELLS = 60_000
_STEPS_A_ROW = 4  # for deciding on threads: a row's way down one tree is worth about this many cells


def end_to_end(trees: Sequence[Packed], name: str) -> np.ndarray:
    """One of the trees' arrays, end to end."""
    return np.concatenate([tree[name] for tree in trees])


@dataclass(frozen=True, eq=False)
class Summing:
    routes: Routes
    roots: Ints
    outputs: Outputs

    @classmethod
    def of(cls, trees: Sequence[Packed], nodes: Ints, columns: Ints, amounts: Floats) -> "Summing":
        """Each of the nodes adds its amount to its column. They are numbered through all the trees."""
        sizes = np.array([len(tree["parent"]) for tree in trees])
        roots = np.cumsum(sizes) - sizes + 1

        def by_node(name: str, first: float) -> np.ndarray:
            return np.concatenate([[first], *(tree[name] for tree in trees)])

        # All the trees hang from one more node, which no row visits.
        parent = by_node("parent", -1)
        parent[1:] += np.repeat(roots, sizes)
        parent[roots] = 0
        weight = by_node("weight", 1.0)
        level_node = end_to_end(trees, "level_node") + np.repeat(
            roots, [len(tree["level_node"]) for tree in trees]
        )
        forest = Tree(
            Target(""),
            Tally(weight, weight, weight[:, None], weight, weight),
            parent,
            test=by_node("test", 0),
            feature=by_node("feature", -1),
            threshold=by_node("threshold", np.nan),
            gap_branch=by_node("gap_branch", -1),
            distinct=parent,
            stop=parent,
            level_node=level_node,
            level_code=end_to_end(trees, "level_code").astype(np.float64),
            level_branch=end_to_end(trees, "level_branch").astype(np.int64),
        )
        starts = np.cumsum(np.bincount(nodes + 2, minlength=len(parent) + 1))
        return cls(
            routes_of(forest), roots, Outputs(starts, np.ascontiguousarray(columns, np.int64), amounts)
        )

    def add(self, values: Floats, rows: Ints, totals: Floats, n_jobs: int | None) -> None:
        """A few thousand rows go through every tree before the next few do, so that they stay in cache."""
        cells = cells_of(values)
        threads = thread_count(n_jobs, _STEPS_A_ROW * len(rows) * len(self.roots))
        batch = max(_CACHED_CELLS // max(len(values), 1), len(self.routes.nodes) // len(self.roots), BLOCK)
        batches = threads * -(-len(rows) // (batch * threads))
        ends = np.linspace(0, len(rows), batches + 1).astype(np.int64).tolist()

        def add_up(span: tuple[int, int]) -> None:
            own, active = slice(*span), np.empty((4, BLOCK), np.int64)
            add_outputs(cells, rows[own], self.routes, self.roots, self.outputs, active, totals[own])

        map_threads(add_up, pairwise(ends), threads)
