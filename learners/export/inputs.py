"""What the reader tolerates in a column, spelled out so that an export can tolerate the same."""

import math
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from learners.data.cells import from_texts, tidy_text
from learners.data.columns.codes import levels_by_value
from learners.data.columns.labels import LevelFinder
from learners.data.float32 import as_decimals, float32_boundary, to_float32
from learners.data.options import ReadOptions
from learners.data.schema import EPOCH, Column, Kind, Storage
from learners.export.conditions import Categories
from learners.export.model import Model
from learners.tree.splits import Split, with_splits

TICK = timedelta(microseconds=1)
_LARGEST_EXACT = 2**53  # beyond it, several whole numbers share one double


class Labels:
    """The texts that stand for each level of a categorical column, and for a gap."""

    def __init__(self, column: Column, options: ReadOptions) -> None:
        options = options.of_column(column.name)
        self.gaps = list(dict.fromkeys(["", *map(tidy_text, options.missing)]))
        self.trimmed = not options.keep_spaces and all(level == level.strip() for level in column.levels)
        # Listing the spellings that the reader accepts is exact, where each engine's LOWER has its own ideas.
        self.spellings = [[level] for level in column.levels]
        others = [
            (code, text)
            for code, level in enumerate(column.levels)
            for text in dict.fromkeys(
                [level.lower(), level.capitalize(), level.title(), level.upper(), level + ".0"]
            )
            if text != level
        ]
        if others:
            found = LevelFinder(column.levels, options).encode(from_texts([text for _, text in others]))
            for (code, text), read in zip(others, found.tolist(), strict=True):
                if read == code:
                    self.spellings[code].append(text)

    def of(self, codes: Iterable[int]) -> list[str]:
        return [text for code in sorted(codes) for text in self.spellings[code] if text not in self.gaps]

    def listed(self, condition: Categories) -> list[str]:
        """The texts that pass or, if the condition is excluding, the texts that fail."""
        return self.of(condition.codes) + (self.gaps if condition.missing != condition.excluding else [])


class Codes:
    """The numbers that stand for a categorical column's levels, and for a gap, where it is not text."""

    def __init__(self, column: Column, options: ReadOptions) -> None:
        found = levels_by_value(column.levels, options.of_column(column.name).missing)
        exact = {float(value): code for value, code in found.items() if abs(value) < _LARGEST_EXACT}
        self.gaps = [value for value, code in exact.items() if math.isnan(code)]
        self.of_level = {int(code): value for value, code in exact.items() if not math.isnan(code)}

    def of(self, codes: Iterable[int]) -> list[float]:
        return [self.of_level[code] for code in sorted(codes) if code in self.of_level]


def for_doubles(model: Model) -> Model:
    """The model for an export that compares doubles as they come, without rounding any to 32 bits.

    Each threshold on a 32-bit column moves to where the rounding changes sides.
    """
    tree = model.tree
    narrow = [index for index in model.tested if model.schema[index].storage is Storage.FLOAT32]
    moved = {}
    for node in np.flatnonzero(np.isin(tree.feature, narrow)).tolist():
        split = Split.at(tree, node)
        moved[node] = replace(split, thresholds=tuple(map(float32_boundary, split.thresholds)))
    return replace(model, tree=with_splits(tree, moved)) if moved else model


def widened_columns(model: Model) -> set[int]:
    """The columns of 32-bit floats that had been widened to doubles when the tree was grown.

    Their thresholds are all like 0.699999988079071, so a 32-bit value is widened to meet them.
    """
    tree = model.tree
    widened = set()
    for index in model.tested:
        column = model.schema[index]
        if column.kind is Kind.NUMERIC and column.storage is not Storage.FLOAT32 and not column.formula:
            thresholds = tree.thresholds_on(index)
            if (to_float32(thresholds) == thresholds).all() and (as_decimals(thresholds) != thresholds).any():
                widened.add(index)
    return widened


def counted_in(column: Column) -> str:
    """What the numbers count that stand for a column of dates or times. Nothing for any other."""
    if column.kind is Kind.DATE:
        return "seconds since 1970"
    if column.is_time:
        return "seconds since midnight" if column.storage is Storage.TIME else "seconds"
    return ""


def seconds_of(moment: datetime) -> float:
    """Seconds since 1970, summed as the reader sums them, to the last bit."""
    whole, fraction = divmod((moment - EPOCH) // TICK, 10**6)
    return whole + fraction / 10**6


def last_moment(seconds: float) -> datetime:
    """The latest microsecond that the tree takes to be at or before a threshold."""
    # Centuries from 1970, many microseconds share one float, so search among the neighbours.
    reach = math.ceil(float(np.spacing(abs(seconds))) * 1e6) + 1
    moment = EPOCH + min(timedelta(seconds=seconds) + reach * TICK, datetime.max - EPOCH)
    while seconds_of(moment) > seconds:
        moment -= TICK
    return moment


def added_names(wanted: Iterable[str], present: Iterable[str]) -> list[str]:
    """Names for new columns that differ from the present ones and from each other, even ignoring case."""
    taken = {name.casefold() for name in present}
    names = []
    for base in wanted:
        name = base
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{base}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names
