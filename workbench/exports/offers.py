"""Every export by name, for the dialog and the command line alike. Importing this is instant."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from learners.export.formats import FORMATS, Format
from learners.support.progress import Progress, unwatched
from learners.support.settings import Choice

if TYPE_CHECKING:
    from learners.study.study import Study

PICTURES = {
    "png": Format("Picture, PNG", ".png", "An image, for slides and messages.", True),
    "svg": Format("Picture, SVG", ".svg", "A drawing that stays sharp at any size."),
    "pdf": Format("Picture, PDF", ".pdf", "A drawing on one page.", True),
}
OFFERS = {
    **FORMATS,
    **PICTURES,
    "plot-csv": Format("Plot, as CSV", ".csv", "The figures behind the error curve or the folds."),
    "html": Format("Report", ".html", "One page with the tree, its rules, its error and how it was made."),
}
SUBJECTS = {
    "tree": Choice("The tree", ""),
    "curve": Choice("Error by tree size", ""),
    "folds": Choice("Folds at this size", ""),
}
NEED_QT = OFFERS.keys() - FORMATS.keys()
_REPORTED_LEAVES = 400

Export = Callable[[Progress], tuple[bytes, str]]


def needs_folds(name: str, subject: str) -> bool:
    return name in ("html", "plot-csv") or (name in PICTURES and subject != "tree")


def prepare_preview(study: "Study", subject: str) -> Export:
    """A picture as a small PNG."""
    from workbench.controls.pictures import tree_picture

    if subject != "tree":
        return prepare_export(study, "png", subject=subject)
    return lambda progress: (tree_picture(study.state, "preview", progress), "")


def prepare_export(
    study: "Study", name: str, dialect: str = "sqlite", table: str = "data", subject: str = "tree"
) -> Export:
    """Draws any plots now, on the UI thread. The rest, for any thread, gives the content and its check."""
    if name in FORMATS:
        return lambda progress: study.export(name, progress, dialect=dialect, table=table)

    from learners.reports.html import report_html
    from workbench.controls.pictures import tree_picture
    from workbench.exports.on_paper import plot_on_paper

    state = study.state
    if not needs_folds(name, subject):
        return lambda progress: (tree_picture(state, name, progress), "")
    if name != "html":
        content = plot_on_paper(study, "curve" if subject == "tree" else subject, name.removeprefix("plot-"))
        return lambda _: (content, "")
    shown = ["curve", *(["folds"] if state.scored.cross_validation(study.pruning.risk) else [])]
    plots = {SUBJECTS[plot].label: plot_on_paper(study, plot, "svg") for plot in shown}

    def report(progress: Progress = unwatched) -> tuple[bytes, str]:
        tree = tree_picture(state, "svg", progress) if state.pruned.leaves <= _REPORTED_LEAVES else None
        return report_html(study, tree, plots).encode(), ""

    return report
