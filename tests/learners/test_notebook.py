"""A study as a notebook shows it."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from learners import Study, from_frame

MARKUP = "<img src=x>&"


def test_a_large_tree_is_folded_escaped_and_sealed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({MARKUP: random.normal(size=2000), "y": random.choice([MARKUP, "b"], 2000)})
    study = Study(from_frame(frame, MARKUP))
    assert "no tree yet" in repr(study)
    assert "<img" not in study._repr_html_()

    page = study.grow("y", min_leaf=1, selection="plain").annotate(1, MARKUP)._repr_html_()
    assert "<img" not in page
    texts = [one.text for one in ElementTree.fromstring(page).iter() if one.tag.endswith("text")]
    assert MARKUP in texts
    folded = sum(map(int, re.findall(r"\+ (\d+) leaves", page)))
    assert folded + page.count('fill-opacity="0.25"') == study.tree.leaves > 100
    assert page.count("<rect") < 24
    assert "sealed" in page
    assert not study.test_revealed
    study.reveal_test()
    assert "sealed" not in study._repr_html_()
