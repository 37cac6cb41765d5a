"""Work done on a job's thread so that the UI thread never waits for it, or for the compiler."""

import gc
import math
import subprocess
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import numpy as np

from learners.compiled import cache_is_empty
from learners.data.dataset import Dataset
from learners.data.schema import Column, Kind
from learners.evaluation.grown import Grown
from learners.progress import Progress
from learners.pruning.settings import Pruning
from learners.study.curves import curves_of
from learners.study.figures import figures_of
from learners.study.posing import pose
from learners.study.setup import Setup
from learners.study.steps import Step, first_step
from learners.threads import thread_count
from learners.tree.grow import grow
from learners.tree.growth import Growth
from learners.tree.kernels.buffers import SLOT_BITS
from learners.tree.packing import ARRAYS, unpack
from learners.tree.preorder import preorder
from learners.tree.presort import SortedRows, presort
from learners.tree.tree import BY_LEVEL
from workbench.canvas.scene import Scene


def prepared(step: Step, pruning: Pruning) -> Step:
    """The step, having worked out once all that the views will ask of it."""
    figures_of(step.grown, step.pruned, pruning)
    curves_of(step.grown, pruning.risk)
    step.pruned.best(step.grown.criterion("aic", pruning).costs)
    for card in filter(None, (step.grown.training, step.grown.validation)):
        card.interval(step.pruned)
    Scene(step.pruned, np.arange(1)).bounds  # noqa: B018
    return step


def _practice_table() -> Dataset:
    schema = (Column("x", Kind.NUMERIC), Column("y", Kind.CATEGORICAL, ("a", "b")))
    return Dataset("", schema, np.array([np.arange(12.0), np.arange(12.0) // 6]))


def _use_all_but_growing() -> None:
    """Call the small kernels, on a tree of one leaf that is made by hand."""
    dataset, setup = _practice_table(), Setup("y", validation=0.2)
    problem, partition, _ = pose(dataset, setup)
    presort(problem, partition.training).subset(partition.training > 0)
    leaf: dict[str, np.ndarray] = dict.fromkeys(ARRAYS, np.ones(1)) | dict.fromkeys(BY_LEVEL, np.ones(0))
    leaf |= dict.fromkeys(("parent", "feature", "gap_branch"), np.array([-1])) | {"counts": np.eye(1, 2)}
    grown = Grown(unpack(leaf, problem.target), problem, partition, Growth(), setup.folds, setup.seed)
    preorder(grown.tree.parent, grown.tree.branch)
    prepared(Step("", dataset, setup, grown, np.empty(0, np.int64)), Pruning())


def _second_compiler() -> AbstractContextManager[object]:
    """Growing takes most of the first launch to compile. Meanwhile another process caches the rest."""
    if not cache_is_empty() or thread_count(None, math.inf) < 2:
        return nullcontext()
    # Should it fail, this process compiles whatever is missing.
    command, home = [sys.executable, "-m", __name__], Path(__file__).parents[1]
    return subprocess.Popen(command, cwd=home, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def warm_up(progress: Progress) -> None:
    """Compile the kernels, or load them, while the user is still choosing a file."""
    dataset, setup = _practice_table(), Setup("y", validation=0.2, folds=2)
    with _second_compiler():
        rows = np.arange(dataset.rows)
        grow(pose(dataset, setup)[0], SortedRows(rows, np.array([rows << SLOT_BITS | rows])), Growth())
    step = prepared(first_step(dataset, setup, Growth(), progress=progress), Pruning())
    step.grown.run_folds("error", progress)
    # A full collection would stall the window for as long as it takes to visit every imported object.
    gc.freeze()


if __name__ == "__main__":
    _use_all_but_growing()
