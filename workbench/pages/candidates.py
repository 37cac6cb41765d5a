"""The named trees, side by side with the current one."""

import numpy as np
from PySide6.QtWidgets import QMessageBox

from learners.analysis import compare_trees, differences
from learners.evaluation import is_weighted
from learners.pruning import CRITERIA
from learners.reports import table_lines
from learners.study import TreeState
from learners.support import counted
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import ElidedLabel, ask, button, column, row
from workbench.state.jobs import Latest
from workbench.state.models import Models

_ABOUT = (
    "Verdicts are on the validation rows, by McNemar's test or a paired t-test, "
    "corrected for the number of candidates."
)


class CandidatesTab(View):
    def __init__(self, models: Models) -> None:
        super().__init__(models.editor.changed)
        self.models = models
        self.table = Table("Candidates")
        self.differences = Table("Where the two trees differ")
        self.about = ElidedLabel("muted")
        self.go_back = button(
            "Go back to it", lambda: models.editor.do(lambda study: study.go_back_to(self._name))
        )
        self.remove = button("Remove", self._ask_to_remove)
        self._name, self._nodes = "", list[int]()
        self._lines = Latest[list[list[str]]](models.jobs, "candidates", "", self.follow)
        self.table.chosen.connect(self._choose)
        self.differences.chosen.connect(lambda line: models.selection.select(self._nodes[line]))
        self.differences.activated.connect(lambda index: models.selection.go_to(self._nodes[index.row()]))
        self.setLayout(
            column(
                self.table,
                row(self.about, self.go_back, self.remove, stretch=(1,)),
                self.differences,
                spacing=4,
            )
        )

    def _ask_to_remove(self) -> None:
        name = self._name
        answer = (
            QMessageBox.ButtonRole.DestructiveRole,
            lambda: self.models.editor.do(lambda study: study.discard(name)),
        )
        ask(self, f"Remove the candidate “{name}”? Undo will not bring it back.", {"Remove": answer})

    def _choose(self, line: int) -> None:
        study = self.models.study
        self._name = list(study.candidates)[line - 1] if line > 0 else ""
        found = differences(study.state, study.candidates[self._name]) if self._name else []
        self._nodes = [one.node for one in found]
        self.differences.show_lines(
            ["At", "The current tree", self._name],
            [[one.where, one.first, one.second] for one in found],
            widest=330,
        )
        self.differences.setVisible(bool(found))
        self.models.selection.highlight(found=np.array(self._nodes, np.int64))
        self.go_back.setEnabled(bool(self._name))
        self.remove.setEnabled(bool(self._name))
        hint = (
            "Choose a candidate to see where it differs."
            if study.candidates
            else "Tree ▸ Keep as candidate (Ctrl+K) adds the current tree here."
        )
        self.about.setText(
            f"It differs from the current tree in {counted(len(found), 'place')}. Double-click one to see it."
            if self._name
            else hint
        )

    def refresh(self) -> None:
        study, state = self.models.study, self.models.state
        if state is None:
            return
        pricing, named = self.models.editor.pricing, dict(study.candidates)

        def line(name: str, one: TreeState, verdict: object) -> list[str]:
            own = pricing.applied_to(one.scored)
            figures = {cell.key: cell.now for cell in table_lines(own, own.figures(one.pruned))}
            if verdict is None and (one.tuned or state.tuned) and not one.same_tree(state):
                verdict = "no verdict: validation chose the cuts"
            size_and_errors = [figures[key] for key in ("leaves", "training", "validation")]
            return [name, *size_and_errors, str(verdict or "–"), *(figures[key] for key in CRITERIA)]

        def work(_: object) -> list[list[str]]:
            verdicts = compare_trees(state, list(named.values()))
            return [
                line("The current tree", state, None),
                *(
                    line(name, one, verdict)
                    for (name, one), verdict in zip(named.items(), verdicts, strict=True)
                ),
            ]

        lines = self._lines.get((state, pricing, named), work)
        self.table.setEnabled(lines is not None)
        if lines is not None:
            weighted = ", weighted" if is_weighted(state.problem) else ""
            headers = [
                "Tree",
                "Leaves",
                f"Training{weighted}",
                f"Validation{weighted}",
                "Beside the current tree",
                *(choice.label for choice in CRITERIA.values()),
            ]
            self.table.show_lines(headers, lines, numeric=(1, 2, 3, *range(5, len(headers))), widest=260)
            self.table.setToolTip(_ABOUT)
            self._choose(0)
