"""SPSS, Stata and SAS files, through pyreadstat.

A column with value labels keeps its codes as its categories, and the labels go beside them. So a tree that
shows the labels still scores the raw codes, in a database or a CSV.
"""

import io
import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyreadstat

from learners.data.cells import as_text, emptied, numbers_as_text, tidy_text
from learners.data.columns.numbers import EXACT_DIGITS
from learners.data.files.gathering import free_memory
from learners.data.files.statistics_dates import as_seconds
from learners.data.files.statistics_trial import is_safe_to_read
from learners.data.files.streams import encoding_name
from learners.data.files.table import Batch, Described, Table, check_width
from learners.data.float32 import as_decimals
from learners.data.quoting import quoted, quoted_list
from learners.data.refusals import NeedsOption
from learners.data.schema import DAY, Kind, Storage, show_number
from learners.support.arrays import Floats
from learners.support.errors import Refusal
from learners.support.notes import Note, Option

_PACKAGES = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_ERRORS = (
    pyreadstat.ReadstatError,
    pyreadstat.PyreadstatError,
    ValueError,
    LookupError,
    TypeError,
    OverflowError,
)
_BYTES_PER_CELL = 24  # as loaded, with its gaps, and as encoded
_TRANSPORT_RECORD = 80
_MOST_LISTED_GAPS = 20  # of a declared range, besides those that occur
_BATCH_CELLS = 4_000_000

Labels = dict[Any, str]  # by number or text


