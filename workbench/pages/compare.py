"""What the readable tree gives up to ensembles."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout

from learners.analysis.ensembles import (
    FittedEnsemble,
    bias_and_variance_of_each,
    fit_ensemble,
    member_state,
    what_the_tree_gives_up,
)
from learners.analysis.preparing import prepared
from learners.ensembles.committee import Committee
from learners.ensembles.procedures import EnsembleProcedure
from learners.ensembles.settings import MODELS, Ensembling
from learners.evaluation.estimates import Estimate, estimate, require_possible, seconds_needed
from learners.evaluation.methods import Resampling
from learners.reports.estimates import method_in_words, procedure_for
from learners.study.state import TreeState
from learners.support.progress import Progress, part
from workbench.controls.forms import Form, NumberBox
from workbench.controls.widgets import button, column, label, row, tooltip
from workbench.pages.compare_drawings import errors_drawing, growth_drawing, parts_drawing
from workbench.pages.running import RunsTab
from workbench.pages.viewer import TreeViewer
from workbench.plots.chart import Chart
from workbench.state.editor import Session
from workbench.state.results import Comparison

_LANE = "compare"
_TREES_A_REDRAW = 10


class CompareTab(RunsTab):
    _arrived = Signal(object, str, object)  # from the run, a name and its result

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.boxes = {name: QCheckBox(choice.label) for name, choice in MODELS.items()}
        grid = QGridLayout()
        for at, (name, box) in enumerate(self.boxes.items()):
            box.setToolTip(tooltip(MODELS[name].summary))
            box.setChecked(name in ("forest", "gradient-boosting"))
            grid.addWidget(box, at % 2, at // 2)
        self.form = Form(label_width=0)
        self.picker = Form(label_width=0)
        self.member = Form(label_width=0)
        self.form.number("members", "Trees", NumberBox(1, 10_000, 10)).setValue(100)
        self.run = button("Compare", self.guarded(self._run), "primary")
        self.verdict, self.about = label(wrap=True), label(style="small", wrap=True)
        self.errors = Chart("Cross-validated, with 95% intervals", True)
        self.growth = Chart("As the trees are added", True)
        self.parts = Chart("Bias and variance", True)
        self.model = self.picker.choice("model", "Ensemble", {})
        self.member.number("number", "Tree", NumberBox(1), "Which of the ensemble's trees to open.")
        self.open = button(
            "Open tree",
            self.guarded(self._open_member),
            tip="Show that member on a canvas, from where it can be kept as a candidate.",
        )
        self.keep = button(
            "Keep with the study",
            self._keep,
            tip="Save this ensemble with the study, so that it can score a file.",
        )
        self.picker.edited.connect(self.refresh)
        self._arrived.connect(self._take)
        top = row(grid, None, column(self.form, self.run), spacing=12)
        bottom = row(self.picker, self.member, self.open, self.keep, spacing=10, stretch=(3, 2))
        self.setLayout(
            column(
                top,
                self.verdict,
                self.about,
                self.errors,
                row(self.growth, self.parts, spacing=12),
                bottom,
                margins=(0, 8, 0, 0),
                stretch=(0, 0, 0, 2, 3),
            )
        )
        self.show_results()

    def show_results(self) -> None:
        found = self.session.results.comparison
        self.verdict.setText(
            "How much better would a black box do? Each is scored on the same folds as your tree."
        )
        self.errors.say("Compare shows the cross-validated error of your tree beside each ensemble's.")
        self.growth.say("The validation error as each ensemble grows. It needs validation rows.")
        self.parts.say("How much of each learner's error is bias, and how much variance. This comes last.")
        if found and found.estimates:
            tree, *rivals = found.estimates.values()
            self.verdict.setText(what_the_tree_gives_up(found.state.pruned.leaves, tree, rivals))
            self.errors.draw(errors_drawing(found))
        if found and (drawing := growth_drawing(found)):
            self.growth.draw(drawing)
        if found and found.parts:
            self.parts.draw(parts_drawing(found))
        self.refresh()

    @property
    def rivals(self) -> dict[str, FittedEnsemble]:
        found = self.session.results.comparison
        return self.session.study.ensembles | (found.rivals if found else {})

    def refresh(self) -> None:
        state, found = self.session.state, self.session.results.comparison
        self.run.setEnabled(state is not None)
        self.boxes["adaboost"].setEnabled(state is None or not state.scored.tree.target.regression)
        self.model.offer({name: MODELS[name] for name in self.rivals})
        rival = self.rivals.get(self.model.value())
        self.open.setEnabled(rival is not None and isinstance(rival.ensemble, Committee))
        self.keep.setEnabled(rival is not None and rival not in self.session.study.ensembles.values())
        replaces = self.keep.isEnabled() and self.model.value() in self.session.study.ensembles
        self.keep.setText("Replace the kept one" if replaces else "Keep with the study")
        stale = found is not None and self.is_stale(found.state)
        for widget in (self.verdict, self.errors, self.growth, self.parts):
            widget.setEnabled(not stale)
        if stale:
            self.about.setText("These are for an earlier tree. Compare again for this one.")
        else:
            self.about.setText(found.about if found else "" if state else "Grow a tree first.")

    def _run(self) -> None:
        study, members = self.session.study, self.form.values()["members"]
        state, plan = study.state, study.state.scored.plan
        plan = replace(plan, resampling=replace(plan.resampling, folds=max(plan.per_round, 2)))
        require_possible(plan)
        tree = procedure_for(state, study.pruning, False, Resampling())
        chosen = [
            Ensembling(name, members)
            for name, box in self.boxes.items()
            if box.isChecked() and box.isEnabled()
        ]
        about = (
            f"By {method_in_words(plan)}, with {members:,} trees an ensemble. "
            "Each fold's tree is the best with as many leaves as yours; "
            "the curve prunes by α, so its figure can differ."
        )
        sealed = state.scored.test is not None and not study.reveals
        found = Comparison(state, about + " The test rows stay sealed." * sealed)
        tell = partial(self._arrived.emit, found)

        def work(progress: Progress) -> list[tuple[str, float, float]]:
            tell("tree", estimate(plan, tree, None, part(progress, 0, 0.02)))
            for at, one in enumerate(chosen):
                stage = part(progress, 0.02 + 0.7 * at / len(chosen), 0.02 + 0.7 * (at + 1) / len(chosen))
                tell(one.model, fit_ensemble(state, one, part(stage, 0, 0.1), partial(tell, one.model)))
                tell(one.model, estimate(plan, EnsembleProcedure(one), None, part(stage, 0.1, 1)))
            return bias_and_variance_of_each(
                state, tree, Ensembling(members=members), part(progress, 0.72, 1)
            )

        def begun() -> None:
            self.session.results.comparison = found
            self.show_results()

        def finished(parts: list[tuple[str, float, float]]) -> None:
            found.parts = parts
            self.show_results()

        seconds = 1.4 * sum(seconds_needed(plan, EnsembleProcedure(one)) for one in chosen)
        self.start(_LANE, "Comparing", seconds, work, finished, begun)

    def _take(
        self, found: Comparison, name: str, result: Estimate | FittedEnsemble | tuple[float, ...]
    ) -> None:
        if found is not self.session.results.comparison:
            return
        if isinstance(result, tuple):
            found.growth[name] = result
            if len(result) % _TREES_A_REDRAW == 0 and (drawing := growth_drawing(found)):
                self.growth.draw(drawing)
            return
        if isinstance(result, FittedEnsemble):
            found.rivals[name], found.growth[name] = result, result.errors
        else:
            found.estimates[name] = result
            if name == "forest":
                self.session.results.forest = result
                self.session.refresh()
        self.show_results()

    def _keep(self) -> None:
        name = self.model.value()
        self.session.do(lambda study: study.ensembles.update({name: self.rivals[name]}))

    def _open_member(self) -> None:
        rival = self.rivals[self.model.value()]
        number = self.member.values()["number"] - 1
        session = self.session
        pruning = session.study.pruning
        about = "This member's tests, with all the training rows counted through them."

        def show(state: TreeState) -> None:
            TreeViewer(
                self,
                state,
                about,
                lambda kept: session.do(
                    lambda study: study.keep(study.free_name(kept.label.split(" · ")[0]), kept)
                ),
            ).open()

        session.jobs.start(
            "member", "Opening the tree", lambda _: prepared(member_state(rival, number), pruning), show
        )
