import numpy as np
import pandas as pd
import pytest

from learners import Study
from learners.analysis.scores import score_sheet
from learners.data.frames import from_frame
from learners.evaluation.intervals import wilson
from learners.evaluation.scorecard import Scorecard
from learners.tree.routing import predict
from tests.helpers.tables import sample


@pytest.mark.parametrize(
    ("name", "target", "settings"),
    [
        ("credit-g", "class", {"costs": {"bad": {"good": 5}}}),
        ("penguins", "sex", {"algorithm": "c45", "missing": "fractional"}),
        ("diabetes-progression", "progression", {"min_leaf": 15}),
    ],
)
def test_every_preview_equals_the_figures_of_the_tree_that_the_cut_leaves(name, target, settings):
    study = sample(name).grow(target, **settings).adjust(alpha_rule="manual")
    problem, partition = study.state.problem, study.state.partition
    for node in study.state.pruned.split_nodes.tolist():
        preview = study.preview(node)
        tree = study.cut(node).model().tree
        losses = problem.target.row_loss(problem.y, predict(tree, problem.values))
        errors = losses[partition.training].mean(), losses[partition.validation].mean()
        assert (preview.after.training_error, preview.after.validation_error) == pytest.approx(errors)
        assert (preview.after.leaves, preview.after.nodes) == (tree.leaves, len(tree))
        assert preview.after.costs["cost-complexity"] == pytest.approx(
            tree.loss[tree.is_leaf].sum() / len(partition.training) + 0.01 * tree.leaves
        )
        assert study.preview(node).after == preview.now
        assert study.undo().figures() == preview.now


def test_sizes_that_the_sequence_skips_can_be_had():
    study = sample("credit-g").grow("class", validation=0, min_split=20, min_leaf=7)
    assert 8 not in study.state.scored.sequence("error").leaves
    errors = [study.prune_to(leaves).figures().training_error for leaves in (7, 9, 8)]
    assert study.figures().leaves == 8
    assert errors[0] >= errors[2] >= errors[1]


def test_a_faultless_score_on_few_rows_has_about_wilsons_margin():
    frame = pd.DataFrame({"x": np.arange(20.0), "y": ["a"] * 10 + ["b"] * 10})
    state = Study(from_frame(frame)).grow("y").state
    scores, margins, _ = score_sheet(state, Scorecard(state.tree, state.problem, np.arange(20))).lines
    assert float(scores[1]) == 1
    assert float(margins[1].removeprefix("± ")) == pytest.approx(np.ptp(wilson(1, 20)) / 2, abs=0.05)


def test_naming_a_node_costs_no_further_look():
    study = sample("credit-g").grow("class").prune_to(6)
    study.reveal_test()
    assert study.annotate(0, "All").test_revealed
    assert not study.override(study.state.pruned.leaf_nodes[-1], "bad").test_revealed
