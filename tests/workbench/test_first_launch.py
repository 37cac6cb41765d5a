import os
import subprocess
import sys
from pathlib import Path

from learners.warm_up import use_rarer_kernels


def test_the_second_process_caches_the_small_kernels_and_leaves_growing_alone(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    home = Path(__file__).parents[2]
    code = "from learners.warm_up import use_small_kernels; use_small_kernels()"
    subprocess.run([sys.executable, "-c", code], cwd=home, env=environment, check=True)
    cached = {path.name.split(".")[1].split("-")[0] for path in tmp_path.rglob("*.nbi")}
    assert {"nearly_sort", "route_rows", "weakest_links", "choose_cuts", "_place"} <= cached
    assert "grow_nodes" not in cached


def test_the_practice_tree_has_a_split_for_the_rarer_kernels_to_work_on():
    assert use_rarer_kernels().pruned.leaves == 2
