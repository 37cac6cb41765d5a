"""A tree as its smallest plain arrays: how a forest holds its members, and how a study is saved."""

from collections.abc import Mapping
from dataclasses import fields

import numpy as np

from learners.data.schema import Kind, Schema
from learners.tree.problem import Target
from learners.tree.tree import (
    BY_LEVEL,
    BY_NODE,
    EACH_LEVEL,
    GROUPS,
    NO_TEST,
    RANGES,
    STOP_REASONS,
    THRESHOLD,
    Tally,
    Tree,
)

Packed = Mapping[str, np.ndarray]
_SHAPE = ("parent", *BY_NODE, *BY_LEVEL)
_TALLY = tuple(field.name for field in fields(Tally))
_REAL = ("threshold", "level_code")
ARRAYS = (*_SHAPE, *_TALLY)


def narrowest(array: np.ndarray) -> np.ndarray:
    """The same values in the smallest type that holds them exactly."""
    low = array.min(initial=0)
    high = array.max(initial=0)
    for kind in (np.int8, np.int16, np.int32):
        if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max:
            narrow = array.astype(kind)
            return narrow if (narrow == array).all() else array
    return array


def arrays_of(tree: Tree) -> Packed:
    return {name: getattr(tree if name in _SHAPE else tree.tally, name) for name in ARRAYS}


def pack(tree: Tree) -> Packed:
    return {name: narrowest(array) for name, array in arrays_of(tree).items()}


def unpack(packed: Packed, target: Target, fractional: bool = False) -> Tree:
    tally = Tally(*(packed[name].astype(np.float64) for name in _TALLY))
    shape = {name: packed[name].astype(np.float64 if name in _REAL else np.int64) for name in _SHAPE}
    return Tree(target, tally, **shape, fractional=fractional)  # type: ignore[arg-type]


def is_sound(tree: Tree, schema: Schema) -> bool:
    """Whether a tree from a file is safe for the kernels, which check no bounds."""
    count = len(tree)
    nodes = np.arange(len(tree))
    shapes = {getattr(tree, name).shape for name in BY_NODE} | {
        getattr(tree.tally, name).shape for name in _TALLY if name != "counts"
    }
    if not (
        count > 0
        and shapes == {(count,), tree.parent.shape}
        and tree.tally.counts.shape == (count, len(tree.target.classes))
        and {getattr(tree, name).shape for name in BY_LEVEL} == {(tree.level_node.size,)}
        and tree.parent[0] == -1
        and ((tree.parent >= 0) & (tree.parent < nodes))[1:].all()
        and ((tree.feature >= -1) & (tree.feature < len(schema))).all()
        and ((tree.level_node >= 0) & (tree.level_node < count)).all()
        and (tree.end <= count).all()
        and (tree.end[1:] <= tree.end[tree.parent[1:]]).all()
        and (tree.depth[1:] == tree.depth[tree.parent[1:]] + 1).all()
    ):
        return False
    return bool(
        _tests_are_sound(tree, schema)
        and np.isin(tree.stop[tree.is_leaf], list(STOP_REASONS)).all()
        and (tree.tally.weight > 0).all()
        and all(np.isfinite(getattr(tree.tally, name)).all() for name in _TALLY)
        and all(0 <= node < count for node in tree.overrides)
        and all(label in range(len(tree.target.classes)) for label in tree.overrides.values())
    )


def _tests_are_sound(tree: Tree, schema: Schema) -> bool:
    """Whether each test suits its column and its branches, in a tree whose shape is sound."""
    levels = np.array([*(len(column.levels) for column in schema), 0])[tree.feature]
    categorical = np.array([*(column.kind == Kind.CATEGORICAL for column in schema), False])[tree.feature]
    owner, code, branch = tree.level_node, tree.level_code, tree.level_branch
    entries = np.diff(tree.level_start)
    suits = np.select(
        [tree.is_leaf, categorical, tree.branches == 2],
        [
            (tree.test == NO_TEST) & (tree.branches == 0) & (entries == 0),
            np.isin(tree.test, (GROUPS, EACH_LEVEL)) & (tree.branches >= 2) & (entries > 0),
            (tree.test == THRESHOLD) & (entries == 0),
        ],
        (tree.test == RANGES) & (entries > 0) & np.isin(tree.branches - entries, (1, 2)),
    )
    is_category = (code >= 0) & (code < levels[owner]) & (code == code.round())
    is_threshold = np.isfinite(code) & (branch == np.arange(len(code)) - tree.level_start[owner] + 1)
    return bool(
        suits.all()
        and (np.isnan(tree.threshold) != (tree.test == THRESHOLD)).all()
        and ((tree.gap_branch >= -1) & (tree.gap_branch < tree.branches)).all()
        and np.where(owner[1:] == owner[:-1], code[1:] > code[:-1], owner[1:] > owner[:-1]).all()
        and np.where(categorical[owner], is_category, is_threshold).all()
        and ((branch >= 0) & (branch < tree.branches[owner])).all()
    )
