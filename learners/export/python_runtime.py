"""The fixed part of the Python export, which copies what follows this docstring and fills in the tables."""

from __future__ import annotations

import json
import math
import re
import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

# tables
CLASSES: tuple[str, ...] = ()
EVENT: str | None = None
LEAF_NAMES: dict[int, str] = {}
COLUMNS: dict[str, dict[str, Any]] = {}
WHERE = ""
FORMULAS: dict[str, dict[str, Any]] = {}
GRAMMAR: dict[str, Any] = {}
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


def leaf_name(row: Mapping[str, Any]) -> str:
    """The name of the row's leaf, or empty text if it has none."""
    return LEAF_NAMES.get(leaf(row), "")


def _leaf(row: Mapping[str, Any]) -> dict[str, Any]:
    node = NODES[0]
    values: dict[str, Any] = {}
    while "column" in node:
        name = node["column"]
        if name not in values:
            values[name] = _derived(row, name, values) if name in FORMULAS else _value(row, name)
        value = values[name]
        if value is None:
            node = NODES[node["missing"]]
        elif "at_most" in node:
            node = NODES[node["then"][bisect_left(node["at_most"], value)]]
        else:
            node = NODES[node["categories"].get(value, node["else"])]
    return node


def _derived(row: Mapping[str, Any], name: str, values: dict[str, Any]) -> Any:
    """Work out a derived column. Within its steps everything is a number, and NaN is a missing value."""
    done: list[float] = []
    for operation, operands, given in FORMULAS[name]["steps"]:
        if operation == "column":
            other, codes = given
            if other not in values:
                values[other] = _derived(row, other, values) if other in FORMULAS else _value(row, other)
            cell = values[other]
            done.append(math.nan if cell is None else codes.get(cell, -1) if isinstance(cell, str) else cell)
        else:
            done.append(float(_step(operation, given, *(done[place] for place in operands))))
    levels, result = FORMULAS[name]["levels"], done[-1]
    if result != result:
        return None
    return result if not levels else levels[int(result)] if result >= 0 else ""


