"""How each SQL engine spells names, literals and the reading of a column.

In the templates, {0} is a column. A number or a date reads as NULL where it is missing, NaN included.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

_BACKSLASHED = {ord("\\"): "\\\\", ord("'"): "\\'", ord("\n"): "\\n", ord("\r"): "\\r"}
_LARGEST_POWER = 2**62


def _enclosed(opening: str, closing: str) -> Callable[[str], str]:
    return lambda text: opening + text.replace(closing, closing * 2) + closing


_standard_name = _enclosed('"', '"')
_standard_string = _enclosed("'", "'")


def _backslashed_string(text: str) -> str:
    return f"'{text.translate(_BACKSLASHED)}'"


def _postgresql_string(text: str) -> str:
    """An E string means the same whatever standard_conforming_strings is."""
    return "E" + _standard_string(text.replace("\\", "\\\\")) if "\\" in text else _standard_string(text)


def _mysql_string(text: str) -> str:
    """Hexadecimal means the same with and without NO_BACKSLASH_ESCAPES."""
    if "\\" in text:
        return f"_utf8mb4 X'{text.encode().hex()}'"
    return ("" if text.isascii() else "_utf8mb4 ") + _standard_string(text)


def _sqlserver_string(text: str) -> str:
    """A backslash before a line break would join the lines."""
    return "N" + _standard_string(text).replace("\\\r", "\\' + N'\r").replace("\\\n", "\\' + N'\n")


def _spark_string(text: str) -> str:
    """Spark substitutes ${variables} before it parses."""
    return _backslashed_string(text).replace("${", "$\\u007B")


def _bigquery_name(name: str) -> str:
    return "`" + name.translate(_BACKSLASHED | {ord("`"): "\\`"}) + "`"


def _with_exponent(value: float) -> str:
    """Without one the literal is a DECIMAL, whose conversion may miss by a bit."""
    return repr(value) + ("" if "e" in repr(value) else "e0")


@lru_cache(maxsize=4096)
def _sqlite_real(value: float) -> str:
    """SQLite misreads some decimals by a bit. Those become a whole number scaled by powers of two."""
    with closing(sqlite3.connect(":memory:")) as database:
        if database.execute(f"SELECT {value!r}").fetchone()[0] == value:
            return repr(value)
    whole, scale = value.as_integer_ratio()
    operator = "/" if scale > 1 else "*"
    if scale == 1:
        scale = whole & -whole
        whole //= scale
    text = f"CAST({whole} AS REAL)"
    while scale > 1:
        step = min(scale, _LARGEST_POWER)
        text, scale = f"{text} {operator} {step}", scale // step
    return f"({text} /* {value!r} */)"


def _cast_moment(kind: str) -> Callable[[datetime], str]:
    return lambda moment: f"CAST('{moment.isoformat(' ')}' AS {kind})"


@dataclass(frozen=True)
class Dialect:
    number: str
    text: str
    date: str
    moment: Callable[[datetime], str]
    exact: str = "{0}"  # makes text compare byte by byte, whatever its collation
    name: Callable[[str], str] = _standard_name
    string: Callable[[str], str] = _standard_string
    real: Callable[[float], str] = _with_exponent
    trim: str = "TRIM({0})"
    or_missing: str = "({test} OR {value} IS NULL)"
    pads_spaces: bool = False  # 'a' = 'a ' under every collation
    names_ignore_case: bool = True
    dates_are: str = "dates or timestamps in UTC"


SYNTAX = {
    # Any column may hold anything, and importing a CSV leaves '' and 'NA' among numbers that are text.
    "sqlite": Dialect(
        number="IIF({0} = CAST({0} AS REAL), {0} + 0.0, NULL)",
        text="CAST({0} AS TEXT)",
        # STRFTIME rounds to milliseconds, so text that has microseconds is taken as it is.
        date="IIF({0} GLOB '????-??-?? ??:??:??.?????[0-9]', {0}, STRFTIME('%Y-%m-%d %H:%M:%f000', {0}))",
        moment=lambda moment: f"'{moment.isoformat(' ', 'microseconds')}'",
        real=_sqlite_real,
        or_missing="IFNULL({test}, 1)",
        dates_are="ISO 8601 text, such as 2024-01-31",
    ),
    "postgresql": Dialect(
        number="NULLIF({0}::float8, 'NaN')",
        text="{0}::text",
        date="{0}::timestamp",
        moment=_cast_moment("TIMESTAMP"),
        exact='{0} COLLATE "C"',
        string=_postgresql_string,
        real=lambda value: f"{value!r}::float8",
        names_ignore_case=False,
    ),
    "mysql": Dialect(
        number="{0}",
        text="CONVERT({0} USING utf8mb4)",
        date="CAST({0} AS DATETIME(6))",
        moment=_cast_moment("DATETIME(6)"),
        exact="CAST({0} AS BINARY)",
        name=_enclosed("`", "`"),
        string=_mysql_string,
    ),
    "sqlserver": Dialect(
        number="CAST({0} AS FLOAT)",
        text="CAST({0} AS NVARCHAR(MAX))",
        date="CAST({0} AS DATETIME2)",
        moment=_cast_moment("DATETIME2"),
        exact="{0} COLLATE Latin1_General_100_BIN2",
        name=_enclosed("[", "]"),
        string=_sqlserver_string,
        trim="LTRIM(RTRIM({0}))",
        pads_spaces=True,
    ),
    "duckdb": Dialect(
        number="NULLIF(TRY_CAST({0} AS DOUBLE), 'NaN')",
        text="{0}::VARCHAR",
        date="{0}::TIMESTAMP",
        moment=_cast_moment("TIMESTAMP"),
        exact='{0} COLLATE "C"',
    ),
    "bigquery": Dialect(
        number="IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))",
        text="CAST({0} AS STRING)",
        date="CAST({0} AS DATETIME)",
        moment=_cast_moment("DATETIME"),
        exact="COLLATE({0}, '')",
        name=_bigquery_name,
        string=_backslashed_string,
        real=repr,
    ),
    "snowflake": Dialect(
        number="NULLIF({0}::DOUBLE, 'NaN'::DOUBLE)",
        text="{0}::VARCHAR",
        date="{0}::TIMESTAMP_NTZ",
        moment=_cast_moment("TIMESTAMP_NTZ"),
        exact="COLLATE({0}, 'utf8')",
        string=_backslashed_string,
        real=lambda value: f"'{value!r}'::DOUBLE",
        names_ignore_case=False,
    ),
    "spark": Dialect(
        number="NANVL(CAST({0} AS DOUBLE), NULL)",
        text="CAST({0} AS STRING)",
        date="CAST({0} AS TIMESTAMP)",
        moment=_cast_moment("TIMESTAMP"),
        name=_enclosed("`", "`"),
        string=_spark_string,
    ),
}
