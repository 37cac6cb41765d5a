"""A typed list of cuts, in which a comma may part two numbers, mark thousands or be the decimal point."""

import re

from learners.analysis.rulers import Ruler
from learners.data.schema import Kind
from learners.study.typed import threshold_from
from learners.support.errors import Refusal

_BETWEEN = re.compile(r";|,\s+|,$|\s+and\s+")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[,.'’\s])\d{3}(?:(?P=mark)\d{3})*(?P<rest>[.,]\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_PLAIN = re.compile(r"[-+]?(?:0|[1-9]\d*)?(?:\.\d*)?(?<=[\d.])")


def cuts_from(ruler: Ruler, text: str) -> list[float]:
    """In rising order. Of several readings, the one that lies among the column's values is taken."""
    parts = [part.strip() for part in _BETWEEN.split(text.strip()) if part.strip()]
    column = ruler.column
    if column.kind == Kind.NUMERIC and not column.is_time:
        return sorted({cut for part in parts for cut in _numbers(ruler, part, alone=len(parts) == 1)})
    # A date may have a comma of its own, as in "March 3, 2025".
    parts = re.split(r";|\s+and\s+|,(?!\s*\d{4}\s*(?:$|[,;]|and))", text)
    return sorted({threshold_from(column, part.strip()) for part in parts if part.strip()})


def _readings(ruler: Ruler, part: str, alone: bool) -> list[list[float]]:
    readings = []
    words = part.split()
    if len(words) > 1 and all(_PLAIN.fullmatch(word) or "," in word for word in words):
        readings.append([cut for word in words for cut in _numbers(ruler, word, alone=False)])
    elif alone and "," in part and all(map(_PLAIN.fullmatch, part.split(","))):
        readings.append([threshold_from(ruler.column, word) for word in part.split(",")])
    if (match := _THOUSANDS.fullmatch(part)) and not _PLAIN.fullmatch(part):
        rest = match["rest"] or ""
        if rest[:1] != match["mark"]:
            readings.append([float(part.replace(match["mark"], "").replace(",", "."))])
    if _DECIMAL_COMMA.fullmatch(part) and not (ruler.unit and readings):
        readings.append([float(part.replace(",", "."))])
    return readings


def _numbers(ruler: Ruler, part: str, alone: bool) -> list[float]:
    readings = _readings(ruler, part, alone)
    if not readings:
        return [threshold_from(ruler.column, part)]
    inside = [cuts for cuts in readings if ruler.least <= min(cuts) and max(cuts) < ruler.greatest]
    if len(inside) > 1:
        ways = " or ".join(f"“{', '.join(map(ruler.column.show, cuts))}”" for cuts in inside)
        raise Refusal(f"“{part}” can be read in more than one way. Write {ways}.")
    return (inside or readings)[0]
