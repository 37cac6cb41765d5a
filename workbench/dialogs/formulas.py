"""The dialogs for a filter and for a derived column, with a preview that follows the typing."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QWidget

from learners.analysis import FormulaSample, formula_sample
from learners.data import FormulaError, Kind, function_usages, quoted_name
from learners.export import one_line
from learners.study import Chore, chore_reach, derive, keep_rows, rederive
from learners.support import Ints
from workbench.controls.tables import Table
from workbench.controls.widgets import Part, column, label, row
from workbench.dialogs.chore import ChoreDialog
from workbench.dialogs.formula_box import FormulaBox, Vocabulary
from workbench.state.models import Models

_PREVIEW, _PARSER = "formula preview", "formula parser"
_PAUSE_MS = 200
_SPELLING = "Text and dates go in 'single quotes', and a name with spaces in \"double quotes\"."


class FormulaDialog(ChoreDialog):
    """The preview shows the first of `rows`, which has no sealed ones."""

    is_condition = False

    def __init__(
        self, parent: QWidget, title: str, models: Models, rows: Ints, at: int | None = None
    ) -> None:
        super().__init__(parent, title, models)
        self._rows, self._at = rows, at
        draft = models.study.draft
        usable = [one for one in draft.dataset.schema[:at] if one.kind is not Kind.IDENTIFIER]
        numbers = [one.name for one in usable if one.kind is Kind.NUMERIC and one.name != draft.setup.target]
        first, second = map(quoted_name, [*numbers, "debt", "income"][:2])
        example = f"{first} >= 18 and {second} is not null" if self.is_condition else f"{first} / {second}"
        self.box = FormulaBox("Condition" if self.is_condition else "Formula", usable)
        self.box.setPlaceholderText(f"For example: {one_line(example)}")
        self.vocabulary = Vocabulary(usable)
        self.vocabulary.setFixedWidth(230)
        self.outcome = label(wrap=True)
        self.sample = Table("Preview")
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._preview)
        self.box.textChanged.connect(self._typed)
        self.box.entered.connect(self.accept)
        self.vocabulary.picked.connect(self.box.insert)
        self.finished.connect(self._stop)
        models.jobs.start(_PARSER, "", lambda _: function_usages(), self._offer_functions)

    def lay_out(self, *above: Part, text: str, note: str, accept: str) -> None:
        left = column(*above, self.box, label(_SPELLING, "small", True), self.outcome)
        right = column(label("Double-click to insert", "muted"), self.vocabulary)
        self.fill(row(left, right, spacing=14, stretch=(1,)), label(note, "small"), accept=accept)
        self.layout().removeWidget(self.problem)  # type: ignore[union-attr]
        left.addWidget(self.problem)  # beside the formula, not at the foot
        left.addWidget(self.sample, 1)
        self.resize(780, 540)
        self.box.insert(text)
        self._preview()

    @property
    def text(self) -> str:
        return self.box.toPlainText()

    def _offer_functions(self, usages: dict[str, str]) -> None:
        self.vocabulary.show_functions(usages)
        self.box.add_words([f"{name}(" for name in usages])

    def _stop(self) -> None:
        self._pause.stop()
        self.models.jobs.cancel(_PREVIEW, _PARSER)

    def _typed(self) -> None:
        self.models.jobs.cancel(_PREVIEW)
        self.box.mark()
        self._pause.start()

    def _preview(self) -> None:
        self._pause.stop()
        draft, text, rows, condition, at = (
            self.models.study.draft,
            self.text,
            self._rows,
            self.is_condition,
            self._at,
        )
        if not text.strip():
            self._show(None)
            return
        self.models.jobs.start(
            _PREVIEW, "", lambda _: formula_sample(draft, text, rows, condition, at), self._show, self.refused
        )

    def _show(self, sample: FormulaSample | None) -> None:
        self.complain("")
        self.outcome.setVisible(sample is not None)
        if sample is None:
            self.sample.say("The first rows are shown here as you type.")
        else:
            self.outcome.setText(sample.summary)
            self.sample.show_lines(sample.headers, sample.lines)

    def run(self, chore: Chore) -> None:
        self._pause.stop()  # or a late preview would wipe out the chore's refusal
        self.models.jobs.cancel(_PREVIEW)
        super().run(chore)

    def refused(self, error: Exception) -> None:
        if not isinstance(error, FormulaError):
            super().refused(error)
            return
        self._show(None)
        self.complain(error.cause)
        if (start := self.text.find(error.text)) >= 0:
            self.box.mark(start + error.start, start + error.end)


class FilterDialog(FormulaDialog):
    is_condition = True

    def __init__(self, parent: QWidget, models: Models, rows: Ints) -> None:
        super().__init__(parent, "Keep only some rows", models, rows)
        self.lay_out(
            label("Keep the rows where", "muted"),
            text=models.study.draft.setup.where,
            note=f"The file is not changed. {chore_reach(models.study.draft, models.state)}",
            accept="Keep these rows",
        )

    def chore(self) -> Chore | None:
        return None if self.text.strip() == self.models.study.draft.setup.where else keep_rows(self.text)


class DerivedDialog(FormulaDialog):
    """For a new column, or for the formula of the one at this position."""

    def __init__(self, parent: QWidget, models: Models, rows: Ints, at: int | None = None) -> None:
        super().__init__(parent, "Add a column" if at is None else "Edit the formula", models, rows, at)
        self._old = None if at is None else models.study.dataset.schema[at]
        self.name = QLineEdit(self._old.name if self._old else "", readOnly=self._old is not None)
        self.name.setAccessibleName("Name")
        self.lay_out(
            label("Name", "muted"),
            self.name,
            label("Formula", "muted"),
            text=self._old.formula if self._old else "",
            note="Scoring and exports work this column out from the raw table themselves.",
            accept="OK" if self._old else "Add the column",
        )
        QWidget.setTabOrder(self.name, self.box)
        (self.box if self._old else self.name).setFocus()

    def chore(self) -> Chore | None:
        if self._old is None:
            return derive(self.name.text(), self.text)
        return None if self.text.strip() == self._old.formula else rederive(self._old.name, self.text)
