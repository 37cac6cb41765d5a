"""Compiling the kernels, or loading them, while the user is still choosing a file.

On the very first launch, this process compiles plain growing, which is most of the work. A second one
meanwhile caches the small kernels, and then goes on to those that only some features need.
"""

import gc
import math
import subprocess
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np

from learners.analysis.preparing import prepared
from learners.data.dataset import Dataset
from learners.data.schema import Column, Kind
from learners.ensembles.settings import Ensembling
from learners.ensembles.unsupervised import unusualness
from learners.evaluation.pricing import Pricing
from learners.evaluation.recipe import PRUNED, Recipe
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.settings import Pruning
from learners.study import edits
from learners.study.draft import Draft
from learners.study.ensembles import fit_ensemble
from learners.study.problems import build_problem
from learners.study.setup import Setup
from learners.study.state import TreeState, first_state
from learners.support.compiled import cache_is_empty
from learners.support.processes import NO_CONSOLE
from learners.support.progress import Progress
from learners.support.threads import thread_count
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.kernels.buffers import SLOT_BITS
from learners.tree.packing import ARRAYS, unpack
from learners.tree.preorder import preorder
from learners.tree.presort import SortedRows, presort
from learners.tree.tree import BY_LEVEL

_SETUP = Setup("y", validation=0.2)
_RECIPE = Recipe(folds=2)


def _practice_table() -> Dataset:
    schema = (Column("x", Kind.NUMERIC), Column("y", Kind.CATEGORICAL, ("a", "b")))
    return Dataset("", schema, np.array([np.arange(12.0), np.arange(12.0) // 6]))


def use_small_kernels() -> None:
    """On a tree of one leaf, which is made by hand so that nothing is grown."""
    dataset = _practice_table()
    problem, partition, _ = build_problem(dataset, _SETUP)
    presort(problem, partition.training).subset(partition.training > 0)
    leaf: dict[str, np.ndarray] = dict.fromkeys(ARRAYS, np.ones(1)) | dict.fromkeys(BY_LEVEL, np.ones(0))
    leaf |= dict.fromkeys(("parent", "feature", "gap_branch"), np.array([-1])) | {"counts": np.eye(1, 2)}
    scored = ScoredTree(unpack(leaf, problem.target), problem, partition, _RECIPE, _SETUP.seed)
    preorder(scored.tree.parent, scored.tree.branch)
    prepared(TreeState("", dataset, _SETUP, scored), Pruning())


def use_rarer_kernels() -> TreeState:
    state = first_state(Draft(_practice_table(), _SETUP, _RECIPE.with_growth(algorithm="c45")))
    for size in (2, PRUNED):
        state = edits.sized(state, size, Pricing(state.scored, Pruning("c45", raising=True)))
    problem, rows = state.problem, state.partition.training
    for model in ("forest", "gradient-boosting"):
        fit_ensemble(state, Ensembling(model, members=1))
    grow(problem, rows, Growth("chaid"))
    unusualness(problem, rows, 0)
    return state


def _second_process() -> AbstractContextManager["subprocess.Popen[bytes] | None"]:
    """Should it fail, this process compiles whatever is missing."""
    if not cache_is_empty() or thread_count(None, math.inf) < 2:
        return nullcontext()
    return subprocess.Popen(
        [sys.executable, "-m", __name__],
        cwd=Path(__file__).parents[1],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=NO_CONSOLE,
    )


def warm_up_kernels(progress: Progress) -> None:
    dataset = _practice_table()
    with _second_process() as second:
        rows = np.arange(dataset.rows)
        grow(
            build_problem(dataset, _SETUP)[0],
            SortedRows(rows, np.array([rows << SLOT_BITS | rows])),
            Growth(),
        )
        if second and second.stdout:
            second.stdout.readline()
        state = prepared(first_state(Draft(dataset, _SETUP, _RECIPE), progress=progress), Pruning())
        state.scored.cross_validate("brier", progress)
        # A full collection would stall the window for as long as it takes to visit every imported object.
        gc.freeze()


if __name__ == "__main__":
    use_small_kernels()
    print("The small kernels are cached.", flush=True)
    use_rarer_kernels()
