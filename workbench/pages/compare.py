"""What the readable tree gives up to ensembles."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from learners import seconds_needed
from learners.analysis import EnsembleComparison, member_state, prepared
from learners.ensembles import MODELS, Committee, EnsembleProcedure, Ensembling
from learners.reports import method_in_words, what_the_tree_gives_up
from learners.study import FittedEnsemble, TreeState
from workbench.controls.forms import Form, NumberBox
from workbench.controls.widgets import button, column, label, row, tooltip
from workbench.pages.compare_drawings import errors_drawing, growth_drawing, parts_drawing
from workbench.pages.running import RunsTab
from workbench.pages.viewer import TreeViewer
from workbench.plots.chart import Chart
from workbench.state.models import Models


def _about(found: EnsembleComparison) -> str:
    trees = f", with {found.ensembles[0].members:,} trees an ensemble" if found.ensembles else ""
    return (
        f"By {method_in_words(found.plan)}{trees}. Each fold's tree is the best with as many leaves as "
        "yours; the curve prunes by α, so its figure can differ. No test row is used."
    )


class CompareTab(RunsTab):
    def __init__(self, models: Models) -> None:
        super().__init__(models, models.results.compared)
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
        self.run = button("Compare", models.jobs.guarded(self._run), "primary")
        self.verdict, self.about = label(wrap=True), label(style="small", wrap=True)
        self.errors = Chart("Cross-validated, with 95% intervals", True)
        self.growth = Chart("As the trees are added", True)
        self.parts = Chart("Bias and variance", True)
        self.model = self.picker.choice("model", "Ensemble", {})
        self.member.number("number", "Tree", NumberBox(1), "Which of the ensemble's trees to open.")
        self.open = button(
            "Open tree",
            models.jobs.guarded(self._open_member),
            tip="Show that member on a canvas, from where it can be kept as a candidate.",
        )
        self.keep = button(
            "Keep with the study",
            self._keep,
            tip="Save this ensemble with the study, so that it can score a file.",
        )
        self.picker.edited.connect(self.refresh)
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
                stretch=(0, 0, 0, 2, 3),
            )
        )
        self.show_results()

    def show_results(self) -> None:
        found = self.models.results.comparison
        self.verdict.setText(
            "How much better would a black box do? Each is scored on the same folds as your tree."
        )
        self.errors.say("Compare shows the cross-validated error of your tree beside each ensemble's.")
        self.growth.say("The validation error as each ensemble grows. It needs validation rows.")
        self.parts.say("How much of each learner's error is bias, and how much variance. This comes last.")
        if found and found.errors:
            self.verdict.setText(what_the_tree_gives_up(found.state.pruned.leaves, found.errors))
            self.errors.draw(errors_drawing(found))
        if found and (drawing := growth_drawing(found)):
            self.growth.draw(drawing)
        if found and found.parts:
            self.parts.draw(parts_drawing(found))
        self.refresh()

    @property
    def fitted(self) -> dict[str, FittedEnsemble]:
        found = self.models.results.comparison
        return {**self.models.study.ensembles, **(found.fitted if found else {})}

    def refresh(self) -> None:
        state, found = self.models.state, self.models.results.comparison
        self.run.setEnabled(state is not None)
        self.boxes["adaboost"].setEnabled(state is None or not state.target.regression)
        self.model.offer({name: MODELS[name] for name in self.fitted})
        ensemble = self.fitted.get(self.model.value())
        self.open.setEnabled(ensemble is not None and isinstance(ensemble.ensemble, Committee))
        self.keep.setEnabled(ensemble is not None and ensemble not in self.models.study.ensembles.values())
        replaces = self.keep.isEnabled() and self.model.value() in self.models.study.ensembles
        self.keep.setText("Replace the kept one" if replaces else "Keep with the study")
        stale = found is not None and self.is_stale(found.state)
        for widget in (self.verdict, self.errors, self.growth, self.parts):
            widget.setEnabled(not stale)
        if stale:
            self.about.setText("These are for an earlier tree. Compare again for this one.")
        else:
            self.about.setText(_about(found) if found else "" if state else "Grow a tree first.")

    def _run(self) -> None:
        study, members = self.models.study, self.form.values()["members"]
        chosen = [
            Ensembling(name, members)
            for name, box in self.boxes.items()
            if box.isChecked() and box.isEnabled()
        ]
        chosen.sort(key=lambda one: EnsembleProcedure(one).trees)  # so that the first verdict comes soonest
        empty, recipe = EnsembleComparison(study.state, chosen), study.state.recipe(study.pruning)
        seconds = 1.4 * seconds_needed(empty.plan, [recipe, *chosen])
        self.start(seconds, partial(self.models.results.compare, empty, recipe))

    def _keep(self) -> None:
        self.models.editor.do(lambda study: study.keep_ensemble(self.fitted[self.model.value()]))

    def _open_member(self) -> None:
        ensemble = self.fitted[self.model.value()]
        number = self.member.values()["number"] - 1
        models = self.models
        pruning = models.study.pruning
        about = "This member's tests, with all the training rows counted through them."

        def show(state: TreeState) -> None:
            TreeViewer(
                self,
                state,
                about,
                lambda kept: models.editor.do(
                    lambda study: study.keep(study.free_name(kept.label.split(" · ")[0]), kept)
                ),
            ).open()

        models.jobs.start(
            "member", "Opening the tree", lambda _: prepared(member_state(ensemble, number), pruning), show
        )
