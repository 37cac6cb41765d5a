"""The one parser for a single value that is typed or passed from Python."""

from learners.data.options import ReadOptions
from learners.data.refusals import NeedsOption
from learners.data.schema import Column
from learners.support.errors import Refusal


def encode_value(column: Column, value: object, options: ReadOptions) -> float:
    """Encode text as a scored file's cell, and any other value as a DataFrame's.

    `options` are a dataset's, as completed by `options_for`. The result is NaN for a missing value and -1
    for an unseen category. An unreadable number or date is refused.
    """
    # Imported on need: opening a study does without Arrow, and typed text does without pandas.
    try:
        if isinstance(value, str):
            from learners.data.columns.recoding import encode_texts

            return float(encode_texts(column, [value], options)[0])
        import pandas as pd

        from learners.data.frames import encode_series

        return float(encode_series(column, pd.Series([value], name=column.name), options)[0])
    except NeedsOption as question:  # one value is more easily retyped than the table read again
        raise Refusal(f"{question.cause} Write a number like 1250.5, and a date like 2025-03-31.") from None
