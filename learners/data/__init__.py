"""Reading files, column kinds, and the encoded Dataset with its Schema."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.data.dataset import Dataset
    from learners.data.description import describe
    from learners.data.files.opening import sheet_names
    from learners.data.formulas.deriving import function_usages
    from learners.data.formulas.formula import FormulaError, quoted_name, quoted_text
    from learners.data.limits import MAX_HEADER_ROWS
    from learners.data.options import (
        CLOCKS,
        DATE_ORDERS,
        DECIMALS,
        ENCODINGS,
        FORMATS,
        SEPARATORS,
        Pasted,
        ReadOptions,
        Source,
    )
    from learners.data.reader import Preview, preview, read_table
    from learners.data.refusals import AmbiguousColumn, NeedsOption, TooBig, WrongEncoding
    from learners.data.schema import Column, Kind, Schema
    from learners.data.summary import sorted_rows
else:
    __getattr__, __all__ = lazy_imports(__name__)
