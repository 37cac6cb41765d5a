from datetime import date
from decimal import Decimal
from math import nan

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from learners.data.frames import encode_frame, from_frame
from learners.data.schema import Kind
from learners.support.errors import Refusal

NUMERIC, CATEGORICAL, DATE = Kind.NUMERIC, Kind.CATEGORICAL, Kind.DATE


@pytest.mark.parametrize(
    ("series", "kind", "levels", "values"),
    [
        (pd.Series([1, None, 3], dtype="Int64"), NUMERIC, (), [1, nan, 3]),
        (pd.Series([1.5, None, 3], dtype="float64[pyarrow]"), NUMERIC, (), [1.5, nan, 3]),
        (pd.Series([1, pd.NA, 2.5], dtype=object), NUMERIC, (), [1, nan, 2.5]),
        (pd.Series([Decimal("1.5"), None]), NUMERIC, (), [1.5, nan]),
        (pd.Series([None, None]), NUMERIC, (), [nan, nan]),
        (pd.Series(pd.to_timedelta(["1min", None])), NUMERIC, (), [60, nan]),
        (pd.Series([True, None, False], dtype="boolean"), CATEGORICAL, ("False", "True"), [1, nan, 0]),
        (pd.Series(["b", None, "007", "NA", ""]), CATEGORICAL, ("007", "NA", "b"), [2, nan, 0, 1, nan]),
        (pd.Series(["b", 1, "1"]), CATEGORICAL, ("1", "b"), [1, 0, 0]),
        (pd.Series(pd.Categorical([10, 2, None], [2, 10, 5])), CATEGORICAL, ("10", "2"), [0, 1, nan]),
        (pd.Series(pd.to_datetime(["1970-01-02", None])), DATE, (), [86_400, nan]),
        (pd.Series(pd.to_datetime(["1970-01-01 09:00:01.5+09:00"])), DATE, (), [1.5]),
        (pd.Series([date(1969, 12, 31), None]), DATE, (), [-86_400, nan]),
        (pd.Series(pd.period_range("1970-01", periods=2, freq="M")), DATE, (), [0, 31 * 86_400]),
    ],
)
def test_the_dtype_decides(series, kind, levels, values):
    frame = series.to_frame("x")
    dataset = from_frame(frame)
    assert (dataset.schema[0].kind, dataset.schema[0].levels) == (kind, levels)
    assert_array_equal(dataset.values, [values])
    assert_array_equal(encode_frame(dataset.schema, frame), [values])
    assert_array_equal(from_frame(dataset.to_frame()).values, [values])


def test_a_new_frame_is_matched_by_name_and_text():
    schema = from_frame(pd.DataFrame({"size": [1, 2], "code": pd.Categorical([1, 2])})).schema
    new = pd.DataFrame({"extra": 0, "Code": [2.0, np.nan, 9.0], "size": ["1.5", None, "3"]})
    assert_array_equal(encode_frame(schema, new), [[1.5, nan, 3], [1, nan, -1]])
    assert_array_equal(encode_frame(schema, new[["Code"]], needed=[1]), [[nan] * 3, [1, nan, -1]])
    with pytest.raises(Refusal, match="no column “size”"):
        encode_frame(schema, new[["Code"]])
    with pytest.raises(Refusal, match=r"“size” needs a number.*“big”"):
        encode_frame(schema, new.assign(size="big"))


def test_a_frame_is_matched_to_a_file_s_schema(read):
    dataset = read(
        "id,windy,day\n" + "".join(f"T{row},{['TRUE', 'FALSE'][row % 2]},25/01/1970\n" for row in range(30))
    )
    new = pd.DataFrame({"windy": [True, False], "day": ["02/01/1970", None]})
    assert_array_equal(
        encode_frame(dataset.schema, new, options=dataset.options), [[nan, nan], [1, 0], [86_400, nan]]
    )
    assert dataset.to_frame()["id"].tolist()[:2] == ["T0", "T1"]


def test_repeated_labels_lose_no_column():
    frame = pd.DataFrame([[1, 2]], columns=["a", "a"])
    assert encode_frame(from_frame(frame).schema, frame).tolist() == [[1], [2]]


@pytest.mark.parametrize("cells", [[[1], [2]], [1j, 2j]])
def test_cells_that_are_not_plain_values_are_refused(cells):
    with pytest.raises(Refusal, match="“x” holds"):
        from_frame(pd.DataFrame({"x": cells}))
