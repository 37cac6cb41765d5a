"""Many two-way trees in the form that `kernels/summing.py` sends rows down."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from learners.data.cells import Bytes
from learners.support.arrays import Floats, Ints, Mask
from learners.support.threads import map_threads, thread_count
from learners.tree.kernels.binning import padded
from learners.tree.kernels.routing import BLOCK
from learners.tree.kernels.summing import GAP_WORD, NODE, Coding, Walks, add_outputs
from learners.tree.packing import Packed
from learners.tree.routing import cells_of
from learners.tree.tree import NEARLY

_ROWS_A_BATCH = 8192
_WORDS_A_BATCH = 200_000
_CELLS_A_WALK = 4  # for deciding on threads: a row's way down one tree is worth about this many cells


def end_to_end(trees: Sequence[Packed], name: str) -> np.ndarray:
    """One of the trees' arrays, end to end."""
    return np.concatenate([tree[name] for tree in trees])


def _cuts(columns: Ints, values: Floats) -> tuple[Ints, list[Floats], Ints]:
    """The columns that occur, each one's different values in order, and each given value's place there."""
    different = np.unique(values)
    keys = columns * len(different) + np.searchsorted(different, values)
    pairs = np.unique(keys)
    owners, ranks = np.divmod(pairs, max(len(different), 1))
    used, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    places = (np.arange(len(pairs)) - np.repeat(firsts, counts))[np.searchsorted(pairs, keys)]
    return used, np.split(different[ranks], firsts[1:])[: len(used)], places


def _tests(
    trees: Sequence[Packed], roots: Ints, splits: Ints, to_second: Mask
) -> tuple[Coding, Ints, Ints, Bytes]:
    """The coding, each split's word and offset, and the sides. `to_second` marks a heavier second branch."""
    columns = end_to_end(trees, "feature")[splits].astype(np.int64)
    thresholds, gaps = (end_to_end(trees, name)[splits] for name in ("threshold", "gap_branch"))
    gaps_second = np.where(gaps < 0, to_second, gaps == 1)
    offsets = np.empty(len(splits), np.int64)

    # All thresholds share two runs of sides, which step from 0 to 1 and end with the side for gaps.
    numeric = ~np.isnan(thresholds)
    ordered, edges, ranks = _cuts(columns[numeric], thresholds[numeric].astype(np.float64))
    most = max(map(len, edges), default=0) + 1
    sides = [np.repeat(np.array([0, 1, 0, 0, 1, 1], np.uint8), most)]
    offsets[numeric] = most - 1 - ranks + 3 * most * gaps_second[numeric]
    gap_words = [2 * most] * len(ordered)

    # A test of categories has a run of its own. Each that is named has a word, between words for the others.
    owners = end_to_end(trees, "level_node") + np.repeat(roots, [len(tree["level_node"]) for tree in trees])
    split_at = np.zeros(splits.max(initial=0) + 1, np.int64)
    split_at[splits] = np.arange(len(splits))
    owners = split_at[owners]
    named, codes, places = _cuts(columns[owners], end_to_end(trees, "level_code").astype(np.float64))
    lengths = np.array([2 * len(own) + 2 for own in codes], np.int64)
    runs = lengths[np.searchsorted(named, columns[~numeric])]
    ends = np.cumsum(runs)
    offsets[~numeric] = 6 * most + ends - runs
    own_sides = np.repeat(to_second[~numeric].astype(np.uint8), runs)
    own_sides[ends - 1] = gaps_second[~numeric]
    own_sides[offsets[owners] - 6 * most + 2 * places + 1] = end_to_end(trees, "level_branch")
    edges += [(own[:, None] + (-0.25, 0.25)).ravel() for own in codes]
    gap_words += (lengths - 1).tolist()

    used = np.concatenate((ordered, named))
    word_of = np.zeros(used.max(initial=0) + 1, np.int64)
    word_of[used] = np.arange(len(used))
    edges = [padded(own) for own in edges]
    bounds = np.cumsum([0, *map(len, edges)])
    facts = np.stack((used, bounds[:-1], bounds[1:], np.array(gap_words, np.int64)), axis=1)
    coding = Coding(facts, np.concatenate([np.empty(0), *edges]))
    return coding, word_of[columns], offsets, np.concatenate((*sides, own_sides))


@dataclass(frozen=True, eq=False)
class Summing:
    coding: Coding
    walks: Walks

    @classmethod
    def of(cls, trees: Sequence[Packed], leaves: Ints, columns: Ints, amounts: Floats) -> "Summing":
        """Each of the leaves adds its amount to its column. They are numbered through all the trees."""
        sizes = np.array([len(tree["parent"]) for tree in trees])
        roots = np.cumsum(sizes) - sizes
        parent = end_to_end(trees, "parent") + np.repeat(roots, sizes)
        is_second = parent + 1 != np.arange(len(parent))
        seconds = np.flatnonzero(is_second)
        second_of = np.empty(len(parent), np.int64)
        second_of[parent[seconds]] = seconds
        splits = np.flatnonzero(end_to_end(trees, "feature") >= 0)
        seconds = second_of[splits]
        weight = end_to_end(trees, "weight")
        coding, words, offsets, sides = _tests(
            trees, roots, splits, weight[splits + 1] < weight[seconds] * NEARLY
        )

        place = np.empty(len(parent), np.int64)  # siblings lie side by side, after all the roots
        firsts = len(trees) + 2 * np.arange(len(splits))
        place[roots], place[splits + 1], place[seconds] = np.arange(len(trees)), firsts, firsts + 1
        nodes = np.zeros(len(parent), NODE)
        nodes["first_child"] = np.arange(len(parent))
        nodes["word"] = len(coding.facts)  # a further word, which is always 0
        own = place[splits]
        nodes["offset"][own], nodes["word"][own], nodes["first_child"][own] = offsets, words, firsts

        own = place[leaves]
        starts = np.cumsum(np.bincount(own + 1, minlength=len(parent) + 1))
        order = np.argsort(own, kind="stable")
        outputs = starts.astype(np.uint32), columns[order].astype(np.uint32), amounts[order]
        return cls(coding, Walks(len(trees), nodes, sides, *outputs))

    def add(self, values: Floats, rows: Ints, totals: Floats, n_jobs: int | None) -> None:
        """A few thousand rows go through every tree before the next few do, so that they stay in cache."""
        cells, width = cells_of(values), len(self.coding.facts) + 1
        threads = thread_count(n_jobs, _CELLS_A_WALK * len(rows) * self.walks.trees)
        batch = max(min(_ROWS_A_BATCH, _WORDS_A_BATCH // width), BLOCK)
        batches = threads * -(-len(rows) // (batch * threads))
        kind = np.uint16 if self.coding.facts[:, GAP_WORD].max(initial=0) < 2**16 else np.uint32

        def add_up(span: tuple[int, int]) -> None:
            own, active = slice(*span), np.empty((3, BLOCK), np.uint32)
            words = np.zeros((len(rows[own]), width), kind)
            add_outputs(cells, rows[own], self.coding, self.walks, words, active, totals[own])

        map_threads(
            add_up, pairwise(np.linspace(0, len(rows), batches + 1).astype(np.int64).tolist()), threads
        )
