"""The rows that reach the selected node. Choosing one, or typing values, lights up its path."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from learners.analysis import columns_by_use, prediction_in_words, rows_at, rows_csv
from learners.data import Dataset
from learners.export import marked_for_excel, readable_name_of
from learners.pruning import nodes_passed
from learners.study import typed_row
from learners.support import Floats, Ints, counted, write_file
from workbench.controls.files import choose_output
from workbench.controls.views import View
from workbench.controls.widgets import button, column, label, row
from workbench.dialogs.asking import ask_for
from workbench.dialogs.rows_table import RowsTable
from workbench.state.jobs import Jobs, Latest
from workbench.state.models import Models

_MOST_FIELDS = 24


def save_rows(parent: QWidget, jobs: Jobs, dataset: Dataset, rows: Ints) -> None:
    def save(path: Path) -> None:
        jobs.start(
            "rows out",
            "Saving the rows",
            lambda progress: write_file(path, marked_for_excel(rows_csv(dataset, rows, progress))),
            lambda _: None,
        )

    choose_output(parent, "Save the rows", f"{dataset.name}-rows.csv", save)


class RowsTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.table = RowsTable(models.jobs, "Rows in this node")
        self.about = label(style="small", wrap=True)
        self.about.setFixedHeight(30)  # or the rows would move under the pointer as it changes
        self._rows = Latest[Ints](models.jobs, "node rows", "", self.follow)
        self._shown: Ints | None = None
        self._typed: dict[str, str] = {}
        self.typing = button("Type values…", self._ask, tip="Light up the path of a row that you make up.")
        self.save = button(
            "Save as CSV…",
            lambda: save_rows(self, models.jobs, models.study.state.dataset, self.table.shown.order),
        )
        self.table.chosen.connect(
            lambda line: self._light(models.study.state.dataset.values[:, self.table.shown.order[line]])
        )
        self.setLayout(column(self.about, self.table, row(self.typing, self.save), spacing=4, stretch=(0, 1)))

    def _light(self, values: Floats) -> None:
        state = self.models.study.state
        self.models.selection.highlight(lit=nodes_passed(state.pruned, values))
        self.about.setText(f"This row's path is lit. The tree predicts {prediction_in_words(state, values)}.")

    def _ask(self) -> None:
        state = self.models.study.state
        names = [state.dataset.schema[column].name for column in columns_by_use(state)[:_MOST_FIELDS]]

        def take(**typed: str) -> None:
            self._typed = dict(zip(names, typed.values(), strict=True))
            self._light(typed_row(state.dataset, self._typed))

        fields = {
            f"field{at}": (readable_name_of(state.dataset.schema, name)[:40], self._typed.get(name, ""))
            for at, name in enumerate(names)
        }
        ask_for(self, "Values of a row; an empty one is missing", take, **fields)

    def refresh(self) -> None:
        state, node = self.models.state, self.models.selection.node or 0
        if state is None:
            return
        rows = self._rows.get((state.scored, node), lambda _: rows_at(state, node))
        self.table.setEnabled(rows is not None)
        self.save.setEnabled(rows is not None)
        if rows is not None and rows is not self._shown:
            self._shown = rows
            self.table.show_rows(state.dataset, rows)
            self.about.setText(
                f"{counted(len(rows), 'row')} of training and validation data. Choose one to see its path."
            )
