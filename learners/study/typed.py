"""Values typed by hand, in the forms in which the product shows them."""

import math
from datetime import datetime

from learners.data.schema import DAY, EPOCH, Column, Kind
from learners.support.errors import Refusal

_UNSEEN = -1.0


def value_from(column: Column, typed: object) -> float:
    """Nothing is a gap."""
    text = "" if typed is None else str(typed).strip()
    if not text or column.kind == Kind.IDENTIFIER:
        return math.nan
    if column.kind == Kind.CATEGORICAL:
        folded = [level.casefold() for level in column.levels]
        if text in column.levels:
            return column.levels.index(text)
        return folded.index(text.casefold()) if folded.count(text.casefold()) == 1 else _UNSEEN
    try:
        return (
            (datetime.fromisoformat(text) - EPOCH).total_seconds()
            if column.kind == Kind.DATE
            else float(text)
        )
    except (ValueError, TypeError):
        example = "a date such as 2025-03-31" if column.kind == Kind.DATE else "a number such as 1250.5"
        raise Refusal(f"The column {column.name!r} needs {example}, not {text!r}.") from None


def threshold_from(column: Column, typed: object) -> float:
    threshold = value_from(column, typed)
    if not math.isfinite(threshold):
        raise Refusal(f"The threshold for {column.name!r} must be a finite value, not {typed!r}.")
    return threshold


def round_threshold(column: Column, value: float, span: float) -> float:
    """A dragged threshold, with no more digits than a hand can place across this range."""
    if column.kind == Kind.DATE:
        unit = 60 if column.has_times and span < 30 * DAY else DAY
        return float(round(value / unit) * unit)
    return round(value, 2 - math.floor(math.log10(span * 1.5)))
