"""What the Evaluate and Ensembles pages share: long runs that the user starts."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QMessageBox

from learners.evaluation.metrics import measure_name
from learners.study.state import TreeState
from learners.support.errors import Refusal
from learners.support.progress import Progress
from learners.support.settings import Choice
from learners.support.wording import COST, ERROR, duration
from learners.tree.problem import Problem
from workbench.controls.views import View
from workbench.controls.widgets import ask
from workbench.state.editor import Session

PRUNINGS = {
    False: Choice(
        "To the current size", "Each fold's tree is pruned to the best one with as many leaves as yours."
    ),
    True: Choice(
        "By the chosen criterion", "Each fold's tree gets the cuts that the criterion under Prune suggests."
    ),
}
_LONG_SECONDS = 90


def out_of_bag_axis(problem: Problem) -> tuple[str, str]:
    """The name and measure of an axis of bias and variance, in which error costs play no part."""
    name, measure = measure_name(problem), problem.target.measure
    if measure == COST:
        return f"{name.replace(COST, ERROR)} out of bag, costs aside", ERROR
    return f"{name} out of bag", measure


class RunsTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.changed)
        session.opened.connect(self.show_results)

    def is_stale(self, run_on: TreeState | None) -> bool:
        """Whether results for this step are for an earlier tree."""
        state = self.session.state
        return run_on is not None and state is not None and not state.same_tree(run_on)

    def show_results(self) -> None:
        """Draw what the session holds."""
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
        begun: Callable[[], object] = lambda: None,
    ) -> None:
        """Asks first if it will take long."""

        def go() -> None:
            begun()
            self.session.jobs.start(lane, name, work, done)

        if seconds > _LONG_SECONDS:
            question = (
                f"This will take about {duration(seconds)}. You can keep working, and cancel it at any time."
            )
            ask(self, question, {"Go ahead": (QMessageBox.ButtonRole.AcceptRole, go)})
        else:
            go()
