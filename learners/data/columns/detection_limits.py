"""Measurements beyond what an instrument can tell, written like <0.5 or >6."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from learners.data.cells import Cells, distinct, take, to_mask
from learners.data.columns.numbers import parse_numbers
from learners.data.columns.parsed import Parsed

LIMIT = re.compile(r"^(?:[<>]=?|≤|≥) ?")
SIDES = {"<": -1, ">": 1}  # the other marks include the limit itself
MARGIN = 1e-6  # of the limit


def parse_with_limits(name: str, cells: Cells, decimal: str | None, unit: str | None) -> Parsed:
    """Like `parse_numbers`, but a cell that gives a limit counts as just beyond it."""
    marked = np.zeros(len(cells), np.bool_)
    for mark in "<>≤≥":
        marked |= to_mask(pc.starts_with(cells, mark))
    if not marked.any():
        return parse_numbers(name, cells, decimal, unit)
    parsed = parse_numbers(name, pc.replace_substring_regex(cells, LIMIT.pattern, ""), decimal, unit)
    values = parsed.values.copy()
    rows = np.flatnonzero(marked & np.isfinite(values))
    texts, codes = distinct(take(cells, rows))
    limits = np.empty(len(texts))
    limits[codes] = values[rows]
    values[rows] = np.array(list(map(_beyond, texts.to_pylist(), limits.tolist())))[codes]
    return replace(parsed, values=values, limits=rows if rows.size else None)


def _beyond(text: str, limit: float) -> float:
    side = SIDES.get(LIMIT.findall(text)[0].strip(), 0)
    return float(f"{limit + side * (abs(limit) or 1) * MARGIN:.12g}")
