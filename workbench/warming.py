"""Work done on a job's thread so that the UI thread never waits for it, or for the compiler."""

import gc

import numpy as np

from learners.data.dataset import Dataset
from learners.data.schema import Column, Kind
from learners.progress import Progress
from learners.pruning.settings import Pruning
from learners.study.curves import curves_of
from learners.study.figures import figures_of
from learners.study.setup import Setup
from learners.study.steps import Step, first_step
from learners.tree.growth import Growth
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


def warm_up(progress: Progress) -> None:
    """Compile the kernels, or load them, while the user is still choosing a file."""
    schema = (Column("x", Kind.NUMERIC), Column("y", Kind.CATEGORICAL, ("a", "b")))
    dataset = Dataset("", schema, np.array([np.arange(12.0), np.arange(12.0) // 6]))
    step = prepared(
        first_step(dataset, Setup("y", validation=0.2, folds=2), Growth(), progress=progress), Pruning()
    )
    step.grown.run_folds("error", progress)
    # A full collection would stall the window for as long as it takes to visit every imported object.
    gc.freeze()
