import re
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, from_frame
from learners.pruning.node_statistics import NodeStatistics
from learners.tree import blocks, limits
from learners.tree.grow import grow
from learners.tree.presort import presort
from learners.tree.routing import visits
from tests.helpers.tables import all_rows, plain_growth, random_problem

FRACTIONAL = plain_growth(missing="fractional")


@pytest.fixture
def set_limit(monkeypatch):
    for name in ("CLASS_COUNTS_PER_ROW", "PARTS_PER_ROW", "_SPLIT_SLOTS_PER_ROW"):
        monkeypatch.setattr(limits, name, 0)
    return lambda name, value: monkeypatch.setattr(limits, name, value)


def many_classes(rows, classes):
    problem = random_problem(0, rows=rows)
    answers = np.random.default_rng(0).integers(classes, size=rows).astype(float)
    target = replace(problem.target, classes=tuple(map(str, range(classes))))
    return replace(problem, y=answers, target=target)


def test_too_many_class_counts_are_refused_with_a_minimum_leaf_that_fits(set_limit):
    problem = many_classes(600, 50)
    set_limit("MOST_CLASS_COUNTS", 100 * 50)
    with pytest.raises(Refusal, match="all 50 classes, so a tree of more than 100 nodes") as refusal:
        grow(problem, all_rows(problem), plain_growth())
    min_leaf = int(re.search(r"min_leaf=(\d+)", str(refusal.value))[1])
    assert 50 < len(grow(problem, all_rows(problem), plain_growth(min_leaf=min_leaf))) <= 100


def test_a_few_classes_always_fit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CLASS_COUNTS", 0)
    problem = many_classes(600, 32)
    assert grow(problem, all_rows(problem), plain_growth(min_leaf=1)).leaves > 500


def test_the_limit_on_parts_counts_each_row_in_each_leaf_that_it_reaches(set_limit):
    problem = random_problem(0, rows=400, gaps=0.4)
    rows = all_rows(problem)
    tree = grow(problem, rows, FRACTIONAL)
    parts = np.count_nonzero(visits(tree, problem.values, rows).toarray()[:, tree.is_leaf])
    set_limit("MOST_ROW_PARTS", parts)
    assert grow(problem, rows, FRACTIONAL).leaves == tree.leaves
    set_limit("MOST_ROW_PARTS", parts - 1)
    with pytest.raises(Refusal, match=r"cut 400 rows into more than .* parts.*missing='learned'"):
        grow(problem, rows, FRACTIONAL)


def test_a_split_with_too_many_copies_is_refused(set_limit):
    problem = random_problem(0, rows=400, gaps=0.4, levels=40)
    set_limit("MOST_SPLIT_CELLS", 20_000)
    with pytest.raises(Refusal, match=r"this many branches.*missing='learned'"):
        grow(problem, all_rows(problem), replace(FRACTIONAL, algorithm="id3"))


@pytest.mark.parametrize("classes", [0, 3])
def test_a_few_leaves_are_the_same_when_the_whole_tree_is_too_large(set_limit, classes):
    problem = random_problem(1, rows=1500, gaps=0.3, classes=classes)
    growth, rows = replace(FRACTIONAL, max_leaves=12), all_rows(problem)
    expected = grow(problem, rows, growth)
    set_limit("MOST_ROW_PARTS", 16_000)
    with pytest.raises(Refusal):
        grow(problem, rows, replace(FRACTIONAL, max_depth=12))
    tree = grow(problem, presort(problem, rows), growth)
    for name in ("parent", "feature", "threshold", "level_branch", "stop", "outputs"):
        np.testing.assert_array_equal(getattr(tree, name), getattr(expected, name))


def test_figures_of_many_classes_are_worked_out_without_copying_the_counts(monkeypatch):
    problem = many_classes(1000, 300)
    rows = all_rows(problem)
    tree = grow(problem, rows, plain_growth())
    counts, statistics = tree.tally.counts, NodeStatistics(tree, plain_growth(), len(problem.features))
    monkeypatch.setattr(blocks, "_BLOCK_CELLS", 3000)
    tracemalloc.start()
    found = tree.prediction, tree.loss, statistics.impurity, statistics.entropy
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < counts.nbytes / 4

    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    entropy = -(counts * np.log2(shares + (shares == 0))).sum(axis=1)
    expected = (
        counts.argmax(axis=1),
        sizes - counts.max(axis=1),
        sizes * (1 - (shares**2).sum(axis=1)),
        entropy,
    )
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_counts_in_32_bits_give_the_same_figures(monkeypatch):
    def figures():
        study = Study(from_frame(frame)).grow("y")
        found = [study.figures(), study.prune("mdl").figures(), study.segments().to_dict("list")["rate"]]
        return study.tree.tally.counts.dtype, found

    generator = np.random.default_rng(0)
    frame = pd.DataFrame({"x": generator.normal(size=600), "z": generator.normal(size=600)})
    frame["y"] = pd.qcut(frame["x"] + frame["z"], 6, labels=list("abcdef")).astype(str)
    usual = figures()
    monkeypatch.setattr("learners.tree.assembling._LARGE", 0)
    narrow = figures()
    assert (usual[0], narrow[0]) == (np.float64, np.int32)
    assert narrow[1] == usual[1]
