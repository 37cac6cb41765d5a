"""Tables to time on, clocks, and the peers that run outside Python."""

import shutil
import subprocess
import tempfile
import threading
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

WEKA = Path("/usr/share/java/weka.jar")


def numeric_table(rows, columns=20, seed=0, classes=2):
    """Five linear columns, one interaction and noise. No classes gives the number itself."""
    generator = np.random.default_rng(seed)
    numbers = generator.normal(size=(rows, columns))
    signal = numbers[:, :5].sum(axis=1) + numbers[:, 5] * numbers[:, 6] + generator.normal(size=rows)
    edges = np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1])
    return numbers, np.searchsorted(edges, signal) if classes else signal


def as_frame(numbers):
    return pd.DataFrame(numbers, columns=[f"x{place}" for place in range(numbers.shape[1])])


def mixed_table(rows, categorical=8, gaps=0.1, widest=12):
    numbers, labels = numeric_table(rows, seed=1)
    frame, generator = as_frame(numbers), np.random.default_rng(2)
    for place, name in enumerate(frame.columns[::-1][::2].append(frame.columns[::2])[:categorical]):
        levels = widest if place == 0 else 3 + place
        codes = generator.permutation(levels)[(frame[name].rank(pct=True) * (levels - 1e-9)).astype(int)]
        frame[name] = pd.Categorical.from_codes(codes, [f"level{level}" for level in range(levels)])
    return frame.mask(generator.random(frame.shape) < gaps), labels


def write_mixed_table(path, rows):
    frame, labels = mixed_table(rows)
    table = pa.Table.from_pandas(frame.round(4).assign(y=np.where(labels, "yes", "no")))
    pyarrow.csv.write_csv(table, path)


def best_time(work, repeats=5, patience=4):
    """The best of a few runs, or of fewer once they have taken `patience` seconds."""
    times = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def fit_time(model, X, y):
    """After a small fit, which loads whatever is compiled."""
    model.fit(X[:300], y[:300])
    return best_time(lambda: model.fit(X, y))


def extra_memory(work):
    """The most bytes resident while it runs, beyond those before."""
    process, done = psutil.Process(), threading.Event()
    seen = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            seen.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    work()
    done.set()
    watcher.join()
    return max(seen) - seen[0]


def peer(name):
    return import_module(name) if find_spec(name.split(".")[0]) else None


def report(work, ours, target=None, **peers):
    """`target` is the ratio wanted against the fastest of the peers."""
    timed = {name: seconds for name, seconds in peers.items() if seconds}
    beside = "".join(f"; {name} {seconds:.3g} s, {seconds / ours:.1f}×" for name, seconds in timed.items())
    verdict = (
        f"; target {target}× {'met' if min(timed.values()) / ours >= target else 'MISSED'}"
        if target and timed
        else ""
    )
    print(f"{work}: {ours:.3g} s{beside}{verdict}", flush=True)


def report_limit(work, seconds, limit):
    print(
        f"{work}: {1000 * seconds:.1f} ms; "
        f"limit {1000 * limit:g} ms {'met' if seconds <= limit else 'MISSED'}",
        flush=True,
    )


def _on_csv(frame, labels, command):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        frame.assign(y=[f"class{label}" for label in labels]).to_csv(path, index=False)
        return subprocess.run(command(path), capture_output=True, text=True, check=True).stdout


def rpart_time(frame, labels, folds=0, min_leaf=1):
    """Of the fit alone: a full tree with no surrogates or competing splits. rpart stops at depth 30."""
    if not shutil.which("Rscript"):
        return None
    control = (
        f"cp=0, minsplit={2 * min_leaf}, minbucket={min_leaf}, xval={folds}, maxsurrogate=0, maxcompete=0"
    )
    script = 'd <- read.csv(commandArgs(TRUE), stringsAsFactors=TRUE, na.strings=""); library(rpart);'
    script += f"cat(system.time(rpart(y ~ ., d, control=rpart.control({control})))[3])"
    return float(_on_csv(frame, labels, lambda path: ["Rscript", "-e", script, path]))


def j48_time(frame, labels):
    if not WEKA.exists():
        return None
    printed = _on_csv(
        frame,
        labels,
        lambda path: ["java", "-Xmx6g", "-cp", WEKA, "weka.classifiers.trees.J48", "-no-cv", "-t", path],
    )
    return float(printed.split("Time taken to build model:")[1].split()[0])
