"""A table of awkward values for formulas, and formulas that use every operation on it."""

import numpy as np
import pandas as pd

from learners import Study, read_table
from learners.data.options import ReadOptions
from tests.helpers.population import pasted

FORMULAS = [
    'debt / "net income"',
    "abs(n - debt) * 2 + -n",
    "round(debt / 4) + round(x, 1) + round(debt * 7, -1) + ceil(x) + floor(x) + n % 3",
    "sqrt(x) + ln(n) + log10(abs(debt)) + x^2",
    "least(n, debt, 2) + greatest(x, n) + coalesce(nullif(n, 1), 9)",
    "not (x > 0 and region = 'north') or n in (1, 2, -3)",
    "(n between 0 and 2) + (x is null) + (region is not null) + (region = home)",
    "case when x < 0 then 'low' when n > 1 then region end",
    "case region when 'north' then 1 when 'it''s' then n else 5 end",
    "year(opened) * 10000 + month(opened) * 100 + day(opened + n)",
    "days_between(opened, '2001-03-01') * 10 + weekday(opened)",
    "opened + n * 100",
    "grade >= 'mid' or opened < date '1980-01-01'",
    "ratio * ratio - n / ratio",
]


def raw_frame(seed, rows=300):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "debt": random.integers(-12, 13, rows),
            "net income": random.integers(0, 6, rows),
            "n": random.integers(-3, 4, rows),
            "x": random.integers(-20, 21, rows) / 4,
            "region": random.choice(["north", "south", "it's"], rows),
            "home": random.choice(["north", "south", "west"], rows),
            "grade": random.choice(["low", "mid", "top"], rows),
            "opened": pd.to_datetime(random.integers(-(10**8), 10**9, rows), unit="s"),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.1).assign(y=random.normal(size=rows).round(3))


def deriving(frame):
    dataset = read_table(
        pasted(frame), ReadOptions(kinds={"opened": "date"}, orders={"grade": ("low", "mid", "top")})
    )
    return Study(dataset).derive("ratio", FORMULAS[0])


def tree_on(frame, formula):
    """A study whose tree tests only this formula's column, at every value that it takes."""
    study = deriving(frame).derive("made", formula)
    others = [column.name for column in study.dataset.schema if column.name not in ("made", "y")]
    return study.grow(
        "y",
        excluded=others,
        validation=0,
        min_leaf=1,
        selection="plain",
        thresholds="midpoint",
        max_leaves=40,
    )
