"""What is known about a column, apart from its rows."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any, Self

EPOCH = datetime(1970, 1, 1)
DAY = 86_400


class Kind(StrEnum):
    NUMERIC = "numeric"
    CATEGORICAL = "categorical"
    DATE = "date"
    IDENTIFIER = "identifier"


class Storage(StrEnum):
    """How a numeric column was stored in training, where that bears on reading it again."""

    PLAIN = "plain"
    FLOAT32 = "float32"  # new values are rounded to 32 bits too, so a widened copy scores the same
    DURATION = "duration"  # held as seconds
    TIME = "time"  # of day, held as seconds since midnight
    UNRECORDED = "unrecorded"  # saved by 0.1.0, which read Parquet's durations and periods as bare counts


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()  # of a categorical column, sorted by code point
    format: str = ""  # one of options.FORMATS; empty if no cell depended on it
    unit: str = ""  # the currency, percent or unit mark that was taken off the numbers
    spellings: tuple[tuple[float, str], ...] = ()  # where few numbers occur, those written like "+1" or "2.0"
    has_times: bool = False  # whether any date has a time of day
    storage: Storage = field(default=Storage.PLAIN, compare=False)
    order: tuple[str, ...] = ()  # of ordered categories, the lowest first
    formula: str = ""  # of a derived column
    label: str = field(default="", compare=False)  # a readable name
    level_labels: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # (as written, readable)

    @property
    def codes_in_order(self) -> list[int]:
        """The categories' codes, as they are listed. Any that the order does not name come last."""
        places = {level: place for place, level in enumerate(self.order)}
        return sorted(range(len(self.levels)), key=lambda code: places.get(self.levels[code], len(places)))

    @property
    def is_time(self) -> bool:
        """Whether the numbers are seconds, of a time of day or a duration."""
        return self.kind is Kind.NUMERIC and self.storage in (Storage.TIME, Storage.DURATION)

    def show(self, value: float) -> str:
        """A value, or a threshold between two values, as text. A gap is empty."""
        if math.isnan(value):
            return ""
        if self.kind is Kind.CATEGORICAL:
            return self.levels[int(value)] if value >= 0 else "(unseen)"
        if self.kind is Kind.DATE and math.isfinite(value):
            # Among whole days, "≤ noon on the 3rd" and "≤ the 3rd" select the same rows.
            return show_date(value if self.has_times else value // DAY * DAY)
        if self.is_time and math.isfinite(value):
            return show_time(value, of_day=self.storage is Storage.TIME)
        return show_number(value)

    def as_written(self, value: float) -> str:
        """Like `show`, but a number that may be a class label keeps the file's spelling."""
        return dict(self.spellings).get(value) or self.show(value)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "kind": self.kind.value,
            "storage": self.storage.value,
            "levels": list(self.levels),
            "spellings": [list(pair) for pair in self.spellings],
            "order": list(self.order),
            "level_labels": [list(pair) for pair in self.level_labels],
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        typed: dict[str, Any] = {
            "kind": Kind(saved["kind"]),
            "storage": Storage(saved.get("storage", Storage.UNRECORDED)),
            "levels": tuple(saved.get("levels", ())),
            "spellings": tuple((float(value), text) for value, text in saved.get("spellings", ())),
            "order": tuple(saved.get("order", ())),
            "level_labels": tuple((level, label) for level, label in saved.get("level_labels", ())),
        }
        return cls(**{**saved, **typed})


Schema = tuple[Column, ...]


def show_number(value: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def show_date(seconds: float) -> str:
    moment = EPOCH + timedelta(seconds=float(seconds))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def show_time(seconds: float, *, of_day: bool) -> str:
    """A time of day like 07:30, or a duration like 1:30:00 or 12 days 6:00:00."""
    whole, _, fraction = f"{Decimal(show_number(round(abs(seconds), 9))):f}".partition(".")
    minutes, second = divmod(int(whole), 60)
    hours, minute = divmod(minutes, 60)
    sign = "-" if seconds < 0 else ""
    ending = f":{second:02}.{fraction}".removesuffix(".")
    if of_day:
        return f"{sign}{hours:02}:{minute:02}{ending.removesuffix(':00')}"
    if sign or hours < 100:
        return f"{sign}{hours}:{minute:02}{ending}"
    return f"{hours // 24} days {hours % 24}:{minute:02}{ending}".removesuffix(" 0:00:00")
