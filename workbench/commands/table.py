"""What each command does to an open study, and when it is available."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from learners.analysis.preparing import prepared
from learners.export.phrases import one_line
from learners.pruning.cuts import Remark
from learners.study import edits, splitting
from learners.study.state import TreeState
from learners.support.progress import Progress
from learners.support.settings import Choice
from learners.support.wording import counted
from workbench.dialogs.asking import ask_for
from workbench.dialogs.export import ExportDialog
from workbench.dialogs.scoring import score_a_file
from workbench.state.editor import EDIT

if TYPE_CHECKING:
    from workbench.shell.workspace import Workspace

_NEED_A_TREE = (
    *("export", "score", "keep", "find", "tree", "evaluate", "details", "next_cut", "previous_cut"),
    *("fit", "zoom_in", "zoom_out", "fold_to_fit", "unfold_all", "sideways"),
)
_NEED_A_NODE = ("splits", "inspect", "rows", "regrow", "lock", "annotate")


class Commands(QObject):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self.workspace = workspace
        self.window = workspace.window
        self.session = workspace.session
        self.actions = workspace.actions
        session, canvas, window = self.session, workspace.canvas, self.window
        window.handle(
            reread=window.opener.reread,
            validation_file=partial(window.opener.add_file, "validation"),
            test_file=partial(window.opener.add_file, "test"),
            save=window.document.save,
            save_as=window.document.save_as,
            score=lambda: score_a_file(window, session),
            export=lambda: ExportDialog(window, session).open(),
            undo=lambda: session.do(lambda study: study.undo()),
            redo=lambda: session.do(lambda study: study.redo()),
            find=self._find,
            grow=self._grow,
            root=lambda: self._grow(edits.root_alone),
            costs=workspace.setup.edit_costs,
            next_cut=partial(self._walk_cuts, 1),
            previous_cut=partial(self._walk_cuts, -1),
            suggested=lambda: session.apply_suggestions(session.raising),
            raising=self._prune_with_raising,
            merge=lambda: session.do(lambda study: study.merge_leaves()),
            restore_all=lambda: session.do(lambda study: study.restore()),
            keep=self._keep,
            reveal=lambda: session.do(lambda study: study.reveal_test()),
            refit=self._refit,
            cut=session.toggle_cut,
            splits=partial(workspace.show_details, "Splits"),
            inspect=partial(workspace.show_details, "Node"),
            rows=partial(workspace.show_details, "Rows"),
            split_once=lambda: self._edit(
                "Splitting",
                lambda state, node, _: splitting.with_split(state, node, splitting.split_for(state, node)),
            ),
            regrow=lambda: self._edit("Growing the branch", edits.regrown),
            raise_up=lambda: self._edit("Raising the subtree", TreeState.raised, at_parent=True),
            exclude=self._exclude,
            lock=lambda: session.record(
                edits.with_lock(session.study.state, self._node, self.actions["lock"].isChecked())
            ),
            override=self._override,
            annotate=self._annotate,
            fold=lambda: canvas.toggle_fold(session.selected),
            focus=self._focus,
            fit=canvas.fit,
            zoom_in=partial(canvas.zoom, 1.25),
            zoom_out=partial(canvas.zoom, 0.8),
            fold_to_fit=canvas.fold_to_fit,
            unfold_all=canvas.unfold_all,
            sideways=lambda: canvas.turn(self.actions["sideways"].isChecked()),
        )
        canvas.sideways = self.actions["sideways"].isChecked()
        session.previewed.connect(self._follow)
        workspace.pruning.form.edited.connect(self._follow)

    @property
    def _node(self) -> int:
        assert self.session.selected is not None
        return self.session.selected

    def _grow(self, then: Callable[[TreeState], TreeState] = lambda state: state) -> None:
        self.workspace.growing.commit()
        self.session.grow(then)

    def _edit(
        self, label: str, work: Callable[[TreeState, int, Progress], TreeState], at_parent: bool = False
    ) -> None:
        node = self._node
        self.session.edit(
            label,
            lambda state, progress: work(state, node, progress),
            int(self.session.study.tree.parent[node]) if at_parent else node,
        )

    def _find(self) -> None:
        self.workspace.show_page("tree")
        self.workspace.finder.start()

    def _focus(self) -> None:
        self.workspace.canvas.focus_on(self._node if self.actions["focus"].isChecked() else 0)
        self._follow()

    def _walk_cuts(self, direction: int) -> None:
        order = self.session.study.cuts_by_benefit()
        if len(order):
            here = np.flatnonzero(order == self.session.selected)
            place = (int(here[0]) + direction) % len(order) if len(here) else 0
            self.workspace.show_page("tree")
            self.session.select(int(order[place]))
            self.window.status.showMessage(
                f"Cut {place + 1:,} of {len(order):,}, in order of benefit. Enter makes it.", 6000
            )

    def _prune_with_raising(self) -> None:
        self.session.adjust(criterion="c45")
        self.session.apply_suggestions(raising=True)

    def _exclude(self) -> None:
        state = self.session.study.state
        self.session.grow(
            excluded=(
                *self.session.study.setup.excluded,
                state.dataset.schema[state.scored.tree.feature[self._node]].name,
            )
        )

    def _refit(self) -> None:
        state, pruning = self.session.study.state, self.session.study.pruning
        self.window.jobs.start(
            EDIT,
            "Refitting on all rows",
            lambda progress: prepared(state.refitted(progress), pruning),
            lambda made: self.session.do(lambda study: study.refit_on_all_rows(made)),
        )

    def _keep(self) -> None:
        study, state = self.session.study, self.session.study.state

        def keep(name: str) -> None:
            study.keep(name, state)  # even if another tree has arrived meanwhile
            self.session.refresh()
            self.workspace.show_details("Candidates")

        name = study.free_name(counted(study.state.pruned.leaves, "leaf"))
        ask_for(self.window, "Keep as candidate", keep, name=("Name", name))

    def _override(self) -> None:
        state, node = self.session.study.state, self._node
        usual = {None: Choice("The one that its rows call for", "")}
        classes = usual | {
            name: Choice(one_line(name), "") for name in state.scored.tree.target.known_classes
        }
        ask_for(
            self.window,
            "Override the class",
            lambda label: self._change(node, edits.with_label(state, node, label)),
            label=("Predict", classes),
        )

    def _annotate(self) -> None:
        state, node = self.session.study.state, self._node
        name, note = state.remarks.get(node, Remark())
        ask_for(
            self.window,
            "Name or annotate",
            lambda **typed: self._change(node, edits.with_remark(state, node, **typed)),
            name=("Name", name),
            note=("Note", note),
        )

    def _change(self, node: int, state: TreeState) -> None:
        self.session.edit("Updating the tree", lambda *_: state, node)

    def _follow(self) -> None:
        session, study = self.session, self.session.study
        state, node, focused = session.state, session.selected, self.workspace.canvas.root > 0
        classes = state is not None and not state.scored.tree.target.regression
        is_cut = node is not None and state is not None and bool(state.pruned.is_cut[node])
        is_split = session.preview is not None and not is_cut
        enabled = {
            **dict.fromkeys(_NEED_A_TREE, state is not None),
            **dict.fromkeys(_NEED_A_NODE, node is not None),
            "undo": study.history.previous is not None,
            "redo": study.history.next is not None,
            "suggested": state is not None and (len(session.suggested) > 0 or session.raising),
            "raising": classes,
            "merge": classes,
            "restore_all": state is not None and len(state.cuts) > 0,
            "reveal": state is not None and state.scored.test is not None and not study.test_revealed,
            "refit": state is not None and bool(state.scored.test or state.scored.validation),
            "cut": is_cut or is_split or session.proposal is not None,
            "split_once": node is not None and not is_split,
            "override": node is not None and not is_split and classes,
            "raise_up": is_split and node != 0,
            "exclude": is_split,
            "fold": is_split,
            "focus": focused or (is_split and node != 0),
        }
        for name, on in enabled.items():
            self.actions[name].setEnabled(on)
        self.actions["cut"].setText(
            "&Use this split" if session.proposal else "R&estore here" if is_cut else "&Cut here"
        )
        self.actions["lock"].setChecked(state is not None and node in state.locked)
        self.actions["focus"].setChecked(focused)
