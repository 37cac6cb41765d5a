"""Reading each format beside the usual library for it, and at ten times the rows."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import pyreadstat
from scipy.io import arff

from learners import read_table
from tests.benchmarks.harness import best_time, extra_memory, report
from tests.benchmarks.reading import write_table

PEERS = {
    "csv": pd.read_csv,
    "csv.gz": pd.read_csv,
    "zip": pd.read_csv,
    "parquet": pd.read_parquet,
    "arff": arff.loadarff,
    "xlsx": partial(pd.read_excel, engine="calamine"),
    "sav": pyreadstat.read_sav,
    "dta": pyreadstat.read_dta,
    "xpt": pyreadstat.read_xport,
}
LIBRARIES = {"arff": "SciPy"} | dict.fromkeys(("sav", "dta", "xpt"), "pyreadstat")


def write_arff(frame, path):
    """With its dates as day numbers, and no spaces in labels, since SciPy reads neither."""
    frame = frame.assign(x13=pd.to_datetime(frame["x13"]).dt.day_of_year).replace("new car", "car")
    kinds = {
        name: "numeric" if values.dtype.kind in "if" else "{" + ",".join(values.unique()) + "}"
        for name, values in frame.items()
    }
    head = "".join(f"@attribute {name} {kind}\n" for name, kind in kinds.items())
    path.write_text(f"@relation table\n{head}@data\n" + frame.to_csv(index=False, header=False, na_rep="?"))


def write_as(suffix, rows, folder):
    table, path = Path(folder, "table.csv"), Path(folder, f"table.{suffix}")
    write_table(str(table), rows, 20)
    frame = pd.read_csv(table)
    writers = {
        "parquet": frame.to_parquet,
        "arff": partial(write_arff, frame),
        "xlsx": partial(frame.to_excel, index=False),
        "sav": partial(pyreadstat.write_sav, frame),
        "dta": partial(pyreadstat.write_dta, frame),
        "xpt": partial(pyreadstat.write_xport, frame),
    }
    writers.get(suffix, partial(frame.to_csv, index=False))(path)
    return path


def main():
    with tempfile.TemporaryDirectory() as folder:
        for suffix, theirs in PEERS.items():
            for rows in (2000, 20_000) if suffix == "xlsx" else (30_000, 300_000):
                path = write_as(suffix, rows, folder)
                memory = extra_memory(partial(read_table, path))
                report(
                    f"Reading {rows:,} rows of .{suffix}, with {memory / 1e6:.0f} MB more at the peak",
                    best_time(partial(read_table, path)),
                    **{LIBRARIES.get(suffix, "pandas"): best_time(partial(theirs, path))},
                )


if __name__ == "__main__":
    main()
