"""The split editor's figures, against the trees that its splits make."""

import numpy as np
import pandas as pd
import pytest

from learners import Refusal, Study
from learners.analysis.profiles import Profile
from learners.analysis.regrouping import cuts_of, stops_of, with_category_in, with_cuts
from learners.analysis.typed_cuts import cuts_from
from learners.data.frames import from_frame
from learners.study.splitting import starting_split, with_split
from tests.helpers.bands import loans


@pytest.mark.parametrize(
    ("target", "settings"),
    [
        ("BAD", {"weight_column": "NOISE"}),
        ("BAD", {"missing": "fractional"}),
        ("BAD", {"algorithm": "chaid"}),
        ("CLAGE", {}),
        ("JOB", {}),
    ],
)
def test_after_random_edits_the_promised_figures_are_those_of_the_tree(target, settings):
    generator, made = np.random.default_rng(0), 0
    state = Study(from_frame(loans(600))).grow(target, max_depth=1, **settings).state
    for column in state.problem.features:
        node = int(generator.choice([0, 1]))
        profile, split = Profile(state, node, column), starting_split(state, node, column)
        for _ in range(6):
            if len(profile.codes) and (cuts_of(profile, split) is None or generator.random() < 0.6):
                branch = [None, *range(split.known_branches)][generator.integers(split.known_branches + 1)]
                split = with_category_in(profile, split, generator.integers(len(profile.codes)), branch)
            elif stops := stops_of(profile):
                split = with_cuts(profile, split, generator.choice(stops, generator.integers(1, 4)).tolist())
            if not state.tree.fractional and generator.random() < 0.5:
                split = split.with_gaps([None, 0, "own"][generator.integers(2 + profile.has_missing)])
            promised = profile.branches(split)
            if split.branches < 2 or not promised[0].rows.all():
                continue
            scored, made = with_split(state, node, split).scored, made + 1
            children = scored.tree.children(node)
            for amounts, tally in zip(promised, (scored.tree.tally, scored.validation.tally), strict=True):
                totals = (tally.mean * tally.weight)[:, None] if target == "CLAGE" else tally.counts
                totals = totals if state.event is None else totals[:, [state.event]]
                assert amounts.sums == pytest.approx(np.c_[tally.rows, tally.weight, totals][children])
    assert made > 15


def ruler_of(values):
    frame = pd.DataFrame({"x": values, "y": np.arange(len(values)) % 2})
    return Profile(Study(from_frame(frame)).grow("y", validation=0, test=0).state, 0, 0).ruler


RATIOS, AMOUNTS, DAYS = (
    np.linspace(1.5, 60, 50),
    np.linspace(100.5, 3e6, 50),
    pd.date_range("2020", "2026", 51).floor("D"),
)


@pytest.mark.parametrize(
    ("values", "text", "cuts"),
    [
        (RATIOS, "42, 35,", ["35", "42"]),
        (RATIOS, "35,5; 42 and 7", ["7", "35.5", "42"]),
        (RATIOS, "35,5 42,25", ["35.5", "42.25"]),
        (RATIOS, "10,20,30", ["10", "20", "30"]),
        (np.arange(50) % 9, "1,3", ["1", "3"]),
        (AMOUNTS, "1,250,000, 20,000.5", ["20000.5", "1250000"]),
        (AMOUNTS, "10 000; 1.250,5", ["1250.5", "10000"]),
        (AMOUNTS, "5000 20000", ["5000", "20000"]),
        (DAYS, "2024-03-31, 2021-12-31", ["2021-12-31", "2024-03-31"]),
    ],
)
def test_cuts_are_read_as_people_type_them(values, text, cuts):
    ruler = ruler_of(values)
    assert list(map(ruler.column.show, cuts_from(ruler, text))) == cuts


def test_a_comma_that_could_mean_two_things_is_asked_about():
    with pytest.raises(Refusal, match=r"Write “35, 42” or “35\.42”"):
        cuts_from(ruler_of(RATIOS), "35,42")


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (RATIOS, ["2", "3"]),
        (RATIOS / 100, ["0.02", "0.03"]),
        (np.arange(50) % 9, ["0", "1"]),
        (DAYS, ["2020-03-31", "2020-06-30"]),
    ],
)
def test_a_dragged_cut_stops_at_round_values(values, first):
    ruler = ruler_of(values)
    assert list(map(ruler.column.show, ruler.stops[:2])) == first
