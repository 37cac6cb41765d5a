"""Making a Tree of the kernel's records."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from learners.support.arrays import Floats, Ints, Mask
from learners.tree.blocks import by_blocks
from learners.tree.growth import Growth
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import GrowerParams, Output
from learners.tree.orders import with_whole_runs
from learners.tree.preorder import preorder
from learners.tree.problem import Problem
from learners.tree.stopping import corrected_p_values
from learners.tree.thresholds import place_thresholds
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, THRESHOLD, Tally, Tree


class Assembled(NamedTuple):
    """The arrays are by node."""

    tree: Tree
    record: Ints
    gain: Floats
    p_values: Floats


@dataclass(frozen=True)
class Assembler:
    problem: Problem
    growth: Growth
    params: GrowerParams
    mean_weight: float
    training: Ints  # the rows whose values the thresholds are placed among
    random_splits: bool = False

    def __call__(self, grown: Output) -> Assembled:
        problem = self.problem
        nodes = preorder(grown.records[:, buffers.PARENT].copy(), grown.records[:, buffers.BRANCH].copy())
        records = grown.records.take(nodes, axis=0).T
        measures = grown.measures.take(nodes, axis=0).T
        grown = grown._replace(measures=np.empty(0))  # with many classes, it is as large as the tree
        tally = _tally(problem, measures, self.mean_weight)
        tree = _without_thresholds(problem, grown, nodes, records, self.params, tally)
        numeric = np.flatnonzero(tree.test == THRESHOLD)
        if self.random_splits:
            tree.threshold[numeric] = measures[buffers.NODE_THRESHOLD][numeric]
        else:
            columns = tree.feature[numeric]
            low, high = problem.values[columns, records[[buffers.ROW_BELOW, buffers.ROW_ABOVE]][:, numeric]]
            tree.threshold[numeric] = place_thresholds(
                problem, columns, low, high, self.growth, self.training
            )
            tree = with_whole_runs(tree, problem.schema)
        p_values = np.zeros(len(tree))
        if self.params.keep_evidence and len(splits := np.flatnonzero(~tree.is_leaf)):
            by_column = corrected_p_values(grown.evidence[nodes[splits]], self.growth.correction)
            p_values[splits] = by_column[np.arange(len(splits)), records[buffers.FEATURE][splits]]
        tree = replace(tree, fractional=self.growth.missing == "fractional")
        return Assembled(tree, nodes, measures[buffers.NODE_GAIN].copy(), p_values)


def _without_thresholds(
    problem: Problem, grown: Output, nodes: Ints, records: Ints, params: GrowerParams, tally: Tally
) -> Tree:
    places = np.empty_like(nodes)
    places[nodes] = np.arange(len(nodes))
    position = records[buffers.FEATURE].copy()  # -1 at a leaf, which picks the value appended here
    each_level = params.many_way & (params.directions == 0)
    kinds = np.where(params.categorical, np.where(each_level, EACH_LEVEL, GROUPS), THRESHOLD)
    level_node = np.repeat(places, grown.records[:, buffers.LEVELS]) if len(grown.groups) else places[:0]
    by_node = np.argsort(level_node, kind="stable")
    return Tree(
        target=problem.target,
        tally=tally,
        parent=np.append(-1, places[records[buffers.PARENT][1:]]),
        test=np.append(kinds, NO_TEST)[position],
        feature=np.append(params.columns, -1)[position],
        threshold=np.full(len(nodes), np.nan),
        gap_branch=records[buffers.GAP_BRANCH].copy(),
        distinct=records[buffers.DISTINCT].copy(),
        stop=records[buffers.STOP].copy(),
        level_node=level_node[by_node],
        level_code=grown.groups[by_node, 0].astype(np.float64),
        level_branch=grown.groups[by_node, 1],
    )


def _tally(problem: Problem, measures: Floats, mean_weight: float) -> Tally:
    """The kernel's sums, back in plain row weights."""
    rows = measures[buffers.NODE_ROWS].copy()
    weight = measures[buffers.NODE_WEIGHT] * mean_weight
    if problem.target.regression:
        squares = measures[buffers.NODE_SQUARES] * mean_weight
        return Tally(rows, weight, np.zeros((len(rows), 0)), measures[buffers.SUMS].copy(), squares)
    counts = np.zeros((len(rows), len(problem.target.classes)))
    counts[:, problem.target.learnable] = measures[buffers.SUMS :].T
    scale = mean_weight / problem.target.split_weights
    if (scale != 1).any():
        counts *= scale
        np.rint(counts, out=counts, where=by_blocks(_nearly_whole, counts))
        weight = counts.sum(axis=1)
    return Tally(rows, weight, counts, np.zeros(len(rows)), np.zeros(len(rows)))


def _nearly_whole(counts: Floats) -> Mask:
    return np.abs(counts - counts.round()) <= 1e-9 * counts
