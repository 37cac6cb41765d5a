"""Finding the rows that are copies of each other, so that none is tested on its own twin.

Identical rows are not always copies: three yes/no columns allow only eight kinds of row. So the number of
rows that recur is set against the number that chance would give, which is estimated in two ways.

- As if the columns were independent, from how often two different rows share each column's value.
- From near misses, which allows for related columns. Where rows agree in every column by chance, other
  rows agree in all but one. Copies leave no such trace.

A table in which every count is a multiple of one number has been repeated whole, however few its columns.

Rows are compared by a 64-bit key that is a sum over their cells, so leaving a column out is a subtraction.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from learners.data.schema import Kind
from learners.support.arrays import Floats, Ints, Mask
from learners.tree.problem import Problem

Keys = NDArray[np.uint64]

_MIXERS = (np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9))
_MARGIN = 3  # a table that has every possible row has twice the recurring rows that the estimates give
_COMMON = 20  # a row that recurs this many times more than is usual is a common case, such as all zeros
_SAMPLE_ROWS = 5000
_FEWEST_REPEATED = 20  # kinds of row, whose counts would not all share a factor by chance


def cell_keys(cells: Floats, column: int) -> Keys:
    """A scrambled number for each cell, which differs from column to column."""
    cells = cells + 0.0  # which makes a copy, with one kind of zero
    cells[np.isnan(cells)] = np.nan
    keys = cells.view(np.uint64)
    keys += np.uint64(column + 1)
    for mixer in _MIXERS:
        keys ^= keys >> np.uint64(32)
        keys *= mixer
    return keys


def row_keys(columns: Iterable[Floats], rows: int) -> Keys:
    keys = np.zeros(rows, np.uint64)
    for place, cells in enumerate(columns):
        keys += cell_keys(cells, place)
    return keys


def _recurring(keys: Keys) -> Mask:
    ordered = np.sort(keys)
    twins = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(twins):
        return np.zeros(len(keys), np.bool_)
    return twins[np.minimum(twins.searchsorted(keys), len(twins) - 1)] == keys


def _recurring_rows(columns: Sequence[Floats], rows: Ints) -> tuple[Ints, Keys]:
    """The rows that have a twin, and their keys. Most tables are cleared by their first column or two."""
    keys = np.zeros(len(rows), np.uint64)
    for place, cells in enumerate(columns):
        keys += cell_keys(cells[rows], place)
        most_differ = _recurring(keys[:_SAMPLE_ROWS]).mean() < _SAMPLE_ROWS / len(rows) / 2
        if most_differ or place == len(columns) - 1:
            recurring = _recurring(keys)
            rows, keys = rows[recurring], keys[recurring]
        if not len(rows):
            break
    return rows, keys


def _pairs_alike(values: np.ndarray) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(np.float64)
    return float(counts @ (counts - 1) / 2)


def _chance_of_agreeing(cells: Floats, kind: Kind) -> float:
    """That two different rows share this column's value. It is at least one in the values that it allows."""
    observed = _pairs_alike(cells) / max(math.comb(len(cells), 2), 1)
    if kind is Kind.IDENTIFIER:
        return observed
    values = np.unique(cells[np.isfinite(cells)])
    if kind is Kind.CATEGORICAL or len(values) < 2:
        return max(observed, 1 / max(len(values), 1))
    with np.errstate(over="ignore"):
        return max(observed, float(1 / (1 + np.ptp(values / 2) / np.diff(values).min() * 2)))


def beyond_chance(observed: float, expected: float, margin: float = _MARGIN) -> bool:
    return observed > margin * expected + 3 * math.sqrt(expected)


def _are_copies(columns: Sequence[Floats], kinds: Sequence[Kind], rows: Ints, sizes: Ints) -> bool:
    """Whether more rows recur than chance explains. The last column is the target.

    `rows` has one row of each kind, and `sizes` the count of each kind that recurs.
    """
    sample = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    chances = [_chance_of_agreeing(cells[sample], kind) for cells, kind in zip(columns, kinds, strict=True)]
    # The more often each row recurs, the likelier it is that the table just has few kinds of row.
    margin = max(_MARGIN, 1 + (sizes - 1).sum() / len(rows))
    if not beyond_chance(len(sizes), len(rows) ** 2 / 2 * math.prod(chances[:-1]), margin):
        return False
    keys = row_keys((cells[rows] for cells in columns), len(rows))
    for place, (cells, chance) in enumerate(zip(columns, chances, strict=True)):
        # A nearly constant column has too few near misses to go by, unless it is a rare target.
        odds = chance / max(1 - chance, 1e-9 if place == len(columns) - 1 else chance, 1e-9)
        near_misses = _pairs_alike(keys - cell_keys(cells[rows], place))
        if not beyond_chance(len(sizes), near_misses * odds):
            return False
    return True


