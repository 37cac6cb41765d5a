"""How the settings classes describe and check their fields. A bad setting is refused by its name."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from learners.support.errors import Refusal


class Choice(NamedTuple):
    """How one value of a setting is named and explained, in the window and on the command line."""

    label: str
    summary: str


@dataclass(frozen=True)
class Setting:
    """What a field means and may hold. Its check, its flag and its control are all made from this."""

    name: str  # in a refusal
    label: str  # beside its control
    explanation: str
    choices: Mapping[str, Choice] | None = None
    least: float = 0
    most: float = math.inf
    step: float = 1  # of its control. An int makes it a whole number
    zero: bool = True  # whether 0 itself is allowed
    off: str = ""  # what None means, if it is allowed
    share: bool = False  # whether a whole number may also be given as a share of the rows, below 1
    stops: bool = False  # whether it is a rule for stopping early

    def check(self, value: object) -> None:
        if value is None and self.off:
            return
        if self.choices:
            require_choice(self.name, value, self.choices)
        elif self.share and isinstance(value, float) and 0 < value < 1:
            require_number(f"{self.name}, as a share,", value, 0.5, zero=False)
        elif isinstance(self.step, int):
            require_whole(self.name, value, int(self.least))
        else:
            require_number(self.name, value, self.most, zero=self.zero)


def setting(default: Any, *words: str, **details: Any) -> Any:
    """A dataclass field with this default, described by `Setting(*words, **details)`."""
    return field(default=default, metadata={"setting": Setting(*words, **details)})  # type: ignore[arg-type]


def settings_of(kind: Any) -> dict[str, Setting]:
    return {one.name: one.metadata["setting"] for one in fields(kind) if one.metadata}


def check_settings(settings: object) -> None:
    for name, described in settings_of(settings).items():
        if not isinstance(getattr(type(settings), name), bool):
            described.check(getattr(settings, name))


def count_or_share(text: str) -> int | float:
    """A whole number, or a share written like 3% or 0.03. Anything else raises ValueError."""
    text = text.strip()
    if not text.endswith("%"):
        return int(text) if text.isdecimal() else float(text)
    return float(f"{text[:-1].strip()}e-2")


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


def sorted_by_kind(settings: dict[str, Any], *kinds: type | tuple[str, ...]) -> list[dict[str, Any]]:
    """For each settings class or tuple of names, those of the settings that belong to it."""
    names = [kind if isinstance(kind, tuple) else [one.name for one in fields(kind)] for kind in kinds]
    known = [name for own in names for name in own]
    for name in settings.keys() - known:
        raise Refusal(f"There is no setting {name!r}. The settings are {', '.join(known)}.")
    return [{name: settings[name] for name in own if name in settings} for own in names]
