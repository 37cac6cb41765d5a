"""Trees that are hard to draw, each grown with its settings spelled out."""

import numpy as np
import pandas as pd

from learners import Study
from learners.data.frames import from_frame

ROWS = 3000


def grown(frame, leaves=None, **settings):
    study = Study(from_frame(frame)).grow("y", **{"algorithm": "cart", "min_leaf": 5} | settings)
    if leaves:
        study.prune_to(leaves)
    return study


def _numbers(seed, names):
    generator = np.random.default_rng(seed)
    return generator, pd.DataFrame({name: generator.random(ROWS).round(3) for name in names})


def chain(leaves):
    """Every split peels off one leaf, so the tree is as deep as it can be."""
    _, frame = _numbers(0, [f"months_since_inquiry_{number}" for number in range(leaves - 1)])
    frame["y"] = np.where((frame > 0.88).any(axis=1), "defaulted", "repaid")
    return grown(frame, leaves)


def balanced(leaves):
    """A number, in a tree that is as broad as it can be."""
    generator, frame = _numbers(1, ["living_area", "basement_area", "garage_area", "lot_frontage"])
    frame["y"] = (frame > 0.5) @ np.array([160_000, 80_000, 40_000, 20_000]) + generator.normal(
        2e5, 900, ROWS
    )
    return grown(frame, leaves)


def long_lists(leaves):
    generator, frame = _numbers(2, ["income"])
    frame["neighbourhood"] = [f"Upper Northridge Heights {code}" for code in generator.zipf(1.3, ROWS) % 60]
    frame["payment_method"] = generator.choice(
        ["Bank transfer (automatic)", "Mailed check", "Card, debit"], ROWS
    )
    risk = frame.neighbourhood.str[-1].astype(int) % 2 * 0.4 + (frame.payment_method == "Mailed check") * 0.2
    frame["y"] = (generator.random(ROWS) < risk + 0.3 * frame.income).astype(int)
    return grown(frame, leaves)


def many_classes(leaves):
    _, frame = _numbers(3, ["leaf.size", "canker.lesion"])
    codes = (frame["leaf.size"] ** 2 * 7).astype(int) * 2 + (frame["canker.lesion"] > 0.7)
    frame["y"] = [f"diaporthe-stem-canker-{code}" for code in codes]
    return grown(frame, leaves)


def rare_event(leaves):
    """With class weights, so that every card names its prediction too."""
    generator, frame = _numbers(4, ["int_rate", "revolving_utilisation", "annual_income"])
    frame.loc[::7, "int_rate"] = np.nan
    frame["y"] = np.where(generator.random(ROWS) < 0.12 * frame.revolving_utilisation**4, "bad", "good")
    return grown(frame, leaves, class_weights="balanced")


def chinese(leaves):
    generator, frame = _numbers(5, ["数量"])
    codes = generator.integers(6, size=ROWS)
    frame["地区"] = [f"中华人民共和国的第{code}个地区" for code in codes]
    frame["y"] = np.where(generator.random(ROWS) < codes / 8 + frame["数量"] / 3, "是", "否")
    return grown(frame, leaves)


HARD_TREES = (chain, balanced, long_lists, many_classes, rare_event, chinese)
