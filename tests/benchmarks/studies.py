"""Saving and opening a million-row study beside reading its CSV, and reading each other format."""

import gzip
import shutil
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from learners import Study, read_table
from tests.benchmarks.harness import best_time, report
from tests.benchmarks.reading import write_table


def main():
    with tempfile.TemporaryDirectory() as name:
        table, saved = Path(name, "table.csv"), Path(name, "table.secateur")
        write_table(str(table), 1_000_000, 20)
        reading = best_time(lambda: read_table(table))
        study = Study(read_table(table)).grow("x14")
        report(
            f"Saving 1,000,000 × 20 with {len(study.tree):,} nodes",
            best_time(lambda: study.save(saved)),
            1,
            reading=reading,
        )
        report("Opening it", best_time(lambda: Study.open(saved)), 1, reading=reading)

        write_table(str(table), 100_000, 20)
        frame = pd.read_csv(table)
        frame.to_parquet(table.with_suffix(".parquet"))
        frame[:20_000].to_excel(table.with_suffix(".xlsx"), index=False)
        with table.open("rb") as source, gzip.open(table.with_suffix(".gz"), "wb") as packed:
            shutil.copyfileobj(source, packed)
        for suffix, theirs in (
            (".gz", pd.read_csv),
            (".parquet", pd.read_parquet),
            (".xlsx", partial(pd.read_excel, engine="openpyxl")),
        ):
            path = table.with_suffix(suffix)
            report(
                f"Reading {suffix}",
                best_time(lambda path=path: read_table(path)),
                pandas=best_time(lambda path=path, read=theirs: read(path)),
            )


if __name__ == "__main__":
    main()
