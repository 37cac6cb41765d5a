import os
import subprocess
import sys
from pathlib import Path


def test_the_second_compiler_caches_the_small_kernels_and_leaves_growing_alone(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    home = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", "workbench.warming"], cwd=home, env=environment, check=True)
    cached = {path.name.split(".")[1].split("-")[0] for path in tmp_path.rglob("*.nbi")}
    assert {"nearly_sort", "route_rows", "weakest_links", "choose_cuts", "_place"} <= cached
    assert "grow_nodes" not in cached
