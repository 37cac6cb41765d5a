"""The data panel: the columns, the rows, and every note from reading them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTabWidget

from learners.data.schema import Kind
from learners.export.phrases import one_line
from learners.study.survey import Survey, survey
from learners.wording import counted
from workbench import theme
from workbench.panels.columns import ColumnsTable
from workbench.panels.setup import SetupCard
from workbench.plots.base import Legend, pen
from workbench.session import Session
from workbench.tables import RowsTable
from workbench.widgets import ElidedLabel, column, framed, label, row

_LEGEND_CLASSES = 14


class DataPanel(QFrame):
    def __init__(self, session: Session, setup: SetupCard, change_kind: Callable[[int, Kind], None]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.session, self.setup = session, setup
        self._surveyed: object = None
        self.summary, self.legend = ElidedLabel("muted"), Legend()
        self.columns, self.rows = ColumnsTable(setup, change_kind), RowsTable(session.jobs)
        self.notes = QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("Notes from reading")
        self.notes.setObjectName("notice")
        self.notes.setMaximumHeight(110)
        self.tabs = QTabWidget()
        self.tabs.addTab(framed(column(self.columns, self.legend, margins=(0, 6, 0, 0))), "Columns")
        self.tabs.addTab(framed(column(self.rows, margins=(0, 6, 0, 0))), "Rows")
        heading = row(label("The data", "heading"), self.summary, spacing=12)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, self.notes, self.tabs, margins=(12, 10, 12, 10)))
        setup.edited.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        dataset, setup = self.session.study.dataset, self.setup.value()
        if not self.isVisible() or not setup.target:
            return
        if dataset is not self.rows.dataset:
            self.columns.follow(dataset)
            self.rows.show_rows(dataset, np.empty(0, np.int64))
        self.columns.viewport().update()
        if (dataset, replace(setup, excluded=())) != self._surveyed:
            self._surveyed = dataset, replace(setup, excluded=())
            self._show(None)
            self.session.jobs.start(
                "survey", "", lambda progress: survey(dataset, setup, progress), self._show
            )

    def _show(self, found: Survey | None) -> None:
        dataset = self.session.study.dataset
        self.columns.columns.survey = found
        self.columns.viewport().update()
        self.rows.show_rows(dataset, found.rows if found else np.empty(0, np.int64))
        self.rows.fit_columns()
        sealed = dataset.rows - len(found.rows) if found else 0
        shape = f"{counted(dataset.rows, 'row')} × {counted(len(dataset.schema), 'column')}"
        self.summary.setText(
            shape
            + (
                f" · {counted(sealed, 'sealed test row')} not shown"
                if sealed
                else ""
                if found
                else " · summarising…"
            )
        )
        notes = [
            *(f"⚠ {leak.note}" for leak in (found.leaks if found else ())),
            *dataset.notes,
            *(found.notes if found else ()),
        ]
        self.notes.setPlainText("\n".join(f"• {note}".replace("• ⚠", "⚠") for note in notes))
        self.notes.setVisible(bool(notes))
        self.notes.setFixedHeight(min(22 + 22 * len(notes), 120))
        classes = found.classes[:_LEGEND_CLASSES] if found else ()
        self.legend.show_entries(
            [(one_line(name)[:30], pen(theme.class_colour(at), 8)) for at, name in enumerate(classes)]
        )
