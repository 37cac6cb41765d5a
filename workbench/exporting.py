"""Every export by name, for the dialog and the command line alike. Importing this is instant."""

from typing import TYPE_CHECKING, NamedTuple

from learners.export import formats
from learners.progress import Progress, unwatched

if TYPE_CHECKING:
    from learners.study.study import Study


class Offer(NamedTuple):
    label: str
    suffix: str
    summary: str
    binary: bool


PICTURES = {
    "png": Offer("Picture, PNG", ".png", "The tree as an image, for slides and messages.", True),
    "svg": Offer("Picture, SVG", ".svg", "The tree as a drawing that stays sharp at any size.", False),
    "pdf": Offer("Picture, PDF", ".pdf", "The tree on one page, as a drawing.", True),
}
NEED_QT = (*PICTURES, "html")
OFFERS = {
    name: Offer(one.label, one.suffix, one.summary, one.binary) for name, one in formats.FORMATS.items()
} | PICTURES


def export(
    study: "Study", name: str, dialect: str = "sqlite", table: str = "data", progress: Progress = unwatched
) -> tuple[bytes, str]:
    """The content, and the result of its self-check if it has one. Pictures need Qt to have started."""
    step = study.step
    if name in PICTURES:
        from workbench.pictures import tree_picture

        return tree_picture(step, name, progress), ""
    exported = formats.export(
        step.model(), name, dialect=dialect, table=table, values=step.dataset.values, progress=progress
    )
    return exported.content, exported.check
