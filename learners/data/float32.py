"""What a 32-bit float means: the shortest decimal that prints it, so 0.3 and not 0.30000001192092896.

That is the number that was stored, and the one that a CSV of the same table holds.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from learners.data.cells import to_numpy
from learners.support.arrays import Floats
from learners.support.threads import map_threads, thread_count

_WORTH_COMPILING = 10_000  # values
_CHUNK = 1 << 18
_OVERFLOW = 2.0**128  # where the next float after the largest would be


def to_float32(values: Any) -> NDArray[np.float32]:
    """The nearest 32-bit floats, which are infinite beyond their range."""
    with np.errstate(over="ignore"):
        return np.asarray(values, np.float32)


def as_decimals(values: Any) -> Floats:
    """What these numbers mean once they are held in 32 bits, in an array of the same shape."""
    narrow = to_float32(values)
    flat = narrow.ravel()
    if flat.size < _WORTH_COMPILING:
        return _through_text(flat).reshape(narrow.shape)

    from learners.data.kernels.decimals import shortest_decimals  # loads numba, which reading does without

    decimals = np.empty(flat.size)

    def convert(start: int) -> None:
        source, target = flat[start : start + _CHUNK], decimals[start : start + _CHUNK]
        shortest_decimals(source, target)
        extreme = np.isnan(target) & ~np.isnan(source)
        target[extreme] = _through_text(source[extreme])

    map_threads(convert, range(0, flat.size, _CHUNK), thread_count(None, flat.size))
    return decimals.reshape(narrow.shape)


def _through_text(narrow: NDArray[np.float32]) -> Floats:
    array = pa.Array.from_buffers(pa.float32(), len(narrow), [None, pa.py_buffer(narrow)])
    return to_numpy(array.cast(pa.string()).cast(pa.float64()), np.float64).copy()


def are_widened(values: Floats) -> bool:
    """Whether these doubles were once 32-bit floats, being all like 0.699999988079071."""
    return bool((to_float32(values) == values).all() and (as_decimals(values) != values).any())


def float32_forms(numbers: Iterable[float]) -> set[float]:
    """What these numbers become in a 32-bit column: their decimals, and their exact values."""
    narrow = to_float32(list(numbers))
    narrow = narrow[np.isfinite(narrow)]
    return {*as_decimals(narrow).tolist(), *narrow.tolist()}


def floats_around(threshold: float) -> tuple[np.float32, np.float32]:
    """The last 32-bit float whose decimal is at most the threshold, and the next one."""
    nearest = np.float32(to_float32(threshold).item())
    with np.errstate(over="ignore"):
        if as_decimals(nearest) <= threshold:
            return nearest, np.nextafter(nearest, np.float32(math.inf))
        return np.nextafter(nearest, np.float32(-math.inf)), nearest


def float32_boundary(threshold: float) -> float:
    """The greatest double that is at most the threshold once it is held in 32 bits.

    A plain comparison with it treats a 32-bit float's decimal and its exact value alike.
    """
    if not math.isfinite(threshold):
        return threshold
    below, above = floats_around(threshold)
    halfway = (max(float(below), -_OVERFLOW) + min(float(above), _OVERFLOW)) / 2
    return halfway if to_float32(halfway) == below else math.nextafter(halfway, -math.inf)
