"""The commands of the Tree menu. What loads numpy is imported on use, so that the window shows first."""

from functools import partial

from PySide6.QtWidgets import QApplication, QMessageBox

from learners.support import counted
from workbench.commands.command import Command, Context, Menu, has_study
from workbench.controls.widgets import show_message
from workbench.dialogs.asking import ask_for
from workbench.state.jobs import EDIT


def _grow(context: Context, root_only: bool = False) -> None:
    from learners.study import root_alone

    context.views.commit_settings()
    context.editor.grow(root_alone if root_only else lambda state: state)


def _edit_costs(context: Context) -> None:
    from workbench.dialogs.costs import CostsDialog

    parent = QApplication.activeModalWidget() or context.window  # the settings may be in a dialog
    CostsDialog(parent, context.models.study.draft, context.editor.recost).open()


def _walk_cuts(context: Context, direction: int) -> None:
    order, selection = context.editor.pricing.cuts_by_benefit(context.state.pruned), context.models.selection
    if len(order):
        here = (order == selection.node).nonzero()[0]
        place = (int(here[0]) + direction) % len(order) if len(here) else 0
        context.views.show_page("tree")
        selection.select(int(order[place]))
        context.say(f"Cut {place + 1:,} of {len(order):,}, in order of benefit. Enter makes it.")


def _prune_with_raising(context: Context) -> None:
    context.editor.adjust(criterion="c45", raising=True)
    context.editor.apply_suggestions()


def _round(context: Context) -> None:
    from learners.evaluation import Rounding, round_further
    from learners.reports import rounding_cost
    from workbench.dialogs.rounding import RoundingDialog

    state = context.state

    def offer(rounding: Rounding) -> None:
        if rounding.moves:
            RoundingDialog(context.window, context.editor, state, rounding).open()
        else:
            show_message(context.window, rounding_cost(state, rounding), QMessageBox.Icon.Information)

    work = partial(round_further, state.scored, state.pruned)
    context.models.jobs.start(EDIT, "Cross-validating rounder thresholds", work, offer)


def _keep(context: Context) -> None:
    study, state = context.models.study, context.state

    def keep(name: str) -> None:
        study.keep(name, state)  # even if another tree has arrived meanwhile
        context.editor.refresh()
        context.say(f"Kept as “{name}”. Evaluate ▸ Candidates compares it with other trees.")

    name = study.free_name(counted(state.pruned.leaves, "leaf"))
    ask_for(context.window, "Keep as candidate", keep, name=("Name", name))


def has_classes(context: Context) -> bool:
    return not context.state.target.regression


# fmt: off
TREE: Menu = (
    Command("grow", "&Grow tree", "Grow a tree with these settings. Undo brings back the last one.",
            _grow, "Ctrl+G", has_study),
    Command("root", "Start from the root a&lone", "Begin with one leaf, and grow the tree by hand.",
            partial(_grow, root_only=True), needs=has_study),
    Command("change", "&Change the target or settings…", "Set up the next tree, and grow it.",
            lambda context: context.views.change_settings(), needs=has_study, short_text="Change…"),
    Command("costs", "Error c&osts and weights…", "Say which errors and rows matter more.",
            _edit_costs, needs=has_study, short_text="Error costs…"),
    None,
    Command("next_cut", "&Next best cut", "Walk through the cuts in order of benefit.",
            partial(_walk_cuts, direction=1), "Ctrl+N"),
    Command("previous_cut", "&Previous best cut", "Walk back towards the best cut.",
            partial(_walk_cuts, direction=-1), "Ctrl+Shift+N"),
    Command("suggested", "Apply &suggested cuts", "Cut at every node marked with scissors.",
            lambda context: context.editor.apply_suggestions(), "Ctrl+Return",
            when=lambda context: len(context.editor.suggested) or context.editor.pricing.settings.raising),
    Command("raising", "Prune as C4.5, with subtree ra&ising", "Prune as Weka's J48 does by default.",
            _prune_with_raising, when=has_classes),
    Command("merge", "&Merge leaves that agree", "Merge sibling leaves that predict the same class.",
            lambda context: context.editor.do(lambda study: study.merge_leaves()), "Ctrl+M",
            when=has_classes),
    Command("round", "Ro&und the thresholds…", "Make them as round as cross-validation allows, after a look.",
            _round, when=lambda context: context.state.pruned.leaves > 1),
    Command("restore_all", "&Restore all cuts", "Go back to the whole grown tree.",
            lambda context: context.editor.do(lambda study: study.restore()),
            when=lambda context: len(context.state.cuts)),
    None,
    Command("keep", "&Keep as candidate…", "Name this tree, to compare it and come back to it.",
            _keep, "Ctrl+K"),
    Command("reveal", "Reveal the &test error", "Score this tree on the test rows. Do it once, at the end.",
            lambda context: context.editor.do(lambda study: study.reveal_test()),
            when=lambda context: context.state.base.test and not context.models.study.test_revealed),
    Command("refit", "Re&fit on all rows", "Keep the tests, and count the leaves on every row, for export.",
            lambda context: context.editor.refit(),
            when=lambda context: context.state.base.test or context.state.base.validation),
)
