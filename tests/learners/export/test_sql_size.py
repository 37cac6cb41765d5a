import re

import numpy as np
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

from learners import Refusal, Study
from learners.data.frames import from_frame
from learners.export import sql_size
from learners.export.formats import export
from learners.export.sql import sql_text
from tests.helpers import models


def noise_tree(**settings):
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(12_000, 12))).add_prefix("measurement ")
    frame["y"] = generator.integers(0, 2, len(frame))
    return Study(from_frame(frame)).grow("y", validation=0, min_leaf=1, **settings).model()


def terms(text):
    return len(list(sqlglot.parse_one(text, "tsql").find_all(exp.Identifier, exp.Literal)))


@pytest.mark.parametrize(
    ("dialect", "size", "limit"), [("bigquery", len, 1_024_000), ("sqlserver", terms, 65_535)]
)
def test_a_query_past_the_engine_s_limit_is_refused_with_a_size_that_fits(dialect, size, limit):
    with pytest.raises(Refusal, match=f"takes {limit:,}") as refusal:
        export(noise_tree(), "sql", dialect=dialect)
    leaves = int(re.search(r"About ([\d,]+) leaves would fit", str(refusal.value))[1].replace(",", ""))
    assert limit / 2 < size(sql_text(noise_tree(max_leaves=leaves), dialect)) <= limit


def test_a_query_on_many_levels_grows_with_the_tree():
    small, large = (models.many_levels(levels, 4 * levels, algorithm="id3").model() for levels in (200, 1600))
    assert large.tree.leaves > 6 * small.tree.leaves
    per_leaf = [len(sql_text(model)) / model.tree.leaves for model in (small, large)]
    assert per_leaf[1] < 1.5 * per_leaf[0]


def test_only_long_rules_make_a_query_too_long_for_any_engine(monkeypatch):
    monkeypatch.setattr(sql_size, "_MOST_CHARACTERS", 1000)
    assert len(sql_text(models.trial("gaps").model)) > 1000
    labels = [f"a rather long label, number {number}" for number in range(800)]
    with pytest.raises(Refusal, match="leaves would fit"):
        sql_text(models.labelled("x", labels, labels="ab" * 400).model())
