"""Everything in Secateur that computes. Names load on first use, so importing this is instant."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.data.formulas.formula import FormulaError
    from learners.data.frames import from_frame
    from learners.data.reader import read_table
    from learners.estimators.ensembles import (
        AdaBoostClassifier,
        BaggingClassifier,
        BaggingRegressor,
        ExtraTreesClassifier,
        ExtraTreesRegressor,
        ForestClassifier,
        ForestRegressor,
        GradientBoostingClassifier,
        GradientBoostingRegressor,
        StackingClassifier,
        StackingRegressor,
    )
    from learners.estimators.trees import TreeClassifier, TreeRegressor
    from learners.estimators.unsupervised import IsolationForest, RandomTreesEmbedding
    from learners.evaluation.recipe import Recipe
    from learners.pruning.settings import Pruning
    from learners.scoring.predictor import load_model
    from learners.study.study import Study
    from learners.support.errors import Refusal
    from learners.tree.growth import Growth
    from learners.warm_up import warm_up_kernels
    from learners.workflow import compare, evaluate, seconds_needed
else:
    __getattr__, __all__ = lazy_imports(__name__)
