"""C4.5's estimate of a leaf's errors, and the label code of MDL."""

import math

from learners.support.arrays import Floats
from learners.support.compiled import kernel, subroutine


@subroutine
def _wilson(rows: float, errors: float, z: float) -> float:
    spread = errors - errors * errors / rows + z * z / 4
    return rows * (errors + z * z / 2 + z * math.sqrt(spread if spread > 0 else 0.0)) / (rows + z * z)


@subroutine
def upper_errors(rows: float, errors: float, confidence: float, z: float, plain: bool) -> float:
    """U(n, e). J48 adds half an error, and below one error moves towards the exact bound for none."""
    if plain:
        return _wilson(rows, errors, z)
    whole = errors if errors > 1 else 1.0
    if whole + 0.5 >= rows:
        extra = rows - whole if rows > whole else 0.0
    else:
        extra = _wilson(rows, whole + 0.5, z) - whole
    if errors < 1:
        extra = errors * extra + (1 - errors) * rows * (1 - confidence ** (1 / rows))
    return errors + extra


@kernel
def estimate_errors(
    rows: Floats, errors: Floats, confidence: float, z: float, plain: bool, upper: Floats
) -> None:
    for node in range(len(rows)):
        upper[node] = upper_errors(rows[node], errors[node], confidence, z, plain)


@kernel
def label_bits(counts: Floats, bits: Floats) -> None:
    """The Krichevsky–Trofimov code length of each node's labels."""
    half_classes = counts.shape[1] / 2
    for node in range(len(counts)):
        rows = nats = 0.0
        for label in range(counts.shape[1]):
            if counts[node, label] > 0:
                rows += counts[node, label]
                nats -= math.lgamma(counts[node, label] + 0.5) - math.lgamma(0.5)
        bits[node] = (nats + math.lgamma(rows + half_classes) - math.lgamma(half_classes)) / math.log(2)
