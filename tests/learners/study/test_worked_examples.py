import pandas as pd
import pytest

from learners import Study
from learners.data.frames import from_frame
from tests.helpers.tables import sample


def test_the_textbook_example():
    study = sample("textbook-24").grow("label", algorithm="id3").adjust(omega=1)
    assert (study.figures().leaves, study.figures().costs["pessimistic"]) == (7, pytest.approx(11 / 24))
    a, b, _, d = study.tree.children(0)
    assert study.suggested_cuts().tolist() == [a, b]
    study.cut(a).cut(b).cut(d)
    assert (study.figures().leaves, study.figures().training_error) == (4, 6 / 24)
    assert study.figures().costs["pessimistic"] == pytest.approx(10 / 24)
    for (leaf_bits, error_bits), expected in {(5, 1): 26, (1, 5): 34, (2, 2): 20}.items():
        assert (
            study.adjust(mdl_code="simple", leaf_bits=leaf_bits, error_bits=error_bits).figures().costs["mdl"]
            == expected
        )
    study.restore().prune()
    assert (study.figures().leaves, study.figures().costs["pessimistic"]) == (5, pytest.approx(9 / 24))


def test_the_weather_example():
    study = sample("weather").grow("play", algorithm="id3")
    statistics, children = study.state.scored.statistics, study.tree.children(0)
    assert (study.tree.leaves, study.state.phrases.column(0)) == (5, "outlook")
    assert statistics.entropy[0] / 14 == pytest.approx(0.940, abs=5e-4)
    assert (statistics.entropy[0] - statistics.entropy[children].sum()) / 14 == pytest.approx(0.247, abs=5e-4)


@pytest.mark.parametrize(
    ("counts", "bits"), [({"a": "pppqqrs" + "p"}, 1.75), ({"a": "ppqq", "b": "pp", "c": "qq"}, 0.5)]
)
def test_the_worked_entropies(counts, bits):
    frame = pd.DataFrame(
        [(group, label) for group, labels in counts.items() for label in labels], columns=["group", "label"]
    )
    state = Study(from_frame(frame)).grow("label", algorithm="id3").state
    assert state.scored.statistics.entropy[state.pruned.leaf_nodes].sum() / 8 == pytest.approx(bits)


def test_the_textbook_bound_prunes_german_credit_less_than_j48s():
    study = sample("credit-g").grow("class", algorithm="c45", validation=0)
    as_j48 = study.prune("c45").figures().leaves
    assert as_j48 == 98 - 17
    assert study.restore().prune("c45", c45_bound="wilson").figures().leaves > 2 * as_j48
