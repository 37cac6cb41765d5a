"""Splits into any number of ranges or groups, against pandas and against counting by hand."""

import itertools
import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study, load_model
from learners.analysis.comparing import differences
from learners.data.frames import from_frame
from learners.evaluation.stability import split_stability
from learners.export.formats import export
from learners.export.phrases import Phrases
from learners.pruning.criteria import BY_NAME
from learners.pruning.cuts import Pruned
from learners.pruning.node_statistics import NodeStatistics
from learners.pruning.raising import prune_with_raising, raise_subtree
from learners.pruning.refitting import refit
from learners.pruning.settings import Pruning
from learners.scoring.loading import read_model
from learners.tree.growth import Growth
from learners.tree.packing import is_sound
from learners.tree.routing import outputs_for, route
from learners.tree.splits import Split
from tests.helpers.bands import banded_study, branches_to, random_frame, shares_by_node
from tests.helpers.naive import growing
from tests.helpers.tables import all_rows

STUDIES = Path(__file__).parents[2] / "studies"


def incomes(**settings):
    """Rows 0 to 5 have these incomes, and they recur in that order."""
    frame = pd.DataFrame(
        {"income": [50, 80, 100, 150, 300, None] * 4, "town": [*"pqrst", None] * 4, "y": list("ababab") * 4}
    )
    return Study(from_frame(frame)).grow("y", validation=0, min_leaf=1, **settings)


def banded_incomes(threshold=(200, 80, 120)):
    return incomes().split(0, "income", threshold=threshold, gaps="own", below="leaves")


def splits_of(tree):
    return {node: Split.at(tree, node) for node in np.flatnonzero(~tree.is_leaf).tolist()}


def criterion(name, tree):
    return BY_NAME[name](NodeStatistics(tree, Growth(), 2), Pruning())


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_rows_go_where_the_arguments_say(seed, missing):
    (study, asked), frame = banded_study(seed, missing=missing), random_frame(seed)
    tree, values = study.tree, study.dataset.values
    whole = np.ones(len(frame), float if missing == "fractional" else bool)
    paths, shares = zip(*shares_by_node(asked, frame, whole), strict=True)
    shares = np.array(shares, float)
    assert [branches_to(tree, node) for node in range(len(tree))] == list(paths)
    assert tree.tally.rows == pytest.approx(shares.sum(axis=1))
    rates = shares @ (frame["y"] == "yes") / shares.sum(axis=1)
    expected = rates[tree.is_leaf] @ shares[tree.is_leaf]
    assert outputs_for(tree, values, route(tree, values))[:, 1] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_raising_and_refitting_count_the_rows_that_now_arrive(seed, missing):
    study = banded_study(seed, missing=missing)[0]
    whole, problem = Pruned.whole(study.tree), study.state.scored.problem
    rows = all_rows(problem)
    results = [(raise_subtree(whole, problem, rows, node), rows) for node in whole.split_nodes[1:]]
    results += [(refit(whole, problem, rows[:count]), rows[:count]) for count in (5, 20, 60)]
    results += [(prune_with_raising(whole, problem, rows, criterion("c45", study.tree)), rows)]
    for pruned, used in results:
        assert is_sound(pruned.tree, problem.schema)
        for node, _, shares, _ in growing.walk(pruned.tree, problem, used):
            assert pruned.tree.tally.rows[node] == pytest.approx(shares.sum())


@pytest.mark.parametrize(
    ("rows", "thresholds", "gap_branch"),
    [
        ([0, 3, 4, 5], (120, 200, math.inf), 3),
        ([2, 3, 4], (120, 200), None),
        ([0, 4], (200,), None),
        ([3, 5], (math.inf,), 1),
    ],
)
def test_a_range_with_no_rows_joins_its_neighbour(rows, thresholds, gap_branch):
    study = banded_incomes()
    tree = refit(Pruned.whole(study.tree), study.state.scored.problem, np.array(rows)).tree
    assert Split.at(tree, 0) == Split(0, thresholds, gap_branch=gap_branch)
    assert route(tree, study.dataset.values, np.array(rows)).tolist() == list(range(1, len(tree)))


@pytest.mark.parametrize("seed", range(3))
def test_a_saved_study_and_a_json_export_have_the_same_splits(seed, tmp_path):
    study = banded_study(seed)[0]
    study.save(tmp_path / "a.secateur")
    (tmp_path / "a.json").write_bytes(export(study.model(), "json").content)
    for tree in (Study.open(tmp_path / "a.secateur").tree, read_model(tmp_path / "a.json").tree):
        assert splits_of(tree) == splits_of(study.tree)
        assert (route(tree, study.dataset.values) == route(study.tree, study.dataset.values)).all()


def test_ranges_are_sorted_and_named_from_the_lowest_with_missing_values_last():
    study = banded_incomes()
    labels = [Phrases(study.model()).branch(child).label() for child in range(1, 6)]
    assert labels == ["≤ 80", "> 80, ≤ 120", "> 120, ≤ 200", "> 200", "missing"]
    assert study.tree.tally.rows[1:].tolist() == [8, 4, 4, 4, 4]
    assert study.state.label == "Split on income at 80, 120 and 200 · 5 leaves"
    assert json.loads(export(study.model(), "json").content)["nodes"][0]["thresholds"] == [80, 120, 200, None]
    assert 'label="> 80, ≤ 120"' in export(study.model(), "dot").content.decode()


