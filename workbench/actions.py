"""Every command of the window, declared as data."""

from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.explanations import EXPLANATIONS
from workbench.widgets import tooltip


class Command(NamedTuple):
    name: str
    text: str
    tip: str
    keys: str = ""
    short_text: str = ""  # on a button


MENUS: dict[str, tuple[Command | None, ...]] = {
    "&File": (
        Command("open", "&Open…", "Open a table.", "Ctrl+O", "Open…"),
        Command(
            "paste", "&Paste a table", "Open a table that was copied from a spreadsheet.", "Ctrl+Shift+V"
        ),
        Command(
            "reread", "&Read again with other options…", "Change the separator, encoding or column kinds."
        ),
        None,
        Command(
            "export", "&Export…", "Save the current tree as rules, code or a picture.", "Ctrl+E", "Export…"
        ),
        None,
        Command("quit", "&Quit", "Close Secateur.", "Ctrl+Q"),
    ),
    "&Edit": (
        Command("undo", "&Undo", "Go back one step.", "Ctrl+Z"),
        Command("redo", "&Redo", "Go forward one step.", "Ctrl+Shift+Z; Ctrl+Y"),
    ),
    "&Tree": (
        Command(
            "grow", "&Grow tree", "Grow a tree with these settings. Undo brings back the last one.", "Ctrl+G"
        ),
        Command(
            "costs", "Error c&osts and weights…", "Say which errors and rows matter more.", "", "Error costs…"
        ),
        None,
        Command("cut", "&Cut here", "Make the selected node a leaf, or give it back its branches (Enter)."),
        Command(
            "raise",
            "R&aise into parent's place",
            "Replace the parent's split with this one, for all its rows.",
        ),
        Command(
            "suggested", "Apply &suggested cuts", "Cut at every node marked with scissors.", "Ctrl+Return"
        ),
        Command("raising", "Prune as C4.5, with subtree ra&ising", EXPLANATIONS["raising"]),
        Command(
            "merge", "&Merge leaves that agree", "Merge sibling leaves that predict the same class.", "Ctrl+M"
        ),
        Command("restore_all", "&Restore all cuts", "Go back to the whole grown tree."),
    ),
    "&View": (
        Command("data", "&Data table", "Switch between the tree and the rows and columns.", "Ctrl+D", "Data"),
        None,
        Command("fit", "&Fit to window", "Zoom so that everything shown is in view.", "Ctrl+0"),
        Command("zoom_in", "Zoom &in", "Show the cards larger.", "Ctrl++; Ctrl+="),
        Command("zoom_out", "Zoom &out", "Show more of the tree.", "Ctrl+-"),
        None,
        Command(
            "fold", "Fold or unfold &branch", "Hide or show this node's branches, without pruning (Space)."
        ),
        Command("fold_to_fit", "Fold &deep branches", "Fold the tree until it is readable.", "Ctrl+["),
        Command("unfold_all", "&Unfold all", "Show every node of the current tree.", "Ctrl+]", "Unfold all"),
    ),
    "&Help": (
        Command("shortcuts", "&Keyboard and mouse", "List the shortcuts.", "F1"),
        Command("about", "&About Secateur", "The version, licence and data credits."),
    ),
}
TOOLBAR = ("open", "export", None, "undo", "redo", None, "fit", "unfold_all", None, "data")
NODE_MENU = ("cut", "raise", "fold")


def build_menus(window: QMainWindow) -> tuple[dict[str, QAction], dict[str, QMenu]]:
    """Every action starts disabled, until something that can carry it out is connected."""
    actions, menus = {}, {}
    for title, commands in MENUS.items():
        menu = menus[title.replace("&", "")] = window.menuBar().addMenu(title)
        menu.setToolTipsVisible(True)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            action = actions[command.name] = menu.addAction(command.text)
            action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
            action.setToolTip(tooltip(command.tip))
            action.setIconText(command.short_text)
            action.setEnabled(False)
    return actions, menus
