"""Numbers as people write them: 1,234.5  1.234,5  (12)  12-  $5  7 %  3 kg."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from learners.data.cells import Cells, from_bytes, take, to_numpy
from learners.data.columns.parsed import Parsed
from learners.data.columns.shapes import Shapes, byte_places, plain_marks
from learners.data.options import DECIMALS
from learners.data.refusals import AmbiguousColumn
from learners.data.schema import show_number
from learners.support.arrays import Floats, Ints

_CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪฿₫¢]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|kr\.?|Rs\.?"
# After a space, any word can be a unit. Otherwise it must be a known one, or 4G and 2nd would be numbers.
_UNIT = (
    r"[%‰°℃℉㎡]|°[CF]|[kcmµμn]?m[²³]?|[kmµμ]?g|[mcd]?[lL]|m?s|min|h|hrs?|yrs?|lbs?|oz|ft|in|mi|mph|km/h|m/s"
    r"|[kMG]?(?:Wh?|Hz|Pa)|[kKMGT]B|kcal|px|[元円岁天年个人次米克吨]|万元|公斤|千克|公里|厘米|小时|分钟"
    r"|(?<= )°?[^\W\d_]{1,12}(?:/[^\W\d_]{1,6})?[²³.]?"
)
NUMBER = re.compile(
    rf"(?P<signs>[-+(]? ?(?:(?P<before>{_CURRENCY}) ?[-+(]?)?)"
    r"(?P<body>[.,]?[09](?:[09.,' ]*[09])?\.?)(?P<exponent>[eE][-+]?[09]{1,3})?"
    rf"(?P<closing>[-)]?)(?: ?(?P<after>{_CURRENCY}|{_UNIT}))?(?P<last>[-)]?)"
)
INFINITY = re.compile(r"([-+]?)(?:inf|infinity|∞)", re.IGNORECASE)
SIGNS = {"": False, "+": False, "-": True, "()": True}
_MARKS = {"point": ".", "comma": ","}
BODIES = {
    decimal: re.compile(
        rf"(?:[09]*|9{{1,3}}([{other}' ])(?:[09]9\1)*[09]99(?:\1[09]99)*)(?:[{_MARKS[decimal]}][09]*)?"
    )
    for decimal, other in (("point", ","), ("comma", "."))
}
EXACT_DIGITS = 15  # float64 keeps this many, so longer runs of digits are account or card numbers
_LONGEST = 400


@dataclass(frozen=True)
class NumberShape:
    # For each decimal mark that fits: the byte places of the number's own characters, and which is the mark.
    readings: dict[str, tuple[tuple[int, ...], int | None]]
    negative: bool = False
    unit: str = ""
    is_plain: bool = False  # Arrow can parse it as it stands, given a decimal point
    is_code: bool = False
    is_infinite: bool = False

    @property
    def depends_on_mark(self) -> bool:
        return self.readings.get("point") != self.readings.get("comma")


@lru_cache(maxsize=4096)
def number_shape(shape: str) -> NumberShape | None:
    text = plain_marks(shape)
    if infinity := INFINITY.fullmatch(text):
        return NumberShape(dict.fromkeys(DECIMALS, ((), None)), infinity[1] == "-", is_infinite=True)
    found = NUMBER.fullmatch(text) if len(text) <= _LONGEST else None
    if found is None or (found["before"] and found["after"]):
        return None
    signs = re.sub(r"[^-+()]", "", found["signs"] + found["closing"] + found["last"])
    number = found["body"] + (found["exponent"] or "")
    places = byte_places(shape, found.start("body"), found.start("body") + len(number))
    readings = {}
    for decimal, mark in _MARKS.items():
        if BODIES[decimal].fullmatch(found["body"]):
            kept = [index for index, letter in enumerate(number) if letter == mark or letter not in ".,' "]
            point = kept.index(number.index(mark)) if mark in number else None
            readings[decimal] = tuple(places[index] for index in kept), point
    if not readings or signs not in SIGNS:
        return None
    return NumberShape(
        readings,
        negative=SIGNS[signs],
        unit=_singular(found["before"] or found["after"] or ""),
        is_plain=re.fullmatch(r"[-+]?[09]*\.?[09]*(?:[eE][-+]?[09]+)?", shape) is not None,
        is_code=text.isdigit() and len(text) > 1 and (text[0] == "0" or len(text) > EXACT_DIGITS),
    )


def _singular(unit: str) -> str:
    return unit.removesuffix("s") if len(unit) > 2 else unit


def parse_numbers(name: str, cells: Cells, decimal: str | None, unit: str | None = None) -> Parsed:
    """Read tidy cells. The decimal mark and the unit, where not given, are those that most cells have."""
    shapes = Shapes(cells, leading_zeros=True)
    known = shapes.meanings(number_shape)
    units: Counter[str] = Counter()
    for code, shape in known.items():
        units[shape.unit] += shapes.counts[code]
    if unit is None:
        unit = next((mark for mark, _ in units.most_common() if mark), "")
    known = {code: shape for code, shape in known.items() if shape.unit in ("", unit)}
    decimal = decimal or _decimal_mark(name, cells, shapes, known)
    codes = [code for code, shape in known.items() if shape.is_code]
    example = cells[int(shapes.rows_with(codes)[0])].as_py() if codes else ""
    return Parsed(_values(cells, shapes, known, decimal or "point"), decimal, unit, tuple(units), example)


def _decimal_mark(name: str, cells: Cells, shapes: Shapes, known: dict[int, NumberShape]) -> str:
    telling = [code for code, shape in known.items() if shape.depends_on_mark]
    if not telling:
        return ""
    fits = {
        mark: sum(shapes.counts[code] for code in telling if mark in known[code].readings) for mark in _MARKS
    }
    either = [code for code in telling if len(known[code].readings) == 2]
    if fits["point"] != fits["comma"] or not either:
        return max(fits, key=fits.__getitem__)
    example = take(cells, shapes.rows_with(either)[:1])
    choices = {mark: show_number(parse_numbers(name, example, mark).values[0]) for mark in _MARKS}
    raise AmbiguousColumn(name, example[0].as_py(), choices)


def _values(cells: Cells, shapes: Shapes, known: dict[int, NumberShape], decimal: str) -> Floats:
    fitting = {code: shape for code, shape in known.items() if decimal in shape.readings}
    plain = {
        code
        for code, shape in fitting.items()
        if shape.is_plain and (decimal == "point" or not shape.depends_on_mark)
    }
    if len(plain) == len(shapes.texts):
        return _cast(cells)
    values = np.full(len(cells), np.nan)
    rows = shapes.rows_with(list(plain))
    values[rows] = _cast(take(cells, rows))
    for code, rows in shapes.groups(list(fitting.keys() - plain)):
        shape = fitting[code]
        sizes = np.inf if shape.is_infinite else lift_numbers(shapes, rows, *shape.readings[decimal])
        values[rows] = -sizes if shape.negative else sizes
    return values


def lift_numbers(shapes: Shapes, rows: Ints, places: tuple[int, ...], point: int | None) -> Floats:
    """Copy the numbers out of their decoration and let Arrow parse them, so that they round as ever."""
    characters = shapes.bytes_at(rows, places)
    if point is not None:
        characters[point] = ord(".")
    characters[characters > 127] = ord("-")  # the only wide character left is an exponent's typographic minus
    return _cast(from_bytes(np.arange(len(rows) + 1) * len(places), characters.T.ravel()))


def _cast(cells: Cells) -> Floats:
    return to_numpy(cells.cast(pa.float64()), np.float64)
