"""Detecting identifiers: columns that name rows and do not describe them."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from learners.data.cells import Cells, lengths, take, tidy_text, to_numpy
from learners.data.limits import MAX_LEVELS
from learners.support.arrays import Floats

_ENOUGH_ROWS = 20  # in fewer, a real feature can be all different by chance
_FEWEST_ROWS = 5
_NEARLY_ALL = 0.95
_KEY_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|uuid|guid))|.*[a-z](?:Id|ID)|.*(?:编号|序号)")
_COUNTER_NAME = re.compile(
    r"#|no\.?|nr\.?|index|idx|(?:row|record|case|obs|serial)[\W_]?(?:n|no|num|number|names?)?"
    r"|column 1",
    re.IGNORECASE,
)
_CODE_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:(?:zip|post|postal|pin|area)[\W_]?code|zip\d?|postal|plz|cep|fips|naics|sic|mcc|code|cd)$)"
    r"|[a-z](?:Code|Cd|Zip)$|邮编|代码$"
)
_SAMPLE = 5_000
_STORED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
# What pandas, R's readr and Spark call a first column that has no name.
_UNNAMED = re.compile(r"|Unnamed: \d+(?:\.\d+)?|\.\.\.1|_c0")
_RESET_INDEX = re.compile(r"index|level_0")  # the names that pandas gives in reset_index
INDEX_REASON = "it is the index that was stored with the table"


def is_stored_index(name: str) -> bool:
    """Whether this is the name under which pandas or Dask stores an index that has none."""
    return _STORED_INDEX.fullmatch(name) is not None


def unnamed_first_columns(header: Sequence[str]) -> int:
    """How many columns stand before the first that has a name, as an index does in a CSV."""
    count = len(list(takewhile(_UNNAMED.fullmatch, map(tidy_text, header))))
    return count if count < len(header) else 0


def why_numbers_identify(name: str, values: Floats, *, is_only_feature: bool, is_unnamed: bool) -> str:
    """The reason to treat these numbers as an identifier, or nothing.

    Being all different is no reason by itself, since measurements are too.
    """
    if is_unnamed and _are_row_labels(values):
        return INDEX_REASON
    is_key = _KEY_NAME.fullmatch(name) is not None
    is_key |= _RESET_INDEX.fullmatch(name) is not None and len(values) >= _ENOUGH_ROWS
    is_named = is_key or _COUNTER_NAME.fullmatch(name) is not None
    if is_named:
        present = values[~np.isnan(values)]
        values = present if len(present) >= len(values) / 2 else values
    if len(values) < (_FEWEST_ROWS if is_named else _ENOUGH_ROWS) or not np.isfinite(values[[0, -1]]).all():
        return ""
    if not is_named and (
        is_only_feature or values[0] not in (0, 1) or values[-1] != values[0] + len(values) - 1
    ):
        return ""
    if not is_named:  # a count with a few blanks is still one
        blank = np.isnan(values)
        values = np.where(blank, values[0] + np.arange(len(values)), values) if blank.mean() < 0.1 else values
    if not np.isfinite(values).all() or (values != np.floor(values)).any():
        return ""
    steps = np.diff(values)
    if (steps == 1).all() or (is_named and len(values) >= _ENOUGH_ROWS and (steps > 0).all()):
        return "it numbers the rows"
    if is_key and len(np.unique(values)) >= _NEARLY_ALL * len(values):
        return "it gives each row its own number"
    return ""


def may_be_codes(name: str, values: Floats) -> bool:
    """Whether these whole numbers name things, such as postcodes do, going by their name or their look."""
    some = values[:_SAMPLE][np.isfinite(values[:_SAMPLE])]
    if len(some) < _ENOUGH_ROWS or (some != np.floor(some)).any():
        return False
    if _CODE_NAME.search(name) or _KEY_NAME.fullmatch(name):
        return len(np.unique(some)) > 2
    if not 10_000 <= some.min() <= some.max() <= 99_999:
        return False
    # A five-digit amount that repeats this much would be a round one.
    different = np.unique(some)
    return _ENOUGH_ROWS <= len(different) <= len(some) / 4 and (different % 5 == 0).mean() < 0.5


def _are_row_labels(values: Floats) -> bool:
    """Whether these could be an index: whole numbers in any order, which repeat in stacked tables."""
    if len(values) < _FEWEST_ROWS or not (np.isfinite(values) & (values == np.floor(values))).all():
        return False
    return len(np.unique(values)) >= min(_ENOUGH_ROWS, _NEARLY_ALL * len(values))


def why_text_identifies(name: str, texts: Cells, codes: Any) -> str:
    """The reason to treat text as an identifier, or nothing. `codes` are positions among `texts`."""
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
