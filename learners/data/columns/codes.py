"""Categories stored as numbers or booleans, which have lost their spelling: 2134 is the code 02134."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from learners.data.columns.labels import UNSEEN
from learners.support.arrays import Floats

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?")
_TRUTHS = {"false": 0, "no": 0, "true": 1, "yes": 1}
_INITIALS = ({"n": 0, "y": 1}, {"f": 0, "t": 1})


def _value(label: str, truths: dict[str, int]) -> Decimal | None:
    text = label.strip().lower()
    if text in truths:
        return Decimal(truths[text])
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def levels_by_value(levels: Sequence[str], missing: Sequence[str] = ()) -> dict[Decimal, float]:
    """The position of each level that alone has its value, and NaN for each `missing` number."""
    words = {level.lower() for level in levels}
    truths = next((pair for pair in _INITIALS if words <= pair.keys()), _TRUTHS)
    values = [_value(level, truths) for level in levels]
    uses = Counter(values)
    gaps = {
        value: math.nan for word in missing if (value := _value(word, {})) is not None and not uses[value]
    }
    return gaps | {
        value: float(position)
        for position, value in enumerate(values)
        if value is not None and uses[value] == 1
    }


def find_by_value(levels: Sequence[str], labels: Sequence[str], missing: Sequence[str] = ()) -> Floats:
    """The position among the levels of each label, which is the text of a number or a boolean."""
    positions: dict[Decimal | None, float] = {None: UNSEEN}
    positions.update(levels_by_value(levels, missing).items())
    return np.array(
        [math.nan if label == "nan" else positions.get(_value(label, _TRUTHS), UNSEEN) for label in labels]
    )
