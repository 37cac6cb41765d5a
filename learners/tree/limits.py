"""How large a tree may grow.

Two things grow faster than the table: each node counts every class, and a row with a missing value may be
shared among many leaves. The limits keep a study with its folds under about 2 GB. For a larger table they
rise in proportion to its rows.
"""

import math

import numpy as np

from learners.support.errors import Refusal
from learners.support.notes import Option
from learners.tree.kernels.buffers import END, FEATURE, START

MOST_CLASS_COUNTS = 20_000_000  # nodes × classes
CLASS_COUNTS_PER_ROW = 64  # a tree has under two nodes a row, so 32 classes always fit
MOST_ROW_PARTS = 10_000_000  # over all leaves
PARTS_PER_ROW = 16
MOST_SPLIT_CELLS = 50_000_000  # the workspace for the branches of one split
_SPLIT_SLOTS_PER_ROW = 4
_CELLS_BESIDE_COLUMNS = 7  # in each slot of a workspace

_BEST_BRANCH = ("Send missing values down the best branch with ", Option("missing", "learned"))


class TreeTooLarge(Refusal):
    """Growing was given up, because the tree would take too much memory."""


class SizeLimit:
    """Adds up a tree's size while it grows, and refuses as soon as that is too large."""

    def __init__(self, rows: int, columns: int, classes: int, fractional: bool) -> None:
        self._rows = rows
        self._classes = classes
        self._fractional = fractional
        self._most_nodes = max(MOST_CLASS_COUNTS, CLASS_COUNTS_PER_ROW * rows) // classes
        self._most_parts = max(MOST_ROW_PARTS, PARTS_PER_ROW * rows)
        self._most_slots = max(
            MOST_SPLIT_CELLS // (columns + _CELLS_BESIDE_COLUMNS), _SPLIT_SLOTS_PER_ROW * rows
        )
        self._nodes = 0
        self._parts = 0

    def add(self, records: np.ndarray) -> None:
        self._nodes += len(records)
        if self._fractional:
            self._parts += int(np.sum(records[:, END] - records[:, START], where=records[:, FEATURE] < 0))
        self.require_nodes(self._nodes)
        if self._parts > self._most_parts:
            raise TreeTooLarge(
                f"Sharing rows with missing values among all branches would cut {self._rows:,} rows into "
                f"more than {self._most_parts:,} parts, which would take too much memory. ",
                *_BEST_BRANCH,
                ", or grow a smaller tree: limit its depth, or raise the minimum rows in a leaf.",
            )

    def require_nodes(self, nodes: int) -> None:
        if nodes > self._most_nodes:
            min_leaf = math.ceil(2 * self._rows / self._most_nodes)
            raise TreeTooLarge(
                f"Each node counts all {self._classes:,} classes, so a tree of more than "
                f"{self._most_nodes:,} nodes would take too much memory. Make the leaves larger with ",
                Option("min_leaf", min_leaf),
                ", limit the depth, or merge rare classes.",
            )

    def require_slots(self, slots: int) -> None:
        """Check the room that the branches of one split need for their copies of shared rows."""
        if slots > self._most_slots:
            raise TreeTooLarge(
                "Sharing rows with missing values among this many branches would take too much memory. ",
                *_BEST_BRANCH,
                ", or leave out the columns that have the most categories.",
            )
