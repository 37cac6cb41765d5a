"""The trees that every export is tested on, each with rows and the tree's answers for them."""

import json
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from learners import Study, read_table
from learners.data.frames import from_frame
from learners.data.matching import MatchReport, matched_batches
from learners.data.options import Pasted
from learners.data.schema import Kind
from learners.export.checking import as_cells
from learners.export.edges import edge_rows
from learners.export.model import Model
from learners.export.spreadsheet import csv_bytes
from learners.tree.grow import grow
from learners.tree.routing import route
from tests.helpers.bands import banded_study
from tests.helpers.tables import SAMPLES, all_rows, plain_growth, random_problem

CASE_FOLDER = Path(__file__).parents[1] / "cases"
FAULTS = Path(__file__).parents[1] / "faults"
CASES = {case["kind"]: case for case in json.loads((CASE_FOLDER / "cases.json").read_text("utf-8"))}
SCORED_CASES = [kind for kind, case in CASES.items() if "predictions" in case["expect"]]

AWKWARD = [
    *(
        "it's",
        'say "hi"',
        "back\\slash",
        "ends\\",
        "a\\\nb",
        "two\nlines",
        "tab\there",
        "two  spaces",
        "100%",
    ),
    *(
        "'); DROP TABLE data; --",
        "*/ /*",
        "<b>&amp;</b>",
        "]]>",
        "\\N",
        "${x}",
        "{0}",
        "`tick`",
        "[x]",
        "a|b",
    ),
    *("=1+1", '"""', "'''", "é", "e", "数据", "🌳", "aa", "Aa", "AA", "?", ":name", "%s"),
]


