"""Turning numbers into bins."""

import numpy as np

from learners.support.arrays import Floats, Ints
from learners.support.compiled import kernel
from learners.tree.kernels.intrinsics import lowest_bit
from learners.tree.kernels.routing import Cells

BYTE_BINS = 256  # the last that a column uses is for gaps


@kernel
def bin_numbers(cells: Cells, column: int, rows: Ints, edges: Floats, gap_bin: int, bins: np.ndarray) -> None:
    """A value's bin is the number of edges below it. `edges` must be `padded`.

    The search has no branches, and several rows take each step together so that their loads overlap.
    """
    flat, start, step = cells.flat, column * cells.column_step, cells.row_step
    last = len(rows) - 1
    for place in range(0, len(rows), 4):
        at_1, at_2, at_3 = min(place + 1, last), min(place + 2, last), min(place + 3, last)
        value_0 = flat[np.uint64(start + rows[np.uint64(place)] * step)]
        value_1 = flat[np.uint64(start + rows[np.uint64(at_1)] * step)]
        value_2 = flat[np.uint64(start + rows[np.uint64(at_2)] * step)]
        value_3 = flat[np.uint64(start + rows[np.uint64(at_3)] * step)]
        bin_0 = bin_1 = bin_2 = bin_3 = 0
        for bit in range(lowest_bit(len(edges)) - 1, -1, -1):
            below = (1 << bit) - 1
            bin_0 += int(edges[np.uint64(bin_0 + below)] < value_0) << bit
            bin_1 += int(edges[np.uint64(bin_1 + below)] < value_1) << bit
            bin_2 += int(edges[np.uint64(bin_2 + below)] < value_2) << bit
            bin_3 += int(edges[np.uint64(bin_3 + below)] < value_3) << bit
        bins[np.uint64(place)] = bin_0 + gap_bin * (value_0 != value_0)
        bins[np.uint64(at_1)] = bin_1 + gap_bin * (value_1 != value_1)
        bins[np.uint64(at_2)] = bin_2 + gap_bin * (value_2 != value_2)
        bins[np.uint64(at_3)] = bin_3 + gap_bin * (value_3 != value_3)


def padded(edges: Floats) -> Floats:
    """With infinities, to a length that is a power of two."""
    longer = np.empty(1 << len(edges).bit_length())
    longer[: len(edges)], longer[len(edges) :] = edges, np.inf
    return longer
