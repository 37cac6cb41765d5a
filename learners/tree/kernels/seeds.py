"""Random choices while growing. Each node's come from its own seed, so threads change nothing."""

import numpy as np

from learners.support.arrays import Ints
from learners.support.compiled import subroutine


@subroutine
def mixed(seed: int, salt: int) -> int:
    """A well-stirred 62-bit number, by SplitMix64's steps."""
    bits = np.uint64(seed) + np.uint64(salt + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(2))  # type: ignore[return-value]


@subroutine
def draw_column(order: Ints, turn: int, seed: int) -> int:
    """The next column of a shuffle that is made only as far as it is needed."""
    for column in range(len(order) if turn == 0 else 0):
        order[column] = column
    other = turn + mixed(seed, -2 - turn) % (len(order) - turn)
    order[turn], order[other] = order[other], order[turn]
    return order[turn]
