"""What the Evaluate and Ensembles pages share: long runs that the user starts."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QFrame, QMessageBox, QTabWidget, QWidget

from learners.errors import Refusal
from learners.progress import Progress
from learners.settings import Choice
from learners.study.steps import Step
from learners.wording import duration
from workbench.session import Session
from workbench.views import View
from workbench.widgets import ask, column, label

PRUNINGS = {
    False: Choice(
        "To the current size", "Each fold's tree is pruned to the best one with as many leaves as yours."
    ),
    True: Choice(
        "By the chosen criterion", "Each fold's tree gets the cuts that the criterion under Prune suggests."
    ),
}
_LONG_SECONDS = 90


class Page(QFrame):
    def __init__(self, title: str, tabs: Mapping[str, QWidget]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName(title)
        for name, tab in tabs.items():
            self.tabs.addTab(tab, name)
        self.setLayout(column(label(title, "heading"), self.tabs, spacing=2, margins=(12, 10, 12, 10)))


class RunsPage(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.changed)
        session.opened.connect(self.forget)

    def is_stale(self, run_on: Step | None) -> bool:
        """Whether results for this step are for an earlier tree."""
        step = self.session.step
        return run_on is not None and step is not None and not step.same_tree(run_on)

    def forget(self) -> None:
        """Clear the results, which were for another table."""
        raise NotImplementedError

    def guarded(self, act: Callable[[], None]) -> Callable[[], None]:
        def run() -> None:
            try:
                act()
            except Refusal as refusal:
                self.session.jobs.failed.emit(refusal)

        return run

    def start(
        self,
        lane: str,
        name: str,
        seconds: float,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
    ) -> None:
        """Asks first if it will take long."""

        def go() -> None:
            self.session.jobs.start(lane, name, work, done)

        if seconds > _LONG_SECONDS:
            question = (
                f"This will take about {duration(seconds)}. You can keep working, and cancel it at any time."
            )
            ask(self, question, {"Go ahead": (QMessageBox.ButtonRole.AcceptRole, go)})
        else:
            go()
