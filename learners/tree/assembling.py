"""Making a Tree of the kernel's records."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from learners.support.arrays import Floats, Ints, Mask
from learners.tree.blocks import by_blocks
from learners.tree.growth import Growth
from learners.tree.kernels import buffers
from learners.tree.kernels.buffers import GrowerParams
from learners.tree.orders import with_whole_runs
from learners.tree.preorder import preorder
from learners.tree.problem import Problem
from learners.tree.scheduler import Grown
from learners.tree.stopping import corrected_p_values
from learners.tree.thresholds import place_thresholds
from learners.tree.tree import EACH_LEVEL, GROUPS, NO_TEST, THRESHOLD, Tally, Tree

_NEIGHBOURS = (buffers.ROW_BELOW, buffers.ROW_ABOVE)
_LARGE = 2_000_000  # class counts, from which whole ones are kept as 32-bit integers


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

    def __call__(self, grown: Grown) -> Assembled:
        """It is used up, since it is as large as the tree."""
        records = vars(grown).pop("records")
        nodes = preorder(*(records[:, field].astype(np.int64) for field in (buffers.PARENT, buffers.BRANCH)))
        places = np.empty_like(nodes)
        places[nodes] = np.arange(len(nodes))
        level_node = np.repeat(places, records[:, buffers.LEVELS]) if len(grown.groups) else places[:0]
        records = records.take(nodes, axis=0).T
        shape = _shape(self.params, records, places, level_node, grown.groups)
        numeric = np.flatnonzero(shape["test"] == THRESHOLD)
        if self.random_splits:
            shape["threshold"][numeric] = grown.measures[nodes[numeric], buffers.NODE_THRESHOLD]
        else:
            columns = shape["feature"][numeric]
            low, high = (self.problem.values[columns, records[side][numeric]] for side in _NEIGHBOURS)
            shape["threshold"][numeric] = place_thresholds(
                self.problem, columns, low, high, self.growth, self.training
            )
        p_values = np.zeros(len(nodes))
        if self.params.keep_evidence and len(splits := np.flatnonzero(shape["feature"] >= 0)):
            by_column = corrected_p_values(grown.evidence[nodes[splits]], self.growth.correction)
            p_values[splits] = by_column[np.arange(len(splits)), records[buffers.FEATURE][splits]]
        del records
        gain = grown.measures[nodes, buffers.NODE_GAIN]
        tally = _tally(self.problem, grown, nodes, places, self.mean_weight)
        tree = Tree(self.problem.target, tally, **shape, fractional=self.growth.missing == "fractional")  # type: ignore[arg-type]
        tree = tree if self.random_splits else with_whole_runs(tree, self.problem.schema)
        return Assembled(tree, nodes, gain, p_values)


def _shape(
    params: GrowerParams, records: Ints, places: Ints, level_node: Ints, groups: Ints
) -> dict[str, np.ndarray]:
    """A Tree's arrays, with the thresholds still to be filled in."""
    position = records[buffers.FEATURE]  # -1 at a leaf, which picks the value appended here
    each_level = params.many_way & (params.directions == 0)
    kinds = np.where(params.categorical, np.where(each_level, EACH_LEVEL, GROUPS), THRESHOLD)
    by_node = np.argsort(level_node, kind="stable")
    return {
        "parent": np.append(-1, places[records[buffers.PARENT][1:]]),
        "test": np.append(kinds, NO_TEST)[position],
        "feature": np.append(params.columns, -1)[position],
        "threshold": np.full(len(places), np.nan),
        "gap_branch": records[buffers.GAP_BRANCH].astype(np.int64),
        "distinct": records[buffers.DISTINCT].astype(np.int64),
        "stop": records[buffers.STOP].astype(np.int64),
        "level_node": level_node[by_node],
        "level_code": groups[by_node, 0].astype(np.float64),
        "level_branch": groups[by_node, 1],
    }


def _tally(problem: Problem, grown: Grown, nodes: Ints, places: Ints, mean_weight: float) -> Tally:
    """The kernel's sums, back in plain row weights."""
    target, measures = problem.target, vars(grown).pop("measures")
    rows, weight = measures[nodes, buffers.NODE_ROWS], measures[nodes, buffers.NODE_WEIGHT] * mean_weight
    if target.regression:
        squares = measures[nodes, buffers.NODE_SQUARES] * mean_weight
        return Tally(rows, weight, np.zeros((len(rows), 0)), np.concatenate(grown.sums)[nodes, 0], squares)
    del measures
    scale = mean_weight / target.split_weights
    are_whole = (scale == 1).all() and all(run.dtype.kind == "i" for run in grown.sums)
    is_large = len(rows) * len(scale) > _LARGE
    counts: Floats = np.zeros((len(rows), len(scale)), np.int32 if are_whole and is_large else np.float64)
    end = len(rows)
    while grown.sums:
        run = grown.sums.pop()
        own = places[end - len(run) : end]
        counts[np.ix_(own, target.learnable) if target.sealed else own] = run
        end -= len(run)
    if (scale != 1).any():
        counts *= scale
        np.rint(counts, out=counts, where=by_blocks(_nearly_whole, counts))
        weight = counts.sum(axis=1)
    zeros = np.zeros(len(rows))
    return Tally(rows, weight, counts, zeros, zeros)


def _nearly_whole(counts: Floats) -> Mask:
    return np.abs(counts - counts.round()) <= 1e-9 * counts
