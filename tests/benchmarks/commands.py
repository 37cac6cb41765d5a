"""Each feature through the command line, in a fresh process: start-up and reading the table included."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from learners.ensembles.settings import MODELS
from learners.pruning.settings import CRITERIA
from tests.benchmarks.formats import PEERS, write_as
from tests.benchmarks.harness import write_mixed_table
from workbench.exports.offers import OFFERS


def run(*words):
    """Seconds, and the process's peak megabytes."""
    # The process reports its own peak, since a child's ru_maxrss starts from that of its parent.
    code = (
        "from workbench.cli import main; import sys; status = main();"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr);"
        "sys.exit(status)"
    )
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", code, *map(str, words)], capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1000


def show(title, commands):
    results = {name: min(run(*words) for _ in range(2)) for name, words in commands.items()}
    listed = (f"{name} {seconds:.1f} s, {peak:.0f} MB" for name, (seconds, peak) in results.items())
    print(f"{title}: {'; '.join(listed)}", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SECATEUR_STATE"] = folder
        table, study, output = (Path(folder, name) for name in ("mixed.csv", "mixed.secateur", "output"))
        fit, evaluate = (["fit", table, "--target", "y"], ["evaluate", table, "--target", "y"])
        for rows in (1_000_000, 100_000, 10_000):
            write_mixed_table(table, rows)
            whole_job = {
                "inspect": ["inspect", table],
                "fit": [*fit, "--save", study],
                "evaluate": [*evaluate, "--leaves", 20],
                "export": ["export", study, "--format", "json", "-o", output],
                "segments": ["segments", study, table],
                "predict": ["predict", study, table, "-o", output],
            }
            show(f"On {rows:,} × 20", whole_job)
        show("inspect", {suffix: ["inspect", write_as(suffix, 10_000, folder)] for suffix in PEERS})
        for words, choices in (
            ([*fit, "--algorithm"], ("cart", "c45", "id3")),
            ([*fit, "--criterion"], ("entropy", "gain_ratio", "misclassification")),
            ([*fit, "--prune"], CRITERIA),
            ([*evaluate, "--method"], ("holdout", "bootstrap", "nested")),
            ([*fit, "--keep"], MODELS),
            (["export", study, "-o", output, "--format"], OFFERS.keys() - {"png"}),  # which is too broad
        ):
            show(f"{words[0]} {words[-1]}", {name: [*words, name] for name in sorted(choices)})


if __name__ == "__main__":
    main()
