"""The fixed part of the Python export, which copies what follows this docstring and fills in the tables."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

# tables
CLASSES: tuple[str, ...] = ()
GAPS: set[str] = set()
COLUMNS: dict[str, dict[str, Any]] = {}
NODES: list[dict[str, Any]] = json.loads("[]")
# end of tables


def predict(row: Mapping[str, Any]) -> Any:
    """The class or number for a row that maps column names to values. A gap is None, NaN or empty."""
    return _leaf(row)["prediction"]


def predict_proba(row: Mapping[str, Any]) -> dict[str, float]:
    """Each class's share of the training rows in the row's leaf."""
    shares = _leaf(row).get("shares", ())
    return {label: shares[place] for place, label in enumerate(CLASSES)}


def leaf(row: Mapping[str, Any]) -> int:
    """The number of the row's leaf, from 1, left to right."""
    return _leaf(row)["leaf"]


def _leaf(row: Mapping[str, Any]) -> dict[str, Any]:
    node = NODES[0]
    while "column" in node:
        value = _value(row, node["column"])
        if value is None:
            node = NODES[node["missing"]]
        elif "at_most" in node:
            node = NODES[node["then"] if value <= node["at_most"] else node["else"]]
        else:
            node = NODES[node["categories"].get(value, node["else"])]
    return node


def _value(row: Mapping[str, Any], name: str) -> Any:
    column, cell = COLUMNS[name], row[name if name in row else _retyped(name, row)]
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return None
    if column["kind"] == "categorical":
        return _label(cell, column)
    value: float | None
    if column["kind"] == "numeric" and not isinstance(cell, str):
        value = float(cell)
    else:
        text = _plain(str(cell)).strip().replace("\u2212", "-")
        if text in GAPS or text.startswith("#") or not re.search(r"(?i)\d|^[-+]?(inf|infinity|∞)$", text):
            return None
        try:
            value = _number(text, column) if column["kind"] == "numeric" else _seconds(text, column)
        except ValueError:
            raise ValueError(f"The {column['kind']} column {name!r} cannot hold {cell!r}.") from None
    return None if value in column["gaps"] else value


def _retyped(name: str, row: Mapping[str, Any]) -> str:
    """The one key that differs from the name only in case, spaces or underscores."""
    keys = [key for key in row.keys() if key not in COLUMNS and _loose(str(key)) == _loose(name)]  # noqa: SIM118
    if len(keys) != 1:
        raise KeyError(f"The row has no column {name!r}. Give None for a missing value.")
    return keys[0]


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+|(?<=\w)[-.](?=[^\W\d])", "", _plain(name).casefold())


def _plain(text: str) -> str:
    """One spelling for text that looks the same."""
    text = re.sub("[\0\u200b\u200e\u200f\ufeff]", "", re.sub("[\xa0\u2007\u2009\u202f\u3000]", " ", text))
    return unicodedata.normalize("NFC", re.sub("[\uff10-\uff19]", lambda digit: str(int(digit[0])), text))


def _label(cell: Any, column: dict[str, Any]) -> str | None:
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    if text not in column["labels"]:
        text = _plain(text).strip() if column["trim"] else _plain(text)
    return column["labels"].get(text, None if text.strip() in GAPS else text)


def _number(text: str, column: dict[str, Any]) -> float:
    if column["unit"]:
        text = re.sub(re.escape(column["unit"]) + "s?", "", text, count=1).strip()
    if text.endswith(("-", ")")):  # as accountants write negatives
        text = "-" + text.strip("(-)")
    point, thousands = ",." if column["format"] == "comma" else ".,"
    text = re.sub(rf"(?<=\d)[{thousands}'’ ](?=\d\d\d(?!\d)|\d\d,\d)", "", text)
    if thousands in text or "_" in text:
        raise ValueError(text)
    return float(re.sub(r"(?<=^[-+]) +", "", text).replace(point, ".").replace("∞", "inf"))


_MONTHS = (
    "jan|ene feb|fév mar|mär|mrz apr|avr|abr may|mai jun|juin jul|juil aug|aoû|ago sep oct|okt nov d[eéi][cz]"
)
_TIME = re.compile(
    r"(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([ap])\.?m\.?)? ?(?:Z|UTC|GMT)?"
    r"(?:([-+])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)


def _seconds(text: str, column: dict[str, Any]) -> float:
    """Seconds since 1970 in UTC."""
    if re.fullmatch(r"\d{5}(\.\d+)?", text):  # a spreadsheet's count of days
        return round((float(text) - 25569) * 86400)
    time = _TIME.search(text)
    day = _day(text[: time.start()] if time else text, column["format"])
    hour, minute, second, fraction, half, sign, zone_hour, zone_minute = time.groups("") if time else [""] * 8
    hours = int(hour or 0) % 12 + 12 * (half.lower() == "p") if half else int(hour or 0)
    offset = int(sign + "1") * (int(zone_hour or 0) * 60 + int(zone_minute or 0))
    since = day - datetime(1970, 1, 1) + timedelta(0, int(second or 0), minutes=int(minute or 0) - offset)
    return since.total_seconds() + hours * 3600 + int(fraction or 0) / 10 ** len(fraction)


def _day(text: str, order: str) -> datetime:
    text = re.sub(r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", "", text)
    parts = re.findall(r"\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    named = [n for n, name in enumerate(_MONTHS.split(), 1) if re.search(name, text, re.IGNORECASE)]
    if not 0 < len(parts) + len(named) <= 3 or not parts or (re.search(r"[:A-Za-z]{3}", text) and not named):
        raise ValueError(text)
    if len(parts[0]) == 4:
        order = "yd" if named else "ymd"
    elif named:
        order = "dy"[-len(parts) :]
    elif not order or len(parts) < 3:
        raise ValueError(text)
    fields = {order[place]: int(part) for place, part in enumerate(parts)}
    year = fields["y"] if len(parts[order.index("y")]) > 2 else 1969 + (fields["y"] - 1969) % 100
    return datetime(year, named[0] if named else fields.get("m", 1), fields.get("d", 1))
