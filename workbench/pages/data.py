"""The Data page: the columns, the rows, and every note from reading them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from learners.analysis.columns import Survey, survey
from learners.data.schema import Kind
from learners.export.phrases import one_line
from learners.support.wording import counted
from workbench.controls import theme
from workbench.controls.explanations import for_the_window
from workbench.controls.tables import RowsTable
from workbench.controls.views import View
from workbench.controls.widgets import ElidedLabel, column, framed, label, row
from workbench.pages.columns import ColumnsTable
from workbench.plots.legend import Legend, pen
from workbench.state.editor import Session
from workbench.state.jobs import Latest

_LEGEND_CLASSES = 14


class DataPage(View):
    def __init__(self, session: Session, change_kind: Callable[[int, Kind], None]) -> None:
        super().__init__(session, session.drafted)
        self.setObjectName("card")
        self._survey = Latest[Survey](session.jobs, "survey", "", self.follow)
        self.summary, self.legend = ElidedLabel("muted"), Legend()
        self.columns = ColumnsTable(session, change_kind)
        self.rows = RowsTable(session.jobs)
        self.notes = QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("Notes from reading")
        self.notes.setObjectName("notice")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("The data")
        self.tabs.addTab(framed(column(self.columns, self.legend, margins=(0, 6, 0, 0))), "Columns")
        self.tabs.addTab(framed(column(self.rows, margins=(0, 6, 0, 0))), "Rows")
        heading = row(label("The data", "heading"), self.summary, spacing=12, stretch=(0, 1))
        self.setLayout(column(heading, self.notes, self.tabs, margins=(12, 10, 12, 10)))

    def refresh(self) -> None:
        dataset, setup, columns = self.session.study.dataset, self.session.study.setup, self.columns.columns
        if dataset is not self.rows.dataset:
            self.columns.follow(dataset)
        inputs = (
            dataset,
            replace(setup, excluded=()),
            self.session.state and self.session.state.scored.partition,
        )
        found = self._survey.get(inputs, partial(survey, dataset, setup, self.session.study.sealed_rows))
        self.columns.viewport().update()
        if found is not None and found is columns.survey:
            return
        columns.survey = found
        self.rows.show_rows(dataset, found.rows if found else np.empty(0, np.int64))
        self.rows.fit_columns()
        sealed = dataset.rows - len(found.rows) if found else 0
        state = (
            f" · {counted(sealed, 'sealed test row')} not shown"
            if sealed
            else ""
            if found
            else " · summarising…"
        )
        self.summary.setText(
            f"{counted(dataset.rows, 'row')} × {counted(len(dataset.schema), 'column')}{state}"
        )
        notes = [f"⚠ {leak.note}" for leak in (found.leaks if found else ())]
        notes += [f"• {for_the_window(note)}" for note in (*dataset.notes, *(found.notes if found else ()))]
        self.notes.setPlainText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        self.notes.setFixedHeight(min(14 + 17 * sum(len(note) // 115 + 1 for note in notes), 135))
        classes = found.classes[:_LEGEND_CLASSES] if found else ()
        self.legend.show_entries(
            [
                (one_line(name)[:30], pen(theme.class_colour(at), 8), "")
                for at, name in enumerate(classes)
                if name
            ]
        )
