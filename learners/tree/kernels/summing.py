"""Sending rows down many two-way trees, and adding up what their leaves output.

Speed here is a matter of cache. So each value is first turned into a small whole *word*, its bin among the
cuts that the trees make in its column, and a node is three small numbers. Every kind of test is then one
look-up: the row goes to the node `first_child + sides[offset + word]`. A leaf leads to itself.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Bytes, Floats, Ints
from learners.support.compiled import kernel
from learners.tree.kernels.binning import bin_numbers
from learners.tree.kernels.routing import BLOCK, Cells

NODE = np.dtype([("offset", "u4"), ("word", "u4"), ("first_child", "u4")], align=True)
COLUMN, FIRST_EDGE, END_EDGE, GAP_WORD = range(4)
_STEPS = 4  # between one dropping of the rows that have arrived and the next


class Coding(NamedTuple):
    facts: Ints  # [word of a row, fact]
    edges: Floats  # each column's are padded, as `bin_numbers` takes them


class Walks(NamedTuple):
    """The first nodes are the roots."""

    trees: int
    nodes: np.ndarray  # of NODE
    sides: Bytes
    # What each leaf adds to a row's totals, as a sparse matrix.
    starts: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    amounts: Floats


@kernel
def add_outputs(
    cells: Cells, rows: Ints, coding: Coding, walks: Walks, words: np.ndarray, active: NDArray[np.uint32],
    totals: Floats,
) -> None:  # fmt: skip
    """Add to each row's totals the outputs of its leaf in each tree. `words` is a buffer [row, word].

    A block of rows goes down one level at a time, so that the processor can overlap their look-ups.
    """
    for word in range(len(coding.facts)):
        facts = coding.facts[word]
        edges = coding.edges[facts[FIRST_EDGE] : facts[END_EDGE]]
        bin_numbers(cells, facts[COLUMN], rows, edges, facts[GAP_WORD], words[:, word])
    nodes, sides = walks.nodes, walks.sides
    at, places, reached = active[0], active[1], active[2]
    for root in range(walks.trees):
        for start in range(0, len(rows), BLOCK):
            block, own_totals = words[start : start + BLOCK], totals[start : start + BLOCK]
            moving = len(block)
            for place in range(moving):
                at[place], places[place] = root, place
            while moving:
                for _ in range(_STEPS):
                    for index in range(moving):
                        node = nodes[at[index]]
                        side = sides[node["offset"] + block[places[index], node["word"]]]
                        at[index] = node["first_child"] + side
                still = np.uint64(0)
                for index in range(moving):
                    now, own = at[index], places[index]
                    reached[own], at[still], places[still] = now, now, own
                    still += np.uint64(nodes[now]["first_child"] != now)
                moving = np.int64(still)  # type: ignore[assignment]
            for place in range(len(block)):
                leaf = reached[place]
                for entry in range(walks.starts[leaf], walks.starts[leaf + np.uint32(1)]):
                    own_totals[place, walks.columns[entry]] += walks.amounts[entry]
