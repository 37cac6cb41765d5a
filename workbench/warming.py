"""Work done on a job's thread so that the UI thread never waits for it, or for the compiler."""

import numpy as np

from learners.pruning.settings import Pruning
from learners.study.curves import curves_of
from learners.study.figures import figures_of
from learners.study.steps import Step
from workbench.canvas.scene import Scene


def prepared(step: Step, pruning: Pruning) -> Step:
    """The step, having worked out once all that the views will ask of it."""
    figures_of(step.grown, step.pruned, pruning)
    curves_of(step.grown, pruning.risk)
    step.pruned.best(step.grown.criterion("aic", pruning).costs)
    if step.grown.validation:
        step.grown.validation.interval(step.pruned)
    Scene(step.pruned, np.arange(1)).bounds  # noqa: B018
    return step
