"""Every export by name, for the dialog and the command line alike. Importing this is instant."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from learners.export import FORMATS, Format, FormatOption
from learners.support import Choice, Progress, part

if TYPE_CHECKING:
    from learners.study import Study

SUBJECTS = {
    "tree": Choice("The tree", ""),
    "curve": Choice("Error by tree size", ""),
    "folds": Choice("Folds at this size", ""),
}
_OF = (
    FormatOption(
        "of", "Of", "What to show. Any other plot is saved from its right-click menu.", "tree", SUBJECTS
    ),
)
SHAPES = {"tree": Choice("As the tree needs", ""), "slide": Choice("Slide, 16:9", "")}
_DRAWN = (*_OF, FormatOption("shape", "Shape", "The shape of the tree's picture.", "tree", SHAPES))
PICTURES = {
    "png": Format("Picture, PNG", ".png", "An image, for slides and messages.", True, options=_DRAWN),
    "svg": Format("Picture, SVG", ".svg", "A drawing that stays sharp at any size.", options=_DRAWN),
    "pdf": Format("Picture, PDF", ".pdf", "A drawing on one page.", True, options=_DRAWN),
}
OFFERS = {
    **FORMATS,
    **PICTURES,
    "plot-csv": Format("Plot, as CSV", ".csv", "The figures behind the curve or the folds.", options=_OF),
    "xlsx": Format("Excel workbook", ".xlsx", "A summary, the segments, their gains and the picture.", True),
    "html": Format("Report", ".html", "One page with the tree, its rules, its error and how it was made."),
}
OFFERED_OPTIONS = {option.name: option for offer in OFFERS.values() for option in offer.options}
NEED_QT = OFFERS.keys() - FORMATS.keys()
_REPORTED_LEAVES = 400

Export = Callable[[Progress], tuple[bytes, str]]


def needs_folds(name: str, subject: str) -> bool:
    return name in ("html", "plot-csv") or (name in PICTURES and subject != "tree")


def prepare_preview(study: "Study", subject: str, shape: str) -> Export:
    """A picture as a small PNG."""
    from workbench.exports.tree_picture import tree_picture

    if subject != "tree":
        return prepare_export(study, "png", of=subject)
    return lambda progress: (tree_picture(study.state, "preview", shape, progress), "")


def prepare_export(
    study: "Study", name: str, of: str = "tree", shape: str = "tree", **options: str
) -> Export:
    """Draws any plots now, on the UI thread. The rest, for any thread, gives the content and its check."""
    if name in FORMATS:
        return lambda progress: study.export(name, progress, **options)

    from learners.reports import report_html, workbook_bytes
    from workbench.exports.on_paper import plot_on_paper
    from workbench.exports.tree_picture import tree_picture

    state = study.state

    def picture(form: str, progress: Progress) -> bytes | None:
        return (
            tree_picture(state, form, "report", progress) if state.pruned.leaves <= _REPORTED_LEAVES else None
        )

    if name == "xlsx":
        return lambda progress: (
            workbook_bytes(study, picture("png", part(progress, 0, 0.5)), part(progress, 0.5, 1)),
            "",
        )
    if not needs_folds(name, of):
        return lambda progress: (tree_picture(state, name, shape, progress), "")
    if name != "html":
        content = plot_on_paper(study, "curve" if of == "tree" else of, name.removeprefix("plot-"))
        return lambda _: (content, "")
    shown = ["curve", *(["folds"] if study.pricing.folds else [])]
    plots = {SUBJECTS[plot].label: plot_on_paper(study, plot, "svg") for plot in shown}
    return lambda progress: (report_html(study, picture("svg", progress), plots).encode(), "")
