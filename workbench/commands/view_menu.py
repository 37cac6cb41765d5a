"""The commands of the View menu."""

from workbench.commands.command import Command, Condition, Context, Menu, has_study, has_tree


def _page(name: str, text: str, tip: str, keys: str, needs: Condition) -> Command:
    def show(context: Context) -> None:
        context.views.show_page(name)

    return Command(name, text, tip, show, keys, needs, checked=lambda context: context.views.page == name)


# fmt: off
VIEW: Menu = (
    _page("tree", "T&ree", "The tree.", "Ctrl+1", has_tree),
    _page("data", "&Data", "The columns, the rows and the notes from reading them.", "Ctrl+2", has_study),
    _page("evaluate", "&Evaluate", "Resampling, folds and diagnosis.", "Ctrl+3", has_tree),
    _page("ensembles", "E&nsembles", "What a forest or boosting would score.", "Ctrl+4", has_study),
    Command("details", "Detai&ls", "The node, its splits and rows, the leaves, candidates and metrics.",
            lambda context: context.views.show_details(wanted=not context.views.shows_details), "Ctrl+D",
            checked=lambda context: context.views.shows_details),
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
    Command("reset_layout", "Reset la&yout", "Put every panel back where it began.",
            lambda context: context.views.reset_layout(), needs=has_study),
)
