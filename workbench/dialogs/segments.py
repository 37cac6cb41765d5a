"""The questions that the Segments page asks: where the line goes, and which column to add."""

from PySide6.QtWidgets import QWidget

from learners.analysis import Extra, line_by_rate, line_by_share
from learners.data import Kind
from learners.export import column_choice
from learners.support import Choice, Refusal
from workbench.controls.forms import Form, NumberBox
from workbench.dialogs.asking import FormDialog, ask_for
from workbench.state.models import Models

_STATISTICS = {
    "mean": Choice("Mean", "The column's mean in each segment."),
    "total": Choice("Total", "The column's total in each segment."),
}


def _number_form(title: str, tip: str, box: NumberBox, start: float) -> Form:
    form = Form()
    box.setValue(start)
    form.number("number", title, box, tip)
    box.selectAll()
    return form


def ask_share(parent: QWidget, models: Models) -> None:
    segmenting = models.segmenting

    def take(number: float) -> None:
        segmenting.move_line(line_by_share(segmenting.segments, number / 100))

    tip = "Segments are never divided, so the line goes to the nearest share that there is."
    form = _number_form("Rows above the line, in %", tip, NumberBox(0.0, 100.0, 5.0), 20)
    FormDialog(parent, "Set the line by a share of rows", form, take).open()


def ask_rate(parent: QWidget, models: Models) -> None:
    segmenting, regression = models.segmenting, models.study.state.target.regression
    scale, noun = (1, "mean") if regression else (100, "rate")

    def take(number: float) -> None:
        segmenting.move_line(line_by_rate(segmenting.segments, number / scale))

    form = _number_form(
        f"Least training {noun} above the line{'' if regression else ', in %'}",
        f"Every segment with at least this {noun} in training goes above the line.",
        NumberBox(-1e15, step=1.0) if regression else NumberBox(0.0, 100.0, 1.0),
        float(f"{scale * segmenting.on('training').overall_rate:.3g}"),
    )
    FormDialog(parent, f"Set the line by a {noun}", form, take).open()


def ask_extra(parent: QWidget, models: Models) -> None:
    segmenting, schema = models.segmenting, models.study.state.dataset.schema
    columns = {one.name: column_choice(one) for one in schema if one.kind == Kind.NUMERIC}
    if not columns:
        raise Refusal("This table has no numeric column to add.")

    def take(column: str, statistic: str) -> None:
        segmenting.show_extras(*segmenting.extras, Extra(column, statistic))

    ask_for(parent, "Add a column", take, column=("Column", columns), statistic=("Show", _STATISTICS))
