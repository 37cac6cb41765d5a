"""The pages, in the order of their tabs. Each gets a tab, a command and a shortcut from its record."""

from typing import NamedTuple

from workbench.commands.command import Command, Condition, has_study, has_tree


class Page(NamedTuple):
    text: str
    tip: str
    hint: str  # in the status bar
    needs: Condition = has_tree


PAGES = {
    "data": Page(
        "&Data",
        "The table, what to predict and how to grow.",
        "Check the target and the columns, then press Grow tree",
        has_study,
    ),
    "tree": Page(
        "T&ree",
        "The tree, and what each cut would cost.",
        "Click a node to preview a cut · Enter cuts or restores · Right-click for more",
    ),
    "segments": Page(
        "&Segments",
        "The leaves in order of their rate, and the line between those to act on and the rest.",
        "Drag the line to choose which segments to act on · Double-click a segment to name it · "
        "Enter shows it in the tree",
    ),
    "evaluate": Page(
        "&Evaluate",
        "Metrics, candidates, resampling and diagnosis.",
        "Ctrl+C copies a table for a spreadsheet · Right-click a plot to save it",
    ),
    "ensembles": Page(
        "E&nsembles",
        "What a forest or boosting would score.",
        "Ensembles learn from the same training rows as your tree · Right-click a plot to save it",
        has_study,
    ),
}


def _command(name: str, page: Page, number: int) -> Command:
    return Command(
        name,
        page.text,
        page.tip,
        lambda context: context.views.show_page(name),
        f"Ctrl+{number}",
        page.needs,
        checked=lambda context: context.views.page == name,
    )


PAGE_COMMANDS = [_command(name, page, number) for number, (name, page) in enumerate(PAGES.items(), start=1)]
