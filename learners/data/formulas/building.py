"""Writing a formula's steps, and making the language's other operations out of the simple ones."""

import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from learners.data.formulas.formula import Lookup, Step
from learners.data.schema import DAY, EPOCH

_FIRST_SECOND = (datetime.min - EPOCH).total_seconds()
_LAST_SECOND = (datetime.max.replace(microsecond=0) - EPOCH).total_seconds()
_LOGARITHM_SCALE = 1e10  # libraries differ in a logarithm's last bit, so it is rounded to ten decimals


class Builder:
    """Each method gives the position of a step. A step that is asked for twice is made once."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._places: dict[Step, int] = {}

    def step(self, operation: str, *operands: int, value: Any = None) -> int:
        step = Step(operation, operands, value)
        if step not in self._places:
            self._places[step] = len(self.steps)
            self.steps.append(step)
        return self._places[step]

    def leading_to(self, last: int) -> tuple[Step, ...]:
        """The steps that this one needs, and then itself."""
        needed = {last}
        for place in range(last, -1, -1):
            if place in needed:
                needed.update(self.steps[place].operands)
        places = {old: new for new, old in enumerate(sorted(needed))}
        kept = (self.steps[old] for old in places)
        return tuple(step._replace(operands=tuple(places[old] for old in step.operands)) for step in kept)

    def constant(self, value: float) -> int:
        return self.step("constant", value=float(value) + 0.0 if value == value else math.nan)

    def value_of(self, place: int) -> float | None:
        """A step's number, if it is a constant."""
        return self.steps[place].value if self.steps[place].operation == "constant" else None

    def lookup(self, operand: int, numbers: Mapping[Any, Any], otherwise: float) -> int:
        pairs = sorted((float(key), float(number)) for key, number in numbers.items() if number != otherwise)
        return self.step("lookup", operand, value=Lookup(tuple(pairs), float(otherwise)))

    def negative(self, x: int) -> int:
        value = self.value_of(x)
        return self.step("subtract", self.constant(0), x) if value is None else self.constant(-value)

    def ceiling(self, x: int) -> int:
        return self.negative(self.step("floor", self.negative(x)))

    def _signed_like(self, x: int, size: int) -> int:
        return self.step("if", self.step("less", x, self.constant(0)), self.negative(size), size)

    def _half_up(self, x: int, scale: float) -> int:
        there, back = ("multiply", "divide") if scale >= 1 else ("divide", "multiply")
        factor = self.constant(max(scale, round(1 / scale)))
        scaled = x if scale == 1 else self.step(there, x, factor)
        whole = self.step("floor", self.step("add", scaled, self.constant(0.5)))
        return whole if scale == 1 else self.step(back, whole, factor)

    def rounded(self, x: int, decimals: int) -> int:
        """A half goes away from zero, as in a spreadsheet."""
        return self._signed_like(x, self._half_up(self.step("abs", x), 10.0**decimals))

    def remainder(self, x: int, divisor: int) -> int:
        """It has the sign of x, as in SQL."""
        size, unit = self.step("abs", x), self.step("abs", divisor)
        whole = self.step("multiply", self.step("floor", self.step("divide", size, unit)), unit)
        return self._signed_like(x, self.step("subtract", size, whole))

    def power(self, x: int, exponent: float) -> int:
        """The exponent is a whole number or a half, and not 0."""
        whole, half = divmod(abs(exponent), 1)
        product, *factors = [x] * int(whole) + ([self.step("sqrt", x)] if half else [])
        for factor in factors:
            product = self.step("multiply", product, factor)
        return product if exponent > 0 else self.step("divide", self.constant(1), product)

    def logarithm(self, x: int, base: float | None = None) -> int:
        natural = self.step("ln", x)
        exact = natural if base is None else self.step("divide", natural, self.constant(math.log(base)))
        return self._half_up(exact, _LOGARITHM_SCALE)

    def first_known(self, first: int, second: int) -> int:
        return self.step("if", self.step("is_missing", first), second, first)

    def extreme(self, first: int, second: int, least: bool) -> int:
        """The lesser or the greater. A missing one is passed over."""
        wins = self.step("at_most", *((first, second) if least else (second, first)))
        return self.step("if", self.step("or", self.step("is_missing", second), wins), first, second)

    def day_number(self, date: int) -> int:
        return self.step("floor", self.step("divide", date, self.constant(DAY)))

    def days_between(self, start: int, end: int) -> int:
        """Calendar days, whatever the times of day."""
        return self.step("subtract", self.day_number(end), self.day_number(start))

    def weekday(self, date: int) -> int:
        """From 1 for Monday. 1 January 1970 was a Thursday."""
        days, week = self.step("add", self.day_number(date), self.constant(3)), self.constant(7)
        mondays = self.step("multiply", self.step("floor", self.step("divide", days, week)), week)
        return self.step("add", self.step("subtract", days, mondays), self.constant(1))

    def days_later(self, date: int, days: int) -> int:
        """Missing outside the years 1 to 9999."""
        moved = self.step("add", date, self._half_up(self.step("multiply", days, self.constant(DAY)), 1))
        early = self.step("at_most", self.constant(_FIRST_SECOND), moved)
        late = self.step("at_most", moved, self.constant(_LAST_SECOND))
        return self.step("if", self.step("and", early, late), moved, self.constant(math.nan))
