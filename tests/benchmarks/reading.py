"""Time and memory of read_table beside a bare pandas.read_csv: python -m tests.benchmarks.reading

Each reader runs in a fresh process, after its imports, and the best of a few runs counts. The peak is the
whole process's, interpreter and libraries included. It needs Linux or macOS.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TIME_TARGET, MEMORY_TARGET = 1.3, 4.0


def write_table(path, rows, columns):
    """In every 20 columns: 8 of decimals (one with gaps), 5 of whole numbers, 6 of categories and a date."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    random = np.random.default_rng(0)
    words = np.array(["north", "south", "east", "west", "new car", "furniture", "education", "repairs"])

    def column(slot):
        if slot < 8:
            gaps = random.random(rows) < (0.05 if slot == 0 else 0)
            return pa.array(random.normal(50, 30, rows).round(2 + slot % 3), mask=gaps)
        if slot < 13:
            return pa.array(random.integers(0, 10 ** (slot - 7), rows))
        if slot == 13:
            return pa.array(np.datetime64("2015-01-01") + random.integers(0, 3650, rows))
        return pa.array(words[random.integers(0, slot - 11, rows)])

    table = pa.table({f"x{index}": column(index % 20) for index in range(columns)})
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def measure(reader, path):
    if reader == "pandas":
        from pandas import read_csv as read
    else:
        from learners.data.reader import read_table as read
    start = time.perf_counter()
    read(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return seconds, peak


def in_fresh_process(function, *arguments):
    """Also for writing the file, since a child inherits its parent's peak."""
    code = f"from tests.benchmarks.reading import *; print(json.dumps({function.__name__}(*{arguments!r})))"
    return json.loads(subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.PIPE).stdout)


def compare(path, rows, columns, repeats):
    in_fresh_process(write_table, str(path), rows, columns)
    size = path.stat().st_size
    runs = [[in_fresh_process(measure, who, str(path)) for who in ("ours", "pandas")] for _ in range(repeats)]
    (ours, peak), (theirs, their_peak) = (min(one) for one in zip(*runs, strict=True))
    print(
        f"{rows:>9,} × {columns:<5,} {size / 1e6:4.0f} MB   "
        f"read_table {ours:5.2f} s, pandas {theirs:5.2f} s, "
        f"ratio {ours / theirs:4.2f}   peak {peak / 1e6:4.0f} MB, {peak / size:4.1f}× the file "
        f"(pandas {their_peak / size:.1f}×)"
    )
    return ours / theirs, peak / size


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        ratio, memory = compare(path, 1_000_000, 20, repeats)
        for rows, columns in ((100_000, 20), (2_000, 5_000), (5_000, 2_000)):
            compare(path, rows, columns, repeats)
    met = ratio <= TIME_TARGET and memory < MEMORY_TARGET
    print(f"1,000,000 × 20 within {TIME_TARGET:g}× the time and {MEMORY_TARGET:g}× the size: {met}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
