"""Each interaction through the real window, painting included."""

import os
import statistics
import tempfile
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSettings
from PySide6.QtWidgets import QApplication

from learners import Study
from learners.analysis.regrouping import stops_of
from learners.data.frames import from_frame
from learners.study.splitting import ranked_at
from learners.warm_up import warm_up_kernels
from tests.benchmarks.harness import as_frame, best_time, numeric_table, report_limit
from workbench.controls.theme import apply_theme
from workbench.shell.window import MainWindow


def new_window():
    application, folder = QApplication.instance() or QApplication([]), tempfile.mkdtemp()
    os.environ["SECATEUR_STATE"] = folder
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    apply_theme()
    window = MainWindow()
    window.resize(1600, 940)
    window.show()
    warm_up_kernels(lambda _: None)
    application.processEvents()
    return window


def show_study(window, study, path=None):
    window.document.adopt(study, path)
    return window.workspace


def settle(window):
    """Returns the longest that the UI thread went without turning its loop."""
    longest, quiet = 0, 0
    while quiet < 3:
        start = time.perf_counter()
        QApplication.processEvents()
        longest = max(longest, time.perf_counter() - start)
        quiet = 0 if window.jobs.running else quiet + 1
        time.sleep(0.002)
    return longest


def frames(window, act, arguments):
    """The median time from an action to the end of its painting."""
    times = []
    for argument in arguments:
        start = time.perf_counter()
        act(argument)
        QApplication.sendPostedEvents()
        times.append(time.perf_counter() - start)
        stalls.append(settle(window))
    return statistics.median(times)


stalls = []


def measure_segments(window):
    space = window.workspace
    models = space.models

    def cut(_):
        models.preview.apply()
        space.segments.refresh()  # which would otherwise wait for the next turn of the loop

    models.selection.select(int(models.state.pruned.split_nodes[-1]))
    report_limit("  Segments: opening the page", frames(window, space.show_page, ["segments"]), 0.1)
    report_limit("  Segments: cut and restore", frames(window, cut, range(10)), 0.05)
    report_limit("  Segments: moving the line", frames(window, models.segmenting.move_line, range(10)), 0.05)


def measure_dragging(window):
    space = window.workspace
    space.models.selection.select(0)
    space.show_page("tree", "Split")
    stalls.append(settle(window))
    chart = space.tree.inspector.tabs.tab("Split").editor.chart
    cuts = [[stop] for stop in stops_of(chart.picture.profile)[::3]]
    report_limit("  dragging a cut at the root", frames(window, chart.moved.emit, cuts), 0.016)


def measure(window, rows):
    X, y = numeric_table(rows)
    space = show_study(window, Study(from_frame(as_frame(X).assign(y=y))))
    models, canvas = space.models, space.canvas
    models.editor.draft(min_leaf=1)
    window.document.autosave = lambda: None
    stalls[:] = [settle(window)]
    space.show_page("tree", "Cut")
    models.editor.grow()
    job, painted = window.jobs.running["main"], []
    record = job.done

    def timed_record(state):
        start = time.perf_counter()
        record(state)
        QApplication.sendPostedEvents()
        painted.append(time.perf_counter() - start)

    job.done = timed_record
    stalls.append(settle(window))
    print(f"{rows:,} rows, {len(models.study.tree):,} nodes")
    report_limit("  first paint after growing", painted[0], 0.1)
    for view in ("as it opens", "unfolded", "unfolded, zoomed in"):
        if view == "unfolded":
            report_limit("  unfolding all", frames(window, lambda _: canvas.unfold_all(), [0]), 0.1)
        elif "zoomed" in view:
            canvas.zoom(
                0.6 / canvas.camera.zoom,
                canvas.card_on_screen(int(canvas.scene.nodes[len(canvas.scene.nodes) // 2])).center(),
            )
        splits = np.intersect1d(
            canvas.scene.nodes[canvas.scene.cards_in(canvas.camera.sees(canvas.room))],
            models.state.pruned.split_nodes,
        )
        nodes = np.resize(splits, 9).tolist()
        report_limit(
            f"  {view}: pan",
            frames(window, lambda by: canvas.look(canvas.camera.moved(QPointF(by, 0))), [9, -9] * 5),
            0.016,
        )
        report_limit(f"  {view}: zoom", frames(window, canvas.zoom, [1.05, 1 / 1.05] * 5), 0.016)
        report_limit(f"  {view}: preview", frames(window, models.selection.select, nodes), 0.016)
        report_limit(
            f"  {view}: cut and restore", frames(window, lambda _: models.preview.apply(), range(10)), 0.05
        )
        report_limit(
            f"  {view}: undo and redo",
            frames(window, lambda name: window.commands[name].trigger(), ["undo", "redo"] * 5),
            0.05,
        )
    report_limit("  showing the outline", frames(window, space.tree_panel.show_outline, [True]), 0.1)
    splits = models.state.pruned.split_nodes
    report_limit("  outline: preview", frames(window, models.selection.select, splits[20:29].tolist()), 0.016)
    far_apart = splits[:: len(splits) // 9].tolist()
    report_limit("  outline: preview elsewhere", frames(window, models.selection.select, far_apart), 0.016)
    report_limit(
        "  outline: cut and restore", frames(window, lambda _: models.preview.apply(), range(10)), 0.05
    )
    space.tree_panel.show_outline(False)
    report_limit("  ranking the splits at the root", best_time(lambda: ranked_at(models.state, 0)), 0.3)
    models.selection.select(0)
    for page, tabs in (("tree", space.tree.inspector.tabs.titles), ("evaluate", ["Metrics"])):
        frames(window, partial(space.show_page, page), tabs)
    measure_dragging(window)
    measure_segments(window)
    report_limit("  longest stall of the UI thread", max(stalls), 0.1)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
    main_window = new_window()
    for size in (160_000, 1_000_000):
        measure(main_window, size)
