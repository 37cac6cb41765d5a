"""SQL that gives the seconds of a time of day or a duration, whether a time, text or a number holds it."""

from collections.abc import Sequence

from learners.data.schema import Column, Storage
from learners.export.dialects import Dialect


def seconds_in(column: Column, cell: str, gaps: Sequence[str], syntax: Dialect) -> list[str]:
    """The lines of an expression. Every engine prints a TIME like 19:30:00, so that is read as text."""
    string, text = syntax.string, syntax.text.format(cell)

    def without(value: str, *marks: str) -> str:
        for mark in marks:
            value = f"REPLACE({value}, '{mark}', '')"
        return value

    def part(start: str, length: str) -> str:
        return f"{syntax.substring}({digits}, {start}, {length})"

    def number(value: str) -> str:
        return syntax.number.format(value)

    upper = f"UPPER({text})"
    digits = without(upper, "A.M.", "P.M.", "AM", "PM", " ", "-", "Z")
    colon = syntax.colon.format(digits)

    def hours(value: str) -> str:
        noon = f"CASE WHEN {value} = 12 THEN 12 ELSE 0 END"
        halves = f"WHEN {upper} LIKE '%P%' THEN 12 - {noon} WHEN {upper} LIKE '%A%' THEN -{noon}"
        return f"({value} + CASE {halves} ELSE 0 END)"

    first, second = number(part("1", f"{colon} - 1")), number(part(f"{colon} + 1", "2"))
    two_parts = f"{hours(first)} * 3600 + {second} * 60"
    three_parts = f"{two_parts} + {number(part(f'{colon} + 4', '20'))}"
    in_minutes = f"{first} * 60 + {number(part(f'{colon} + 1', '20'))}"

    def signed(seconds: str) -> str:
        rounded = syntax.rounded.format(f"({seconds}) * 1e9") + " / 1e9"  # as the reader rounds
        return f"CASE WHEN {text} LIKE '-%' THEN -1 ELSE 1 END * {rounded}"

    # Where a TIME cannot be cast to a number at all, even in a branch that is never taken, its text can.
    is_cast_safe = column.storage is Storage.DURATION or syntax.casts_anything
    otherwise = syntax.seconds.format(cell) or number(cell if is_cast_safe else text)
    is_interval = " OR ".join(f"{upper} LIKE '%{word}%'" for word in ("DAY", "MON", "YEAR", "INTERVAL"))
    whens = [
        (f"{syntax.trim.format(text)} IN ({', '.join(map(string, gaps))})", "NULL"),
        (is_interval, otherwise),
        (f"{text} LIKE '%_:__:__%'", signed(three_parts)),
        (f"{text} LIKE '%_:__.%'", signed(in_minutes)),
        (f"{text} LIKE '%_:__%'", signed(in_minutes if column.format == "minutes" else two_parts)),
        (
            f"{without(upper, '.')} LIKE '%AM' OR {without(upper, '.')} LIKE '%PM'",
            f"{hours(number(digits))} * 3600",
        ),
    ]
    lines = [line for test, value in whens for line in (f"  WHEN {test}", f"  THEN {value}")]
    return ["CASE", *lines, f"  ELSE {otherwise}", "END"]
