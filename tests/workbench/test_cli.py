import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers.tables import SAMPLES
from workbench.cli import main

CREDIT, TEXTBOOK = str(SAMPLES / "credit-g.csv"), str(SAMPLES / "textbook-24.csv")
MAIN = str(Path(__file__).parents[2] / "main.py")
linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="other systems always have a display and its libraries"
)


def fit(capsys, *words):
    assert main(["fit", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def run(*words, **environment):
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.run(
        [sys.executable, *words], env=kept | environment, capture_output=True, text=True, timeout=120
    )


def test_fit_gives_the_textbook_figures(capsys):
    base = TEXTBOOK, "--target", "label", "--algorithm", "id3", "--omega", "1"
    whole = fit(capsys, *base, "--prune", "none")
    pruned = fit(capsys, *base, "--prune", "pessimistic")
    assert (whole["leaves"], whole["nodes"], whole["validation_error"]) == (7, 11, None)
    assert [whole["costs"]["pessimistic"], pruned["costs"]["pessimistic"]] == pytest.approx([11 / 24, 9 / 24])
    assert fit(capsys, *base, "--leaves", "4")["training_error"] == 6 / 24


def test_fit_holds_out_rows_by_default_and_prints_rules_and_the_curve(capsys):
    assert fit(capsys, CREDIT, "--target", "class")["rows"] == {
        "training": 600,
        "validation": 200,
        "test": 200,
    }
    assert (
        main(["fit", CREDIT, "--target", "class", "--leaves", "3", "--curve", "--cost", "bad", "good", "5"])
        == 0
    )
    printed = capsys.readouterr().out
    assert printed.count("THEN") == 3
    assert "cross validated" in printed
    assert "Cost, validation" in printed


def test_fit_with_wekas_defaults_gives_j48s_tree(capsys):
    words = "--algorithm", "c45", "--prune", "c45", "--raising", "--gaps", "fractional", "--validation", "0"
    assert fit(capsys, CREDIT, "--target", "class", *words)["leaves"] == 98 - 17


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere.csv", "--target", "class"], "nowhere.csv"),
        ([CREDIT, "--target", "klass"], "klass"),
        ([CREDIT, "--target", "class", "--confidence", "0"], "CF"),
        ([CREDIT, "--target", "class", "--class-weight", "bad=-1"], "class weight"),
        ([CREDIT, "--target", "class", "--cost", "bad", "good", "five"], "--cost"),
        ([CREDIT, "--target", "class", "--leaves", "0"], "number of leaves"),
        ([CREDIT, "--target", "age", "--prune", "c45"], "target is a number"),
        ([CREDIT, "--target", "age", "--algorithm", "id3"], "Use CART"),
    ],
)
def test_a_refusal_is_a_message_and_status_2(capsys, words, cause):
    assert main(["fit", *words]) == 2
    printed = capsys.readouterr()
    assert (printed.out, cause in printed.err) == ("", True)


def test_help_and_fit_do_not_load_what_they_do_not_need():
    assert " numpy" not in run("-X", "importtime", MAIN, "fit", "--help").stderr
    imports = run("-X", "importtime", MAIN, "fit", TEXTBOOK, "--target", "label").stderr
    assert " numba" in imports
    assert not [name for name in ("PySide6", "sklearn", "pandas") if f" {name}" in imports]


@linux_only
@pytest.mark.parametrize(
    ("environment", "advice"),
    [({}, "no display"), ({"QT_QPA_PLATFORM": "a-plugin-that-will-not-load"}, "apt install")],
)
def test_a_window_that_cannot_open_says_what_to_do(environment, advice):
    result = run(MAIN, **environment)
    assert (result.returncode, advice in result.stderr, "secateur fit" in result.stderr) == (2, True, True)


@linux_only
def test_a_missing_qt_library_says_what_to_install(tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open shared object file')")
    result = run(MAIN, PYTHONPATH=str(tmp_path), QT_QPA_PLATFORM="offscreen")
    assert (result.returncode, "libEGL.so.1" in result.stderr, "apt install libegl1" in result.stderr) == (
        2,
        True,
        True,
    )


def test_fit_and_evaluate_give_the_recommended_tree_by_default(capsys):
    words = CREDIT, "--target", "class"
    plain, named = fit(capsys, *words), fit(capsys, *words, "--prune", "auto")
    assert plain == named
    assert 1 < plain["leaves"] < 10
    assert "recommended size" in plain["notes"][-1]
    full = fit(capsys, *words, "--prune", "none", "--min-leaf", "1%")
    assert (full["leaves"] > 30, full["min_leaf"]) == (True, 6)
    assert "no better than no tree" in full["notes"][-1]
    assert main(["evaluate", *words, "--folds", "3"]) == 0
    assert capsys.readouterr().out.startswith("CART, Recommended")


def test_a_numeric_target_is_reported_as_rmse_and_r_squared(capsys):
    words = CREDIT, "--target", "credit_amount"
    found = fit(capsys, *words)
    assert found["validation_rmse"] ** 2 == pytest.approx(found["validation_error"])
    assert 0.2 < found["validation_r2"] < found["training_r2"] < 1
    for command in ("fit", "evaluate"):
        assert main([command, *words]) == 0
        printed = capsys.readouterr().out
        assert ("RMSE" in printed, "R²" in printed, " MSE" in printed) == (True, True, False)


def test_long_lists_are_cut_short_only_on_a_terminal(capsys, monkeypatch):
    words = ["fit", CREDIT, "--target", "class", "--prune", "none"]
    assert main(words) == 0
    rules = capsys.readouterr().out.count("THEN")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert printed.count("THEN") == 30 < rules
    assert f"… and {rules - 30} more rules." in printed
    assert "--export rules.txt" in printed