def read_statistics(file: IO[bytes], form: str, path: Path, encoding: str | None, rows: int) -> Table:
    """Read the file, or only its first `rows` unless that is 0."""
    frame, meta = _load(file, form, encoding, rows)
    arrays: list[Any] = []

    def batches() -> Iterator[Batch]:
        size = max(1000, _BATCH_CELLS // len(arrays))
        for start in range(0, total, size):
            end = min(total, start + size)
            columns = [
                array[start:end] if place in table.wanted_as_numbers else _text(array[start:end])
                for place, array in enumerate(arrays)
            ]
            yield Batch(columns, np.arange(start, end) + 1, end / total)
        arrays.clear()

    total = len(frame)
    table = Table(
        [str(name or "") for name in meta.column_names], batches(), [], may_have_non_data_rows=False
    )
    labels = _catalog_labels(path, meta, table.notes) if form == "sas7bdat" else meta.variable_value_labels
    for place, (name, series) in enumerate(frame.items()):
        variable = _Variable(table, place, meta, labels.get(name, {}))
        is_text = meta.readstat_variable_types[name] == "string"
        arrays.append(variable.texts(series) if is_text else variable.numbers(series, _PACKAGES[form]))
    if gapped := [table.header[place] for place, said in table.described.items() if said.gaps]:
        text = f"The codes that the file declares as missing count as missing in {quoted_list(gapped)}."
        table.notes.append(Note("declared-gaps", text))
    return table


def _load(file: IO[bytes], form: str, encoding: str | None, rows: int) -> tuple[Any, Any]:
    damaged = f"The {_PACKAGES[form]} file is damaged or cut short"
    if not isinstance(file, io.BufferedReader):  # going back in an archive means unpacking it again
        file = io.BytesIO(file.read())
    if form == "xport" and file.seek(0, io.SEEK_END) % _TRANSPORT_RECORD:  # it states no count of rows
        raise Refusal(f"{damaged}.")
    settings: dict[str, Any] = {"user_missing": True} if form == "sav" else {}
    if encoding and form != "por":
        settings["encoding"] = encoding_name(encoding)

    if not is_safe_to_read(file, form, settings.get("encoding", "")):
        raise Refusal(f"{damaged}.")

    def load(**more: Any) -> Any:
        file.seek(0)
        try:
            with warnings.catch_warnings(action="ignore"):  # about repeated names, which it makes distinct
                return getattr(pyreadstat, f"read_{form}")(file, **settings, **more)
        except _ERRORS as error:
            if isinstance(error, UnicodeError) or "encoding" in str(error):
                cause = f"The {_PACKAGES[form]} file is damaged, or its text is in another encoding."
                advice = "Name the encoding with ", Option("encoding"), ", such as windows-1252."
                raise NeedsOption(cause, *advice) from None
            raise Refusal(f"{damaged} ({error}).") from None

    meta = load(metadataonly=True)[1]
    if not meta.number_columns:
        raise Refusal(f"{damaged}: it has no columns.")
    check_width(meta.number_columns)
    if (rows or meta.number_rows or 0) * meta.number_columns * _BYTES_PER_CELL > free_memory():
        raise Refusal(
            f"The {_PACKAGES[form]} file states {meta.number_rows:,} rows, which do not fit in memory. "
            "Unless it is damaged, save it as CSV or Parquet, from which a sample can be read."
        )
    frame, meta = load(disable_datetime_conversion=True, row_limit=rows)
    return frame, meta


def _catalog_labels(path: Path, meta: Any, notes: list[Note]) -> dict[str, Labels]:
    """SAS keeps value labels in a catalog, which has the table's name or is called `formats`."""
    beside = (path.with_name(f"{stem}.sas7bcat") for stem in (path.name.split(".")[0], path.stem, "formats"))
    catalog = next(filter(Path.is_file, beside), None)
    if catalog is None:
        return {}
    try:
        with catalog.open("rb") as file:
            if not is_safe_to_read(file, "sas7bcat"):
                raise ValueError("it is damaged")
            by_format = pyreadstat.read_sas7bcat(file)[1].value_labels
    except _ERRORS as error:
        text = f"The catalog {quoted(catalog.name)} cannot be read ({error}), so values have no labels."
        notes.append(Note("catalog-unreadable", text))
        return {}
    by_format = {name.upper(): labels for name, labels in by_format.items()}
    shown = meta.variable_to_label.items()
    return {name: by_format.get(label.upper().rstrip(".0123456789"), {}) for name, label in shown}


def _text(array: Any) -> Any:
    return numbers_as_text(array) if pa.types.is_floating(array.type) else as_text(array)


def _code(value: float | str) -> str:
    return value if isinstance(value, str) else show_number(value)


class _Variable:
    """Turns one variable into an Arrow array, and tells the table what the file says about it."""

    def __init__(self, table: Table, place: int, meta: Any, labels: Labels) -> None:
        self._table, self._place, self._labels = table, place, labels
        name = meta.column_names[place]
        self._format = meta.original_variable_types.get(name) or ""
        self._is_float32 = meta.readstat_variable_types[name] == "float"
        self._measure = meta.variable_measure.get(name)
        self._gaps = [(gap["lo"], gap["hi"]) for gap in meta.missing_ranges.get(name, ())]
        label = " ".join(tidy_text(meta.column_labels[place] or "").split())
        table.described[place] = Described("" if label == name else label)

    def _describe(self, **facts: Any) -> None:
        self._table.described[self._place] = replace(self._table.described[self._place], **facts)

    def _label_levels(self, present: list[Any]) -> bool:
        """Attach the value labels. True if they, and not just a few special values, make up the column."""
        self._describe(level_labels=tuple((_code(code), text) for code, text in self._labels.items() if text))
        labelled = sum(value in self._labels for value in present)
        is_mostly = labelled > len(present) / 2 and self._measure in ("nominal", "ordinal")
        if not labelled or not (labelled == len(present) or is_mostly):
            return False
        self._table.declared[self._place] = Kind.CATEGORICAL
        if self._measure == "ordinal":
            self._describe(order=tuple(map(_code, sorted(present))))
        return True

    def texts(self, series: Any) -> Any:
        cells = as_text(pa.chunked_array(pa.array(series, pa.large_string())).combine_chunks())
        if gaps := tuple(low for low, _ in self._gaps):
            self._describe(gaps=gaps)
            cells = emptied(cells, gaps)
        if self._labels:
            self._label_levels(list(filter(None, cells.unique().to_pylist())))
        return cells

    def numbers(self, series: Any, package: str) -> Any:
        table, place = self._table, self._place
        values = series.to_numpy(np.float64, na_value=np.nan)
        values, gaps = self._without_gaps(values)
        seconds, storage = as_seconds(values, package, self._format) or (None, Storage.PLAIN)
        if seconds is not None and storage is None:
            return _dates(seconds)
        if self._is_float32 and seconds is None:
            values, storage = as_decimals(values), Storage.FLOAT32
        values = values if seconds is None else seconds
        array = pa.array(values, from_pandas=True)
        self._describe(gaps=gaps)
        table.storage[place] = storage or Storage.PLAIN
        table.stored_as_numbers.add(place)
        if self._labels:
            coded = array.dictionary_encode()
            if self._label_levels(coded.dictionary.to_pylist()):
                return as_text(pa.array(map(_code, coded.dictionary.to_pylist())).take(coded.indices))
        is_long_code = np.fmax.reduce(np.abs(values), initial=0) >= 10**EXACT_DIGITS
        if not is_long_code:
            table.held_as_floats.add(place)
        return array

    def _without_gaps(self, values: Floats) -> tuple[Floats, tuple[str, ...]]:
        """The values without the declared gaps, and the codes for those."""
        codes: set[float] = set()
        for low, high in self._gaps:
            within = (values >= low) & (values <= high)
            codes.update(
                np.unique(values[within]).tolist(), (code for code in self._labels if low <= code <= high)
            )
            if high - low <= _MOST_LISTED_GAPS:
                codes.update([low, high], range(math.ceil(low), math.floor(high) + 1))
            values = np.where(within, np.nan, values)
        return values, tuple(map(show_number, sorted(codes)))


def _dates(seconds: Floats) -> Any:
    gaps = np.isnan(seconds)
    seconds = np.where(gaps, 0, seconds)
    if (seconds % DAY).any():
        return pa.array(np.round(seconds * 1e6).astype("datetime64[us]"), mask=gaps)
    return pa.array((seconds // DAY).astype("datetime64[D]"), mask=gaps)
