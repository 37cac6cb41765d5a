import csv
import io
import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from learners import Refusal
from learners.export.formats import FORMATS, export
from learners.export.leaves import leaf_table
from learners.export.phrases import one_line
from learners.export.spreadsheet import csv_bytes
from tests.helpers import models
from tests.helpers.tables import SAMPLES


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def test_the_registry_imports_nothing_heavy():
    code = "import sys, learners.export.formats, workbench.cli.predict; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, cwd=SAMPLES.parents[1]
    )
    assert not {"numpy", "pyarrow", "onnx"} & set(loaded.stdout.split())


@pytest.mark.parametrize("name", FORMATS)
def test_fractional_rows_are_exported_or_refused_by_the_name_of_the_setting(name):
    model = models.study_of(SAMPLES / "penguins.csv", "species", missing="fractional").model()
    if name in ("python", "sql", "pmml", "onnx"):
        with pytest.raises(Refusal, match="Grow it with missing='learned'"):
            export(model, name)
    else:
        assert b"Gentoo" in export(model, name).content


def test_unknown_names_are_refused():
    with pytest.raises(Refusal, match="must be one of rules, leaves"):
        export(models.trial("gaps").model, "xls")
    with pytest.raises(Refusal, match="must be one of sqlite"):
        export(models.trial("gaps").model, "sql", dialect="oracle")
    with pytest.raises(Refusal, match="must be one of dialect, table, returns, not 'tabel'"):
        export(models.trial("gaps").model, "sql", tabel="loans")
    with pytest.raises(Refusal, match="The table must be text"):
        export(models.trial("gaps").model, "sql", table=3)


def test_a_format_takes_its_own_options_and_ignores_those_of_others():
    model = models.trial("gaps").model
    assert b"FROM `loans` AS t" in export(model, "sql", dialect="mysql", table="loans").content
    assert export(model, "rules", dialect="mysql", table="loans") == export(model, "rules")


@pytest.mark.parametrize("name", FORMATS)
def test_size_is_linear_in_a_tree_deeper_than_the_recursion_limit(name):
    small, large = (len(export(models.chain(depth).model(), name).content) for depth in (300, 1200))
    assert 3 * small < large < 5 * small


def test_rules_merge_a_columns_conditions_and_keep_every_digit():
    model = models.labelled("duration", ["12", "33", "39", "39.0000002"]).model()
    rules = export(model, "rules").content.decode()
    assert "IF 22.5 < duration ≤ 36" in rules
    assert "IF duration > 39.0000001" in rules


def test_the_leaf_table_of_classes():
    rows = [(1, "yes")] * 3 + [(1, "no")] + [(2, "no")] * 6
    model = models.study_of(models.quoted_table(["x", "y"], rows), "y").model()
    assert read_csv(export(model, "leaves").content) == [
        ["leaf", "rule", "prediction", "rows", "support", "accuracy", "lift", "event", "event rate", "name"],
        ["1", "x ≤ 1.5", "yes", "4", "0.4", "0.75", "2.5", "yes", "0.75", ""],
        ["2", "x > 1.5 (x may also be missing)", "no", "6", "0.6", "1", "0", "yes", "0", ""],
    ]


def test_the_leaf_table_of_numbers():
    rows = [(1, -3), (1, -1), (2, 6), (2, 6)]
    model = models.study_of(models.quoted_table(["x", "y"], rows), "y", task="regression").model()
    assert read_csv(export(model, "leaves").content) == [
        ["leaf", "rule", "prediction", "rows", "support", "standard deviation", "lift", "name"],
        ["1", "x ≤ 1.5 (x may also be missing)", "-2", "2", "0.5", "1", "-1", ""],
        ["2", "x > 1.5", "6", "2", "0.5", "0", "3", ""],
    ]


@pytest.mark.parametrize("name", ["costs", "overridden"])
def test_accuracy_is_that_of_the_predicted_class_even_in_the_minority(name):
    assert min(row.accuracy for row in leaf_table(models.trial(name).model)) < 0.5


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-A1", "@SUM(1)", " =1", "\t1", "\r=1", "＝1", "-1+1", "-2;=3", "-1\n=2", "-nan"]
)
def test_text_is_never_a_formula(text):
    assert read_csv(csv_bytes([text, "b"], [(text, 1)])) == [["'" + text, "b"], ["'" + text, "1"]]


@pytest.mark.parametrize(
    "text", ["-5", "+1", "-1.5e-3", "-1.234,5", "-$5", "-3 %", "-inf", "-", "a=b", 'q"\n,', "é"]
)
def test_numbers_and_plain_text_stay_as_they_are(text):
    assert read_csv(csv_bytes(["a", "b"], [(text, -0.1), ("x", None)]))[1:] == [[text, "-0.1"], ["x", ""]]


def test_json_is_strict_and_holds_no_cells_of_unused_columns():
    rows = [
        (x, f"secret {place % 2}", y)
        for place, (x, y) in enumerate([(1, "a"), (2, "a"), ("", "b"), ("", "b")] * 3)
    ]
    content = export(
        models.study_of(models.quoted_table(["x", "note", "y"], rows), "y").model(), "json"
    ).content
    assert json.loads(content, parse_constant=pytest.fail)["nodes"][0]["threshold"] is None
    assert b"secret" not in content


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("name", models.NAMES)
def test_graphviz_draws_every_node_with_its_text(name):
    model = models.trial(name).model
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=export(model, "dot").content, capture_output=True, check=True
    )
    groups = ElementTree.fromstring(drawn.stdout).findall(".//{*}g[@class='node']")
    headings = {
        int(group.findtext("{*}title")): group.findtext("{*}text").replace("\xa0", " ") for group in groups
    }
    assert len(headings) == len(model.tree)
    for node, heading in headings.items():
        if not model.tree.is_leaf[node]:
            assert heading == model.schema[model.tree.feature[node]].name
        elif not model.tree.target.regression:
            assert heading == one_line(model.answer(node))
