"""The side panels' plots for a report or an export, at a fixed size and always light."""

import shiboken6
from PySide6.QtCore import Qt

from learners.study.study import Study
from workbench.controls import theme
from workbench.plots.error_curve import ErrorCurvePanel
from workbench.plots.folds import FoldsPanel
from workbench.state.editor import Session
from workbench.state.jobs import Jobs


def plot_on_paper(study: Study, name: str, form: str) -> bytes:
    """`name` is "curve" or "folds". For the UI thread."""
    with theme.on_paper():
        jobs = Jobs()
        session = Session(study, jobs, jobs, with_folds=False)
        panel = ErrorCurvePanel(session) if name == "curve" else FoldsPanel(session)
        panel.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        panel.resize(600, 400)
        panel.show()
        session.refresh()
        if drawing := panel.chart.drawing:
            panel.chart.plot.set_axis(
                "bottom", drawing.x_label.replace(" · click or drag to prune", ""), drawing.x_ticks(500)
            )
        panel.grab()  # which lays out the widgets, and then the plot can lay out its axes
        panel.chart.plot.plotItem.layout.activate()
        try:
            return panel.chart.exported(form)
        finally:
            # Now, and on this thread: left to Python's collector, they could be destroyed on any.
            panel.close()
            shiboken6.delete(panel)
            shiboken6.delete(jobs)
