"""Each long job through the real window: until its result is shown, and the longest stall meanwhile."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialog, QMessageBox

from learners.ensembles.settings import MODELS
from learners.pruning.settings import CRITERIA
from tests.benchmarks.harness import write_mixed_table
from tests.benchmarks.window import new_window, settle
from workbench.commands.opening import Request
from workbench.dialogs.export import ExportDialog
from workbench.dialogs.scoring import score
from workbench.exports.offers import OFFERS


def show(window, title, acts):
    results = []
    for name, act in acts.items():
        start = time.perf_counter()
        act()
        held = time.perf_counter() - start
        for box in window.findChildren(QMessageBox):  # a long run asks first
            assert box.text().startswith("This will take"), box.text()
            box.buttons()[0].click()
        stall = max(held, settle(window))
        results.append(f"{name} {time.perf_counter() - start:.2f} s ({1000 * stall:.0f} ms)")
    print(f"  {title}: {'; '.join(results)}", flush=True)


def open_file(window, path):
    window.document.unless_work_is_lost = lambda then: then()
    window.opener.open(Request(path, target=None if path.suffix == ".secateur" else "y"))


def growing(window, models):
    def grow(algorithm):
        window.workspace.data.next_tree.growing.form.fields["algorithm"].set_value(algorithm)
        window.workspace.data.next_tree.growing.form.edited.emit("algorithm")
        window.commands["grow"].trigger()

    def prune(criterion):
        models.editor.do(lambda study: study.restore().adjust(criterion=criterion))
        window.commands["suggested"].trigger()

    show(window, "growing, with the folds", {name: partial(grow, name) for name in ("id3", "c45", "cart")})
    show(window, "pruning", {name: partial(prune, name) for name in CRITERIA})
    show(window, "pruning", {"to 50 leaves": partial(models.editor.prune_to, 50)})


def handing_over(window, models, table):
    dialog, saved = ExportDialog(window, models), table.with_suffix(".secateur")
    dialog.open()
    settle(window)
    exports = {name: partial(dialog.formats.setCurrentRow, at) for at, name in enumerate(OFFERS)}
    show(window, "exporting", dict(reversed(exports.items())))
    dialog.close()
    scoring = partial(score, window, models, "tree", table, table.with_name("scored.csv"))
    saving, opening = partial(window.document.save, path=saved), partial(open_file, window, saved)
    show(window, "files", {"scoring": scoring, "saving": saving, "opening the study": opening})
    for left_open in window.findChildren(QDialog):
        left_open.close()


def judging(window, space):
    def resample(method):
        space.show_page("evaluate", "Resampling")
        space.evaluate.tabs.tab("Resampling").form.fields["method"].set_value(method)
        space.evaluate.tabs.tab("Resampling").run.click()

    def compare(model):
        space.show_page("ensembles")
        for name, box in space.ensembles.tabs.tab("Compare").boxes.items():
            box.setChecked(name == model)
        space.ensembles.tabs.tab("Compare").run.click()

    methods = ("holdout", "cv", "bootstrap", "nested")
    show(window, "resampling", {name: partial(resample, name) for name in methods})
    show(window, "diagnosis", {"all three": space.evaluate.tabs.tab("Diagnosis").run.click})
    show(window, "comparing", {name: partial(compare, name) for name in MODELS})
    tabs = space.ensembles.tabs
    show(window, "ensembles", {tabs.tabText(at): partial(tabs.setCurrentIndex, at) for at in (1, 2, 0)})


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
    sys.setswitchinterval(0.0005)  # as the workbench sets it
    window = new_window()
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 10_000, 100_000, 1_000_000):
            write_mixed_table(table := Path(folder, "mixed.csv"), rows)
            print(f"{rows:,} × 20")
            show(window, "files", {"opening the table": partial(open_file, window, table)})
            growing(window, window.workspace.models)
            handing_over(window, window.workspace.models, table)
            if rows <= 10_000:
                judging(window, window.workspace)


if __name__ == "__main__":
    main()
