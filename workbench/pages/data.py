"""The Data page: the columns, the rows and the notes from reading them, beside the next tree's settings."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPlainTextEdit, QTabWidget

from learners.analysis import Survey, sealed_rows, survey
from learners.data import Dataset, Kind
from learners.export import one_line
from learners.support import counted
from workbench.controls import theme
from workbench.controls.spelling import for_the_window
from workbench.controls.views import View
from workbench.controls.widgets import GUTTER, ElidedLabel, column, framed, row
from workbench.dialogs.rows_table import RowsTable
from workbench.pages.chores import Chores
from workbench.pages.columns import ColumnsTable
from workbench.pages.next_tree import NextTreePanel
from workbench.plots.legend import Legend, pen
from workbench.state.jobs import Latest
from workbench.state.models import Models

_LEGEND_CLASSES = 14


def _size_in_words(dataset: Dataset, found: Survey | None) -> str:
    rows = counted(dataset.size, "case" if dataset.cases else "row")
    kept = f"{found.kept:,} of " if found and found.kept < dataset.size else ""
    size = f"{kept}{rows} × {counted(len(dataset.schema), 'column')}"
    if found is None:
        return f"{size} · summarising…"
    sealed = found.kept - len(found.rows)
    return f"{size} · the tabs leave out {counted(sealed, 'test row')}" if sealed else size


class DataPage(View):
    def __init__(
        self, models: Models, actions: Mapping[str, QAction], change_kind: Callable[[int, Kind], None]
    ) -> None:
        super().__init__(models.editor.drafted)
        self.models = models
        self._survey = Latest[Survey](models.jobs, "survey", "", self.follow)
        self.name = ElidedLabel("heading", widest=400)
        self.summary = ElidedLabel("muted")
        self.legend = Legend()
        self.columns = ColumnsTable(models, change_kind)
        self.rows = RowsTable(models.jobs)
        self.chores = Chores(models)
        self.columns.menu_wanted.connect(self.chores.show_menu)
        self.notes = QPlainTextEdit(readOnly=True)
        self.notes.setAccessibleName("Notes from reading")
        self.notes.setObjectName("notice")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("The data")
        self.tabs.addTab(framed(column(self.columns, self.legend)), "Columns")
        self.tabs.addTab(self.rows, "Rows")
        heading = row(
            self.name, self.summary, self.chores.filter, self.chores.derive, spacing=10, stretch=(0, 1)
        )
        table = framed(column(heading, self.chores, self.notes, self.tabs, margins=(12, 8, 12, 10)), "card")
        self.next_tree = NextTreePanel(models, actions)
        self.setLayout(row(table, self.next_tree, spacing=GUTTER))
        self.first_focus = self.next_tree.grow

    def refresh(self) -> None:
        draft, columns = self.models.study.draft, self.columns.columns
        dataset, setup = draft.dataset, draft.setup
        if dataset is not self.rows.dataset:
            self.columns.follow(dataset)
        inputs = (
            dataset,
            replace(setup, excluded=()),
            setup.event,
            draft.recipe.folds,
            self.models.state and self.models.state.partition,
        )
        found = self._survey.get(inputs, partial(survey, draft, sealed_rows(draft, self.models.state)))
        self.columns.viewport().update()
        if found is not None and found is columns.survey:
            return
        columns.show_survey(found)
        self.name.setText(one_line(dataset.name))
        rows = found.rows if found else np.empty(0, np.int64)
        self.rows.show_rows(dataset, rows)
        self.rows.fit_columns()
        self.chores.follow(rows)
        self.summary.setText(_size_in_words(dataset, found))
        notes = [f"⚠ {leak.note}" for leak in (found.leaks if found else ())]
        remarks = (*dataset.notes, *(found.notes if found else ()))
        notes += [f"• {for_the_window(note)}" for note in remarks if note.code != "rows-filtered"]
        self.notes.setPlainText("\n".join(notes))
        self.notes.setVisible(bool(notes))
        self.notes.setFixedHeight(min(14 + 17 * sum(len(note) // 115 + 1 for note in notes), 135))
        event = found.event if found else None
        classes = found.classes[:_LEGEND_CLASSES] if found else ()
        self.legend.show_entries(
            [
                (one_line(name)[:30], pen(theme.class_colour(at, event), 8), "")
                for at, name in enumerate(classes)
                if name
            ]
        )
