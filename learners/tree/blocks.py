"""Working through a tall array a block of rows at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK_CELLS = 250_000


def by_blocks(work: Callable[..., NDArray[Any]], table: NDArray[Any], *others: NDArray[Any]) -> NDArray[Any]:
    """`work(table, *others)`, for work that treats each row by itself.

    With many classes, each temporary of a whole [node, class] array would be as large as the tree.
    """
    if table.size <= _BLOCK_CELLS:
        return work(table.astype(np.float64, copy=False), *others)
    step = _BLOCK_CELLS // table.shape[1] + 1
    blocks = (slice(start, start + step) for start in range(0, len(table), step))
    return np.concatenate(
        [
            work(table[block].astype(np.float64, copy=False), *(other[block] for other in others))
            for block in blocks
        ]
    )
