"""The thresholds that rounding would move, and what that costs, before it is done."""

from PySide6.QtWidgets import QWidget

from learners.evaluation import Rounding
from learners.reports import moves_in_words, rounding_cost, table_lines
from learners.study import TreeState, rounded
from workbench.controls.tables import Cells, Table
from workbench.controls.widgets import Dialog, label
from workbench.state.editor import Editor


class RoundingDialog(Dialog):
    def __init__(self, parent: QWidget, editor: Editor, state: TreeState, rounding: Rounding) -> None:
        super().__init__(parent, "Round the thresholds")
        made = rounded(state, rounding)
        after = editor.pricing.applied_to(made.scored).figures(made.pruned)
        lines = table_lines(editor.pricing, editor.figures, after)
        changes = [
            f"{line.label}: {line.now} now, {line.after} after."
            for line in lines
            if line.key in ("training", "validation") and line.after
        ]
        self.cost = label("\n".join([rounding_cost(state, rounding), *changes]), wrap=True)
        moves, cells = moves_in_words(state, rounding), Cells()
        cells.show(["Column", "Now", "After"], len(moves), lambda row, at: moves[row][at], numeric=(1, 2))
        self.moves = Table("The thresholds that move", cells)
        self.moves.fit_columns()
        self.fill(self.cost, self.moves, accept="Round them")
        self.resize(460, 360)
        self.accepted.connect(lambda: editor.record(made))
