"""Ten million rows, interruptions of every kind of job, rapid clicks, and many regrowths, under caps."""

import faulthandler
import gc
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from learners import Study, TreeClassifier, read_table
from learners.data.frames import from_frame
from learners.study.chores import derive, keep_rows
from tests.benchmarks.harness import as_frame, extra_memory, numeric_table, report_limit, write_mixed_table
from tests.benchmarks.window import new_window, settle, show_study
from tests.helpers.tables import SAMPLES
from workbench.commands.opening import Request
from workbench.dialogs.export import ExportDialog
from workbench.dialogs.scoring import score
from workbench.exports.offers import OFFERS

MOST_BYTES, MOST_SECONDS = 12 * 10**9, 900


def spin(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        QApplication.processEvents()
        time.sleep(0.002)


def interruptions(window, folder):
    X, y = numeric_table(200_000)
    large = Study(from_frame(as_frame(X).assign(y=y))).grow("y")
    first = large.dataset.schema[0].name
    small = Study(read_table(SAMPLES / "weather.csv")).grow()
    space = show_study(window, large)
    settle(window)
    table, saved = Path(folder, "table.csv"), Path(folder, "table.secateur")
    write_mixed_table(table, 1_000_000)

    def regrow():
        space.models.selection.select(0)
        window.commands["regrow"].trigger()

    def export():
        dialog = ExportDialog(window, space.models)
        dialog.formats.setCurrentRow(list(OFFERS).index("sql"))

    as_frame(X).to_csv(scored := Path(folder, "rows.csv"), index=False)
    jobs = {
        "reading": lambda: window.opener.open(Request(table)),
        "saving": lambda: window.document.save(path=saved),
        "scoring": lambda: score(window, space.models, "tree", scored, Path(folder, "scored.csv")),
        "exporting": export,
        "regrowing a branch": regrow,
        "growing and its folds": space.models.editor.grow,
        "growing CHAID and its folds": lambda: space.models.editor.grow(algorithm="chaid"),
        "growing with a direction": lambda: space.models.editor.grow(monotone={first: "up"}),
        "filtering": lambda: space.models.editor.do_chore(keep_rows(f'"{first}" > 0')),
        "deriving a column": lambda: space.models.editor.do_chore(derive("twice", f'"{first}" * 2')),
        "subtree raising": window.commands["raising"].trigger,
        "exactly K leaves": lambda: space.models.editor.prune_to(5000),
        "resampling": space.evaluate.tabs.tab("Resampling").run.click,
        "diagnosis": space.evaluate.tabs.tab("Diagnosis").run.click,
        "comparing ensembles": space.ensembles.tabs.tab("Compare").run.click,
        "importance": space.ensembles.tabs.tab("Importance").refresh,
        "unusual rows": space.ensembles.tabs.tab("Unusual rows").refresh,
    }
    for name, start in jobs.items():
        slowest = 0
        for delay, opens_another in ((0.15, False), (1.5, False), (0.15, True)):
            show_study(window, large.snapshot())
            space.ensembles.tabs.tab("Compare").refresh()
            window.document.adopt(space.models.study, saved)  # so that nothing asks to be saved
            start()
            for box in window.findChildren(QMessageBox):  # a long run asks first
                if box.isVisible():
                    box.buttons()[0].click()
            spin(delay)
            began = time.perf_counter()
            if opens_another:
                show_study(window, small.snapshot())
            assert window.jobs.stop(patience=30)
            slowest = slowest if opens_another else max(slowest, time.perf_counter() - began)
            settle(window)
            assert not space.models.state or space.models.editor.figures == space.models.study.figures()
        report_limit(f"Cancelling {name}", slowest, 0.5)
        show_study(window, large.snapshot())
        start()
        spin(0.15)
        window.document.adopt(space.models.study, saved)  # so that closing does not ask
        window.close()
        if name == "saving":  # which closing waits for
            settle(window)
        assert not window.isVisible()
        assert window.jobs.stop(patience=30)
        window.show()

    show_study(window, large.snapshot().grow(seed=1))
    for node in np.random.default_rng(0).choice(space.canvas.scene.nodes, 100).tolist():
        if space.models.state.pruned.present[node]:
            space.models.selection.select(node)
            space.models.preview.apply()
        QApplication.processEvents()
    settle(window)
    print(
        f"After 100 rapid clicks during the folds, the figures are current: "
        f"{space.models.editor.figures == space.models.study.figures()}"
    )


def regrowths(window):
    space, sizes = show_study(window, Study(read_table(SAMPLES / "credit-g.csv"))), []
    for seed in range(500):
        space.models.editor.grow(seed=seed)
        settle(window)
        if seed in (99, 499):
            gc.collect()
            sizes.append(psutil.Process().memory_info().rss / 1e6)
    print(f"Memory after 100 and 500 regrowths: {sizes[0]:.0f} MB and {sizes[1]:.0f} MB")


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    qInstallMessageHandler(lambda *_: None)  # the offscreen platform grumbles at every layout
    window = new_window()
    regrowths(window)
    with tempfile.TemporaryDirectory() as folder:
        interruptions(window, folder)
    (X, y), start = numeric_table(10_000_000), time.perf_counter()
    memory = extra_memory(lambda: TreeClassifier().fit(X, y))
    print(
        f"A full tree on 10,000,000 × 20: {time.perf_counter() - start:.0f} s, "
        f"with {memory / X.nbytes:.1f}× the table beside it"
    )


if __name__ == "__main__":
    main()
