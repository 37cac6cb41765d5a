"""What Windows does differently: cmd.exe's quotes, no console, and files that are open elsewhere."""

import codecs
import os
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QMessageBox

from learners.support.errors import Refusal
from learners.support.notes import Option
from learners.support.saving import write_file
from tests.helpers.tables import SAMPLES
from workbench.cli import launcher, main
from workbench.cli.quoting import with_kept_quotes, without_single_quotes
from workbench.cli.spelling import as_flag

WEATHER = str(SAMPLES / "weather.csv")
windows_only = pytest.mark.skipif(os.name != "nt", reason="only Windows behaves so")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--missing 'NA' --separator=';'", "--missing NA --separator=;"),
        ("--derive 'ratio=debt/income' --label x='Debt'", "--derive ratio=debt/income --label x=Debt"),
        ("--event ''good''", "--event 'good'"),
        ("--where region='north' --wh a='b'", "--where region='north' --wh a='b'"),
        ("Jo's.csv --event '90s --target kids'", "Jo's.csv --event '90s --target kids'"),
    ],
)
def test_single_quotes_are_removed_as_another_shell_would(typed, meant):
    assert without_single_quotes(typed.split()) == meant.split()


@pytest.mark.parametrize("typed", ["--derive 'ratio=debt / income'", "--where 'age", "--label x='Net pay'"])
def test_quoted_text_that_came_apart_is_refused(typed):
    with pytest.raises(Refusal, match="double quotes"):
        without_single_quotes(typed.split())


@pytest.mark.parametrize("word", ["NA", "'NA'", "x='NA'", "Jo's"])
def test_a_word_can_keep_its_own_quotes(word):
    assert without_single_quotes([with_kept_quotes(word)]) == [word]


@windows_only
@pytest.mark.parametrize("word", ["N A", 'a "b" c', "end\\", "'NA'"])
def test_a_recommended_flag_arrives_whole(word):
    line = f'"{sys.executable}" -c "import sys; print(sys.argv[2])" {as_flag(Option("missing", word))}'
    arrived = subprocess.check_output(line, text=True).removesuffix("\n")
    assert without_single_quotes([arrived]) == [word]


@windows_only
def test_a_file_that_is_open_elsewhere_is_kept_and_the_cause_named(tmp_path):
    (path := tmp_path / "scored.csv").write_bytes(b"old")
    with path.open("rb"), pytest.raises(Refusal, match="open in another program"):
        write_file(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(
    ("words", "cause"), [(["nowhere.csv"], "no such file"), (["--nonsense"], "--nonsense")]
)
def test_the_launcher_shows_a_refusal_in_a_box(qapp, monkeypatch, words, cause):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: (shown.append(box.text()), box.close()))
    monkeypatch.setattr(sys, "argv", ["secateur-window", *words])
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert launcher.main() == 2
    sys.stdout.close()
    sys.stderr.close()
    assert [cause in text for text in shown] == [True]


def test_csv_is_marked_for_excel_when_asked(tmp_path):
    study, output = str(tmp_path / "s.secateur"), tmp_path / "out.csv"
    assert main(["fit", WEATHER, "--target", "play", "--save", study]) == 0
    for words in (["predict", study, WEATHER], ["export", study]):
        assert main([*words, "-o", str(output)]) == 0
        plain = output.read_bytes()
        assert main([*words, "-o", str(output), "--for-excel"]) == 0
        assert output.read_bytes() == codecs.BOM_UTF8 + plain
    assert main(["export", study, "--format", "sql", "--for-excel"]) == 2


def test_the_launcher_shows_a_fault_that_stops_the_window_from_opening(qapp, monkeypatch):
    shown = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: (shown.append(box.text()), box.close()))
    monkeypatch.setattr("workbench.cli.main", lambda: 1 / 0)
    assert launcher.main() == 1
    assert ["ZeroDivisionError" in text for text in shown] == [True]
