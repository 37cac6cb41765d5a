"""python -m tests.benchmarks.scoring [--rows N]: predicting, scoring files, and exporting."""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from sklearn.tree import DecisionTreeClassifier

from learners import Study
from learners.data.frames import from_frame
from learners.export.formats import FORMATS, export
from learners.export.python_code import python_text
from learners.export.sql import sql_text
from learners.scoring.predictor import Predictor
from tests.benchmarks.harness import as_frame, best_time, numeric_table

COLUMNS = 20
# The process reports its own peak, since a child's ru_maxrss starts from that of its parent.
SCORE = """
import sys, time
from pathlib import Path
from learners.scoring.files import score_file
from learners.scoring.loading import read_model
model, start = read_model(sys.argv[1]), time.perf_counter()
score_file(model, sys.argv[2], sys.argv[3])
print(time.perf_counter() - start, Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def table(rows, seed):
    numbers, labels = numeric_table(rows, COLUMNS, seed)
    return as_frame(numbers.round(4)), np.where(labels, "yes", "no")


def grown(frame, labels, leaves):
    dataset = from_frame(frame.assign(label=labels))
    return Study(dataset).grow("label", validation=0, min_leaf=1, max_leaves=leaves)


def predicting(training, rows):
    frame = table(rows, 1)[0]
    print(f"Predicting a DataFrame of {rows:,} × {COLUMNS}")
    for leaves in (50, 5000):
        model = grown(*training, leaves).model()
        peer = DecisionTreeClassifier(max_leaf_nodes=model.tree.leaves, random_state=0).fit(*training)
        theirs = best_time(partial(peer.predict, frame))
        for threads, label in ((1, "one thread"), (None, "all threads")):
            ours = best_time(partial(Predictor(model, threads).predict, frame))
            print(
                f"  {model.tree.leaves:>5,} leaves, {label:<11} {ours:.3f} s, "
                f"scikit-learn {theirs:.3f} s, {theirs / ours:.1f}×"
            )


def scoring(training, rows):
    print("Scoring a CSV with 5,000 leaves")
    with tempfile.TemporaryDirectory() as folder:
        tree, source, output = (Path(folder, name) for name in ("tree.json", "in.csv", "out.csv"))
        tree.write_bytes(export(grown(*training, 5000).model(), "json").content)
        for size in (rows // 4, rows):
            frame, labels = table(size, 2)
            pyarrow.csv.write_csv(pa.Table.from_pandas(frame.assign(label=labels)), source)
            done = subprocess.run(
                [sys.executable, "-c", SCORE, tree, source, output], capture_output=True, check=True
            )
            seconds, kilobytes = map(float, done.stdout.split())
            print(
                f"  {size:>9,} rows, {source.stat().st_size / 1e6:.0f} MB: "
                f"{seconds:.2f} s, peak {kilobytes / 1024:.0f} MiB"
            )


def exporting(training):
    unchecked = {"sql": sql_text, "python": python_text}
    for leaves in (1000, 8000):
        study = grown(*training, leaves)
        model = study.model()
        print(f"Exporting {model.tree.leaves:,} leaves")
        for name in FORMATS:
            start = time.perf_counter()
            exported = export(model, name, values=study.dataset.values)
            checked = f", {time.perf_counter() - start:.2f} s with its check" if exported.check else ""
            seconds = best_time(partial(unchecked.get(name, partial(export, name=name)), model), 2)
            print(f"  {name:<7}{len(exported.content) / 1e6:>7.2f} MB {seconds:>6.2f} s{checked}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    rows, training = parser.parse_args().rows, table(100_000, 0)
    predicting(training, rows)
    scoring(training, rows)
    exporting(training)


if __name__ == "__main__":
    main()
