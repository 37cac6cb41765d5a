"""How each SQL engine spells names, literals and the reading of a column.

In the templates, {0} is a column. A number or a date reads as NULL where it is missing, NaN included.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from functools import lru_cache

from learners.support.settings import Choice

_BACKSLASHED = {ord("\\"): "\\\\", ord("'"): "\\'", ord("\n"): "\\n", ord("\r"): "\\r"}
_LARGEST_POWER = 2**62
_HAS_OFFSET = "':.*[-+Z]'"  # a pattern for the text of a moment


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
        text = f"{text} {operator} {step}"
        scale = scale // step
    return f"({text} /* {value!r} */)"


def _cast_moment(kind: str, zone: str = "") -> Callable[[datetime], str]:
    return lambda moment: f"CAST('{moment.isoformat(' ')}{zone}' AS {kind})"


def _bits(text: str) -> str:
    """A column's text with 1 and 0 for true and false. Some engines cast a boolean to no other number."""
    return f"REPLACE(REPLACE({text}, 'true', '1'), 'false', '0')"


class Layout(Enum):
    """How a query keeps its cleaned columns out of its result."""

    STAGES = auto()  # it adds them, and drops them again
    LATERAL = auto()  # they are in a lateral join
    LOOKUP = auto()  # they are in a subquery, whose result is looked up in a table of answers


@dataclass(frozen=True)
class Dialect:
    number: str
    text: str
    date: str
    moment: Callable[[datetime], str]
    epoch: str  # the whole seconds since 1970 of what `date` gives
    calendar: str  # the YEAR, MONTH or DAY, as {part}, of a number of days since 1970
    code: str  # the value of a column that is stored as numbers or booleans, and NULL for text
    number_or_boolean: str = ""  # where `number` cannot read a boolean
    seconds: str = ""  # where `number` cannot read an interval
    casts_anything: bool = False  # whether `number` may be written of a TIME
    colon: str = "POSITION(':' IN {0})"  # where the first one is
    substring: str = "SUBSTR"
    rounded: str = "ROUND({0})"
    by_width: str = ""  # {narrow} for a column of 32-bit floats and otherwise {wide}, if the engine has both
    nan: str = ""  # a literal that equals NaN
    double: str = "{0}"  # makes what `number` gives a double, so that dividing it keeps the fraction
    as_printed: bool = False  # whether the text of a 32-bit float is the shortest that reads back
    ln: str = "LN"
    floor: str = "FLOOR({0})"
    exact: str = "{0}"  # makes text compare byte by byte, whatever its collation
    name: Callable[[str], str] = _standard_name
    string: Callable[[str], str] = _standard_string
    real: Callable[[float], str] = _with_exponent
    trim: str = "TRIM({0})"
    lower: str = "LOWER({0})"  # of text that has been through `exact`
    layout: Layout = Layout.LATERAL
    without: str = "EXCLUDE"  # in stages, what drops columns from a *
    # A lateral step's join, first word and end. Some keep the engine from copying the step into each use.
    lateral: tuple[str, str, str] = ("CROSS JOIN LATERAL", "SELECT", ")")
    pads_spaces: bool = False  # 'a' = 'a ' under every collation
    names_ignore_case: bool = True
    dates_are: str = "dates or timestamps"


