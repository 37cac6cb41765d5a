"""Times every feature, beside its peers in the same run: python -m tests.benchmarks [GROUP ...]

Peers that are not installed are skipped. They are the `benchmark` extra, and Debian's weka and r-cran-rpart.
"""

import os
import platform
import subprocess
import sys

GROUPS = (
    *(
        "advice",
        "trees",
        "shapes",
        "methods",
        "chaid",
        "ensembles",
        "reading",
        "formats",
        "scoring",
        "studies",
    ),
    *("window", "jobs", "commands", "launch", "stress"),
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"There is no group {unknown.pop()}. The groups are {', '.join(GROUPS)}.")
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for group in sys.argv[1:] or GROUPS:  # each in its own process, so that none warms or crowds the next
        print(f"\n## {group}", flush=True)
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{group}"], check=False)
