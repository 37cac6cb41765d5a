"""How numbers are written for people, the same in the window, on the command line and in exports."""

import math
from typing import Any

# What a tree's loss is measured in.
ERROR, COST, MSE = "error", "cost", "MSE"
_PLURALS = {
    "leaf": "leaves",
    "class": "classes",
    "category": "categories",
    "branch": "branches",
    "copy": "copies",
}


def amount(value: float) -> str:
    """A count, with a decimal place only if it has a fraction."""
    return f"{value:,.1f}".removesuffix(".0")


def counted(value: float, noun: str) -> str:
    number = amount(value)
    return f"{number} {noun if number == '1' else _PLURALS.get(noun, noun + 's')}"


def figure(value: float, digits: int = 4) -> str:
    """A measurement to this many significant digits, with no exponent unless it is extreme."""
    if value == 0 or not 1e-5 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    return f"{value:,.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def shown(value: Any, measure: str) -> Any:
    """A loss, or an array of them, as people read it. A mean squared error is shown as its root."""
    return abs(value) ** 0.5 if measure == MSE else value


def name_shown(measure: str) -> str:
    return "RMSE" if measure == MSE else measure


def titled(words: str) -> str:
    return words[:1].upper() + words[1:]


def rate(value: float, measure: str, decimals: int = 1) -> str:
    """An error as a percentage, a cost per row as it is, or a mean squared error as its root."""
    return f"{value:.{decimals}%}" if measure == ERROR else figure(shown(value, measure), decimals + 2)


def score(value: float) -> str:
    """A metric such as recall or RMSE, which may be undefined."""
    return "–" if math.isnan(value) else f"{value:z.3f}" if abs(value) <= 1 else figure(value)


def listed(words: list[str], last_joint: str = "and", most: int | None = None) -> str:
    if most is not None and len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f" {last_joint} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def duration(seconds: float) -> str:
    for noun, length in (("day", 86_400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), noun)
    return counted(round(seconds), "second")
