import argparse
import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from sklearn import metrics as reference

from learners import Refusal, Study, read_table
from learners.data.options import Pasted
from learners.export.formats import export
from learners.scoring import files
from learners.scoring.files import score_file
from learners.support.errors import Cancelled
from learners.tree.routing import outputs_for, predict, route
from tests.helpers import models
from tests.helpers.tables import SAMPLES
from workbench.cli import predict as command


def scored(model, source):
    stream = io.StringIO(newline="")
    report = score_file(model, Pasted(source) if isinstance(source, str) else source, stream)
    return list(csv.DictReader(io.StringIO(stream.getvalue(), newline=""))), report


def column(rows, name, kind=str):
    return [kind(row[name]) for row in rows]


@pytest.fixture(scope="module")
def model():
    return models.labelled("x", ["1.5", "2.5"], labels=["low", "high"]).model()


@pytest.fixture(scope="module")
def long_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "long.csv"
    path.write_text("x,padding\n" + f"1.5,{'p' * 200}\n2.5,q\n" * 60_000)
    return path


@pytest.mark.parametrize("kind", models.SCORED_CASES)
def test_cases(kind):
    rows, _ = scored(models.case_study(kind).model(), models.CASE_FOLDER / kind / "score.csv")
    assert column(rows, "prediction") == models.CASES[kind]["expect"]["predictions"]


def test_unseen_categories_are_reported():
    _, report = scored(
        models.case_study("unseen-category").model(), models.CASE_FOLDER / "unseen-category/score.csv"
    )
    assert any("route" in note and "drone" in note for note in report.notes)
    assert report.metrics is None


def test_a_lacking_column_is_named_and_nothing_is_written(tmp_path):
    kind = "missing-column-at-scoring"
    with pytest.raises(Refusal, match="width"):
        score_file(
            models.case_study(kind).model(), models.CASE_FOLDER / kind / "score.csv", tmp_path / "out.csv"
        )
    assert not list(tmp_path.iterdir())


def test_the_layout(model):
    stream = io.StringIO()
    score_file(model, Pasted('id, X ,note\n007,2.50,"a, ""b"""\n008,-1,=1+1\n'), stream)
    assert stream.getvalue() == (
        "id,X,note,prediction,leaf,probability(high),probability(low)\n"
        '007,2.50,"a, ""b""",high,2,1,0\n'
        "008,-1,'=1+1,low,1,0,1\n"
    )


def test_clashing_names_and_labels_like_formulas():
    model = models.labelled("x", ["1.5", "2.5"], labels=["=a,b", "-1"]).model()
    rows, report = scored(model, "x,Prediction,prediction_2\n1,p,q\n3,r,s\n")
    assert column(rows, "Prediction") == ["p", "r"]
    assert column(rows, "prediction_3") == ["'=a,b", "-1"]
    assert any("prediction_3" in note for note in report.notes)


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_class_columns_and_metrics(missing, monkeypatch):
    monkeypatch.setattr(files, "_MOST_ADDED_CELLS", 500)
    study = models.study_of(SAMPLES / "penguins.csv", "species", missing=missing, max_depth=2)
    tree, values = study.model().tree, study.dataset.values
    rows, report = scored(study.model(), SAMPLES / "penguins.csv")
    actual, predicted = column(rows, "species"), column(rows, "prediction")
    assert predicted == [tree.target.classes[place] for place in predict(tree, values)]
    shares = [column(rows, f"probability({label})", float) for label in tree.target.classes]
    assert shares == outputs_for(tree, values, route(tree, values)).T.tolist()
    assert set(column(rows, "leaf")) == {"1", "2", "3", "4"} | ({""} if missing == "fractional" else set())
    assert report.metrics.confusion[:-1].tolist() == reference.confusion_matrix(actual, predicted).tolist()
    precision, recall, _, _ = reference.precision_recall_fscore_support(actual, predicted, average=None)
    assert report.metrics.lines()[:3] == [
        f"Error: {1 - reference.accuracy_score(actual, predicted):.1%} of 344 rows",
        "Error of always predicting Adelie: 55.8%",
        f"Adelie: 152 rows, recall {recall[0]:.1%}, precision {precision[0]:.1%}",
    ]