DIALECTS = {
    "sqlite": Choice("SQLite", "Dates are ISO 8601 text."),
    "postgresql": Choice("PostgreSQL", "NaN counts as missing."),
    "mysql": Choice("MySQL", "Categories are compared as bytes, whatever the collation."),
    "sqlserver": Choice("SQL Server", "Categories are compared as bytes, whatever the collation."),
    "duckdb": Choice("DuckDB", "NaN counts as missing."),
    "bigquery": Choice("BigQuery", "GoogleSQL. NaN counts as missing."),
    "snowflake": Choice("Snowflake", "Names are quoted, so their case must be the table's."),
    "spark": Choice("Spark", "Spark SQL and Databricks. NaN counts as missing."),
}
SYNTAX = {
    # Any column may hold anything, and importing a CSV leaves '' and 'NA' among numbers that are text.
    "sqlite": Dialect(
        epoch="(STRFTIME('%s', SUBSTR({0}, 1, 19)) + 0.0)",
        calendar="(STRFTIME('%{letter}', {0} * 86400, 'unixepoch') + 0.0)",
        number="IIF({0} = CAST({0} AS REAL), {0} + 0.0, NULL)",
        text="CAST({0} AS TEXT)",
        # STRFTIME rounds to milliseconds, so microseconds are put back once the rest has been moved to UTC.
        date="IIF({0} GLOB '*:??.[0-9][0-9][0-9][0-9][0-9][0-9]*',"
        " DATETIME(SUBSTR({0}, 1, 19) || LTRIM(SUBSTR({0}, 21), '0123456789')) || SUBSTR({0}, 20, 7),"
        " STRFTIME('%Y-%m-%d %H:%M:%f000', {0}))",
        moment=lambda moment: f"'{moment.isoformat(' ', 'microseconds')}'",
        code="IIF(TYPEOF({0}) = 'text', NULL, {0})",
        real=_sqlite_real,
        casts_anything=True,
        colon="INSTR({0}, ':')",
        layout=Layout.LOOKUP,
        dates_are="ISO 8601 text, such as 2024-01-31",
    ),
    "postgresql": Dialect(
        epoch="DATE_PART('epoch', DATE_TRUNC('second', {0}))",
        calendar="DATE_PART('{part}', DATE '1970-01-01' + ({0})::int)",
        as_printed=True,
        number="NULLIF({0}::float8, 'NaN')",
        text="{0}::text",
        date="CASE WHEN pg_typeof({0}) = 'timestamptz'::regtype"
        " OR pg_typeof({0}) <> ALL ('{{date,timestamp}}'::_regtype) AND {0}::text COLLATE \"C\" ~ "
        + _HAS_OFFSET
        + " THEN {0}::timestamptz AT TIME ZONE 'UTC' ELSE {0}::timestamp END",
        code="CASE WHEN pg_typeof({0}) = ANY ('{{int2,int4,int8,numeric,float4,float8,bool,bit}}'::_regtype)"
        " THEN " + _bits('{0}::text COLLATE "C"') + "::float8 END",
        number_or_boolean="NULLIF(" + _bits('{0}::text COLLATE "C"') + "::float8, 'NaN')",
        seconds="CASE WHEN pg_typeof({0}) = 'interval'::regtype THEN DATE_PART('epoch', {0}::text::interval)"
        " ELSE NULLIF({0}::text::float8, 'NaN') END",
        by_width="CASE WHEN pg_typeof({0}) = 'real'::regtype THEN {narrow} ELSE {wide} END",
        nan="'NaN'",
        moment=_cast_moment("TIMESTAMP"),
        exact='{0} COLLATE "C"',
        string=_postgresql_string,
        real=lambda value: f"{value!r}::float8",
        lateral=("CROSS JOIN LATERAL", "SELECT", "OFFSET 0)"),
        names_ignore_case=False,
    ),
    "mysql": Dialect(
        epoch="(TO_SECONDS({0}) - 62167219200e0)",
        calendar="({part}(CAST('1970-01-01' AS DATE) + INTERVAL ({0}) DAY) + 0e0)",
        double="({0} + 0e0)",
        number="{0}",
        casts_anything=True,
        text="CONVERT({0} USING utf8mb4)",
        # Only JSON tells a TIMESTAMP, which is shown in the connection's zone, from a DATETIME.
        date="IF(JSON_TYPE(JSON_EXTRACT(JSON_ARRAY({0}), '$[0]')) = 'TIMESTAMP',"
        " CAST('1970-01-01' AS DATETIME(6)) + INTERVAL UNIX_TIMESTAMP({0}) SECOND,"
        " IF({0} REGEXP '[-+]..:..$', CONVERT_TZ(LEFT({0}, CHAR_LENGTH({0}) - 6), RIGHT({0}, 6), '+00:00'),"
        " CAST({0} AS DATETIME(6))))",
        moment=_cast_moment("DATETIME(6)"),
        # Only numbers have this coercibility, and only a BIT has an odd number of hexadecimal digits.
        code="IF(COERCIBILITY({0}) = 5 OR HEX({0}) IN ('0', '1'), {0} + 0, NULL)",
        # The text of a FLOAT has six digits, and that of any other type reads back exactly.
        by_width="IF(CAST({0} AS CHAR) + 0e0 <> {0} + 0e0, {narrow}, {wide})",
        exact="CAST({0} AS BINARY)",
        name=_enclosed("`", "`"),
        string=_mysql_string,
        lower="CAST(LOWER(CONVERT({0} USING utf8mb4)) AS BINARY)",
    ),
    "sqlserver": Dialect(
        epoch="CAST(DATEDIFF_BIG(SECOND, CAST('1970-01-01' AS DATETIMEOFFSET), {0}) AS FLOAT)",
        calendar="CAST({part}(DATEADD(DAY, CAST({0} AS INT), CAST('1970-01-01' AS DATE))) AS FLOAT)",
        ln="LOG",
        number="CAST({0} AS FLOAT)",
        text="CAST({0} AS NVARCHAR(MAX))",
        date="CAST({0} AS DATETIMEOFFSET)",
        moment=_cast_moment("DATETIMEOFFSET"),
        # Text is what has the bytes of its own text. SQL_VARIANT_PROPERTY would reject VARCHAR(MAX).
        code="IIF(CAST({0} AS VARBINARY(MAX)) IN (CAST(CAST({0} AS VARCHAR(MAX)) AS VARBINARY(MAX)),"
        " CAST(CAST({0} AS NVARCHAR(MAX)) AS VARBINARY(MAX))), NULL, TRY_CAST({0} AS FLOAT))",
        by_width="IIF(SQL_VARIANT_PROPERTY({0}, 'BaseType') = 'real', {narrow}, {wide})",
        exact="{0} COLLATE Latin1_General_100_BIN2",
        colon="CHARINDEX(':', {0})",
        substring="SUBSTRING",
        rounded="ROUND({0}, 0)",
        name=_enclosed("[", "]"),
        string=_sqlserver_string,
        trim="LTRIM(RTRIM({0}))",
        lateral=("CROSS APPLY", "SELECT TOP 1", ")"),
        pads_spaces=True,
    ),
    "duckdb": Dialect(
        epoch="EPOCH(DATE_TRUNC('second', {0}))",
        calendar="{part}(DATE '1970-01-01' + ({0})::INTEGER)::DOUBLE",
        as_printed=True,
        number="NULLIF(TRY_CAST({0} AS DOUBLE), 'NaN')",
        text="{0}::VARCHAR",
        date="IF(TYPEOF({0}) LIKE '%ZONE' OR TYPEOF({0}) IN ('VARCHAR', 'TIMESTAMPTZ_NS')"
        " AND REGEXP_MATCHES({0}::VARCHAR, " + _HAS_OFFSET + "),"
        " MAKE_TIMESTAMP(EPOCH_US({0}::TIMESTAMPTZ)), {0}::TIMESTAMP)",
        code="IF(TYPEOF({0}) LIKE 'VARCHAR%' OR TYPEOF({0}) LIKE 'ENUM%', NULL,"
        " TRY_CAST(" + _bits("{0}::VARCHAR") + " AS DOUBLE))",
        number_or_boolean="NULLIF(IF(TYPEOF({0}) = 'BIT', TRY_CAST({0}::VARCHAR AS DOUBLE),"
        " TRY_CAST({0} AS DOUBLE)), 'NaN')",
        seconds="IF(TYPEOF({0}) = 'INTERVAL', EPOCH(TRY_CAST({0} AS INTERVAL)),"
        " NULLIF(TRY_CAST({0} AS DOUBLE), 'NaN'))",
        by_width="IF(TYPEOF({0}) = 'FLOAT', {narrow}, {wide})",
        nan="'NaN'",
        moment=_cast_moment("TIMESTAMP"),
        exact='{0} COLLATE "C"',
        layout=Layout.STAGES,
    ),
    "bigquery": Dialect(
        epoch="CAST(UNIX_SECONDS({0}) AS FLOAT64)",
        calendar="CAST(EXTRACT({part} FROM DATE_FROM_UNIX_DATE(CAST({0} AS INT64))) AS FLOAT64)",
        number="IF(IS_NAN(CAST({0} AS FLOAT64)), NULL, CAST({0} AS FLOAT64))",
        text="CAST({0} AS STRING)",
        # TIMESTAMP fails if it is given a zone and the text has one too.
        date="COALESCE(SAFE.TIMESTAMP(CAST({0} AS STRING), 'UTC'), CAST({0} AS TIMESTAMP))",
        moment=_cast_moment("TIMESTAMP", "+00"),
        code="IF(FORMAT('%T', {0}) LIKE '\"%', NULL, SAFE_CAST("
        + _bits("CAST({0} AS STRING)")
        + " AS FLOAT64))",
        number_or_boolean="CAST(NULLIF(LOWER(" + _bits("CAST({0} AS STRING)") + "), 'nan') AS FLOAT64)",
        exact="COLLATE({0}, '')",
        colon="STRPOS({0}, ':')",
        name=_bigquery_name,
        string=_backslashed_string,
        real=repr,
        layout=Layout.STAGES,
        without="EXCEPT",
    ),
    "snowflake": Dialect(
        epoch="DATEDIFF(SECOND, '1970-01-01'::TIMESTAMP_NTZ, {0})::DOUBLE",
        calendar="{part}(DATEADD(DAY, ({0})::INT, '1970-01-01'::DATE))::DOUBLE",
        number="NULLIF({0}::DOUBLE, 'NaN'::DOUBLE)",
        text="{0}::VARCHAR",
        date="IFF(TYPEOF(TO_VARIANT({0})) IN ('TIMESTAMP_LTZ', 'TIMESTAMP_TZ'),"
        " CONVERT_TIMEZONE('UTC', {0}::TIMESTAMP_TZ)::TIMESTAMP_NTZ, {0}::TIMESTAMP_NTZ)",
        code="IFF(IS_VARCHAR(TO_VARIANT({0})), NULL, TRY_TO_DOUBLE(" + _bits("{0}::VARCHAR") + "))",
        # The text of a double may lack digits, so only a boolean is read through its text.
        number_or_boolean="NULLIF(IFF(IS_BOOLEAN(TO_VARIANT({0})), IFF({0}::VARCHAR = 'true', 1, 0),"
        " TO_VARIANT({0})::DOUBLE), 'NaN'::DOUBLE)",
        nan="'NaN'::DOUBLE",
        moment=_cast_moment("TIMESTAMP_NTZ"),
        exact="COLLATE({0}, 'utf8')",
        string=_backslashed_string,
        real=lambda value: f"'{value!r}'::DOUBLE",
        layout=Layout.STAGES,
        names_ignore_case=False,
    ),
    "spark": Dialect(
        epoch="CAST(UNIX_SECONDS({0}) AS DOUBLE)",
        calendar="CAST({part}(DATE_FROM_UNIX_DATE(CAST({0} AS INT))) AS DOUBLE)",
        floor="CAST(FLOOR({0}) AS DOUBLE)",
        as_printed=True,
        number="NANVL(CAST({0} AS DOUBLE), NULL)",
        text="CAST({0} AS STRING)",
        date="IF(TYPEOF({0}) = 'timestamp' OR CAST({0} AS STRING) RLIKE " + _HAS_OFFSET + ","
        " CAST({0} AS TIMESTAMP), CAST(CONCAT(CAST({0} AS TIMESTAMP_NTZ), 'Z') AS TIMESTAMP))",
        moment=_cast_moment("TIMESTAMP", "Z"),
        code="IF(TYPEOF({0}) RLIKE 'string|char', NULL, TRY_CAST("
        + _bits("CAST({0} AS STRING)")
        + " AS DOUBLE))",
        by_width="IF(TYPEOF({0}) = 'float', {narrow}, {wide})",
        nan="DOUBLE('NaN')",
        name=_enclosed("`", "`"),
        string=_spark_string,
    ),
}
