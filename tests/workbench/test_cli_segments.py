"""secateur segments, and the workbook."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from sklearn.metrics import roc_auc_score

from learners import Study
from tests.helpers.tables import SAMPLES, sample
from workbench.cli import main

FORMULA = '=HYPERLINK("x","y")'


@pytest.fixture
def saved(tmp_path):
    study = sample("credit-g").grow("class").prune_to(6)
    study.annotate(int(study.ranked_segments().nodes[0]), FORMULA).save(tmp_path / "loans.secateur")
    return tmp_path / "loans.secateur"


def segments(capsys, *words):
    assert main(["segments", *map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_new_table_gives_what_pandas_finds_in_its_scored_file(saved, capsys, tmp_path):
    loans = pd.read_csv(SAMPLES / "credit-g.csv")
    new = loans.assign(credit_amount=loans["credit_amount"] + 1)[loans["duration"] > 12]
    new.to_csv(tmp_path / "june.csv", index=False)
    assert main(["predict", str(saved), str(tmp_path / "june.csv"), "-o", str(tmp_path / "scored.csv")]) == 0
    capsys.readouterr()
    scored, found = pd.read_csv(tmp_path / "scored.csv"), segments(capsys, saved, tmp_path / "june.csv")
    bad, table = scored["class"] == "bad", pd.DataFrame(found["segments"]).set_index("leaf").sort_index()
    expected = bad.groupby(scored["leaf"]).agg(["size", "sum", "mean"])
    np.testing.assert_allclose(table[["rows", "events", "rate"]], expected)
    assert found["event"] == "bad"
    assert found["auc"] == pytest.approx(roc_auc_score(bad, scored["probability(bad)"]))
    then, now = table["share_then"], expected["size"] / len(scored)
    assert found["psi"] == pytest.approx(((now - then) * np.log(now / then)).sum())


def test_the_headline_auc_is_the_segments(saved, capsys):
    found, study = segments(capsys, saved), Study.open(saved)
    assert (found["source"], found["segments"][0]["name"]) == ("validation", FORMULA)
    assert found["auc"] == pytest.approx(study.figures().auc)
    assert sum(one["rows"] for one in segments(capsys, saved, "--rows", "training")["segments"]) == 600
    assert main(["segments", str(saved), "--rows", "test"]) == 2
    assert "sealed" in capsys.readouterr().err


def test_the_line_is_printed_and_saved_as_the_decision(saved, capsys, tmp_path):
    line = segments(capsys, saved, "--line-rate", "40%", "--save", tmp_path / "line.secateur")["line"]
    table = Study.open(tmp_path / "line.secateur").segments()
    assert ((table["prediction"] == "bad") == (table["training_rate"] >= 0.4)).all()
    assert line["above"]["rows"] == table["rows"][table["prediction"] == "bad"].sum() > 0
    assert main(["segments", str(saved), "--line-share", "0.2", "--total", "credit_amount"]) == 0
    printed = capsys.readouterr().out
    assert ("The line. Above:" in printed, "Total credit_amount" in printed) == (True, True)


def test_the_workbook_has_real_numbers_and_no_formula(saved, tmp_path):
    assert main(["export", str(saved), "-o", str(tmp_path / "tree.xlsx")]) == 0
    book, expected = load_workbook(tmp_path / "tree.xlsx"), Study.open(saved).segments()
    assert book.sheetnames == ["Summary", "Segments", "Segments, training", "Gains", "Tree"]
    assert not any(cell.data_type == "f" for sheet in book for row in sheet.rows for cell in row)
    columns = {cells[0].value: cells[1:] for cells in book["Segments"].columns}
    assert columns["Name"][0].value == FORMULA
    assert [cell.value for cell in columns["Lift"]] == pytest.approx(expected["lift"].tolist())
    assert {cell.number_format for cell in columns["class is bad"]} == {"0.0%"}
    gains = [cell.value for cell in book["Gains"]["B"][1:]]
    assert gains == pytest.approx([0, *expected["cumulative_events"]])
    assert (
        "xl/media/image1.png" in zipfile.ZipFile(io.BytesIO((tmp_path / "tree.xlsx").read_bytes())).namelist()
    )
