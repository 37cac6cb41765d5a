"""Times of day and durations as people write them, read as seconds: 19:30  7:30 PM  1h 30m  PT90M."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learners.data.cells import Cells
from learners.data.columns.numbers import lift_numbers
from learners.data.columns.parsed import Parsed
from learners.data.columns.shapes import Shapes, byte_places, plain_marks
from learners.data.schema import DAY, Storage
from learners.support.arrays import Floats, Ints

SECONDS = {"weeks": 7 * DAY, "days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_SECOND = r"(?P<seconds>99(?:[.,]9{1,9})?)"
_AMOUNT = r"9{1,9}(?:[.,]9{1,9})?"
# Single letters count only in lower case, since 3M is months and 3D is no duration at all.
_UNITS = (
    "(?i:weeks?|wks?)",
    "d|(?i:days?)",
    "h|(?i:hours?|hrs?)",
    "m|(?i:min(?:ute)?s?)",
    "s|(?i:sec(?:ond)?s?)",
)
_IN_UNITS = "".join(
    rf"(?:(?P<{field}>{_AMOUNT}) ?(?:{unit})\.?,? ?)?" for field, unit in zip(SECONDS, _UNITS, strict=True)
)
_WEEKS, _DAYS, *_WITHIN_DAY = (rf"(?:(?P<{field}>{_AMOUNT}){field[0].upper()})?" for field in SECONDS)
MINUTES_FIRST = re.compile(rf"(?P<sign>-)?(?P<minutes>9{{1,4}})(?P<clock>:){_SECOND}")
SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        rf"(?P<sign>-)?(?P<hours>9{{1,6}})(?P<clock>[:h])(?P<minutes>99)(?::{_SECOND})?(?:Z| ?Uhr| ?h)?",
        rf"(?P<hours>99?)(?:[:.](?P<minutes>99)(?::{_SECOND})?)? ?(?P<half>[apAP])\.? ?[mM]\.?",
        MINUTES_FIRST.pattern,  # which is left with those that have a fraction, like 3:45.2
        # As Python and pandas print a duration, the sign is that of the days alone.
        rf"(?P<days>-?9{{1,6}}) days?,? \+?(?P<hours>99?)(?P<clock>:)(?P<minutes>99)(?::{_SECOND})?",
        rf"(?P<sign>-)?(?=9){_IN_UNITS}",
        rf"(?P<sign>-)?(?P<iso>P)(?=9.*T|T9){_WEEKS}{_DAYS}T{''.join(_WITHIN_DAY)}",
        rf"(?P<sign>-)?P(?=9){_WEEKS}{_DAYS}",
    )
]


@dataclass(frozen=True)
class TimeShape:
    fields: dict[str, tuple[tuple[int, ...], int | None]]  # each one's byte places, and its decimal mark's
    is_clock: bool  # rather than amounts with units
    is_iso: bool
    half: str
    negative: bool

    @property
    def is_of_day(self) -> bool:
        return self.is_clock and not self.negative and "hours" in self.fields and "days" not in self.fields


@lru_cache(maxsize=4096)
def time_shape(shape: str, minutes_first: bool = False) -> TimeShape | None:
    spellings = [MINUTES_FIRST, *SPELLINGS] if minutes_first else SPELLINGS
    text = plain_marks(shape)
    found = next(filter(None, (spelling.fullmatch(text) for spelling in spellings)), None)
    if found is None:
        return None
    parts = {field: part for field, part in found.groupdict().items() if part}
    fields = {}
    for field in filter(parts.__contains__, SECONDS):
        mark = re.search("[.,]", parts[field])
        fields[field] = byte_places(shape, *found.span(field)), mark.start() if mark else None
    is_clock = "clock" in parts or "half" in parts
    return TimeShape(fields, is_clock, "iso" in parts, parts.get("half", "").lower(), "sign" in parts)


def parse_times(cells: Cells, first: str | None) -> Parsed:
    """Read tidy cells. `first` says whether 25:30 starts with "hours" or "minutes", if that is known.

    The storage is plain unless the cells are surely times. `5 m` alone, for one, may be a length.
    """
    shapes = Shapes(cells)
    known = shapes.meanings(lambda shape: time_shape(shape, first == "minutes"))
    values = np.full(len(cells), np.nan)
    for code, rows in shapes.groups(list(known)):
        values[rows] = _seconds(shapes, rows, known[code])
    clocks = {code: shape for code, shape in known.items() if shape.is_clock and not shape.half}
    short = [code for code, shape in clocks.items() if shape.fields.keys() == {"hours", "minutes"}]
    is_past_a_day = bool((np.abs(values[shapes.rows_with(short)]) > DAY).any())
    if not first and short:
        # Race times: 58:12 beside 1:02:45, or 3:45 beside 3:45.2.
        has_minutes = any("hours" not in shape.fields for shape in clocks.values())
        if has_minutes or (is_past_a_day and len(short) < len(clocks)):
            return parse_times(cells, "minutes")
    units = {field for shape in known.values() for field in shape.fields}
    storage = Storage.PLAIN
    if known and all(shape.is_of_day for shape in known.values()) and not (values > DAY).any():
        storage = Storage.DURATION if first == "minutes" else Storage.TIME
    elif any(shape.is_clock or shape.is_iso for shape in known.values()) or (
        len(units) > 1 and units != {"days", "minutes"}  # among days, 3m is months
    ):
        storage = Storage.DURATION
    return Parsed(values, first or ("hours" if is_past_a_day else ""), storage=storage)


def _seconds(shapes: Shapes, rows: Ints, shape: TimeShape) -> Floats:
    amounts = {field: lift_numbers(shapes, rows, *where) for field, where in shape.fields.items()}
    valid = np.ones(len(rows), np.bool_)
    for field in list(amounts)[1:] if shape.is_clock else ():
        valid &= amounts[field] < 60
    if shape.half:
        valid &= amounts["hours"] <= 12
        amounts["hours"] = amounts["hours"] % 12 + (12 if shape.half == "p" else 0)
    total = sum(amount * SECONDS[field] for field, amount in amounts.items())
    total = np.round(total * 1e9) / 1e9  # so that every spelling of a time is the same float
    return np.where(valid, -total if shape.negative else total, np.nan)
