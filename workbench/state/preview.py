"""The edit that is being previewed: cutting the selected node, or giving it another split.

Once a node has its new split, what that changed is shown instead, until a node is chosen again.
"""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from learners.analysis import prepared
from learners.evaluation import Figures, Preview, Pricing
from learners.study import TreeState, toggled
from workbench.state.editor import Edit, Editor
from workbench.state.jobs import PROPOSAL
from workbench.state.selection import Selection


class EditPreview(QObject):
    changed = Signal()  # also follows every change of the selection or the tree

    def __init__(self, editor: Editor, selection: Selection) -> None:
        super().__init__(editor)
        self._editor = editor
        self._selection = selection
        self._jobs = editor.jobs
        self.cut: Preview | None = None
        self.proposal: TreeState | None = None  # which takes the cut's place
        self.after: Figures | None = None
        self.before: Figures | None = None  # of the tree before the split that has just been made
        self._replaced: TreeState | None = None
        self.restarts = 0  # how often a proposal has been dropped for another node or tree
        self._apply_when_ready = False
        editor.moved.connect(self._follow_tree)
        editor.settled.connect(self._update)
        selection.changed.connect(self._follow_selection)

    @property
    def is_proposing(self) -> bool:
        return PROPOSAL in self._jobs.running

    @property
    def pricing(self) -> Pricing:
        """Of the tree as it would be."""
        now = self._editor.pricing
        return now.applied_to(self.proposal.scored) if self.proposal else now

    def propose(self, work: Edit | None, refused: Callable[[str], object] | None = None) -> None:
        """Preview an edit of the selected node, as a cut is previewed."""
        state, pruning = self._editor.study.state, self._editor.study.pruning

        def fail(error: Exception) -> None:
            self._take(None)
            (self._jobs.refusals_to(refused) if refused else self._jobs.failed.emit)(error)

        if work is None:
            self._jobs.cancel(PROPOSAL)
            self._take(None)
        else:
            self._jobs.start(
                PROPOSAL,
                "Trying the split",
                lambda progress: prepared(work(state, progress), pruning),
                self._take,
                fail,
            )

    def apply(self) -> None:
        """Make the edit. If it is still being worked out, make it as soon as it is."""
        study = self._editor.study
        if self.is_proposing:
            self._apply_when_ready = True
        elif self.proposal:
            self._editor.record(self.proposal, at=self._selection.node)
        elif self.cut:
            self._editor.record(toggled(study.state, self.cut.node, study.pruning))

    def _take(self, proposal: TreeState | None) -> None:
        wanted = self._apply_when_ready
        self.proposal = proposal
        self._apply_when_ready = False
        if wanted and proposal:
            self.apply()
        else:
            self._update()

    def _restart(self) -> None:
        self._jobs.cancel(PROPOSAL)
        self.cut = self.proposal = self.after = self._replaced = None
        self._apply_when_ready = False
        self.restarts += 1

    def _follow_tree(self, earlier: TreeState | None) -> None:
        """A proposal outlasts a new setting, but not a new tree."""
        state = self._editor.study.history.current
        if earlier is not state:
            self._restart()
            if earlier and state and self._editor.edited_at is not None and earlier.base is not state.base:
                self._replaced = earlier

    def _follow_selection(self) -> None:
        self._restart()
        self._update()

    def _update(self) -> None:
        editor, node = self._editor, self._selection.node
        self.cut = self.after = self.before = None
        if self._replaced and not self.proposal:
            self.before = editor.pricing.applied_to(self._replaced.scored).figures(self._replaced.pruned)
        elif node is not None and not editor.study.tree.is_leaf[node]:
            self.cut = editor.pricing.preview(editor.study.state.pruned, node, editor.figures)
            self.after = self.cut.after
        if self.proposal:
            self.after = self.pricing.figures(self.proposal.pruned)
        self.changed.emit()
