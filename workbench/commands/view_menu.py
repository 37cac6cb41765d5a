"""The commands of the View menu."""

from workbench.commands.command import Command, Menu, has_study
from workbench.commands.pages import PAGE_COMMANDS
from workbench.commands.tree_view import TREE_VIEW

# fmt: off
VIEW: Menu = (
    *PAGE_COMMANDS,
    Command("inspector", "Inspector and p&lots", "Show or hide the column at the right of the tree.",
            lambda context: context.views.toggle_inspector(), "Ctrl+D",
            checked=lambda context: context.views.shows_inspector),
    *TREE_VIEW,
    None,
    Command("fit", "&Fit to window", "Zoom so that everything shown is in view.",
            lambda context: context.views.canvas.fit(), "Ctrl+0"),
    Command("zoom_in", "Zoom &in", "Show the cards larger.",
            lambda context: context.views.canvas.zoom(1.25), "Ctrl++; Ctrl+="),
    Command("zoom_out", "Zoom &out", "Show more of the tree.",
            lambda context: context.views.canvas.zoom(0.8), "Ctrl+-"),
    Command("fold_to_fit", "Fold dee&p branches", "Fold the tree until it is readable.",
            lambda context: context.views.canvas.fold_to_fit(), "Ctrl+["),
    Command("unfold_all", "&Unfold all", "Show every node of the current tree.",
            lambda context: context.views.canvas.unfold_all(), "Ctrl+]"),
    Command("sideways", "Left to ri&ght", "Lay the tree out with its root at the left.",
            lambda context: context.views.canvas.turn(not context.views.canvas.sideways),
            checked=lambda context: context.views.canvas.sideways),
    None,
    Command("reset_layout", "Reset la&yout", "Give the inspector and the plots their usual sizes.",
            lambda context: context.views.reset_layout(), needs=has_study),
)
