"""What the long runs have found. It is kept apart from the pages, which come and go with the theme."""

from dataclasses import dataclass, field

from learners.analysis.ensembles import FittedEnsemble
from learners.evaluation.diagnosis import BiasVariance, LearningCurve, ShuffleCheck
from learners.evaluation.estimates import Estimate
from learners.study.state import TreeState


@dataclass(eq=False)
class Diagnosis:
    state: TreeState
    about: str
    learning: LearningCurve | None = None
    parts: BiasVariance | None = None
    chance: ShuffleCheck | None = None


@dataclass(eq=False)
class Comparison:
    """The mappings are by model, and fill up as the run goes on."""

    state: TreeState
    about: str
    estimates: dict[str, Estimate] = field(default_factory=dict)  # the tree's comes first
    rivals: dict[str, FittedEnsemble] = field(default_factory=dict)
    growth: dict[str, tuple[float, ...]] = field(default_factory=dict)  # validation error after each tree
    parts: list[tuple[str, float, float]] = field(default_factory=list)  # each learner's bias and variance


@dataclass(eq=False)
class Results:
    runs: list[tuple[TreeState, Estimate]] = field(default_factory=list)
    diagnosis: Diagnosis | None = None
    comparison: Comparison | None = None
    forest: Estimate | None = None  # on the curve's own folds
