"""Starting up, in fresh processes: the window, the command line, and the very first launch."""

import os
import subprocess
import sys
import tempfile
import time

import psutil

from tests.benchmarks.harness import best_time, report_limit
from tests.helpers.tables import SAMPLES

CREDIT = str(SAMPLES / "credit-g.csv")
# Runs the real entry point, and prints when the window, and then a tree, first stood on screen.
WATCHED = """
import os, sys, time
from PySide6.QtCore import QTimer
import workbench.shell.window as module
shown = module.MainWindow.show
def show(window):
    shown(window)
    ticks = []
    def tick():
        ticks.append(time.time())
        if len(sys.argv) == 1 or (window.workspace and window.workspace.models.state):
            print(ticks[0], ticks[-1], max((b - a for a, b in zip(ticks, ticks[1:])), default=0), flush=True)
            os._exit(0)
    timer = QTimer(window, interval=5, timeout=tick)
    timer.start()
module.MainWindow.show = show
from workbench.cli import main
main()
"""


def watch(environment, *words):
    start = time.time()
    printed = subprocess.run(
        [sys.executable, "-c", WATCHED, *words], env=environment, capture_output=True, check=True
    ).stdout
    window, tree, stall = map(float, printed.split())
    return window - start, tree - start, stall


def main():
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | dict.fromkeys(
            ("NUMBA_CACHE_DIR", "SECATEUR_STATE", "XDG_CONFIG_HOME"), folder
        )
        environment.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
        _, tree, stall = watch(environment, CREDIT, "--target", "class")
        report_limit("Very first launch to a tree, compiling included", tree, 10)
        print(f"  longest stall of the window meanwhile: {1000 * stall:.0f} ms")
        psutil.wait_procs(
            [
                one
                for one in psutil.process_iter(["cmdline"])
                if "learners.warm_up" in (one.info["cmdline"] or ())
            ]
        )
        report_limit("Launch to a usable window", min(watch(environment)[0] for _ in range(5)), 1)
        print(
            f"Launch to a tree on German credit: "
            f"{min(watch(environment, CREDIT, '--target', 'class')[1] for _ in range(3)):.2f} s"
        )
        for words, limit in ((["--help"], 0.2), (["fit", CREDIT, "--target", "class"], 1.5)):
            command = [sys.executable, "main.py", *words]
            seconds = best_time(
                lambda command=command: subprocess.run(
                    command, env=environment, capture_output=True, check=True
                ),
                patience=30,
            )
            report_limit(f"secateur {words[0]}", seconds, limit)


if __name__ == "__main__":
    main()
