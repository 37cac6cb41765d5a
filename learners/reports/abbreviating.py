"""Shortening very large figures for places where there is little room."""

import re

from learners.support.wording import figure

_MILLIONS = re.compile(r"\d{1,3}(?:,\d{3}){2,3}(?:\.\d+)?")


def abbreviated(text: str) -> str:
    """With each figure of a million or more in four digits, such as 77.12M or 1.378B."""

    def short(found: re.Match[str]) -> str:
        value = float(found[0].replace(",", ""))
        return f"{figure(value / 1e9)}B" if value >= 1e9 else f"{figure(value / 1e6)}M"

    return _MILLIONS.sub(short, text)
