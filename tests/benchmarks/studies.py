"""Saving and opening a million-row study beside reading its CSV, and chores on it."""

import tempfile
from pathlib import Path

import numpy as np

from learners import Study, read_table
from learners.study.chores import derive, keep_rows
from learners.study.choring import done
from tests.benchmarks.harness import best_time, report, report_limit
from tests.benchmarks.reading import write_table


def time_chores(study):
    """Each on the same draft and tree, as the window does them."""
    first, second = [one.name for one in study.dataset.schema if one.kind == "numeric" and one.name != "x14"][
        :2
    ]
    whole = study.draft, study.state
    narrow = keep_rows(f"{first} > {np.nanmedian(study.dataset.values[study.dataset.index(first)])}")
    filtered = done(narrow, *whole)
    chores = {
        "A filter": lambda: done(narrow, *whole),
        "Clearing it": lambda: done(keep_rows(None), *filtered),
        "A derived column": lambda: done(derive("ratio", f"{first} / {second}"), *whole),
    }
    for name, chore in chores.items():
        report_limit(name, best_time(chore), 0.3)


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
        time_chores(study)


if __name__ == "__main__":
    main()
