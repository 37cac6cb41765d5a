"""What the reader tolerates in a column, spelled out so that an export can tolerate the same."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from learners.data.cells import from_texts, tidy_text
from learners.data.columns.labels import LevelFinder
from learners.data.columns.recoding import Recoder
from learners.data.options import ReadOptions
from learners.data.schema import EPOCH, Column, Kind
from learners.errors import Refusal
from learners.export.conditions import Categories

TICK = timedelta(microseconds=1)


class Labels:
    """The texts that stand for each level of a categorical column, and for a gap."""

    def __init__(self, column: Column, options: ReadOptions) -> None:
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
        return [text for code in sorted(codes) for text in self.spellings[code]]

    def listed(self, condition: Categories) -> list[str]:
        """The texts that pass or, if the condition is excluding, the texts that fail."""
        return self.of(condition.codes) + (self.gaps if condition.missing != condition.excluding else [])


def gap_values(column: Column, options: ReadOptions) -> list[float]:
    """The numbers or dates, such as -999, that the user declared to mean missing."""
    values = set()
    for word in options.missing:
        with suppress(Refusal):
            values.add(float(Recoder(column, replace(options, missing=())).encode(from_texts([word]))[0][0]))
        if column.kind is Kind.NUMERIC:
            with suppress(ValueError):
                values.add(float(word))
    return sorted(filter(math.isfinite, values))


def seconds_of(moment: datetime) -> float:
    """Summed as the reader sums them, to the last bit."""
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
    taken, names = {name.casefold() for name in present}, []
    for base in wanted:
        name, number = base, 1
        while name.casefold() in taken:
            number += 1
            name = f"{base}_{number}"
        taken.add(name.casefold())
        names.append(name)
    return names
