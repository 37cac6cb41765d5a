"""No command loses a file, or claims to have written one that it did not."""

import os
import shutil
import subprocess
import sys

import pytest

from learners import Study, read_table
from tests.helpers.tables import SAMPLES
from workbench.cli import main


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "weather.csv", "train.csv")
    (tmp_path / "new.csv").write_text("outlook,temperature,humidity,windy\nsunny,hot,high,TRUE\n")
    assert (
        main(["fit", "~/train.csv", "--target", "play", "--save", "~/m.secateur", "--export", "~/m.json"])
        == 0
    )
    shutil.copy("m.secateur", "backup.txt")
    shutil.copy("train.csv", "moved.csv")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "predict m.secateur ~/new.csv -o {home}/new.csv",
        "predict ~/m.json new.csv -o ~/new.csv",
        "predict ~/m.secateur new.csv -o moved.csv",
        "predict m.json new.csv -o moved.csv",
        "predict backup.txt new.csv -o m.secateur",
        "predict m.secateur new.csv -o backup.txt",
        "export m.secateur -o backup.txt",
        "export m.secateur -o moved.csv",
        "fit ~/new.csv --target windy --export new.csv",
        "fit train.csv --target play --export backup.txt",
        "fit train.csv --target play --export a.txt --export ~/a.txt",
    ],
)
def test_an_output_replaces_no_input_study_or_source(home, command):
    before = {file.name: file.read_bytes() for file in home.iterdir() if file.is_file()}
    assert main(command.format(home=home).split()) == 2
    assert {file.name: file.read_bytes() for file in home.iterdir() if file.is_file()} == before


def test_another_table_with_the_same_columns_may_be_replaced(home):
    (home / "other.csv").write_text((home / "train.csv").read_text().replace("sunny", "rainy"))
    assert main(["predict", "m.secateur", "new.csv", "-o", "other.csv"]) == 0
    assert "prediction" in (home / "other.csv").read_text()


def test_the_files_are_written_when_nobody_reads_the_output(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    outputs = ["--save", tmp_path / "s.secateur", "--export", tmp_path / "s.sql"]
    command = [sys.executable, "main.py", "fit", SAMPLES / "weather.csv", "--target", "play", *outputs]
    done = subprocess.run(command, stdout=writer, stderr=writer, cwd=SAMPLES.parents[1])
    os.close(writer)
    assert done.returncode == 0
    assert (
        Study.open(tmp_path / "s.secateur").rules()
        == Study(read_table(SAMPLES / "weather.csv")).grow().prune().rules()
    )
    assert "SELECT" in (tmp_path / "s.sql").read_text("utf-8")
