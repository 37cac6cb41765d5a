"""Seeded random trees of hand-made ranges and groups, each with a plain record of what was asked for."""

from contextlib import suppress

import numpy as np
import pandas as pd

from learners import Refusal, Study
from learners.data.frames import from_frame

COLOURS = list("pqrstu")


def random_frame(seed, rows=400, regression=False):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": generator.normal(size=rows).round(1),
            "grade": generator.integers(12, size=rows) / 4,
            "colour": generator.choice(COLOURS, rows),
        }
    )
    signal = np.sin(3 * frame["size"]) + frame["grade"] % 1 + generator.normal(size=rows) / 2
    frame = frame.mask(generator.random(frame.shape) < 0.12)
    return frame.assign(y=signal if regression else np.where(signal > 0.4, "yes", "no"))


def banded_study(seed, regression=False, missing="learned", splits=7):
    """The study, and the arguments of each split by the branches that lead to it from the root."""
    generator, frame = np.random.default_rng(seed), random_frame(seed, regression=regression)
    study = Study(from_frame(frame)).grow("y", validation=0, max_depth=0, min_leaf=1, missing=missing)
    asked = {}
    while len(asked) < splits:
        tree = study.tree
        node = int(generator.choice(np.flatnonzero(tree.is_leaf & (tree.tally.rows > 20))))
        column, parts = str(generator.choice(["size", "grade", "colour"])), int(generator.integers(2, 5))
        if column == "colour":
            test = {
                "groups": [part.tolist() for part in np.array_split(generator.permutation(COLOURS), parts)]
            }
        else:
            test = {"threshold": generator.choice(frame[column].dropna(), parts - 1).tolist()}
        gaps = [None, "own", "own", int(generator.integers(parts))][generator.integers(4)]
        test |= {"column": column, "gaps": None if missing == "fractional" else gaps}
        with suppress(Refusal):  # a branch would be empty
            study.split(node, **test, below="leaves")
            asked[branches_to(tree, node)] = test
    return study, asked


def branches_to(tree, node):
    return tuple(tree.branch[tree.path(node)[1:]].tolist())


def shares_by_node(asked, frame, shares=None, path=()):
    """How much of each row reaches each node in preorder, from the arguments of the splits alone.

    A missing value with no branch takes the heaviest or, if `shares` starts as floats, a part of each.
    """
    shares = np.ones(len(frame), bool) if shares is None else shares
    yield path, shares
    if path not in asked:
        return
    test, cells = asked[path], frame[asked[path]["column"]]
    if "groups" in test:
        taken = [cells.isin(group).to_numpy() for group in test["groups"]]
    else:
        edges = [-np.inf, *sorted(test["threshold"]), np.inf]
        taken = [cells.between(*edges[at : at + 2], "right").to_numpy() for at in range(len(edges) - 1)]
    gaps, weights = cells.isna().to_numpy(), np.array([shares[mask].sum() for mask in taken])
    if shares.dtype == float:
        taken = [mask + gaps * part for mask, part in zip(taken, weights / weights.sum(), strict=True)]
    elif test["gaps"] == "own":
        taken.append(gaps)
    else:
        branch = weights.argmax() if test["gaps"] is None else test["gaps"]
        taken[branch] = taken[branch] | gaps
    for branch, mask in enumerate(taken):
        yield from shares_by_node(asked, frame, shares * mask, (*path, branch))


def loans(rows=4000):
    """Made to look like the HMEQ table: a missing debt ratio is the strongest sign of a bad loan."""
    generator = np.random.default_rng(0)
    debt = np.where(generator.random(rows) < 0.2, np.nan, generator.normal(34, 7, rows))
    arrears, age = generator.poisson(0.5, rows), generator.gamma(4, 45, rows)
    grade = generator.integers(4, size=rows)
    odds = np.where(np.isnan(debt), 3, np.maximum(debt - 30, 0) / 7) + 0.9 * arrears - age / 150 - 2
    return pd.DataFrame(
        {
            "DEBTINC": debt,
            "DELINQ": np.where(generator.random(rows) < 0.1, np.nan, arrears),
            "CLAGE": age,
            "JOB": generator.choice(np.array(["Office", "Sales", "Self", "Other", None]), rows),
            "GRADE": pd.Categorical.from_codes(grade, ["low", "fair", "good", "high"], ordered=True),
            "NOISE": generator.random(rows),
            "BAD": (generator.logistic(size=rows) < odds - grade / 4).astype(int),
        }
    )
