"""The user's choices about how to read a table. Light enough to import while parsing a command line."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from learners.data.limits import MAX_HEADER_ROWS
from learners.data.schema import Kind
from learners.support.errors import Refusal

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
DECIMALS = {"point": "a decimal point", "comma": "a decimal comma"}
DATE_ORDERS = {"dmy": "the day first", "mdy": "the month first", "ymd": "the year first"}
CLOCKS = {"hours": "hours and minutes", "minutes": "minutes and seconds"}  # what 25:30 holds
FORMATS = DECIMALS | DATE_ORDERS | CLOCKS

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
    """How to read a table. Where a field is None, the reader works it out from the file.

    Parameters
    ----------
    encoding : str, optional
        A WHATWG label, such as "windows-1252". The default is UTF-8, and a byte-order mark outranks it.
    separator : str, optional
        The one character between cells.
    quotes : bool, default True
        False makes " an ordinary character.
    skip_rows : int, optional
        The number of lines above the table.
    header : bool, optional
        Whether the first row names the columns.
    header_rows : int, optional
        The number of rows in the header. The first names the columns, and the second labels them.
    sheet : str, optional
        A workbook's sheet, or a file in a zip.
    kinds : mapping of str to {"numeric", "categorical", "date", "identifier"}
        Kinds by column name.
    decimal : {"point", "comma"}, optional
        The decimal mark.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order in dates like 03/04/25.
    formats : mapping of str to str
        A decimal mark or date order by column name, which overrides those two. Or "hours" or "minutes",
        for the first part of a time like 25:30.
    missing : sequence of str
        Words that mean a missing value in every column.
    column_missing : mapping of str to sequence of str
        Words that mean a missing value, by column name.
    orders : mapping of str to sequence of str
        A column's categories from the lowest to the highest, by column name. An empty sequence makes
        them unordered.
    keep_case, keep_spaces : bool, default False
        Keep labels apart that differ only in case, or only by outer spaces.
    keep_rows : bool, default False
        Read a units row, a total row or a footnote as data.
    sample, sample_seed : int, optional
        Read only this many rows, drawn at random with this seed.
    """

    encoding: str | None = None
    separator: str | None = None
    quotes: bool = True
    skip_rows: int | None = None
    header: bool | None = None
    sheet: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    decimal: str | None = None
    date_order: str | None = None
    formats: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    keep_case: bool = False
    keep_spaces: bool = False
    keep_rows: bool = False
    sample: int | None = None
    sample_seed: int = 0
    column_missing: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    header_rows: int | None = None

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
        if self.header_rows is not None and not 1 <= self.header_rows <= MAX_HEADER_ROWS:
            raise Refusal(f"A header has from 1 to {MAX_HEADER_ROWS} rows, not {self.header_rows}.")
        object.__setattr__(self, "missing", _words(self.missing))
        for setting in ("column_missing", "orders"):
            by_column = {name: _words(words) for name, words in getattr(self, setting).items()}
            object.__setattr__(self, setting, by_column)
        object.__setattr__(self, "kinds", {name: Kind(kind) for name, kind in self.kinds.items()})
        object.__setattr__(self, "formats", dict(self.formats))

    def of_column(self, name: str) -> Self:
        """The options as they apply to one column, whose own missing words have joined `missing`."""
        if name not in self.column_missing:
            return self
        own = copy(self)  # `replace` would check every other column's options again
        object.__setattr__(own, "missing", tuple(dict.fromkeys(self.missing + self.column_missing[name])))
        object.__setattr__(own, "column_missing", {})
        return own

    def to_json(self) -> dict[str, Any]:
        kinds = {name: kind.value for name, kind in self.kinds.items()}
        return asdict(self) | {"kinds": kinds, "missing": list(self.missing)}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(**saved)


def _words(given: Any) -> tuple[str, ...]:
    return tuple(map(str, (given,) if isinstance(given, str | int | float) else given))


def _check(what: str, chosen: str | None, known: list[str]) -> None:
    if chosen is not None and chosen not in known:
        raise Refusal(f"“{chosen}” is not a {what}. Choose from {', '.join(known)}.")
