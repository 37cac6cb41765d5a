"""The order of a column's categories: as the user gives it, as the file states it, or as bands show it."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from learners.data.cells import from_texts, tidy_text
from learners.data.columns.labels import UNSEEN, LevelFinder
from learners.data.columns.shapes import plain_marks
from learners.data.options import ReadOptions
from learners.data.quoting import quoted, quoted_list
from learners.data.schema import Column
from learners.support.errors import Refusal

_MOST_BANDS = 200
_MOST_OTHERS = 2  # labels that stand outside the order, because they give no answer
_NO_ANSWER = re.compile(
    r"\W*|n/?a|dk|.*\b(?:unknown|unsure|other|missing|refused|declined|unspecified|prefer|rather not|not know"
    r"|don.?t know|no (?:answer|response|data)|not (?:stated|given|sure|specified|applicable|available))\b.*",
    re.IGNORECASE,
)
_MAY_BE_BAND = re.compile(r"\d")
_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9, "thousand": 1e3, "million": 1e6, "billion": 1e9, "万": 1e4}
_NUMBER = re.compile(
    r"(?P<sign>(?<![\w%)\]])(?<![\d%km] )-)?[$€£¥₹]? ?"
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d+)?)(?!\d)|(?P<dotted>[1-9]\d{0,2}(?:\.000)+)(?!\d)"
    r"|(?P<plain>(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]\d+)?|\binf\b))"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
)
_UNIT = re.compile(r"[%$€£¥₹°]|[^\W\d_]+\.?")
_WORDS = {
    "<": r"\b(?:(?:less|fewer|lower|younger) than|under|below|up ?to|at most|unter|lt|le)\b|<=?|≤",
    ">": r"\b(?:(?:more|greater|higher|older) than|over|above|at least|über|gt|ge)\b|>=?|≥",
    "+": r"(?:\b(?:and|or)|&) (?:>|more|older|up|higher|greater|longer)|\bplus\b|以上",
    "^": r"(?:\b(?:and|or)|&) (?:<|less|fewer|younger|lower)|以下",
    "-": r"\b(?:to|through|thru|and|bis|but)\b|[—~_]|\.\.+",
    "": r"\b(?:from|between|aged?)\b",
}
# What is left of a band once its numbers are # and its words are marks.
_BETWEEN = re.compile(r">?#-<?#|#<#|#<<#|[(\[]#[-,;]#[)\]\[]|>#<#")
_BELOW = re.compile(r"<#|#\^")
_ABOVE = re.compile(r">#|#\+|#<")

Band = tuple[float, float]


def ordered(
    column: Column, options: ReadOptions, stated: Sequence[str] = (), *, is_partial: bool = False
) -> Column:
    """A categorical column with its order. With `is_partial`, some of its levels may not have been read."""
    given = options.orders.get(column.name)
    if given is not None:
        return replace(column, order=_checked(column, given, options, is_partial) if given else ())
    if stated:
        found = LevelFinder(column.levels, options).encode(from_texts(stated)).tolist()
        order = tuple(dict.fromkeys(column.levels[int(code)] for code in found if code >= 0))
        return replace(column, order=order)
    return replace(column, order=order_of_bands(column.levels, dict(column.level_labels)))


def _checked(column: Column, given: Sequence[str], options: ReadOptions, is_partial: bool) -> tuple[str, ...]:
    found = LevelFinder(column.levels, options, column.level_labels).encode(from_texts(given)).tolist()
    order: dict[str, None] = {}
    start = f"The order of “{column.name}”"
    for text, code in zip(given, found, strict=True):
        if code == UNSEEN and not is_partial:
            known = quoted_list(column.levels)
            raise Refusal(f"{start} names {quoted(text)}, which is not among its categories: {known}.")
        if code >= 0:
            if column.levels[int(code)] in order:
                raise Refusal(f"{start} names {quoted(text)} twice.")
            order[column.levels[int(code)]] = None
    if lacking := [level for level in column.levels if level not in order and level not in options.missing]:
        raise Refusal(f"{start} leaves out {quoted_list(lacking)}.")
    return tuple(order)


def order_of_bands(levels: Sequence[str], labels: dict[str, str]) -> tuple[str, ...]:
    """The levels that are bands, lowest first, if the column is plainly of bands that do not overlap."""
    if len(levels) > _MOST_BANDS:
        return ()
    if not all(
        _MAY_BE_BAND.search(own) or _NO_ANSWER.fullmatch(own) for own in map(labels.get, levels, levels)
    ):
        return ()
    bands: dict[str, Band] = {}
    units = set()
    for place, level in enumerate(levels):
        label = labels.get(level, level)
        if found := _band(label):
            bands[level] = found[0]
            units.add(found[1])
        elif _MAY_BE_BAND.search(label) or place - len(bands) >= _MOST_OTHERS:
            return ()
    ranges = sum(low < high for low, high in bands.values())
    if not ranges or len(bands) < max(2, len(levels) - len(bands) + 1) or len(units - {""}) > 1:
        return ()
    order = sorted(bands, key=bands.__getitem__)
    for lower, upper in pairwise(map(bands.__getitem__, order)):
        if lower[1] > upper[0] or lower == upper:
            return ()
    return tuple(order)


def _band(label: str) -> tuple[Band, str] | None:
    """A label's lowest and highest value, and its unit."""
    text = plain_marks(tidy_text(label)).lower()
    found = list(_NUMBER.finditer(text))
    if not 1 <= len(found) <= 2:
        return None
    numbers = [_value(number) for number in found]
    scales = [_SCALES.get(number["scale"], 1) for number in found]
    if scales[0] == 1 and numbers[0] <= numbers[-1]:  # as in 10-20k
        scales[0] = scales[-1]
    low, high = numbers[0] * scales[0], numbers[-1] * scales[-1]
    text = _NUMBER.sub(" # ", text)
    for mark, words in _WORDS.items():
        text = re.sub(words, mark, text)
    text = re.sub(r"\bx\b", "", text)
    units = {unit.removesuffix(".").removesuffix("s") for unit in _UNIT.findall(text)} - {"old", "of"}
    form = _UNIT.sub("", text).replace(" ", "")
    unit = " ".join(sorted(units))
    if text.count("#") == 2 and units & _unit_of_first(text) and len(units) > 1:
        return None  # as in 6 months to 2 years
    if form == "#" or (_BETWEEN.fullmatch(form) and low <= high):
        return (low, high), unit
    if _BELOW.fullmatch(form):
        return (-math.inf, high), unit
    return ((low, math.inf), unit) if _ABOVE.fullmatch(form) else None


def _unit_of_first(text: str) -> set[str]:
    return {unit.removesuffix("s") for unit in _UNIT.findall(text.split("#")[1])}


def _value(number: re.Match[str]) -> float:
    digits = number["plain"] or re.sub("[, ']", "", number["grouped"] or number["dotted"].replace(".", ""))
    return -float(digits) if number["sign"] else float(digits)
