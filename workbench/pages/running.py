"""What the Evaluate and Ensembles pages share: long runs that the user starts."""

from collections.abc import Callable

from PySide6.QtCore import SignalInstance
from PySide6.QtWidgets import QMessageBox

from learners.evaluation import measure_name
from learners.study import TreeState
from learners.support import COST, ERROR, MSE, Choice, duration, name_shown
from learners.tree import Problem
from workbench.controls.views import View
from workbench.controls.widgets import ask
from workbench.state.models import Models

PRUNINGS = {
    False: Choice(
        "To the current size", "Each fold's tree is pruned to the best one with as many leaves as yours."
    ),
    True: Choice(
        "By the chosen criterion", "Each fold's tree gets the cuts that are suggested on the Tree page."
    ),
}
_LONG_SECONDS = 90


def out_of_bag_axis(problem: Problem) -> tuple[str, str]:
    """The name and measure of an axis of bias and variance, in which error costs play no part."""
    name, measure = measure_name(problem), problem.target.measure
    if measure == COST:
        return f"{name.replace(COST, ERROR)} out of bag, costs aside", ERROR
    if measure == MSE:  # whose parts add up, as those of its root would not
        return f"{name.replace(name_shown(MSE), 'squared error')} out of bag", ""
    return f"{name} out of bag", measure


class RunsTab(View):
    def __init__(self, models: Models, arrived: SignalInstance) -> None:
        super().__init__(models.editor.changed)
        self.models = models
        models.editor.opened.connect(self.show_results)
        arrived.connect(self.show_results)

    def is_stale(self, run_on: TreeState | None) -> bool:
        """Whether results for this step are for an earlier tree."""
        state = self.models.state
        return run_on is not None and state is not None and not state.same_tree(run_on)

    def show_results(self) -> None:
        """Draw what the runs have found."""
        raise NotImplementedError

    def start(self, seconds: float, run: Callable[[], object]) -> None:
        """Asks first if it will take long."""
        if seconds > _LONG_SECONDS:
            question = (
                f"This will take about {duration(seconds)}. You can keep working, and cancel it at any time."
            )
            ask(self, question, {"Go ahead": (QMessageBox.ButtonRole.AcceptRole, run)})
        else:
            run()
