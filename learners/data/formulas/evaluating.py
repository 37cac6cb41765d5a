"""Working a formula out with numpy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from learners.data.formulas.formula import Formula, Lookup
from learners.data.schema import DAY
from learners.support.arrays import Floats

_ROWS_AT_A_TIME = 16_384  # so that the steps stay in the cache, and a long formula needs little memory


def _comparison(holds: np.ufunc) -> Callable[[Floats, Floats], Floats]:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, holds(a, b))


def _calendar(unit: str, within: str) -> Callable[[Floats], Floats]:
    """Which month of its year a date is in, say."""

    def part(seconds: Floats) -> Floats:
        days = np.floor(np.nan_to_num(seconds) / DAY).astype(np.int64).astype("datetime64[D]")
        counted = days.astype(f"datetime64[{unit}]")
        start: Any = days.astype(f"datetime64[{within}]") if within else np.datetime64("0001")
        return np.where(np.isnan(seconds), np.nan, (counted - start).astype(np.int64) + 1)

    return part


def _looked_up(lookup: Lookup, x: Floats) -> Floats:
    keys, numbers = np.array([*lookup.pairs, (np.nan, np.nan)]).T  # NaN sorts last
    places = keys.searchsorted(x)
    return np.where((keys[places] == x) | np.isnan(x), numbers[places], lookup.otherwise)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda a, b: np.where(b == 0, np.nan, a / b),
    "abs": np.abs,
    "floor": np.floor,
    "sqrt": np.sqrt,
    "ln": lambda x: np.where(x > 0, np.log(x), np.nan),
    "less": _comparison(np.less),
    "at_most": _comparison(np.less_equal),
    "equal": _comparison(np.equal),
    "and": lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),
    "or": lambda a, b: np.where((a == 1) | (b == 1), 1.0, a + b),
    "not": lambda x: 1 - x,
    "is_missing": lambda x: np.isnan(x).astype(np.float64),
    "if": lambda test, a, b: np.where(test == 1, a, b),
    "year": _calendar("Y", ""),
    "month": _calendar("M", "Y"),
    "day": _calendar("D", "M"),
}


def evaluate(formula: Formula, values: Floats) -> Floats:
    """The formula's value for each row of a [column, row] block."""
    result = np.empty(values.shape[1])
    with np.errstate(all="ignore"):
        for start in range(0, len(result), _ROWS_AT_A_TIME):
            rows = slice(start, start + _ROWS_AT_A_TIME)
            done: list[Floats] = []
            for operation, operands, value in formula.steps:
                given = [done[place] for place in operands]
                if operation == "constant":
                    done.append(np.array([value]))
                elif operation == "column":
                    done.append(values[value, rows])
                elif operation == "lookup":
                    done.append(_looked_up(value, *given))
                else:
                    done.append(_OPERATIONS[operation](*given))
            result[rows] = done[-1] + 0.0  # with one kind of zero
    return result
