"""Every command of the window, declared as data."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from learners.support.settings import Choice
from workbench.controls.explanations import EXPLANATIONS
from workbench.controls.widgets import tooltip


class Command(NamedTuple):
    name: str
    text: str
    tip: str
    keys: str = ""
    short_text: str = ""  # on a button
    checkable: bool = False


MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("open", "&Open…", "Open a table or a saved study.", "Ctrl+O", "Open…"),
        Command(
            "paste", "&Paste a table", "Open a table that was copied from a spreadsheet.", "Ctrl+Shift+V"
        ),
        Command(
            "reread", "&Read again with other options…", "Change the separator, encoding or column kinds."
        ),
        Command(
            "validation_file",
            "Add a &validation file…",
            "Take the next tree's validation rows from another file.",
        ),
        Command("test_file", "Add a &test file…", "Take the next tree's sealed test rows from another file."),
        None,
        Command("save", "&Save", "Save the data, the trees and their history in one file.", "Ctrl+S"),
        Command("save_as", "Save &as…", "Save the study under another name.", "Ctrl+Shift+S"),
        Command(
            "score",
            "Score a &file…",
            "Add this tree's predictions to another table.",
            "Ctrl+R",
            "Score a file…",
        ),
        Command(
            "export", "&Export…", "Save the tree as rules, code, a picture or a report.", "Ctrl+E", "Export…"
        ),
        None,
        Command("quit", "&Quit", "Close Secateur.", "Ctrl+Q"),
    ),
    "&Edit": (
        Command("undo", "&Undo", "Go back one step.", "Ctrl+Z"),
        Command("redo", "&Redo", "Go forward one step.", "Ctrl+Shift+Z; Ctrl+Y"),
        None,
        Command(
            "find", "&Find in the tree…", "Mark the splits on a column, or the leaves of a class.", "Ctrl+F"
        ),
    ),
    "&Tree": (
        Command(
            "grow", "&Grow tree", "Grow a tree with these settings. Undo brings back the last one.", "Ctrl+G"
        ),
        Command("root", "Start from the root a&lone", "Begin with one leaf, and grow the tree by hand."),
        Command(
            "costs", "Error c&osts and weights…", "Say which errors and rows matter more.", "", "Error costs…"
        ),
        None,
        Command("next_cut", "&Next best cut", "Walk through the cuts in order of benefit.", "Ctrl+N"),
        Command("previous_cut", "&Previous best cut", "Walk back towards the best cut.", "Ctrl+Shift+N"),
        Command(
            "suggested", "Apply &suggested cuts", "Cut at every node marked with scissors.", "Ctrl+Return"
        ),
        Command("raising", "Prune as C4.5, with subtree ra&ising", EXPLANATIONS["raising"]),
        Command(
            "merge", "&Merge leaves that agree", "Merge sibling leaves that predict the same class.", "Ctrl+M"
        ),
        Command("restore_all", "&Restore all cuts", "Go back to the whole grown tree."),
        None,
        Command(
            "keep",
            "&Keep as candidate…",
            "Name this tree, to compare it and come back to it.",
            "Ctrl+K",
            "Keep as candidate",
        ),
        Command(
            "reveal",
            "Reveal the &test error",
            "Score this tree on the sealed test rows. Do it once, at the end.",
        ),
        Command(
            "refit", "Re&fit on all rows", "Keep the tests, and count the leaves on every row, for export."
        ),
    ),
    "&Node": (
        Command("cut", "&Cut here", "Make the selected node a leaf, or give it back its branches (Enter)."),
        Command("splits", "Other &splits", "Rank every column here, and edit the split by hand.", "Ctrl+T"),
        Command("inspect", "&Inspect", "Show the node's path, counts and histogram.", "Ctrl+I"),
        Command("rows", "&Rows", "Show the training and validation rows that reach the node."),
        None,
        Command("split_once", "Split &once", "Give this leaf its best split.", "Ctrl+J"),
        Command(
            "regrow",
            "&Grow fully from here",
            "Grow this branch afresh, with the tree's settings.",
            "Ctrl+Shift+J",
        ),
        Command(
            "raise_up",
            "R&aise into parent's place",
            "Replace the parent's split with this one, for all its rows.",
        ),
        Command(
            "exclude",
            "Leave this column out and regro&w",
            "Grow the whole tree again without the column tested here.",
        ),
        None,
        Command(
            "lock", "&Lock", "Automatic pruning leaves a locked node as it is.", "Ctrl+L", checkable=True
        ),
        Command("override", "O&verride the class…", "Make this leaf predict a class of your choice."),
        Command("annotate", "&Name or annotate…", "Write on this node.", "F2"),
        None,
        Command("fold", "&Fold or unfold", "Hide or show this node's branches, without pruning (Space)."),
        Command(
            "focus",
            "Focus on this su&btree",
            "Show only this node and what is below it, or everything again.",
            "Ctrl+B",
            checkable=True,
        ),
    ),
    "&View": (
        Command("tree", "T&ree", "The tree.", "Ctrl+1", checkable=True),
        Command(
            "data",
            "&Data",
            "The columns, the rows and the notes from reading them.",
            "Ctrl+2",
            checkable=True,
        ),
        Command("evaluate", "&Evaluate", "Resampling, folds and diagnosis.", "Ctrl+3", checkable=True),
        Command(
            "ensembles",
            "E&nsembles",
            "What a forest or boosting would score, and what they rely on.",
            "Ctrl+4",
            checkable=True,
        ),
        Command(
            "details",
            "Detai&ls",
            "The node, its splits and rows, the leaves, candidates and metrics.",
            "Ctrl+D",
            checkable=True,
        ),
        None,
        Command("fit", "&Fit to window", "Zoom so that everything shown is in view.", "Ctrl+0"),
        Command("zoom_in", "Zoom &in", "Show the cards larger.", "Ctrl++; Ctrl+="),
        Command("zoom_out", "Zoom &out", "Show more of the tree.", "Ctrl+-"),
        Command("fold_to_fit", "Fold dee&p branches", "Fold the tree until it is readable.", "Ctrl+["),
        Command("unfold_all", "&Unfold all", "Show every node of the current tree.", "Ctrl+]"),
        Command("sideways", "Left to ri&ght", "Lay the tree out with its root at the left.", checkable=True),
        None,
        Command("reset_layout", "Reset la&yout", "Put every panel back where it began."),
    ),
    "&Help": (
        Command("shortcuts", "&Keyboard and mouse", "List the shortcuts.", "F1"),
        Command("about", "&About Secateur", "The version, licence and data credits."),
    ),
}
PAGES = ("tree", "data", "evaluate", "ensembles")
TOOLBAR = (
    "open",
    "save",
    None,
    "undo",
    "redo",
    None,
    "fit",
    "keep",
    "score",
    "export",
    None,
    None,
    None,
    *PAGES,
    None,
    "details",
)


def build_menus(
    window: QMainWindow, carry_out: Callable[[str], None]
) -> tuple[dict[str, QAction], dict[str, QMenu]]:
    """Every action starts disabled, until something that can carry it out is connected."""
    actions, menus = {}, {}
    for title, commands in MENUS.items():
        menu = menus[title.replace("&", "")] = window.menuBar().addMenu(title)
        menu.setToolTipsVisible(True)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = actions[command.name] = menu.addAction(command.text, partial(carry_out, command.name))
            action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
            action.setToolTip(tooltip(command.tip))
            action.setIconText(command.short_text)
            action.setCheckable(command.checkable)
            action.setEnabled(False)
    return actions, menus


def choice_menu(
    parent: QMenu,
    title: str,
    choices: Mapping[str, Choice],
    chosen: Callable[[str], object],
    current: str | None = None,
) -> dict[str, QAction]:
    """A submenu in which one choice is ticked."""
    menu = parent.addMenu(title)
    menu.setToolTipsVisible(True)
    group, actions = QActionGroup(menu), {}
    for key, choice in choices.items():
        action = actions[key] = group.addAction(menu.addAction(choice.label, partial(chosen, key)))
        action.setCheckable(True)
        action.setChecked(key == (current or next(iter(choices))))
        action.setToolTip(tooltip(choice.summary))
    return actions
