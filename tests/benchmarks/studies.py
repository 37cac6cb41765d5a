"""Saving and opening a million-row study beside reading its CSV."""

import tempfile
from pathlib import Path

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


if __name__ == "__main__":
    main()
