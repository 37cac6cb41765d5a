"""The selected node, and the nodes that are picked out on the canvas."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from learners.study import TreeState
from learners.support import Ints
from workbench.state.editor import Editor

NO_NODES: Ints = np.empty(0, np.int64)


class Selection(QObject):
    changed = Signal()  # also when the same node is chosen again
    highlighted = Signal()
    sought = Signal()  # another page asks for the tree to be shown

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._editor = editor
        self.node: int | None = None
        self.found = NO_NODES  # by a search or a comparison
        self.lit = NO_NODES  # one row's path
        editor.moved.connect(self._follow)

    def select(self, node: int | None) -> None:
        self.node = node
        self.changed.emit()

    def go_to(self, node: int) -> None:
        """Select a node from another page, and show it."""
        self.sought.emit()
        self.select(node)

    def highlight(self, found: Ints = NO_NODES, lit: Ints = NO_NODES) -> None:
        self.found = found
        self.lit = lit
        self.highlighted.emit()

    def _follow(self, earlier: TreeState | None) -> None:
        state = self._editor.study.history.current
        if state is not earlier:
            self.found = self.lit = NO_NODES
        same_splits = state is not None and earlier is not None and state.base is earlier.base
        if not same_splits or (state and self.node is not None and not state.pruned.present[self.node]):
            self.node = self._editor.edited_at