def test_each_range_is_regrown_or_keeps_its_tests():
    study = incomes().split(0, "income", threshold=[80, 120], gaps="own", below="regrow")
    assert study.tree.branches[study.tree.children(0)].tolist() == [2, 0, 2, 0]
    study.split(0, "income", threshold=[90, 110], gaps="own", below="keep")
    assert study.tree.branches[study.tree.children(0)].tolist() == [2, 0, 2, 0]


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ({"column": "income", "threshold": [], "gaps": "own"}, [20, 4]),
        ({"column": "town", "groups": [["p", "q"], ["r", "s", "t"]], "gaps": "own"}, [8, 12, 4]),
        ({"column": "town", "groups": [["p"], ["q"], ["r"]]}, [16, 4, 4]),
    ],
)
def test_a_split_has_the_branches_that_were_asked_for(arguments, rows):
    assert incomes().split(0, **arguments, below="leaves").tree.tally.rows[1:].tolist() == rows


def test_missing_values_can_be_given_a_branch_and_lose_it_again():
    for split in (Split(0, (1.0, 2.0)), Split(0, groups=((0,), (1, 2), (3,)))):
        own = split.with_gaps("own")
        assert (own.branches, own.gap_branch) == (4, 3)
        assert own.with_gaps("own") == own
        assert own.with_gaps(None) == split


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"threshold": [110, 120]}, "no training row here has 110 < income ≤ 120"),
        ({"threshold": [80, 80]}, "between the threshold 80 and its repeat"),
        ({"threshold": []}, "at least two branches"),
        ({"threshold": [80, math.inf]}, "finite"),
        ({"threshold": [80, 120], "gaps": 3}, "no such branch"),
        ({"threshold": 80, "gaps": "last"}, "'own', not 'last'"),
    ],
)
def test_an_impossible_split_is_refused_by_name(arguments, words):
    with pytest.raises(Refusal, match=words):
        incomes().split(0, "income", **arguments)


def test_a_branch_for_missing_values_needs_some_that_are_not_shared():
    with pytest.raises(Refusal, match="shares them among all"):
        incomes(missing="fractional").split(0, "income", threshold=80, gaps="own")
    with pytest.raises(Refusal, match="no training row here has income missing"):
        banded_incomes().split(1, "income", threshold=60, gaps="own")


def test_mdl_and_aic_charge_for_every_range_and_group():
    def charges(**arguments):
        tree = incomes().split(0, **arguments, below="leaves").tree
        flag_and_column = 2
        return criterion("mdl", tree).costs.split[0] - flag_and_column, criterion("aic", tree).costs.split[0]

    triples = len(list(itertools.combinations(range(4), 3)))
    onto_three = sum(len(set(groups)) == 3 for groups in itertools.product(range(3), repeat=5))
    assert charges(column="income", threshold=80) == pytest.approx((2, 2))
    assert charges(column="income", threshold=[80, 120, 200], gaps="own") == pytest.approx(
        (math.log2(triples) + 3, 6)
    )
    assert charges(column="town", groups=[["p", "t"], ["q"], ["r", "s"]]) == pytest.approx(
        (math.log2(onto_three / 6) + 1, 4)
    )


def test_trees_that_differ_in_a_later_threshold_are_told_apart():
    assert not differences(banded_incomes().state, banded_incomes().state)
    (found,) = differences(banded_incomes().state, banded_incomes([80, 120, 250]).state)
    assert "income at 80, 120 and 200" in found.first
    assert "income at 80, 120 and 250" in found.second


def test_stability_follows_a_range_into_the_branch_that_holds_it():
    tree = incomes().split(0, "income", threshold=[80, 120], gaps=1, below="leaves").split(3, "town").tree
    above, below = (
        incomes().split(0, "income", threshold=90, below="leaves").split(node, "town").tree for node in (2, 1)
    )
    assert split_stability(tree, [above, above, below]).agreeing[[0, 3]].tolist() == [3, 2]


@pytest.mark.parametrize(
    "damage",
    [
        {"level_code": [120.0, 80, 200]},
        {"level_code": [80, 120, math.nan]},
        {"level_branch": [1, 3, 2]},
        {"level_node": [0], "level_code": [80.0], "level_branch": [1]},
        {"test": [1, 0, 0, 0, 0, 0]},
        {"feature": [1, -1, -1, -1, -1, -1]},
    ],
)
def test_damaged_ranges_are_not_sound(damage):
    study = banded_incomes()
    assert is_sound(study.tree, study.dataset.schema)
    damaged = replace(study.tree, **{name: np.array(values) for name, values in damage.items()})
    assert not is_sound(damaged, study.dataset.schema)


@pytest.mark.parametrize("thresholds", [[120, 80, 200, None], [80, None, 200, None], [80, 120], "80"])
def test_damaged_thresholds_in_json_are_refused(thresholds, tmp_path):
    document = json.loads(export(banded_incomes().model(), "json").content)
    document["nodes"][0]["thresholds"] = thresholds
    (tmp_path / "a.json").write_text(json.dumps(document))
    with pytest.raises(Refusal, match=r"at node 0, .*thresholds"):
        read_model(tmp_path / "a.json")


def test_json_of_format_1_predicts_what_it_did():
    """Release 0.1.0 wrote both files, the second from penguins.csv with a fifth of its cells blanked."""
    scored = pd.read_csv(STUDIES / "format-1-scored.csv")
    assert json.loads((STUDIES / "format-1.json").read_bytes())["version"] == 1
    model = load_model(STUDIES / "format-1.json")
    assert list(model.predict(scored.drop(columns="expected"))) == scored["expected"].tolist()