def _names_rows(cells: Floats, kind: Kind) -> bool:
    """An identifier, or whole numbers or labels that never repeat, such as a row number that was added."""

    def never_repeat(some: Floats) -> bool:
        return bool((some == np.floor(some)).all()) and len(np.unique(some)) == len(some)

    return kind is Kind.IDENTIFIER or (never_repeat(cells[:_SAMPLE_ROWS]) and never_repeat(cells))


class _Copying(NamedTuple):
    columns: list[int]  # in which the copies are alike
    times: int | None = None  # how often the whole table was repeated, where rows are also alike by chance


def _copying(problem: Problem, rows: Ints, candidates: Sequence[int]) -> _Copying | None:
    """How these rows have been copied, if they have. Copies may have been given new identifiers."""
    others = [at for at in candidates if problem.schema[at].name != problem.target.name]
    span = slice(rows[0], rows[-1] + 1)
    described = [at for at in others if not _names_rows(problem.values[at, span], problem.schema[at].kind)]
    target_kind = Kind.NUMERIC if problem.target.regression else Kind.CATEGORICAL
    for chosen in filter(None, (described, others) if described != others else (others,)):
        columns = [*(problem.values[at] for at in chosen), problem.y]
        twins, keys = _recurring_rows(columns, rows)
        if not len(twins):
            return None
        _, first, sizes = np.unique(keys, return_index=True, return_counts=True)
        different = rows[~np.isin(rows, np.delete(twins, first))]
        kinds = [*(problem.schema[at].kind for at in chosen), target_kind]
        if _are_copies(columns, kinds, different, sizes):
            return _Copying(chosen)
        # Equal counts are those of a designed experiment.
        times = int(np.gcd.reduce(sizes))
        if len(sizes) == len(different) >= _FEWEST_REPEATED and 1 < times < sizes.max():
            return _Copying(chosen, times)
    return None


def find_copies(problem: Problem, rows: Ints) -> Ints | None:
    """For each row of the table, the first of these rows that it is a copy of, or itself. None if none is.

    Every column counts, used or not, so that leaving one out does not change the rows that are held out.
    """
    copying = _copying(problem, rows, range(len(problem.schema))) if len(rows) else None
    if copying is None:
        return None
    columns = [problem.values[at, rows] for at in copying.columns]
    copies = np.arange(len(problem.y))
    if copying.times:
        in_order = rows[np.argsort(row_keys([*columns, problem.y[rows]], len(rows)), kind="stable")]
        copies[in_order] = in_order[:: copying.times].repeat(copying.times)
        return copies
    # Rows with other answers join the set, or the tree would learn the opposite of each held-out row.
    keys = row_keys(columns, len(rows))
    _, first, member, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    y = np.zeros(len(first)) if problem.target.regression else problem.y[rows[first]]
    label = np.unique(y, return_inverse=True)[1]
    usual = np.bincount(label, sizes) / np.bincount(label)
    is_copied = (sizes <= _COMMON * usual[label])[member]
    copies[rows[is_copied]] = rows[first][member[is_copied]]
    return copies if (copies[rows] != rows).any() else None


def copies_among(problem: Problem, rows: Ints, earlier: Ints) -> Mask:
    """Which of a separate file's rows are copies of the earlier rows. Columns that it lacks do not count."""
    present = [at for at in range(len(problem.schema)) if not np.isnan(problem.values[at, rows]).all()]
    copying = _copying(problem, np.concatenate((earlier, rows)), present)
    if copying is None or copying.times:
        return np.zeros(len(rows), np.bool_)
    keys = row_keys([*(problem.values[at] for at in copying.columns), problem.y], len(problem.y))
    return np.isin(keys[rows], keys[earlier])


def merge_copies(problem: Problem, rows: Ints, losses: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean loss and the total weight of each set of copies."""
    if problem.copies is None:
        return losses, weights
    member = np.unique(problem.copies[rows], return_inverse=True)[1]
    totals = np.bincount(member, weights).astype(np.float64)
    return np.bincount(member, weights * losses) / totals, totals


def effective_rows(problem: Problem, rows: Ints, weights: Floats) -> float:
    """How many independent rows of equal weight would be as telling as these."""
    weights = merge_copies(problem, rows, weights, weights)[1]
    return float(weights.sum() ** 2 / (weights @ weights))
