"""Telling a column that names rows from one that describes them."""

import re
from typing import Any

import numpy as np

from learners.arrays import Floats
from learners.data.cells import Cells, lengths, take, to_numpy
from learners.data.limits import MAX_LEVELS

_ENOUGH_ROWS = 20  # in fewer, a real feature can be all different by chance
_FEWEST_ROWS = 5
_NEARLY_ALL = 0.95
_KEY_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid))|.*[a-z](?:Id|ID)|.*(?:编号|序号)")
_COUNTER_NAME = re.compile(
    r"#|no\.?|nr\.?|index|idx|(?:row|record|case|obs|serial)[\W_]?(?:n|no|num|number|names?)?"
    r"|unnamed: 0|column 1|__index_level_0__",
    re.IGNORECASE,
)


def why_numbers_identify(name: str, values: Floats, *, is_only_feature: bool) -> str:
    """The reason to treat these numbers as an identifier, or nothing.

    Being all different is no reason by itself, since measurements are too.
    """
    is_key = _KEY_NAME.fullmatch(name) is not None
    is_named = is_key or _COUNTER_NAME.fullmatch(name) is not None
    if len(values) < (_FEWEST_ROWS if is_named else _ENOUGH_ROWS) or not np.isfinite(values[[0, -1]]).all():
        return ""
    if not is_named and (
        is_only_feature or values[0] not in (0, 1) or values[-1] != values[0] + len(values) - 1
    ):
        return ""
    if not np.isfinite(values).all() or (values != np.floor(values)).any():
        return ""
    steps = np.diff(values)
    if (steps == 1).all() or (is_named and len(values) >= _ENOUGH_ROWS and (steps > 0).all()):
        return "it numbers the rows"
    if is_key and len(np.unique(values)) >= _NEARLY_ALL * len(values):
        return "it gives each row its own number"
    return ""


def why_text_identifies(name: str, texts: Cells, codes: Any) -> str:
    """The same for text, given as its different cells and each row's position among them."""
    if len(texts) < _FEWEST_ROWS:
        return ""
    is_filled = lengths(texts) > 0
    different = take(texts, np.flatnonzero(is_filled))
    filled = len(codes) if is_filled.all() else np.count_nonzero(is_filled[to_numpy(codes, np.int32)])
    if len(different) > MAX_LEVELS and len(different) < _NEARLY_ALL * filled:
        return f"it has more than {MAX_LEVELS:,} different values"
    if len(different) < _NEARLY_ALL * filled or filled < _FEWEST_ROWS:
        return ""
    if filled < _ENOUGH_ROWS and not _KEY_NAME.fullmatch(name):
        is_series = len({re.sub(r"\d+$", "#", text) for text in different.to_pylist()}) == 1  # D1, D2, …
        if not is_series or filled < 2 * _FEWEST_ROWS:
            return ""
    return f"{'every' if len(different) == filled else 'nearly every'} row has its own value"
