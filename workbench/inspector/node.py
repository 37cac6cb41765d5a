"""The node inspector."""

from PySide6.QtWidgets import QPlainTextEdit

from learners.analysis import Histogram, answers_at, histogram_at, path_in_words
from learners.reports import stability_in_words
from learners.tree import STOP_REASONS
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import column, row
from workbench.inspector.histogram import histogram_drawing
from workbench.plots.chart import Chart
from workbench.state.jobs import Latest
from workbench.state.models import Models


class NodeTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.about = QPlainTextEdit(readOnly=True)
        self.about.setObjectName("bare")
        self.about.setAccessibleName("The path to this node")
        self.answers, self.chart = Table("Answers in this node"), Chart("Histogram")
        self._histogram = Latest[Histogram](models.jobs, "histogram", "", self.follow)
        self.setLayout(
            row(column(self.about, self.answers, stretch=(2, 3)), self.chart, spacing=12, stretch=(1, 1))
        )

    def refresh(self) -> None:
        state, node = self.models.state, self.models.selection.node or 0
        if state is None:
            return
        tree, stability = state.tree, self.models.results.stability
        lines = [*state.remarks.get(node, ()), path_in_words(state, node)]
        if tree.is_leaf[node]:
            lines.append(f"A leaf because {STOP_REASONS[int(tree.stop[node])]}.")
        elif stability:
            lines.append(
                f"Split on {state.phrases.column(node)}. {stability_in_words(state, stability, node)}."
            )
        self.about.setPlainText("\n".join(filter(None, lines)))
        self.answers.show_lines(*answers_at(state, node))
        tested = int(tree.feature[node])
        histogram = self._histogram.get(
            (state.scored, node) if tested >= 0 else None, lambda _: histogram_at(state, node, tested)
        )
        if histogram is None:
            self.chart.say(
                "A leaf tests no column. Splits shows each column here." if tested < 0 else "Counting…"
            )
        else:
            self.chart.draw(histogram_drawing(state, tested, histogram))
