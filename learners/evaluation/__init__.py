"""Partitions, errors on sets of rows, and cross-validation."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.evaluation.cross_validation import CrossValidation
    from learners.evaluation.diagnosis import QUICK_FOLDS, BiasVariance, LearningCurve, ShuffleCheck
    from learners.evaluation.estimates import Estimate
    from learners.evaluation.methods import METHODS, Resampling
    from learners.evaluation.metrics import (
        CLASS_METRICS,
        NUMBER_METRICS,
        Outcomes,
        Residuals,
        brier_name,
        is_weighted,
        measure_name,
        metric_name,
    )
    from learners.evaluation.pricing import Figures, Preview, Pricing
    from learners.evaluation.recipe import FULL, PRUNED, Recipe
    from learners.evaluation.resampling import Plan
    from learners.evaluation.rounding import Rounding, round_further
    from learners.evaluation.scorecard import Scorecard
    from learners.evaluation.significance import compare_folds
    from learners.evaluation.stability import Stability, split_stability
else:
    __getattr__, __all__ = lazy_imports(__name__)