def quoted_table(header, rows):
    lines = (",".join('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in [header, *rows])
    return Pasted("\n".join(lines) + "\n")


def study_of(source, target, reading=None, **settings):
    dataset = read_table(source, **(reading or {}))
    return Study(dataset).grow(
        target, **{"validation": 0, "min_leaf": 1, "thresholds": "midpoint"} | settings
    )


def labelled(name, cells, reading=None, target="answer", labels=None, **settings):
    """A tree that tells all the cells of one column apart."""
    rows = list(zip(cells, labels or [f"class {place}" for place in range(len(cells))], strict=True))
    return study_of(
        quoted_table([name, target], rows * 4), target, reading, task="classification", **settings
    )


def _random(seed, costs=None, growth=None, **shape):
    problem = random_problem(seed, rows=150, **shape)
    if costs is not None:
        problem = replace(problem, target=replace(problem.target, costs=np.array(costs, float)))
    tree = grow(problem, all_rows(problem), plain_growth(**(growth or {})))
    return Model(tree, problem.schema), problem.values


def _overridden():
    model, values = _random(7, growth={"max_depth": 3})
    leaves = np.flatnonzero(model.tree.is_leaf)[::2].tolist()
    overrides = {leaf: 1 - int(model.tree.prediction[leaf]) for leaf in leaves}
    return replace(model, tree=replace(model.tree, overrides=overrides)), values


def _of(study):
    return study.model(), study.dataset.values


def _moments():
    start = datetime(2024, 2, 28, 23, 59, 59, 999_998)
    steps = [0, 1, 2, 3, 1000, 10**6, 10**11, -(10**16)]
    return labelled("when", [(start + timedelta(microseconds=step)).isoformat(" ") for step in steps] + [""])


def _wild_numbers():
    generator = np.random.default_rng(0)
    numbers = generator.normal(size=40) * 10.0 ** generator.integers(-300, 300, 40)
    pairs = [repr(value) for low in numbers.tolist() for value in (low, float(np.nextafter(low, np.inf)))]
    return labelled("x", [*pairs, "inf", "-inf", ""], labels=["low", "high"] * 40 + ["a", "b", "c"])


def _narrow_numbers():
    largest = np.finfo(np.float32).max
    numbers = np.array(
        [-np.inf, -largest, 0, 1e-45, 0.3, 0.7, 1, 1.0000001, 1.2345679e8, largest, np.inf], "f4"
    )
    frame = pd.DataFrame({"x": numbers, "y": [f"class {place}" for place in range(len(numbers))]})
    return Study(from_frame(pd.concat([frame] * 4))).grow(
        "y", validation=0, min_leaf=1, thresholds="midpoint"
    )


def many_levels(levels, rows, **settings):
    """A tree with one common category among many rare ones, and a subtree below it."""
    generator = np.random.default_rng(0)
    codes = np.where(generator.random(rows) < 0.5, 0, generator.integers(0, levels, rows))
    frame = pd.DataFrame({"shop": [f"shop {code}" for code in codes]})
    for name in "abcdef":
        frame[name] = generator.choice(list("pqrs"), rows)
    frame["y"] = np.where(codes == 0, generator.integers(0, 2, rows), codes % 2)
    return Study(from_frame(frame)).grow("y", validation=0, min_leaf=1, thresholds="midpoint", **settings)


BUILDERS = {
    "bands": lambda: _of(banded_study(0)[0]),
    "regression bands": lambda: _of(banded_study(1, regression=True)[0]),
    "32-bit bands": lambda: _of(_narrow_numbers().split(0, "x", threshold=[0, 0.3, 0.7, 1], below="regrow")),
    "bands of moments": lambda: _of(
        _moments().split(
            0, "when", threshold=["2024-02-28 23:59:59.999999", "2024-03-01"], gaps="own", below="regrow"
        )
    ),
    "32 bits": lambda: _of(_narrow_numbers()),
    "long exclusion": lambda: _of(many_levels(40, 160, algorithm="id3")),
    "no gaps": lambda: _random(0),
    "gaps": lambda: _random(1, gaps=0.2, classes=3),
    "many-way": lambda: _random(2, gaps=0.15, classes=3, levels=9, growth={"algorithm": "id3"}),
    "many levels": lambda: _random(3, gaps=0.1, levels=90),
    "costs": lambda: _random(4, gaps=0.1, costs=[[0, 1], [6, 0]], growth={"min_leaf": 12}),
    "regression": lambda: _random(5, gaps=0.1, classes=0, weighted=True),
    "one-leaf regression": lambda: _random(6, classes=0, growth={"min_leaf": 100}),
    "overridden": _overridden,
    "raised": lambda: _of(
        study_of(SAMPLES / "credit-g.csv", "class", {"sample": 300}, algorithm="c45").prune(
            "c45", raising=True
        )
    ),
    "gap is the split": lambda: _of(labelled("x", ["1", "2", "3.5", ""], labels="aaab")),
    "gap is a branch": lambda: _of(labelled("x", ["p", "q", "r", ""], labels="aaab")),
    "awkward text": lambda: _of(
        labelled(
            "a \"b\" 'c' `d` [e] \\ {0} <&>",
            AWKWARD,
            {"separator": ","},
            "t<\"'>",
            AWKWARD[::-1],
            algorithm="id3",
        )
    ),
    "kept spaces": lambda: _of(
        labelled("x", ["a", "a ", " a", "A", ""], {"keep_spaces": True, "keep_case": True})
    ),
    "declared gaps": lambda: _of(labelled("x", ["-999", "-2000", "5", "7.5"], {"missing": ("-999",)})),
    "moments": lambda: _of(_moments()),
    "wild numbers": lambda: _of(_wild_numbers()),
    "named prediction": lambda: _of(labelled("prediction", ["1.5", "2.5", "3.5"], target="leaf")),
}
NAMES = [*BUILDERS, *SCORED_CASES]


@cache
def case_study(kind):
    return study_of(CASE_FOLDER / kind / "train.csv", CASES[kind]["target"], task=CASES[kind]["task"])


def encoded_file(model, source):
    batches = matched_batches(source, model.schema, model.options, model.tested, MatchReport())
    return np.hstack([batch.values for batch in batches])


@dataclass
class Trial:
    model: Model
    values: np.ndarray  # the study's
    columns: tuple  # those tested
    rows: list  # tuples of floats, labels, ISO dates and None
    encoded: np.ndarray
    reached: np.ndarray

    @property
    def answers(self):
        target, predicted = self.model.tree.target, self.model.tree.prediction[self.reached]
        return predicted.tolist() if target.regression else [target.classes[place] for place in predicted]

    @property
    def leaves(self):
        return (np.searchsorted(np.flatnonzero(self.model.tree.is_leaf), self.reached) + 1).tolist()

    @property
    def shares(self):
        return self.model.tree.outputs[self.reached]

    def cells(self, place):
        """One column, with dates as seconds."""
        if self.columns[place].kind is Kind.CATEGORICAL:
            return [row[place] for row in self.rows]
        return [None if np.isnan(value) else value for value in self.encoded[place].tolist()]


def trial_on(model, values, block):
    rows, encoded = as_cells(model.narrowed, block)
    return Trial(model, values, model.narrowed.schema, rows, encoded, route(model.narrowed.tree, encoded))


@cache
def trial(name):
    """The study's rows, the edge rows, and a case's rows to score."""
    model, values = BUILDERS[name]() if name in BUILDERS else _of(case_study(name))
    blocks = [values[model.tested], edge_rows(model.narrowed, 10**6)[0]]
    if name in CASES:
        blocks.append(encoded_file(model, CASE_FOLDER / name / "score.csv")[model.tested])
    return trial_on(model, values, np.hstack(blocks))


def trial_as_written(study, cells):
    """Cells of the one tested column as users wrote them, with the answers that the reader gives."""
    model = study.model()
    (column,) = model.narrowed.schema
    source = quoted_table([column.name, "other"], [(cell, 1) for cell in cells])
    encoded = encoded_file(model, source)[model.tested]
    rows = [(cell,) for cell in cells]
    return Trial(model, study.dataset.values, (column,), rows, encoded, route(model.narrowed.tree, encoded))


@cache
def respelled():
    study = labelled("x", ["Red", "red ", "dark blue", "mW", "MW", "?"], {"missing": ("?",)}, labels="aabcde")
    cells = [
        "Red",
        "RED",
        " red",
        "rEd",
        "Dark Blue",
        "DARK BLUE ",
        "mW",
        "MW",
        "mw",
        "?",
        " ? ",
        "",
        " ",
        "new",
    ]
    return trial_as_written(study, cells)


def widened():
    """A C4.5 tree with a class for each of four 32-bit values, and those values widened to doubles."""
    numbers = np.array([0.1, 0.3, 0.7, 0.9], np.float32)
    frame = pd.DataFrame({"x": numbers, "y": [f"class {place}" for place in range(len(numbers))]})
    dataset = from_frame(pd.concat([frame] * 4))
    model = Study(dataset).grow("y", validation=0, min_leaf=1, algorithm="c45").model()
    exact = numbers.astype(float)
    return Trial(model, None, model.narrowed.schema, [(x,) for x in exact.tolist()], exact[None], None)


def chain(depth):
    """A tree of this many levels."""
    rows = [(slot, "ab"[slot % 2]) for slot in range(depth + 1)]
    return study_of(
        Pasted(csv_bytes(["slot", "shift"], rows).decode()), "shift", {"kinds": {"slot": "numeric"}}
    )
