"""The named trees, side by side with the current one."""

import numpy as np
from PySide6.QtWidgets import QMessageBox

from learners.analysis.comparing import differences
from learners.evaluation.metrics import is_weighted
from learners.pruning.settings import CRITERIA
from learners.reports.estimates import compare_trees
from learners.reports.figures import figures_beside, table_lines
from learners.study.state import TreeState
from learners.support.wording import counted
from workbench.controls.tables import Table
from workbench.controls.views import View
from workbench.controls.widgets import ElidedLabel, ask, button, column, row
from workbench.state.editor import Session
from workbench.state.jobs import Latest

_ABOUT = (
    "Verdicts are on the validation rows, by McNemar's test or a paired t-test, "
    "corrected for the number of candidates."
)


class CandidatesTab(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.changed)
        self.table = Table("Candidates")
        self.differences = Table("Where the two trees differ")
        self.about = ElidedLabel("muted")
        self.go_back = button("Go back to it", lambda: session.do(lambda study: study.go_back_to(self._name)))
        self.remove = button("Remove", self._ask_to_remove)
        self._name, self._nodes = "", list[int]()
        self._lines = Latest[list[list[str]]](session.jobs, "candidates", "", self.follow)
        self.table.chosen.connect(self._choose)
        self.differences.chosen.connect(lambda line: session.select(self._nodes[line]))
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
            lambda: self.session.do(lambda study: study.candidates.pop(name, None)),
        )
        ask(self, f"Remove the candidate “{name}”? Undo will not bring it back.", {"Remove": answer})

    def _choose(self, line: int) -> None:
        study = self.session.study
        self._name = list(study.candidates)[line - 1] if line > 0 else ""
        found = differences(study.state, study.candidates[self._name]) if self._name else []
        self._nodes = [one.node for one in found]
        self.differences.show_lines(
            ["At", "The current tree", self._name],
            [[one.where, one.first, one.second] for one in found],
            widest=330,
        )
        self.differences.setVisible(bool(found))
        self.session.highlight(found=np.array(self._nodes, np.int64))
        self.go_back.setEnabled(bool(self._name))
        self.remove.setEnabled(bool(self._name))
        hint = (
            "Choose a candidate to see where it differs."
            if study.candidates
            else "Keep as candidate (Ctrl+K) adds the current tree here."
        )
        self.about.setText(
            f"It differs from the current tree in {counted(len(found), 'place')}, marked on the canvas."
            if self._name
            else hint
        )

    def refresh(self) -> None:
        study, state = self.session.study, self.session.state
        if state is None:
            return
        pruning, named = study.pruning, dict(study.candidates)

        def line(name: str, one: TreeState, verdict: object) -> list[str]:
            leaves, *figures = (
                cell.now for cell in table_lines(one.scored, pruning, figures_beside(one, state, pruning))
            )
            if verdict is None and (one.tuned or state.tuned) and not one.same_tree(state):
                verdict = "no verdict: validation chose the cuts"
            return [name, leaves, *figures[:2], str(verdict or "–"), *figures[2:]]

        def work(_: object) -> list[list[str]]:
            verdicts = compare_trees(state, list(named.values()))
            return [
                line("The current tree", state, None),
                *(
                    line(name, one, verdict)
                    for (name, one), verdict in zip(named.items(), verdicts, strict=True)
                ),
            ]

        lines = self._lines.get((state, pruning, named, self.session.folds), work)
        self.table.setEnabled(lines is not None)
        if lines is not None:
            weighted = ", weighted" if is_weighted(state.scored.problem) else ""
            headers = [
                "Tree",
                "Leaves",
                f"Training{weighted}",
                f"Validation{weighted}",
                "Beside the current tree",
                *(choice.label for choice in CRITERIA.values()),
            ]
            self.table.show_lines(headers, lines, numeric=(1, 2, 3, *range(5, 12)), widest=260)
            self.table.setToolTip(_ABOUT)
            self._choose(0)
