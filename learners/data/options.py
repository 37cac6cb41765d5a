"""The user's choices about how to read a table. Light enough to import while parsing a command line."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from learners.data.schema import Kind
from learners.support.errors import Refusal

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
DECIMALS = {"point": "a decimal point", "comma": "a decimal comma"}
DATE_ORDERS = {"dmy": "the day first", "mdy": "the month first", "ymd": "the year first"}
FORMATS = DECIMALS | DATE_ORDERS

# For a list to choose from, the likeliest first. Any WHATWG label is accepted.
ENCODINGS = (
    *("utf-8", "windows-1252", "gb18030", "big5", "shift_jis", "euc-kr", "utf-16le", "utf-16be"),
    *("windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1255", "windows-1256"),
    *("windows-1257", "windows-1258", "windows-874", "iso-8859-2", "iso-8859-15", "koi8-r", "macintosh"),
)


@dataclass(frozen=True)
class Pasted:
    """A table as text, such as cells copied from a spreadsheet."""

    text: str
    name: str = "pasted table"


Source = str | os.PathLike[str] | Pasted


@dataclass(frozen=True)
class ReadOptions:
    """None means that the reader works it out from the file."""

    encoding: str | None = None
    separator: str | None = None
    quotes: bool = True  # False makes " an ordinary character
    skip_rows: int | None = None  # lines above the table
    header: bool | None = None
    sheet: str | None = None  # of a workbook, or the file to take from a zip
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    decimal: str | None = None  # one of DECIMALS
    date_order: str | None = None  # one of DATE_ORDERS
    formats: Mapping[str, str] = field(default_factory=dict)  # by column; overrides the two above
    missing: tuple[str, ...] = ()  # words that are gaps in every column
    keep_case: bool = False
    keep_spaces: bool = False
    keep_rows: bool = False  # read a units row, a total row or a footnote as data
    sample: int | None = None  # rows to draw at random
    sample_seed: int = 0

    def __post_init__(self) -> None:
        for kind in self.kinds.values():
            _check("column kind", kind, list(Kind))
        for chosen in self.formats.values():
            _check("column format", chosen, list(FORMATS))
        _check("decimal mark", self.decimal, list(DECIMALS))
        _check("date order", self.date_order, list(DATE_ORDERS))
        separator = self.separator
        if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
            raise Refusal(f"The separator must be one ASCII character other than a quote, not {separator!r}.")
        if self.sample is not None and self.sample < 1:
            raise Refusal("A sample needs at least one row.")
        if min(self.skip_rows or 0, self.sample_seed) < 0:
            raise Refusal("The rows to skip and the sample's seed cannot be negative.")
        words = (self.missing,) if isinstance(self.missing, str | int | float) else self.missing
        object.__setattr__(self, "missing", tuple(map(str, words)))
        object.__setattr__(self, "kinds", {name: Kind(kind) for name, kind in self.kinds.items()})
        object.__setattr__(self, "formats", dict(self.formats))

    def to_json(self) -> dict[str, Any]:
        kinds = {name: kind.value for name, kind in self.kinds.items()}
        return asdict(self) | {"kinds": kinds, "missing": list(self.missing)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**saved)


def _check(what: str, chosen: str | None, known: list[str]) -> None:
    if chosen is not None and chosen not in known:
        raise Refusal(f"“{chosen}” is not a {what}. Choose from {', '.join(known)}.")
