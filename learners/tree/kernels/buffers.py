"""The memory that the growing kernels share.

Each column is sorted once. A node owns one range of *slots*, and the same range of each column's
*entries*. An entry is (rank << 32 | slot), so a node's entries list its rows in that column's order:

    entries[column]   | node A, in order of value | node B ... |
    facts[WEIGHT]     | node A's rows, by slot    | node B ... |

A split renumbers the slots so that each child's are consecutive, which keeps every look-up inside
the node's own range, in cache and clear of other threads. A category's rank is its level.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.support.arrays import Floats, Ints, Mask

SLOT_BITS = 32
SLOT_MASK = (1 << SLOT_BITS) - 1
GAP = (1 << 31) - 1  # the rank of a missing value: after every other
EVERY_BRANCH = -1  # the branch of a row that is shared among all

SQUARES, ENTROPY, MISCLASSIFIED = range(3)  # SQUARES is Gini for classes, squared error for numbers

# Rows of Workspace.facts. SHARE is how much of the row is here; WEIGHT includes it.
ROW, Y, WEIGHT, SHARE = range(4)
FACTS = 4

# Fields of a node that waits to be grown. A node's record starts with the same ones.
# LOW and HIGH hold floats: the bounds that the columns' directions put on the node's rate or mean.
START, END, DEPTH, PARENT, BRANCH, SEED, LOW, HIGH = range(8)
WAITING_FIELDS = 8
FEATURE, BRANCHES, GAP_BRANCH, ROW_BELOW, ROW_ABOVE, LEVELS, DISTINCT, STOP = range(8, 16)
RECORD_FIELDS = 16

# A node's measures. Its class weights, or its mean, follow from SUMS on. Only random splits set a threshold.
NODE_ROWS, NODE_WEIGHT, NODE_SQUARES, NODE_GAIN, NODE_THRESHOLD, SUMS = range(6)

# What the search found in each column. PLACE is the last position below a threshold.
# MERIT is the gain less any charge for fair selection.
# IN_ORDER says that one branch has lower values than the other, which is not so if one has only gaps.
GAIN, MERIT, SPREAD, TRIED, PLACE, GAPS_FIRST, IN_ORDER = range(7)
FINDING_FIELDS = 7
NO_SPLIT = -np.inf

# The evidence for each column's best split, kept only for the χ² rule and for ranking columns.
# The gains and the split's own entropy are per unit of weight; SCORE is the merit.
CHI_SQUARED, FREEDOM, TESTS, INFORMATION, SQUARES_GAIN, SPLIT_ENTROPY, SCORE, PARTS, BELOW, ABOVE = range(10)
EVIDENCE_FIELDS = 10

# Rows of Scratch.sums. Each holds one sum for each class, and then the total weight.
# BOUNDS is the exception: it has the node's low and high bound, and the direction of the column in hand.
NODE, KNOWN, LEFT, RIGHT, SCALE, BOUNDS = range(6)
SUM_ROWS = 6

# Rows of Scratch.levels, for the levels present in one node.
CODE, GROUP, ORDER, CURSOR = range(4)

# Why a leaf was not split. The later reasons are applied after growing.
SPLIT, PURE, TOO_DEEP, TOO_SMALL, NO_USEFUL_SPLIT, TOO_LITTLE_GAIN = range(6)
COLLAPSED, NOT_SIGNIFICANT, NOT_PESSIMISTIC, ENOUGH_LEAVES, CUT, BY_HAND = range(6, 12)

C45_EPSILON = 1e-6


class GrowerParams(NamedTuple):
    """The settings of a Growth and the facts of a Problem, as plain numbers for the kernels."""

    impurity: int
    by_ratio: bool
    many_way: bool
    c45: bool
    fair: bool
    fractional: bool
    regression: bool
    unit_weights: bool
    keep_evidence: bool
    directed: bool  # whether any column of the table has a direction
    event: int  # the class whose rate the directions are about
    width: int  # sums in a node: its classes, or 1 for regression
    classes_present: int
    max_depth: int
    max_features: int  # columns searched at a node, not counting constant ones
    seed: int
    discount: float  # on the merit of a split whose column has a direction
    min_leaf: float
    min_weight: float
    min_split: float
    min_gain: float  # as a sum over rows
    columns: Ints  # where each feature is in the table
    categorical: Mask
    averaged: Mask  # the columns that count towards the average gain
    level_bits: Floats  # a many-level column's further charge under fair selection; 0 for the others
    n_log_n: Floats
    directions: Ints  # by column: 1 for up, -1 for down, or 0
    class_weights: Floats  # as they are in facts[WEIGHT]
    ranks: Ints  # by column, where the ranks of its ordered levels begin further on, or -1


class Workspace(NamedTuple):
    entries: Ints
    facts: Floats
    moment: Floats  # by slot: the weight if of the last class, or weight × distance from the node's mean
    destination: NDArray[np.int32]  # by slot: first its branch, then its new slot
    spare: Ints


class Scratch(NamedTuple):
    """One thread's own buffers."""

    sums: Floats
    findings: Floats
    table: Floats  # by level or branch: the sums, the weight, and then the rows
    keys: Floats
    levels: Ints
    order: Ints  # of the columns


class Output(NamedTuple):
    records: Ints
    measures: Floats
    groups: Ints  # (level, branch) pairs, node after node
    evidence: Floats
