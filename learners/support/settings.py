"""Checks shared by the settings classes. A bad setting is refused by its name."""

import math
from collections.abc import Collection
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from learners.support.errors import Refusal


class Choice(NamedTuple):
    """How one value of a setting is named and explained, in the window and on the command line."""

    label: str
    summary: str


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise Refusal(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def require_text(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise Refusal(f"{name} must be text, not {value!r}.")


def require_whole(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise Refusal(f"{name} must be a whole number of at least {least}, not {value!r}.")


def require_number(name: str, value: object, most: float = math.inf, *, zero: bool = True) -> None:
    """A finite number from 0, or above 0 if `zero` is false, up to `most`."""
    number = float(value) if isinstance(value, Real) else math.nan
    if not (math.isfinite(number) and 0 <= number <= most and (zero or number > 0)):
        lower = "of at least 0" if zero else "above 0"
        upper = f" and at most {most:g}" if math.isfinite(most) else ""
        raise Refusal(f"{name} must be a number {lower}{upper}, not {value!r}.")


def sorted_by_kind(settings: dict[str, Any], *kinds: type) -> list[dict[str, Any]]:
    """For each settings class, those of the settings that are its fields."""
    names = [[field.name for field in fields(kind)] for kind in kinds]
    known = [name for own in names for name in own]
    for name in settings.keys() - known:
        raise Refusal(f"There is no setting {name!r}. The settings are {', '.join(known)}.")
    return [{name: settings[name] for name in own if name in settings} for own in names]
