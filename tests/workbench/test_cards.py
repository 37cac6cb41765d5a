"""What cards say, against the table that they were grown from."""

import re

import numpy as np
import pandas as pd
import pytest

from learners.analysis.branches import branch_into
from learners.analysis.rates import node_rates
from learners.data.schema import Column, Kind
from learners.export.branches import range_label
from tests.helpers.shown_trees import grown, long_lists, many_classes, rare_event
from workbench.canvas.cards import Cards
from workbench.canvas.colouring import by_rate
from workbench.canvas.faces import CardStyle, Faces
from workbench.canvas.lettering import Lettering
from workbench.controls import theme

pytestmark = pytest.mark.usefixtures("themed")


def words_on(state, node, width=400):
    face = Faces(Cards(state), Lettering()).of(node, CardStyle(width, 3))
    return [writing.text for writing in face.writings]


def meets(label, value):
    """Read a range as a person would."""
    if span := re.fullmatch(r"(\S+) to (\S+)", label):
        return float(span[1]) <= value <= float(span[2])
    tests = {"≤": value.__le__, "≥": value.__ge__, ">": value.__gt__, "": value.__eq__}
    return all(
        tests[sign](float(number)) for sign, _, number in (one.rpartition(" ") for one in label.split(", "))
    )


@pytest.mark.parametrize("whole", [False, True])
def test_a_range_in_words_admits_exactly_the_values_that_its_test_does(whole):
    limits = [-2.5, -1.0, 0.25, 0.75, 3.0, 3.5, 6.5]
    values = np.arange(-5, 9, 1 if whole else 0.125, dtype=float).tolist()
    for low, high in [(low, high) for low in (None, *limits) for high in (*limits, np.inf)]:
        if (low is None and high < np.inf) or (low is not None and low < high):
            label = range_label(Column("x", Kind.NUMERIC), low, high, whole)
            assert [meets(label, value) for value in values] == [
                (low is None or low < value) and value <= high for value in values
            ]


@pytest.mark.parametrize(
    ("last", "labels"), [(60, ["≤ 6", "7 to 24", "≥ 25"]), (60.5, ["≤ 6.5", "> 6.5, ≤ 24", "> 24"])]
)
def test_only_a_column_of_whole_numbers_reads_as_whole_numbers(last, labels):
    frame = pd.DataFrame({"tenure": [*np.arange(2000) % 60, last], "y": ["a", "b", "b"] * 667})
    study = grown(frame, 1).split(0, "tenure", threshold=[6.5, 24])
    assert [branch_into(study.state, child).label() for child in study.tree.children(0)] == labels


def test_listed_categories_are_the_shorter_side_and_pick_out_the_nodes_rows():
    state = long_lists(None).state
    tree, checked = state.tree, 0
    for node in range(1, len(tree)):
        branch, parent = branch_into(state, node), int(tree.parent[node])
        if branch.values:
            continue
        column = state.dataset.schema[tree.feature[parent]]
        listed = [column.levels.index(name.strip("“”")) for name in branch.categories]
        assert len(listed) <= len(column.levels) / 2
        for card in (state.scored.training, state.scored.validation):
            rows = card.rows_at(parent)[0]
            said = np.isin(state.dataset.values[tree.feature[parent]][rows], listed) != branch.negated
            assert rows[said].tolist() == card.rows_at(node)[0].tolist()
        checked += 1
    assert checked >= 6


def test_a_long_list_keeps_its_commonest_members_and_counts_the_rest():
    towns = [f"town {code:02}" for code in range(50) for _ in range(20 + 200 * (code in (8, 14)))]
    frame = pd.DataFrame({"town": towns, "y": ["a" if town < "town 20" else "b" for town in towns]})
    frame["noise"] = np.random.default_rng(0).random(len(frame))  # or copies would be held out together
    state = grown(frame, 2).state
    labels = sorted(branch_into(state, child).label(2) for child in state.tree.children(0))
    assert re.fullmatch(r"town (08, town 14|14, town 08) or 18 more", labels[1])
    assert labels[0] == f"all but {labels[1].replace(' or ', ' and ')}"


@pytest.mark.parametrize("event", ["bad", "good"])
def test_every_card_gives_the_events_rate_in_both_parts(event):
    study = rare_event(10)
    study.choose_event(event)
    state, rates = study.state, node_rates(study.state)
    is_event = state.problem.y == state.target.classes.index(event)
    for node in state.pruned.leaf_nodes.tolist():
        for card, found in (
            (state.scored.training, rates.training),
            (state.scored.validation, rates.validation),
        ):
            assert found[node] == pytest.approx(is_event[card.rows_at(node)[0]].mean())
        assert f"predicts {state.phrases.prediction(node)}" in words_on(state, node)
    rate = is_event[state.partition.training].mean()
    assert words_on(state, 0)[2] == (f"{rate:.1%}" if event == "bad" else f"{rate:.0%}")


def test_a_name_and_a_class_set_by_hand_are_on_the_card():
    study = long_lists(2)
    assert not any("predicts" in words for words in words_on(study.state, 1))
    study.annotate(1, name="Uptown")
    study.override(1, "1")
    assert {"Uptown", "1, set by hand"} <= set(words_on(study.state, 1))


def test_with_many_classes_a_card_gives_its_class_and_that_classs_share():
    state = many_classes(4).state
    labels = pd.Series(state.problem.y[state.scored.training.rows_at(1)[0]]).value_counts(normalize=True)
    assert words_on(state, 1)[1:3] == [state.target.classes[int(labels.index[0])], f"{labels.iloc[0]:.0%}"]


@pytest.mark.parametrize("colours", [theme.Colours(), theme.DARK])
def test_a_rare_events_leaves_spread_over_the_whole_scale(colours):
    state = rare_event(6).state
    cards = Cards(state)
    colouring = by_rate(state, cards, colours)
    leaves = state.pruned.leaf_nodes
    shades = colouring.shade[leaves[np.argsort(cards.rates.training[leaves])]] / (len(colouring.fills) - 1)
    assert (np.diff(shades) >= 0).all()
    assert shades[-1] - shades[0] > 0.6
    assert colouring.shade[0] / len(colouring.fills) > 0.3


def test_leaves_are_numbered_as_the_exports_number_them():
    state = long_lists(10).state
    assert state.pruned.leaf_number[state.pruned.leaf_nodes].tolist() == list(range(1, 11))
    assert state.pruned.leaf_number[state.pruned.present].tolist() == state.model().leaf_number.tolist()
