"""Small tables for tests: the samples, and seeded random ones."""

from pathlib import Path

import numpy as np

from learners import Study, read_table
from learners.data.schema import Column, Kind
from learners.evaluation.partition import hold_out
from learners.evaluation.recipe import Recipe
from learners.evaluation.scored_tree import ScoredTree
from learners.pruning.settings import Pruning
from learners.tree.growth import Growth
from learners.tree.problem import Problem, Target

SAMPLES = Path(__file__).parents[2] / "resources" / "samples"
PLAIN = {"min_leaf": 2, "selection": "plain", "thresholds": "midpoint"}


def random_problem(seed, rows=60, classes=2, gaps=0.0, weighted=False, levels=4):
    """Two numeric columns (one with ties) and two categorical ones. No classes means regression."""
    generator = np.random.default_rng(seed)
    values = np.stack(
        [
            generator.normal(size=rows),
            generator.integers(levels, size=rows),
            generator.integers(6, size=rows) / 4,
            generator.integers(3, size=rows),
        ]
    )
    signal = values[0] + (values[1] % 2) - values[2] + generator.normal(size=rows)
    edges = np.quantile(signal, np.linspace(0, 1, classes + 1)[1:-1])
    answers = np.searchsorted(edges, signal).astype(float) if classes else signal
    values[generator.random(values.shape) < gaps] = np.nan
    schema = (
        Column("size", Kind.NUMERIC),
        Column("colour", Kind.CATEGORICAL, tuple(f"c{level:04}" for level in range(levels))),
        Column("grade", Kind.NUMERIC),
        Column("shape", Kind.CATEGORICAL, ("round", "square", "thin")),
    )
    target = Target("answer", tuple(f"class{label}" for label in range(classes)))
    weights = generator.integers(1, 5, rows) / 2 if weighted else None
    return Problem(schema, values, (0, 1, 2, 3), target, answers, weights)


def all_rows(problem):
    return np.arange(len(problem.y))


def plain_growth(*first, **settings):
    """The textbooks' growing, which the slow references and the peers follow."""
    return Growth(*first, **PLAIN | settings)


def grown_on(problem, validation=0.0, omega=0.5, **settings):
    recipe = Recipe(plain_growth(**settings), Pruning(omega=omega), folds=5)
    partition = hold_out(problem, all_rows(problem), validation, 0, seed=0)
    return ScoredTree.grow(recipe, problem, partition, seed=0)


def sample(name):
    return Study(read_table(SAMPLES / f"{name}.csv"))
