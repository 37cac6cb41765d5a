"""The current tree's metrics, on one set of rows."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QDialogButtonBox

from learners.analysis import ScoreSheet, rates_by_class, rows_confused, score_sheet
from learners.data import Schema
from learners.evaluation import Outcomes, Residuals, Scorecard
from learners.export import readable_classes, readable_name_of
from learners.support import Choice, amount
from workbench.controls import theme
from workbench.controls.forms import Form
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import Dialog, column, label, row
from workbench.dialogs.rows_table import RowsTable
from workbench.inspector.rows import save_rows
from workbench.plots.chart import Chart
from workbench.plots.drawing import BARS, DASHED, LEVEL, POINTS, Drawing, Series
from workbench.state.jobs import Latest
from workbench.state.models import Models

_CLASS_PLOTS = {
    "roc": Choice("ROC", ""),
    "precision": Choice("Precision–recall", ""),
    "lift": Choice("Lift", ""),
}
_NUMBER_PLOTS = {
    "residuals": Choice("Residuals", ""),
    "actual": Choice("Actual", ""),
    "spread": Choice("Histogram", ""),
}
_MOST_POINTS = 2000


class ConfusionTable(Table):
    opened = Signal(int, int)

    def __init__(self) -> None:
        super().__init__("Confusion matrix")
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self._classes: list[int] = []
        self.clicked.connect(self._open)
        self.entered_on.connect(self._open)

    def _open(self) -> None:
        index = self.currentIndex()
        if 1 <= index.column() <= len(self._classes):
            self.opened.emit(self._classes[index.row()], self._classes[index.column() - 1])

    def show_outcomes(self, outcomes: Outcomes, schema: Schema, rates: list[list[str]] | None = None) -> None:
        classes = self._classes = outcomes.known_classes
        readable = readable_classes(schema, outcomes.target)
        names = [readable[at] for at in classes]

        def text(line: int, field: int) -> str:
            actual = classes[line]
            if field <= len(names):
                return amount(outcomes.confusion[actual, classes[field - 1]]) if field else names[line]
            return rates[actual][field - len(names) - 1] if rates else ""

        headers = [
            "Actual",
            *(f"→ {name}" for name in names),
            *(["Precision", "Recall", "F1"] if rates else []),
        ]
        self.cells.show(headers, len(names), text, numeric=range(1, len(headers)))
        self.fit_columns(130)


def _class_drawing(outcomes: Outcomes, label: int, event: int | None, kind: str, weighted: bool) -> Drawing:
    ranking = outcomes.ranking(label)
    colour = theme.class_colour(label, event)
    chance = "faint"
    if kind == "roc":
        series = [
            Series(f"AUC {ranking.auc:.3f}", ranking.false_positive_rate, ranking.recall, colour),
            Series("chance", [0, 1], np.array([0, 1]), chance, DASHED),
        ]
        return Drawing(series, "false positive rate", "recall", top=1)
    ranking = ranking.filled_in()
    if kind == "precision":
        series = [
            Series("precision", ranking.recall, ranking.precision, colour),
            Series("chance", [], ranking.precision[-1], chance, LEVEL),
        ]
        return Drawing(series, "recall", "precision", top=1)
    return Drawing(
        [Series("lift", ranking.taken, ranking.lift, colour), Series("chance", [], 1.0, chance, LEVEL)],
        f"share of {'weight' if weighted else 'rows'} taken, likeliest first",
        "lift",
    )


def _number_drawing(found: Residuals, kind: str) -> Drawing:
    colour = theme.class_colour(1)
    some = slice(None, None, len(found.actual) // _MOST_POINTS + 1)
    residuals = found.actual - found.predicted
    if kind == "spread":
        counts, edges = np.histogram(residuals, 30)
        return Drawing(
            [
                Series(
                    "rows",
                    (edges[1:] + edges[:-1]) / 2,
                    counts,
                    colour,
                    BARS,
                    width=0.9 * (edges[1] - edges[0]),
                )
            ],
            "actual − predicted",
            "rows",
        )
    colour.setAlpha(190)
    x = found.predicted[some]
    ends = np.array([found.predicted.min(), found.predicted.max()])
    points = Series(
        "rows", x, (residuals if kind == "residuals" else found.actual)[some], colour, POINTS, width=0.5
    )
    perfect = Series("perfect", ends, ends * (kind != "residuals"), "faint", DASHED)
    return Drawing(
        [points, perfect], "predicted", "residual" if kind == "residuals" else "actual", from_zero=False
    )


class MetricsTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.editor.changed)
        self.models = models
        self.forms = [Form(label_width=0) for _ in range(3)]
        self.rows = self.forms[0].choice("rows", "Rows", {}, "The rows that these figures come from.")
        self.kind = self.forms[1].choice("plot", "Plot", {}, "The plot to show.")
        self.label = self.forms[2].choice(
            "label", "Class", {}, "The class that the plot sets against the rest."
        )
        self.confusion = ConfusionTable()
        self.scores = Table("Scores")
        self.chart = Chart("Metrics")
        self.confusion.setToolTip(
            "Rows are what is true, and columns what the tree predicts. Click a count to see its rows."
        )
        self._event: object = None
        self._sheet = Latest[ScoreSheet](models.jobs, "scores", "", self.follow)
        for form in self.forms:
            form.edited.connect(self.refresh)
        self.confusion.opened.connect(self._open_rows)
        self.about = label(style="small", wrap=True)
        tables = column(self.confusion, self.scores, self.about, None, spacing=10, stretch=(100,))
        plot = column(row(*self.forms, spacing=10, stretch=(4, 3, 3)), self.chart, spacing=2)
        self.setLayout(row(tables, plot, spacing=12, stretch=(1, 1)))

    def _cards(self) -> dict[str, Scorecard]:
        scored, revealed = self.models.study.state.scored, self.models.study.test_revealed
        cards = {
            "Validation": scored.validation,
            "Training": scored.training,
            "Test": scored.test if revealed else None,
        }
        return {name: card for name, card in cards.items() if card}

    def _open_rows(self, actual: int, predicted: int) -> None:
        state, card = self.models.study.state, self._cards()[self.rows.value()]
        classes = state.phrases.classes
        rows = rows_confused(card, state.pruned, actual, predicted)
        dialog = Dialog(
            self, f"{self.rows.value()} rows that are {classes[actual]} and predicted {classes[predicted]}"
        )
        table = RowsTable(self.models.jobs, "Rows in this cell")
        table.show_rows(state.dataset, rows)
        dialog.buttons.addButton(QDialogButtonBox.StandardButton.Close)
        save = dialog.buttons.addButton("Save as CSV…", QDialogButtonBox.ButtonRole.ActionRole)
        save.clicked.connect(lambda: save_rows(dialog, self.models.jobs, state.dataset, table.shown.order))
        dialog.setLayout(column(table, dialog.buttons, margins=(12, 12, 12, 12)))
        dialog.resize(900, 480)
        dialog.open()

    def refresh(self) -> None:
        state = self.models.state
        if state is None:
            return
        cards, classes = self._cards(), state.target.classes
        names = state.phrases.classes
        self.rows.offer({name: Choice(f"{name}, {len(card.rows):,}", "") for name, card in cards.items()})
        self.kind.offer(_CLASS_PLOTS if classes else _NUMBER_PLOTS)
        hidden = () if self.rows.value() == "Test" else state.target.sealed
        self.label.offer({at: Choice(name, "") for at, name in enumerate(names) if at not in hidden})
        if (classes, state.event) != self._event:  # another class can be looked at until the event changes
            self._event = classes, state.event
            self.forms[2].show_values({"label": state.event})
        self.forms[2].setVisible(bool(classes))
        self.confusion.setVisible(bool(classes))
        card = cards[self.rows.value()]
        sheet = self._sheet.get((state, card), partial(score_sheet, state, card))
        for part in (self.confusion, self.scores, self.chart):
            part.setEnabled(sheet is not None)
        if sheet is None:
            return
        weighted = card.problem.row_weights is not None
        weights = readable_name_of(state.dataset.schema, state.setup.weight_column or "")
        notes = [f"Counts and rates are weighted by {weights}."] if weighted else []
        if classes and state.event is None:
            notes.append("In the lower table, precision, recall, F1 and AUC are means over the classes.")
        if sheet.rows is None:
            notes.append("These rows shaped the tree, so they flatter it and give no interval.")
        self.about.setText(" ".join(notes))
        self.about.setVisible(bool(notes))
        self.scores.show_lines(["", *sheet.names], sheet.lines, numeric=range(1, 7))
        self.scores.setFixedHeight(self.scores.full_height)
        if not isinstance(sheet.outcomes, Outcomes):
            self.chart.draw(_number_drawing(sheet.outcomes, self.kind.value()))
            return
        rates = rates_by_class(sheet.outcomes, sheet.rows)
        self.confusion.show_outcomes(sheet.outcomes, self.models.study.state.dataset.schema, rates)
        self.confusion.setMaximumHeight(self.confusion.full_height)
        if np.isnan(sheet.outcomes.ranking(self.label.value()).auc):
            self.chart.say("These rows need some of this class, and some of another.")
        else:
            self.chart.draw(
                _class_drawing(sheet.outcomes, self.label.value(), state.event, self.kind.value(), weighted)
            )
