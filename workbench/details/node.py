"""The node inspector."""

from PySide6.QtWidgets import QPlainTextEdit

from learners.study.evaluating import stability_in_words
from learners.study.inspection import Histogram, answers_at, histogram_at, path_in_words
from learners.tree.tree import STOP_REASONS
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import column, row
from workbench.details.histogram import histogram_drawing
from workbench.jobs import Latest
from workbench.plots.chart import Chart
from workbench.session import Session


class NodeTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.previewed)
        self.about = QPlainTextEdit(readOnly=True)
        self.about.setObjectName("bare")
        self.about.setAccessibleName("The path to this node")
        self.answers, self.chart = Table("Answers in this node"), Chart("Histogram")
        self._histogram = Latest[Histogram](session.jobs, "histogram", "", self.follow)
        self.setLayout(
            row(column(self.about, self.answers, stretch=(2, 3)), self.chart, spacing=12, stretch=(1, 1))
        )

    def refresh(self) -> None:
        step, node = self.session.step, self.session.selected or 0
        if step is None:
            return
        tree, stability = step.grown.tree, self.session.stability
        lines = [*tree.remarks.get(node, ()), path_in_words(step, node)]
        if tree.is_leaf[node]:
            lines.append(f"A leaf because {STOP_REASONS[int(tree.stop[node])]}.")
        elif stability:
            lines.append(
                f"Split on {step.phrases.column(node)}. {stability_in_words(step, stability, node)}."
            )
        self.about.setPlainText("\n".join(filter(None, lines)))
        self.answers.show_lines(*answers_at(step, node))
        tested = int(tree.feature[node])
        histogram = self._histogram.get(
            (step.grown, node) if tested >= 0 else None, lambda _: histogram_at(step, node, tested)
        )
        if histogram is None:
            self.chart.say(
                "A leaf tests no column. Splits shows each column here." if tested < 0 else "Counting…"
            )
        else:
            self.chart.draw(histogram_drawing(step, tested, histogram))
