"""Reading a raw file for a model: its derived columns are worked out, and its filter and counts applied."""

from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import cast

import numpy as np

from learners.data.cases import MAX_CASES, checked_counts, lines_by_case
from learners.data.cells import Cells, from_texts, take
from learners.data.formulas.deriving import columns_behind, fill_in, formulas_behind
from learners.data.formulas.evaluating import evaluate
from learners.data.formulas.formula import raw_part
from learners.data.matching import MatchedBatch, MatchReport, match_columns, matched_batches
from learners.data.options import ReadOptions, Source
from learners.data.quoting import quoted_list
from learners.data.schema import Kind
from learners.export.model import Model
from learners.support.arrays import Floats, Ints, Mask
from learners.support.errors import Refusal
from learners.support.progress import Progress
from learners.support.wording import counted


class RawRows:
    """One pass over a file, which must have all that the `tested` columns are worked out from.

    The `wanted` columns, the target and the filter's are read too if they can be. `report.present` includes
    the derived columns that could be worked out.
    """

    def __init__(self, model: Model, tested: Collection[int], wanted: Collection[int] = ()) -> None:
        self._model, schema = model, model.schema
        names = [column.name for column in schema]
        self._count = names.index(model.count_column) if model.count_column in names else None
        self._filtering = model.filter.columns if model.filter else []
        self._needed = [at for at in columns_behind(schema, tested) if not schema[at].formula]
        others = (at for at in (model.target_column, self._count) if at is not None)
        read = columns_behind(schema, [*tested, *wanted, *self._filtering, *others])
        self._formulas = formulas_behind(schema, read)
        # The columns that play no part are passed through unparsed, as identifiers are.
        self._schema = tuple(
            column if at in read else replace(column, kind=Kind.IDENTIFIER, levels=())
            for at, column in enumerate(raw_part(schema))
        )
        self._places: dict[int, int] = {}
        self._outside = self._cases = 0
        self.report = MatchReport()

    def batches(
        self, source: Source, options: ReadOptions, progress: Progress
    ) -> Generator[MatchedBatch, None, None]:
        """Each has values for all of the model's columns."""
        report, derived = self.report, len(self._model.schema) - len(self._schema)
        batches = matched_batches(source, self._schema, options, self._needed, report, progress=progress)
        with closing(cast(Generator[MatchedBatch, None, None], batches)):
            for batch in batches:
                if not self._places:
                    self._begin(batch)
                if derived:
                    batch = replace(
                        batch, values=np.pad(batch.values, ((0, derived), (0, 0)), constant_values=np.nan)
                    )
                    fill_in(self._formulas, batch.values)
                yield batch

    def _begin(self, batch: MatchedBatch) -> None:
        self._places = match_columns(self._schema, batch.text.schema.names, ())
        for column in self.report.percent_differs:
            refuse_another_scale(self._model, column, batch.values[column])
        for at, formula in self._formulas.items():
            if self.report.present.issuperset(formula.columns):
                self.report.present.add(at)

    def written(self, batch: MatchedBatch, column: int) -> Cells:
        """The text of a column that is present."""
        if column in self._places:
            return batch.text.column(self._places[column])
        values, codes = np.unique(batch.values[column], return_inverse=True)
        return take(from_texts([self._model.schema[column].show(value) for value in values.tolist()]), codes)

    def inside(self, batch: MatchedBatch) -> Mask:
        """Which of the batch's rows the tree was built for. Ask once for each batch."""
        if not self._model.filter or not self.report.present.issuperset(self._filtering):
            return np.ones(batch.text.num_rows, np.bool_)
        inside = evaluate(self._model.filter, batch.values) == 1
        self._outside += int(np.count_nonzero(~inside))
        return inside

    @property
    def has_counts(self) -> bool:
        return self._count in self.report.present

    def cases(self, batch: MatchedBatch) -> Iterator[Ints]:
        """The batch's rows, each once for every case that it stands for."""
        if not self.has_counts:
            return iter([np.arange(batch.text.num_rows)])
        rows_before = self.report.rows - batch.text.num_rows
        counts = checked_counts(self._model.count_column or "", batch.values[self._count], rows_before)
        self._cases += int(counts.sum())
        if self._cases > MAX_CASES:
            raise Refusal(
                f"The counts in “{self._model.count_column}” come to more than {MAX_CASES:,} cases."
            )
        return lines_by_case(counts)

    def notes(self, fate: str) -> list[str]:
        """Once the file has ended. `fate` is what became of the rows outside the filter."""
        model, notes = self._model, list[str](self.report.notes)
        built_for = f"The tree was built for the rows where {model.where}"
        behind = columns_behind(model.schema, self._filtering)
        if lacking := [
            self._schema[at].name for at in behind if at < len(self._schema) and at not in self._places
        ]:
            notes.append(f"{built_for}. That cannot be checked, as this file has no {quoted_list(lacking)}.")
        elif self._outside:
            outside = f"{self._outside:,} of {counted(self.report.rows, 'row')}"
            notes.append(f"{built_for}. Outside that filter: {outside}. {fate}")
        if self._cases:
            notes.append(f"By “{model.count_column}”, the lines stand for {counted(self._cases, 'case')}.")
        return notes


def refuse_another_scale(model: Model, column: int, values: Floats) -> None:
    """Refuse 12% written as 0.12 where the tree's thresholds show that it was 12, or the reverse."""
    thresholds = np.abs(model.tree.thresholds_on(column))
    thresholds = thresholds[np.isfinite(thresholds)]
    sizes = np.abs(values[np.isfinite(values)])
    if not (len(thresholds) and len(sizes)):
        return
    name = model.schema[column].name
    if model.schema[column].unit == "%" and thresholds.min() > 1 >= sizes.max() and (sizes % 1).any():
        raise Refusal(f"“{name}” was like 12% in training, but is like 0.12 here. Write it with the % sign.")
    if model.schema[column].unit != "%" and thresholds.max() <= 1 < np.median(sizes):
        raise Refusal(f"“{name}” was like 0.12 in training, but is like 12% here. Write it as a plain share.")
