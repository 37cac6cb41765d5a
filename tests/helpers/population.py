"""Samples of one known population, for trying and refreshing a tree."""

import io

import numpy as np
import pandas as pd

from learners import Study, read_table
from learners.data.options import Pasted
from learners.scoring.files import score_file


def population(seed, rows=2000, target="event"):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.normal(size=rows).round(5) for name in ("a", "b", "noise")})
    frame["region"] = random.choice(["north", "south", "west"], rows)
    frame["w"] = random.integers(1, 5, rows)
    signal = frame.a + 0.7 * frame.b + (frame.region == "west") + random.logistic(size=rows)
    frame["y"] = {
        "event": np.where(signal > 2, "bad", "good"),
        "classes": np.array(["low", "mid", "top"])[np.digitize(signal, [-1, 1])],
        "number": np.exp(signal / 4).round(4),
    }[target]
    frame.loc[random.random(rows) < 0.05, "b"] = np.nan
    return frame


def pasted(frame):
    return Pasted(frame.to_csv(index=False))


def grown(frame, **settings):
    return Study(read_table(pasted(frame))).grow("y", **{"max_depth": 3, "min_leaf": 30} | settings)


def scored(study, frame):
    out = io.StringIO()
    score_file(study.model(), pasted(frame), out)
    return pd.read_csv(io.StringIO(out.getvalue()))
