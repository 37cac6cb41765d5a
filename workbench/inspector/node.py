"""The Node tab: the path to the selected node, its classes, and the column that it tests."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QSizePolicy

from learners.analysis import Histogram, answers_at, break_reasons, histogram_at, path_in_words
from learners.reports import stability_in_words
from learners.tree import STOP_REASONS
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import column, label, scrolling
from workbench.inspector.histogram import histogram_drawing
from workbench.plots.chart import Chart
from workbench.state.jobs import Latest
from workbench.state.models import Models

_TALLEST_TABLE = 170


class NodeTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.preview.changed)
        self.models = models
        self.about = label(wrap=True)
        self.about.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.classes = Table("The target in this node")
        self.chart = Chart("Histogram")
        self._histogram = Latest[Histogram](models.jobs, "histogram", "", self.follow)
        self.setLayout(column(scrolling(column(self.about, self.classes, self.chart, stretch=(0, 0, 1)))))

    def refresh(self) -> None:
        state, node = self.models.state, self.models.selection.node or 0
        if state is None:
            return
        tree, stability = state.tree, self.models.results.stability
        lines = [*state.remarks.get(node, ()), path_in_words(state, node), *break_reasons(state, node)]
        if tree.is_leaf[node]:
            lines.append(f"A leaf because {STOP_REASONS[int(tree.stop[node])]}.")
        elif stability:
            lines.append(
                f"Split on {state.phrases.column(node)}. {stability_in_words(state, stability, node)}."
            )
        self.about.setText("\n".join(filter(None, lines)))
        self.classes.show_lines(*answers_at(state, node), widest=140)
        self.classes.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.classes.setFixedHeight(min(self.classes.full_height, _TALLEST_TABLE))
        tested = int(tree.feature[node])
        histogram = self._histogram.get(
            (state.scored, node) if tested >= 0 else None, lambda _: histogram_at(state, node, tested)
        )
        if histogram is None:
            self.chart.setMinimumHeight(0)
            self.chart.say(
                "A leaf tests no column. The Split tab ranks the columns here." if tested < 0 else "Counting…"
            )
        else:
            drawing = histogram_drawing(state, tested, histogram)
            self.chart.setMinimumHeight(max(130, 60 + 15 * len(drawing.names) if drawing.sideways else 0))
            self.chart.draw(drawing)
