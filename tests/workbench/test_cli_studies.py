import csv
import io
import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from tests.helpers.tables import SAMPLES
from workbench.cli import main
from workbench.exports.offers import OFFERS

CASES = Path(__file__).parents[1] / "cases"
SCORED = [case for case in json.loads((CASES / "cases.json").read_text()) if "predictions" in case["expect"]]
STARTS = {
    "rules": b"Rule 1",
    "leaves": b"leaf,rule",
    "json": b'{\n  "format"',
    "python": b'"""',
    "sql": b"--",
    "pmml": b"<?xml",
    "onnx": b"\x08",
    "dot": b"digraph",
    "png": b"\x89PNG",
    "pdf": b"%PDF",
    "svg": b"<?xml",
    "xlsx": b"PK",
    "html": b"<!doctype",
    "plot-csv": b"series",
}


def run(*words):
    return main([str(word) for word in words])


@pytest.mark.usefixtures("themed")
@pytest.mark.parametrize("case", SCORED, ids=lambda case: case["kind"])
def test_every_case_is_fitted_saved_scored_and_drawn(case, tmp_path, capsys):
    folder, study = CASES / case["kind"], tmp_path / "case.secateur"
    assert (
        run(
            "fit",
            folder / "train.csv",
            "--target",
            case["target"],
            "--validation",
            0,
            "--min-leaf",
            1,
            "--prune",
            "none",
            "--save",
            study,
        )
        == 0
    )
    notes = capsys.readouterr().err
    assert run("predict", study, folder / "score.csv") == 0
    printed = capsys.readouterr()
    assert [row["prediction"] for row in csv.DictReader(io.StringIO(printed.out))] == case["expect"][
        "predictions"
    ]
    assert all(word in notes + printed.err for word in case["expect"].get("warning_words", []))
    assert run("export", study, "-o", tmp_path / "tree.svg") == 0
    assert any(element.tag.endswith("text") for element in ET.parse(tmp_path / "tree.svg").iter())


@pytest.mark.usefixtures("themed")
@pytest.mark.parametrize(
    ("table", "target"),
    [
        (CASES / "quotes-and-markup" / "train.csv", "price band"),
        (SAMPLES / "diabetes-progression.csv", "progression"),
        (CASES / "single-class" / "train.csv", "passed"),
    ],
)
def test_every_format_exports(table, target, tmp_path):
    study = tmp_path / "any.secateur"
    assert run("fit", table, "--target", target, "--max-depth", 3, "--save", study) == 0
    for name in OFFERS:
        assert run("export", study, "--format", name, "-o", tmp_path / name) == 0
        assert (tmp_path / name).read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(STARTS[name])
    assert run("export", study, "--of", "folds", "-o", tmp_path / "folds.svg") == 0
    assert b"held out" in (tmp_path / "folds.svg").read_bytes()
    report = (tmp_path / "html").read_text(encoding="utf-8")
    assert report.count("data:image/svg+xml") == 3
    assert set(re.findall(r"<(\S[^\s>/]*)", re.sub(r"</\w+>", "", report))) <= {
        "!doctype",
        *[
            "html",
            "meta",
            "title",
            "style",
            "h1",
            "h2",
            "p",
            "table",
            "tr",
            "th",
            "td",
            "div",
            "img",
            "ol",
            "li",
        ],
    }


def test_evaluate_tests_every_row_once_and_names_a_rare_class(capsys):
    assert (
        run("evaluate", CASES / "rare-class" / "train.csv", "--target", "motor", "--against", "mdl", "--json")
        == 0
    )
    printed = capsys.readouterr()
    found = json.loads(printed.out)
    assert (len(found["folds"]), sum(fold["rows"] for fold in found["folds"]), len(found["classes"])) == (
        10,
        81,
        3,
    )
    assert found["error"] == pytest.approx(sum(fold["rows"] * fold["error"] for fold in found["folds"]) / 81)
    assert "seized" in printed.err
    assert "p = " in found["against"][0]["verdict"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--folds", 1], "number of folds"),
        (["--folds", 5000], "number of folds"),
        (["--model", "forest", "--method", "nested"], "nested"),
        (["--model", "stacking", "--method", "loo", "--trees", 5000], "would take about"),
        (["--model", "forest", "--trees", 0], "number of trees"),
    ],
)
def test_evaluate_refuses_by_name(words, cause, capsys):
    assert run("evaluate", SAMPLES / "credit-g.csv", "--target", "class", *words) == 2
    assert cause in capsys.readouterr().err


def test_no_output_replaces_the_table_or_another_output(tmp_path):
    table, study = tmp_path / "weather.csv", tmp_path / "weather.secateur"
    table.write_bytes(content := (SAMPLES / "weather.csv").read_bytes())
    fit = ["fit", SAMPLES / "weather.csv", "--target", "play"]
    assert run(*fit, "--save", study) == 0
    assert run("export", study, "-o", table) == 2
    assert run("predict", study, SAMPLES / "weather.csv", "-o", table) == 2
    assert run(*fit, "--save", table) == 2
    assert table.read_bytes() == content
    assert run(*fit, "--save", tmp_path / "a.json", "--export", tmp_path / "a.json") == 2
    table.unlink()
    assert [run("export", study, "-o", table) for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    "words",
    [
        "--model forest --algorithm c45",
        "--model forest --learning-rate 0.5",
        "--method nested --leaves 3",
        "--leaves 3 --prune mdl",
        "--seed 1 --trees 5",
        "--method holdout --validation-file other.csv",
    ],
)
def test_evaluate_refuses_an_option_that_would_do_nothing(words, capsys):
    assert run("evaluate", SAMPLES / "weather.csv", "--target", "play", *words.split()) == 2
    assert f"{words.split()[2]} does not apply" in capsys.readouterr().err


def test_merging_leaves_shrinks_the_tree_and_keeps_its_errors(capsys):
    found = []
    for extra in ([], ["--merge"]):
        assert run("fit", SAMPLES / "credit-g.csv", "--target", "class", "--json", *extra) == 0
        found.append(json.loads(capsys.readouterr().out))
    whole, merged = found
    assert merged["leaves"] < whole["leaves"]
    for key in ("training_error", "validation_error"):
        assert merged[key] == pytest.approx(whole[key])


def test_a_refit_prints_the_rules_that_it_exports(tmp_path, capsys):
    words = ["--target", "class", "--leaves", 40, "--merge", "--refit", "--export", tmp_path / "rules.txt"]
    assert run("fit", SAMPLES / "credit-g.csv", *words) == 0
    printed = capsys.readouterr()
    assert printed.out.endswith((tmp_path / "rules.txt").read_text(encoding="utf-8"))
    assert "refitted on all rows" in printed.err


@pytest.mark.parametrize("idle", ["--alpha .1", "--prune mdl --omega 3", "--correction none"])
def test_an_option_that_would_change_nothing_is_refused(idle, capsys):
    assert run("evaluate", SAMPLES / "weather.csv", "--target", "play", *idle.split()) == 2
    assert idle.split()[-2] in capsys.readouterr().err
