"""The printed rules are read back as a person would read them, without the code that wrote them."""

import csv
import io
import re

import numpy as np
import pytest

from learners.export.formats import export
from learners.export.phrases import Phrases
from tests.helpers import models
from tests.helpers.tables import SAMPLES

WORD = r"“(?:[^”]|””)*”|(?:(?! n?or | and )[^,])+"
TRICKY = ["missing", "a new category", "x or y", "p, q", "none of r", "s (or missing)", "not", "”", "t"]


def words_in(text):
    found = re.findall(rf"({WORD})(?:, | n?or | and |$)", text)
    return [(word[1:-1].replace("””", "”"), True) if word[0] == "“" else (word, False) for word in found]


def meets(clause, row, levels, may_be_missing):
    name = next(name for name in row if re.match(rf"(\S+ < )?{re.escape(name)} (is|≤|>) ", clause))
    value, (before, _, test) = row[name], clause.partition(f"{name} ")
    if test == "is missing":
        return value is None
    if value is None:
        return test.endswith(" (or missing)") or name in may_be_missing
    test = test.removesuffix(" (or missing)").removesuffix(" (and not missing)")
    if test == "is not missing":
        return True
    if test[0] in "≤>":
        above_low = not before or float(before.split()[0]) < value
        return above_low and (value <= float(test[2:])) == (test[0] == "≤")
    negative, listed = re.fullmatch(r"is (not |neither |none of )?(.*)", test).groups()
    words = words_in(listed)
    if ("a new category", False) in words:
        return value not in levels[name] or value in [word for word, _ in words[:-1]]
    return (value in [word for word, _ in words]) != bool(negative)


def premises(model, form):
    text = export(model, form).content.decode("utf-8-sig")
    if form == "leaves":
        # An apostrophe keeps a leading minus from being a formula.
        return [row["rule"].removeprefix("'") for row in csv.DictReader(io.StringIO(text))]
    return [re.sub(r"\n +", " ", found) for found in re.findall(r"(?s)    IF (.*?)\n  THEN", text)]


def leaves_met(rules, row, levels):
    met = []
    for number, rule in enumerate(rules, start=1):
        clauses, names = re.fullmatch(r"(.*?)(?: \(([^()]*) may also be missing\))?", rule).groups("")
        may_be_missing = [name for name, _ in words_in(names)]
        if all(meets(clause, row, levels, may_be_missing) for clause in clauses.split(" AND ")):
            met.append(number)
    return met


def trial_of(name):
    if name == "credit":
        study = models.study_of(SAMPLES / "credit-g.csv", "class", max_depth=4)
    elif name in ("cart", "id3"):
        study = models.labelled("x", [*TRICKY, ""], labels="aabbbcdddc", algorithm=name)
    else:
        return models.trial(name)
    model = study.model()
    values = study.dataset.values[model.tested, :100]
    values = np.where(np.random.default_rng(0).random(values.shape) < 0.3, np.nan, values)
    return models.trial_on(model, None, np.hstack([values, models.edge_rows(model.narrowed, 10**6)[0]]))


@pytest.mark.parametrize("form", ["rules", "leaves"])
@pytest.mark.parametrize(
    "name",
    ["no gaps", "gaps", "many-way", "bands", "gap is the split", "gap is a branch", "credit", "cart", "id3"],
)
def test_every_row_meets_the_rule_of_its_own_leaf_and_no_other(name, form):
    trial = trial_of(name)
    rules = premises(trial.model, form)
    levels = {column.name: column.levels for column in trial.columns}
    for cells, leaf in list(zip(trial.rows, trial.leaves, strict=True))[:: len(trial.rows) // 100 + 1]:
        assert leaves_met(rules, dict(zip(levels, cells, strict=True)), levels) == [leaf]


def test_columns_that_had_no_missing_values_share_one_proviso():
    rows = [(1, "p", "a")] * 4 + [(1, "q", "b")] * 2 + [(2, "p", "c"), (2, "q", "c")] * 2
    model = models.study_of(models.quoted_table(["x", "kind", "y"], rows), "y").model()
    assert premises(model, "leaves") == [
        "x ≤ 1.5 AND kind is p or a new category (x and kind may also be missing)",
        "x ≤ 1.5 AND kind is q (x may also be missing)",
        "x > 1.5",
    ]


def test_a_negative_condition_says_when_missing_values_fail_it():
    model = models.labelled("x", ["p", "r", "s", "q", ""], labels="aaabb").model()
    assert premises(model, "rules") == ["x is not q (and not missing)", "x is q (or missing)"]


def test_the_leaf_table_says_that_fractional_rows_are_shared():
    model = models.labelled("x", ["1", "2", ""], missing="fractional").model()
    assert premises(model, "leaves")[0] == "x ≤ 1.5 (met in part if any of these is missing)"


def regression_on(values):
    table = models.quoted_table(["x", "y"], list(enumerate(values)) * 2)
    return models.study_of(table, "y", task="regression").model()


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ([51.5, 51.504, 12.3456], ["51.500", "51.504", "12.35"]),
        ([-2000000.25, -2000000.125], ["-2,000,000.2", "-2,000,000.1"]),
        ([9.9996, 10.001], ["9.9996", "10.001"]),
        ([1.00001e-9, 1.00002e-9], ["1.00001e-09", "1.00002e-09"]),
        ([0.3, 7, 0.1 + 0.2], ["0.3000", "7.000", "0.3000"]),
    ],
)
def test_leaves_that_differ_print_differently(values, printed):
    model = regression_on(values)
    assert re.findall(r"THEN y = (.*)", export(model, "rules").content.decode()) == printed
    assert re.findall(r'label="(.*?)\\n.*leaf', export(model, "dot").content.decode()) == printed


def test_cut_nodes_are_told_apart_like_leaves():
    model = regression_on([51.4999, 51.5001, 51.5039, 51.5041])
    halves = model.tree.children(0)
    assert [Phrases(model, halves).prediction(node) for node in halves] == ["51.500", "51.504"]
