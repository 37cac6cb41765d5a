"""The figures at the head of the Segments page."""

from PySide6.QtWidgets import QWidget

from learners.analysis import ROLES, Segments, sides
from learners.export import one_line
from learners.reports import KeyFigure, cell_text, rate_name, rate_text
from learners.support import amount, counted
from workbench.controls.widgets import row
from workbench.pages.headline import Tile


def _figures(segments: Segments, line: int) -> dict[str, KeyFigure]:
    state = segments.state
    rows = f"{segments.source} rows" if segments.source in ROLES else f"rows of {one_line(segments.source)}"
    above, below = sides(segments, line)
    events, noun = ("total", "Mean") if state.event is None else ("events", "Rate")
    lift = f"lift {cell_text(above.lift, 'ratio')}"
    figures = {
        "above": KeyFigure(
            "Above the line",
            f"{cell_text(above.share, 'share')} of rows",
            f"{counted(above.segments, 'segment')} · {amount(above.rows)} {rows}",
            "The rows of the segments above the line.",
        ),
        "hold": KeyFigure(
            "They hold",
            f"{cell_text(above.events, 'share')} of the {events}",
            lift if state.event is None else f"{rate_name(state)} · {lift}",
            f"Lift is the {noun.lower()} above the line over that of all the rows.",
        ),
        "rates": KeyFigure(
            f"{noun} above; below",
            f"{rate_text(state, above.rate)};  {rate_text(state, below.rate)}",
            f"all rows {rate_text(state, segments.overall_rate)}",
            f"The {noun.lower()} on each side of the line.",
        ),
    }
    if state.event is not None:
        figures["ranking"] = KeyFigure(
            "Gini; KS",
            f"{cell_text(segments.gini, 'ratio')};  {cell_text(segments.ks, 'ratio')}",
            f"AUC {cell_text(segments.auc, 'ratio')} · {rows}",
            "How well the ranking parts the events from the rest. 0 is chance and 1 is perfect.",
        )
    return figures


class SegmentFigures(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles = {key: Tile() for key in ("above", "hold", "rates", "ranking")}
        self.setLayout(row(*self.tiles.values(), None, spacing=32))

    def show_figures(self, segments: Segments, line: int) -> None:
        figures = _figures(segments, line)
        for key, tile in self.tiles.items():
            tile.setVisible(key in figures)
            if key in figures:
                tile.say(figures[key])
