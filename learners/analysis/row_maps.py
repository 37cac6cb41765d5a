"""The rows by themselves: which are unusual, and which are alike."""

from dataclasses import dataclass

import numpy as np

from learners.data.dataset import Dataset
from learners.data.schema import Kind
from learners.ensembles.unsupervised import map_of_rows, unusualness, without_target
from learners.study.problems import build_problem
from learners.study.setup import Setup
from learners.study.state import TreeState
from learners.support.arrays import Floats, Ints, Mask
from learners.support.errors import Refusal
from learners.support.progress import Progress, unwatched
from learners.support.wording import figure
from learners.tree.problem import Problem
from learners.tree.routing import route

_MAPPED_ROWS = 3000
_COLOURED_LEAVES = 11


@dataclass(frozen=True, eq=False)
class UnusualRows:
    """Most unusual first."""

    rows: Ints
    scores: Floats


@dataclass(frozen=True, eq=False)
class RowMap:
    rows: Ints
    points: Floats


def _unlabelled(dataset: Dataset, unused: set[str]) -> Problem:
    features = [
        at
        for at, column in enumerate(dataset.schema)
        if column.kind != Kind.IDENTIFIER and column.name not in unused
    ]
    return without_target(dataset.schema, dataset.values, features)


def unusual_rows(
    dataset: Dataset, setup: Setup, sealed: Ints, has_target: bool = True, progress: Progress = unwatched
) -> UnusualRows:
    """Among the training rows or, where the setup makes no problem, among all. None is `sealed`."""
    try:
        rows = build_problem(dataset, setup)[1].training
    except Refusal:
        rows = np.arange(dataset.rows)
    rows = rows[~np.isin(rows, sealed)]
    problem = _unlabelled(dataset, setup.not_features - (set() if has_target else {setup.target}))
    scores = unusualness(problem, rows, setup.seed, progress) if len(rows) else np.empty(0)
    order = np.argsort(-scores, kind="stable")
    return UnusualRows(rows[order], scores[order])


def row_map(state: TreeState, progress: Progress = unwatched) -> RowMap:
    rows = np.sort(
        np.random.default_rng(state.setup.seed).permutation(state.partition.unsealed)[:_MAPPED_ROWS]
    )
    return RowMap(
        rows,
        map_of_rows(_unlabelled(state.dataset, state.setup.not_features), rows, state.setup.seed, progress),
    )


def map_groups(state: TreeState, found: RowMap, by_leaf: bool, node: int) -> tuple[list[str], Ints, Mask]:
    """The names of the colours, each row's colour, and which rows reach the node."""
    tree, y, leaves = state.tree, state.problem.y[found.rows], state.pruned.leaf_nodes
    reached = route(tree, state.dataset.values, found.rows)
    inside = (reached >= node) & (reached < tree.end[node])
    if by_leaf:
        leaf = np.where(tree.is_leaf[reached], leaves.searchsorted(reached, "right") - 1, len(leaves))
        largest = np.sort(
            np.argsort(-np.bincount(leaf, minlength=len(leaves))[: len(leaves)], kind="stable")[
                :_COLOURED_LEAVES
            ]
        )
        group = np.where(np.isin(leaf, largest), largest.searchsorted(leaf), len(largest))
        return [*(f"leaf {number + 1}" for number in largest), "other leaves"], group, inside
    if not tree.target.regression:
        return state.phrases.classes, y.astype(np.int64), inside
    edges = np.quantile(y, [0.25, 0.5, 0.75])
    return [*(f"up to {figure(edge, 3)}" for edge in edges), "higher"], edges.searchsorted(y), inside
