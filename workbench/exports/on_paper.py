"""The side panels' plots for a report or an export, at a fixed size and always light."""

import shiboken6
from PySide6.QtCore import QSize

from learners.analysis import curves_of
from learners.study import Study
from workbench.plots.chart import Chart
from workbench.plots.folds import folds_drawing
from workbench.plots.size_chart import SizeChart, SizeView


def plot_on_paper(study: Study, name: str, form: str) -> bytes:
    """`name` is "curve" or "folds". For the UI thread, once the study has its folds."""
    state, pricing = study.state, study.pricing
    chart = SizeChart() if name == "curve" else Chart("Folds at this size", empty="Too few rows for folds.")
    try:
        chart.put_on_paper(QSize(580, 360))
        if isinstance(chart, SizeChart):
            curves = curves_of(state.scored, pricing.settings.sequence_risk)
            chart.show_tree(state, SizeView(pricing, curves, pricing.folds, list(study.candidates.values())))
        elif pricing.folds:
            chart.draw(folds_drawing(state, pricing.folds))
        chart.grab()  # which lays out the widgets, and then the plot can lay out its axes
        chart.plot.plotItem.layout.activate()
        return chart.exported(form)
    finally:
        shiboken6.delete(chart)  # now, and on this thread, which Python's collector would not promise
