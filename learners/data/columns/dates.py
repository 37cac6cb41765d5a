"""Dates as people write them, read as seconds since 1970. A time with an offset is moved to UTC."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from learners.data.cells import Cells, spread
from learners.data.columns.parsed import Parsed
from learners.data.columns.shapes import Shapes, byte_places, plain_marks
from learners.data.refusals import AmbiguousColumn
from learners.data.schema import DAY, show_date
from learners.support.arrays import Floats, Ints

# English, German, French and Spanish. The first three or more letters of a name will do.
_MONTH_NAMES = (
    *("january januar janvier enero", "february februar février febrero", "march märz mrz mars marzo"),
    *("april avril abril", "may mai mayo", "june juni juin junio", "july juli juillet julio"),
    *("august août agosto", "september septembre septiembre", "october oktober octobre octubre"),
    *("november novembre noviembre", "december dezember décembre diciembre"),
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<d>99?)(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:T|,? +|:)(?P<hour>99?):(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)? ?(?:Z|UTC|GMT)?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>99)(?::?(?P<zone_minute>99))?)?)?"
)
SPELLINGS = [
    re.compile(_WEEKDAY + date + _TIME, re.IGNORECASE)
    for date in (
        r"(?P<y>9999)(?P<mark>[-/.]) ?(?P<m>99?)(?P=mark) ?(?P<d>99?)",
        r"(?P<y>9999) ?[年년] ?(?P<m>99?) ?[月월](?: ?(?P<d>99?) ?[日号일])?",
        r"(?P<y>9999)-(?P<m>99)",
        r"(?P<a>99?)(?P<mark>[-/.]) ?(?P<b>99?)(?P=mark) ?(?P<c>9999)",
        r"(?P<a>99?)(?P<mark>[-/])(?P<b>99?)(?P=mark)(?P<c>99)",
        r"(?P<a>99)(?P<mark>\.)(?P<b>99)\.(?P<c>99)",  # stricter, since 1.2.10 is a version
        rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?(?P<y>9999|99)",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ])(?P<y>9999|99)",
        rf"(?P<y>9999)[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME}[- ](?P<y>9999)",
    )
]
COMPACT = re.compile(r"(?P<y>9999)(?:(?P<m>99)(?P<d>99))?")
SERIAL = re.compile(r"99999(?:\.9+)?")
_SERIAL_OF_1970 = 25_569  # spreadsheets count days from the end of 1899
_PROBED_CELLS = 20_000
_FIRST_SHORT_YEAR = 1969  # as POSIX reads two-digit years


@dataclass(frozen=True)
class DateShape:
    places: dict[str, tuple[int, ...]]  # of each field's digits; a, b and c await a choice of order
    month: int = 1  # where no digits give it
    orders: tuple[str, ...] = ()  # the plausible ones, if the shape leaves the order open
    half: str = ""
    behind_utc: bool = False


@lru_cache(maxsize=4096)
def date_shape(shape: str) -> DateShape | None:
    text = plain_marks(shape)
    return _describe(shape, next(filter(None, (spelling.fullmatch(text) for spelling in SPELLINGS)), None))


def _describe(shape: str, found: re.Match[str] | None) -> DateShape | None:
    if found is None:
        return None
    parts = {field: text.lower() for field, text in found.groupdict().items() if text}
    if "name" in parts and parts["name"] not in MONTHS:
        return None
    places = {
        field: byte_places(shape, *found.span(field)) for field, text in parts.items() if text[0] == "9"
    }
    orders: tuple[str, ...] = ("dmy", "mdy") if "a" in parts else ()
    if orders and parts["mark"] == "-" and len(parts["a"]) == len(parts["c"]):
        orders += ("ymd",)
    month = MONTHS.get(parts.get("name", ""), 1)
    return DateShape(places, month, orders, parts.get("half", ""), parts.get("sign") == "-")


def parse_dates(name: str, cells: Cells, order: str | None, *, bare_numbers: bool = False) -> Parsed:
    """Read tidy cells, in the order of day and month that fits most of them unless one is given.

    `bare_numbers` also accepts 2024, 20240131 and a spreadsheet's 45322, for a column known to hold dates.
    """
    if (
        len(cells) > 2 * _PROBED_CELLS and len(cells[:_PROBED_CELLS].unique()) < _PROBED_CELLS / 2
    ):  # read each day only once
        encoded = cells.dictionary_encode()
        parsed = parse_dates(name, encoded.dictionary, order, bare_numbers=bare_numbers)
        return Parsed(spread(parsed.values, encoded), parsed.format)
    shapes = Shapes(cells)
    known = shapes.meanings(date_shape)
    if bare_numbers:
        known |= shapes.meanings(lambda shape: _describe(shape, COMPACT.fullmatch(shape)))
    plausible = sorted({choice for shape in known.values() for choice in shape.orders})
    readings = {choice: np.full(len(cells), np.nan) for choice in ([order] if order else plausible or [""])}
    for code, rows in shapes.groups(list(known)):
        for choice, values in readings.items():
            values[rows] = _seconds(shapes, rows, known[code], choice)
    order = _best_order(name, cells, readings)
    values = readings[order]
    if bare_numbers:
        for row in shapes.rows_with(list(shapes.meanings(SERIAL.fullmatch))):
            values[row] = round((float(cells[int(row)].as_py()) - _SERIAL_OF_1970) * DAY)
    return Parsed(values, order)


def _best_order(name: str, cells: Cells, readings: dict[str, Floats]) -> str:
    read = {order: np.count_nonzero(~np.isnan(values)) for order, values in readings.items()}
    best, *tied = (order for order in readings if read[order] == max(read.values()))
    for other in tied:
        differing = np.flatnonzero(np.abs(readings[best] - readings[other]) > 0)
        if differing.size:
            row = int(differing[0])
            fitting = [order for order in (best, *tied) if not np.isnan(readings[order][row])]
            choices = {order: show_date(readings[order][row]) for order in fitting}
            raise AmbiguousColumn(name, cells[row].as_py(), choices)
    return best


def _seconds(shapes: Shapes, rows: Ints, shape: DateShape, order: str) -> Floats:
    roles = dict(zip("abc", order, strict=False))
    places = {roles.get(field, field): where for field, where in shape.places.items()}

    def number(field: str, default: int = 0) -> Ints:
        return shapes.whole_numbers_at(rows, places[field]) if field in places else np.array([default])

    year, month, day = number("y"), number("m", shape.month), number("d", 1)
    if len(places["y"]) <= 2:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    months = (year - 1970) * 12 + month - 1
    earliest = months.min()
    first_days = (
        np.arange(earliest, months.max() + 2).astype("datetime64[M]").astype("datetime64[D]").view(np.int64)
    )
    days = first_days[months - earliest] + day - 1
    valid = (
        (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (days < first_days[months - earliest + 1])
    )

    hour, minute, second = number("hour"), number("minute"), number("second")
    valid &= (hour <= (12 if shape.half else 23)) & (minute < 60) & (second <= 60)
    if shape.half:
        hour = hour % 12 + (12 if shape.half == "p" else 0)
    offset = (number("zone_hour") * 60 + number("zone_minute")) * (-60 if shape.behind_utc else 60)
    whole = days * DAY + (hour * 3600 + minute * 60 + second - offset)
    valid &= (whole >= -62_135_596_800) & (whole < 253_402_300_800)  # the years 1 to 9999
    return np.where(valid, whole + number("fraction") / 10 ** len(places.get("fraction", ())), np.nan)
