"""Made-up rows on which an export is most likely to go wrong. Each one reaches the test that it probes."""

import math
from itertools import chain

import numpy as np

from learners.data.columns.labels import UNSEEN
from learners.data.columns.recoding import gap_values
from learners.data.float32 import as_decimals, floats_around
from learners.data.schema import Column, Kind, Storage
from learners.export.conditions import Condition, Interval, every_node_conditions
from learners.export.inputs import TICK, last_moment, seconds_of
from learners.export.model import Model
from learners.support.arrays import Floats, Ints
from learners.tree.splits import Split

_ROWS_A_FORMULA = 300
_AWKWARD_NUMBERS = (0.0, 0.0, 1.0, -1.0, 0.5, -0.5, 2.5, -2.5, 3.0)
_AWKWARD_SECONDS = (-1.0, 0.0, 951_868_799.0, 951_868_800.0)  # the last two end a leap day
_LATEST = 1e10


def spread(count: int, most: int) -> Ints:
    """All the positions up to `count` or, if those are too many, a repeatable sample of them."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def edge_rows(model: Model, most: int) -> tuple[Floats, int]:
    """At most so many rows as a [column, row] block, and how many there are in all."""
    probes = _probes(model)
    chosen: dict[int, list[float]] = {}
    for place in spread(len(probes), most).tolist():
        chosen.setdefault(probes[place][0], []).append(probes[place][1])
    rows = np.full((min(len(probes), most), len(model.schema)), np.nan)
    done = 0
    for node, conditions in every_node_conditions(model.tree):
        if node in chosen:
            block = rows[done : done + len(chosen[node])]
            for condition in conditions:
                block[:, condition.column] = _passing(model.schema[condition.column], condition)
            if not model.tree.is_leaf[node]:
                block[:, model.tree.feature[node]] = chosen[node]
            done += len(block)
    return rows.T, len(probes)


def formula_rows(model: Model, rows: Floats, most: int) -> Floats:
    """Some of these rows, with the values that try a formula hardest in the raw columns that it reads."""
    chance = np.random.default_rng(0)
    count = min(most, _ROWS_A_FORMULA * len(model.formulas))
    block = rows[:, chance.integers(rows.shape[1], size=count)]
    for formula in model.formulas.values():
        named = [step.value for step in formula.steps if step.operation == "constant"]
        for at in set(formula.columns) - model.formulas.keys():
            column = model.schema[at]
            if column.kind is Kind.CATEGORICAL:
                values = [*range(len(column.levels)), UNSEEN]
            elif column.kind is Kind.DATE:
                values = [*_AWKWARD_SECONDS, *(value for value in named if abs(value) < _LATEST)]
            else:
                values = [*_AWKWARD_NUMBERS, *named, *gap_values(column, model.options)]
            lot = chance.random(count)
            block[at] = np.where(
                lot < 0.3, chance.choice(values, count), np.where(lot < 0.4, np.nan, block[at])
            )
    return block


def _probes(model: Model) -> list[tuple[int, float]]:
    """Pairs of a node and a value for the column that it tests."""
    tree = model.tree
    probes = []
    met = set()
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        split = Split.at(tree, node)
        column = model.schema[split.column]
        if split.thresholds:
            values = [value for threshold in split.thresholds for value in _around(column, threshold)]
            if column.name not in met:
                met.add(column.name)
                values += gap_values(column, model.options)
                values += [] if column.kind is Kind.DATE else [-math.inf, math.inf]
        else:
            values = [*sorted(chain(*split.groups)), UNSEEN]
        probes += [(node, value) for value in (*values, math.nan)]
    return probes or [(0, math.nan)]


def _around(column: Column, threshold: float) -> list[float]:
    """The values just below a threshold, on it and just above it. Dates are a microsecond apart."""
    if threshold == math.inf:
        return [0.0]
    if column.kind is Kind.DATE:
        return [seconds_of(last_moment(threshold) + step * TICK) for step in (-1, 0, 1)]
    if column.storage is Storage.FLOAT32:
        below, above = floats_around(threshold)
        return as_decimals([np.nextafter(below, np.float32(-math.inf)), below, above]).tolist()
    return [math.nextafter(threshold, -math.inf), threshold, math.nextafter(threshold, math.inf)]


def _passing(column: Column, condition: Condition) -> float:
    if not isinstance(condition, Interval):
        return UNSEEN if condition.excluding else min(condition.codes, default=math.nan)
    if not condition.admits_values:
        return math.nan
    if condition.high < math.inf:
        return _around(column, condition.high)[1]
    return 0.0 if condition.low is None else _around(column, condition.low)[2]
