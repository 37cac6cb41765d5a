import csv
import io
import json
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from tests.tables import SAMPLES
from workbench.cli import main
from workbench.exporting import OFFERS

CASES = Path(__file__).parents[1] / "cases"
SCORED = [case for case in json.loads((CASES / "cases.json").read_text()) if "predictions" in case["expect"]]
STARTS = {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml", "html": b"<!doctype", "plot-csv": b"series"}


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
        assert (tmp_path / name).read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(STARTS.get(name, b""))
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
