"""`show` opens the real window in another process, and takes its study back."""

import tempfile

import pandas as pd

import workbench
from learners import Study, from_frame
from workbench.shell import showing

_USER = """
import os
from PySide6.QtWidgets import QApplication
from workbench.shell import guest

def begin(visit, window, begin=guest.Visit.begin):
    begin(visit, window)
    window.document.models.editor.do(lambda study: study.cut(0))
    window.commands["copy_script"].trigger()
    window.document.study.annotate(0, note=QApplication.clipboard().text())
    os._exit(0 if window.close() else 3)

guest.Visit.begin = begin
guest.main()
"""


def test_the_edits_come_back_unasked_and_no_copy_stays(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(showing, "_WINDOW", ["-c", _USER])
    monkeypatch.setenv("SECATEUR_STATE", str(tmp_path / "state"))
    study = Study(from_frame(pd.DataFrame({"x": range(20), "y": ["a"] * 10 + ["b"] * 10})))
    assert workbench.show(study, "y") is study
    assert study.state.pruned.leaves == 1
    assert "study.cut(0)" in study.state.remarks[0].note
    assert study.undo().undo().state.pruned.leaves == 2
    assert list(tmp_path.rglob("*.secateur")) == list(scratch.iterdir()) == []