def test_regression_metrics():
    path = SAMPLES / "diabetes-progression.csv"
    target = path.read_text().partition("\n")[0].split(",")[-1]
    study = models.study_of(path, target, max_depth=3)
    rows, report = scored(study.model(), path)
    actual, predicted = column(rows, target, float), column(rows, "prediction", float)
    np.testing.assert_array_equal(predicted, predict(study.model().tree, study.dataset.values))
    assert report.metrics.error == pytest.approx(reference.mean_squared_error(actual, predicted))
    assert report.metrics.lines()[-2:] == [
        f"MAE: {reference.mean_absolute_error(actual, predicted):.2f}",
        f"R²: {reference.r2_score(actual, predicted):.3f}",
    ]


def test_numeric_classes_costs_new_classes_and_unanswered_rows():
    model = models.labelled("x", ["1.5", "2.5"], labels=["-1", "+1"], costs={"+1": {"-1": 5}}).model()
    _, report = scored(model, "x,answer\n1,-1\n1,1.0\n3,7\n3,\n")
    assert (report.rows, report.metrics.rows, report.metrics.error) == (4, 3, 2 / 3)
    assert {"Cost per row: 2.500", "Classes not seen in training: 1 row, counted as errors"} < set(
        report.metrics.lines()
    )
    assert any("leave out 1 row" in note for note in report.notes)


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(model, tmp_path, link):
    source = destination = tmp_path / "in.csv"
    source.write_text("x\n1\n")
    if link:
        with suppress(OSError):
            getattr(destination := tmp_path / "out.csv", link)(source)
        if not destination.exists():
            pytest.skip("this account or file system cannot make such links")
    with pytest.raises(Refusal, match="the file being read"):
        score_file(model, source, destination)
    assert source.read_text() == "x\n1\n"


def test_rows_are_written_as_they_are_read(model, long_file):
    stream, sizes = io.StringIO(), []
    report = score_file(model, long_file, stream, progress=lambda _: sizes.append(stream.tell()))
    assert 0 < sizes[0] < sizes[-1] / 2
    assert report.rows == 120_000 == stream.getvalue().count("\n") - 1 == 2 * stream.getvalue().count(",low,")


def test_cancelling_or_failing_midway_keeps_the_old_output(model, long_file, tmp_path):
    def cancel(share):
        raise Cancelled

    destination, broken = tmp_path / "out.csv", long_file.with_name("broken.csv")
    destination.write_text("old")
    broken.write_text(long_file.read_text() + "1,2,3,4\n" * 9)
    with pytest.raises(Cancelled):
        score_file(model, long_file, destination, progress=cancel)
    with pytest.raises(Refusal, match=r"120,?002"):
        score_file(model, broken, destination)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_command(model, tmp_path, capsys):
    def run(*words):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        assert command.run(parser.parse_args([str(word) for word in (tree, data, *words)])) == 0
        return capsys.readouterr()

    tree, data, output = tmp_path / "tree.json", tmp_path / "data.csv", tmp_path / "out.csv"
    tree.write_bytes(export(model, "json").content)
    data.write_text("x;answer\n2,75;high\n1,25;high\n")
    piped = run("--column-format", "x=comma")
    assert column(list(csv.DictReader(io.StringIO(piped.out))), "prediction") == ["high", "low"]
    assert "Error: 50.0% of 2 rows" in piped.err
    assert "Error: 50.0% of 2 rows" in run("--column-format", "x=comma", "-o", output).out
    assert output.read_text() == piped.out
    with pytest.raises(Refusal, match="the file being read"):
        run("-o", tree)


@pytest.mark.parametrize(("name", "words"), [("a.secateur", "a study's name"), ("a.xlsx", "written as CSV")])
def test_an_output_is_not_given_another_format_s_name(model, tmp_path, name, words):
    with pytest.raises(Refusal, match=words):
        score_file(model, Pasted("x\n1\n"), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("trained", "given", "refused"),
    [
        (("12%", "60%"), ("0.12", "0.6"), True),
        (("0.12", "0.6"), ("12%", "60%"), True),
        (("12%", "60%"), ("12", "60"), False),
        (("0.12", "0.6"), ("0.12%", "0.6%"), False),
    ],
)
def test_percentages_on_another_scale_are_refused(trained, given, refused):
    study = Study(read_table(Pasted("x,y\n" + "{},a\n{},b\n".format(*trained) * 4))).grow("y")
    source = "x\n{}\n{}\n".format(*given)
    if refused:
        with pytest.raises(Refusal, match="in training, but is like"):
            scored(study.model(), source)
    else:
        assert column(scored(study.model(), source)[0], "prediction") == ["a", "b"]
