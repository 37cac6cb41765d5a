"""The buffers that the binned kernels write their trees to, and the packed trees that come out."""

from itertools import pairwise

import numpy as np

from learners.support.arrays import Floats
from learners.tree.kernels import bin_search as fields
from learners.tree.kernels import buffers
from learners.tree.kernels.bin_search import Records, Search
from learners.tree.packing import Packed, narrowest
from learners.tree.problem import Target
from learners.tree.tree import BY_LEVEL, GROUPS, NO_TEST, THRESHOLD

_SHAPE = {
    "parent": fields.PARENT,
    "feature": fields.FEATURE,
    "gap_branch": fields.GAP_BRANCH,
    "distinct": fields.DISTINCT,
}
_SUMS = {"rows": fields.ROWS, "weight": fields.WEIGHT, "mean": fields.MEAN, "squares": fields.SQUARE_SUM}


def search_buffers(bins: int, classes: int, n_log_n: Floats | None = None) -> Search:
    return Search(
        tallies=np.zeros(bins, np.int64),
        cells=np.zeros(bins * classes, np.int64),
        keys=np.empty(bins),
        sides=np.zeros(bins, np.uint8),
        sums=np.zeros((buffers.SUM_ROWS, classes + 1)),
        n_log_n=np.zeros(1) if n_log_n is None else n_log_n,
    )


def empty_records(nodes: int, levels: int, classes: int) -> Records:
    return Records(
        shape=np.empty((len(_SHAPE), nodes), np.int32),
        sums=np.empty((len(_SUMS) + 1, nodes)),
        counts=np.empty((nodes, classes), np.float32),
        levels=np.empty((len(BY_LEVEL), levels + 1), np.int32),
        used=np.zeros(3, np.int64),
    )


def with_room(records: Records, more_nodes: int, more_levels: int) -> Records:
    """These records or, if they could not take that many more, a larger copy."""
    nodes, levels, _ = records.used.tolist()
    wanted = nodes + more_nodes, levels + more_levels + 1
    room = len(records.counts), records.levels.shape[1]
    if wanted[0] <= room[0] and wanted[1] <= room[1]:
        return records
    sizes = (own if need <= own else max(need, 2 * own) for need, own in zip(wanted, room, strict=True))
    larger = empty_records(*sizes, records.counts.shape[1])  # type: ignore[call-arg]
    larger.shape[:, :nodes] = records.shape[:, :nodes]
    larger.sums[:, :nodes] = records.sums[:, :nodes]
    larger.counts[:nodes] = records.counts[:nodes]
    larger.levels[:, :levels] = records.levels[:, :levels]
    larger.used[:] = records.used
    return larger


def take_trees(records: Records, target: Target, weight_unit: float = 1.0) -> list[Packed]:
    """The recorded trees, which share their arrays. The records are then empty again."""
    nodes, levels, _ = records.used.tolist()
    records.used[:] = 0
    threshold = records.sums[fields.THRESHOLD, :nodes].copy()
    counts = records.counts[:nodes]
    if target.sealed:
        counts = np.zeros((nodes, len(target.classes)), np.float32)
        counts[:, target.learnable] = records.counts[:nodes]
    by_node: dict[str, np.ndarray] = {name: records.shape[field, :nodes] for name, field in _SHAPE.items()}
    by_node |= {name: records.sums[field, :nodes] for name, field in _SUMS.items()} | {"counts": counts}
    if weight_unit != 1:
        by_node |= {name: by_node[name] * np.float64(weight_unit) for name in ("weight", "counts", "squares")}
    by_node = {name: _own(narrowest(array)) for name, array in by_node.items()}
    is_leaf = by_node["feature"] < 0
    test = np.where(
        is_leaf, np.int8(NO_TEST), np.where(np.isnan(threshold), np.int8(GROUPS), np.int8(THRESHOLD))
    )
    by_node |= {"threshold": threshold, "test": test, "stop": is_leaf * np.int8(buffers.NO_USEFUL_SPLIT)}
    owners, codes, _ = entries = records.levels[:, :levels]
    entries = entries.take(np.argsort(owners.astype(np.int64) << 32 | codes, kind="stable"), axis=1)
    by_level = {name: _own(narrowest(row)) for name, row in zip(BY_LEVEL, entries, strict=True)}

    starts = np.append(np.flatnonzero(by_node["parent"] < 0), nodes)
    level_starts = np.searchsorted(owners, starts)
    by_level["level_node"] = narrowest(owners - np.repeat(starts[:-1], np.diff(level_starts)))
    spans = zip(pairwise(starts.tolist()), pairwise(level_starts.tolist()), strict=True)
    return [
        {name: array[start:end] for name, array in by_node.items()}
        | {name: array[first:last] for name, array in by_level.items()}
        for (start, end), (first, last) in spans
    ]


def _own(array: np.ndarray) -> np.ndarray:
    """Not a view of the records, which are used again."""
    return array if array.base is None else array.copy()