def _step(operation: str, given: Any, x: float = 0, y: float = 0, z: float = 0) -> Any:
    if operation == "constant":
        return given
    if operation == "if":
        return y if x == 1 else z
    if operation == "is_missing":
        return x != x
    if operation in ("and", "or") and (operation == "or") in (x, y):  # whatever the other is
        return operation == "or"
    if x != x or y != y:
        return math.nan
    if operation == "lookup":
        return next((number for key, number in given[0] if key == x), given[1])
    if operation in ("year", "month", "day"):
        return getattr(date(1970, 1, 1) + timedelta(x // 86400), operation)
    return _OPERATIONS[operation](x, y)


_OPERATIONS: dict[str, Any] = {
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "divide": lambda x, y: x / y if y else math.nan,
    "abs": lambda x, _: abs(x),
    "floor": lambda x, _: x if math.isinf(x) else math.floor(x),
    "sqrt": lambda x, _: math.sqrt(x) if x >= 0 else math.nan,
    "ln": lambda x, _: math.log(x) if x > 0 else math.nan,
    "less": lambda x, y: x < y,
    "at_most": lambda x, y: x <= y,
    "equal": lambda x, y: x == y,
    "and": min,
    "or": max,
    "not": lambda x, _: 1 - x,
}


def _value(row: Mapping[str, Any], name: str) -> Any:
    column, cell = COLUMNS[name], row[name if name in row else _retyped(name, row)]
    if cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return None
    cell = _plain_value(cell)
    if column["kind"] == "categorical":
        return _label(cell, column)
    is_number = column["kind"] == "numeric" and not isinstance(cell, str)
    value = float(cell) if is_number else _read(str(cell), name, column)
    return None if value in column["gaps"] else value


def _plain_value(cell: Any) -> Any:
    """A 32-bit float as the decimal that prints it, and a duration or a time of day as seconds."""
    kind = type(cell).__name__
    if kind == "float32":
        return float(str(cell))
    if kind == "time":
        return (((cell.hour * 60 + cell.minute) * 60 + cell.second) * 10**6 + cell.microsecond) / 1e6
    if kind == "timedelta64":
        return cell / type(cell)(1, "s")
    return cell.total_seconds() if hasattr(cell, "total_seconds") else cell


def _read(cell: str, name: str, column: dict[str, Any]) -> float | None:
    """Text as a number or date. Text that is neither is a gap, as it was in training."""
    text = _plain(cell).strip()
    if text in column["missing words"]:
        return None
    text = text.translate(GRAMMAR["plain marks"])
    read: Any
    read, formats = (
        (_number, ["point", "comma"]) if column["kind"] == "numeric" else (_seconds, ["dmy", "mdy"])
    )
    if "time" in column:
        read, formats = _clock, []
    value = read(text, column["format"], column)
    if value is None and re.search(r"\d", text) and not text.startswith("#"):
        problem = f"The {column['kind']} column {name!r} cannot hold {cell!r}."
        # Going on would misread the cells that fit both formats, such as 1,234 or 01/02/2024.
        if any(read(text, other, column) is not None for other in formats):
            raise ValueError(f"{problem} It is not in the format that the tree was trained on.")
        warnings.warn(f"{problem} It counts as missing.", stacklevel=5)
    return value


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
    return unicodedata.normalize("NFC", text.translate(GRAMMAR["plain letters"]))


def _label(cell: Any, column: dict[str, Any]) -> str | None:
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    if text not in column["labels"] and not isinstance(cell, str) and cell in column["values"]:
        return column["values"][cell]
    if text not in column["labels"]:
        text = _plain(text).strip() if column["trim"] else _plain(text)
    return column["labels"].get(text, None if text.strip() in column["missing words"] else text)


def _parts(patterns: list[str], shape: str, text: str) -> dict[str, str]:
    """The text's named parts, by the first pattern that its shape fits. A shape has 9 for each digit."""
    for pattern in patterns:
        if found := re.fullmatch(pattern, shape):
            return {name: text[slice(*found.span(name))] for name, part in found.groupdict().items() if part}
    return {}


def _number(text: str, decimal: str, column: dict[str, Any]) -> float | None:
    if mark := re.match(GRAMMAR["limit"], text):  # <0.5 is just below 0.5
        rest = text[mark.end() :]
        limit = None if re.match(GRAMMAR["limit"], rest) else _number(rest, decimal, column)
        shift = GRAMMAR["sides"].get(mark[0].strip(), 0) * GRAMMAR["margin"]
        return None if limit is None else float(f"{limit + shift * (abs(limit) or 1):.12g}")
    if infinity := re.fullmatch(GRAMMAR["infinity"], text):
        return float(infinity[1] + "inf")

    def shape(text: str) -> str:
        return re.sub("[1-9]|(?<=[0-9])0", "9", text)  # a leading zero stays

    parts = _parts([GRAMMAR["number"]], shape(text), text)
    if not parts or not re.fullmatch(GRAMMAR["digits"][decimal], shape(parts["body"])):
        return None
    unit = parts.get("before") or parts.get("after", "")
    unit = unit[:-1] if len(unit) > 2 and unit.endswith("s") else unit
    if ("before" in parts and "after" in parts) or (column["unit"] and unit not in ("", column["unit"])):
        return None
    signs = re.sub("[^-+()]", "", "".join(parts.get(name, "") for name in ("signs", "closing", "last")))
    if signs not in GRAMMAR["negative"]:
        return None
    digits = re.sub("[^0-9,]" if decimal == "comma" else "[^0-9.]", "", parts["body"])
    size = float(digits.replace(",", ".") + parts.get("exponent", ""))
    return -size if GRAMMAR["negative"][signs] else size


def _clock(text: str, first: str, column: dict[str, Any]) -> float | None:
    """A time of day or a duration in seconds. `first` is "minutes" where 25:30 starts with those."""
    patterns = GRAMMAR["times"][first != "minutes" :]
    parts = _parts(patterns, re.sub("[0-9]", "9", text), text)
    sizes = GRAMMAR["seconds in"]
    amounts = {field: float(parts[field].replace(",", ".")) for field in sizes if field in parts}
    if not amounts:
        decimal = "comma" if first == "comma" else "point"
        return _number(text, decimal, column) if column["time"] == "duration" else None
    if ("clock" in parts or "half" in parts) and any(amount >= 60 for amount in list(amounts.values())[1:]):
        return None
    if "half" in parts:
        if amounts["hours"] > 12:
            return None
        amounts["hours"] = amounts["hours"] % 12 + (12 if parts["half"] in "pP" else 0)
    total = round(sum(amount * sizes[field] for field, amount in amounts.items()) * 1e9) / 1e9
    return -total if "sign" in parts else total


def _seconds(text: str, order: str, column: dict[str, Any]) -> float | None:
    """Seconds since 1970 in UTC."""
    shape = re.sub("[0-9]", "9", text)
    patterns = GRAMMAR["dates"]
    if column["bare numbers"]:
        if re.fullmatch(GRAMMAR["serial date"], shape):  # a spreadsheet's count of days
            return round((float(text) - 25569) * 86400)
        patterns = [*patterns, GRAMMAR["compact date"]]
    parts = _parts(patterns, shape, text)
    parts.update({role: parts[place] for place, role in zip("abc", order) if place in parts})  # noqa: B905
    days = _days(parts)
    time = _time(parts)
    if days is None or time is None or not -719162 <= days + time // 86400 < 2932897:  # the years 1 to 9999
        return None
    fraction = parts.get("fraction", "")
    return days * 86400 + time + int(fraction or 0) / 10 ** len(fraction)


def _days(parts: dict[str, str]) -> int | None:
    try:
        year = int(parts["y"]) if len(parts["y"]) > 2 else 1969 + (int(parts["y"]) - 1969) % 100
        month = GRAMMAR["months"][parts["name"].lower()] if "name" in parts else int(parts.get("m", 1))
        return (date(year, month, int(parts.get("d", 1))) - date(1970, 1, 1)).days
    except (KeyError, ValueError):
        return None


def _time(parts: dict[str, str]) -> int | None:
    """Whole seconds since midnight in UTC."""
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if hour > (12 if "half" in parts else 23) or minute > 59 or second > 60:
        return None
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] in "pP" else 0)
    offset = int(parts.get("zone_hour", 0)) * 3600 + int(parts.get("zone_minute", 0)) * 60
    return hour * 3600 + minute * 60 + second + (offset if parts.get("sign") == "-" else -offset)
