import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtGui import QFont, QFontDatabase

from tests.helpers.driving import Driver
from workbench.controls.theme import apply_theme
from workbench.shell.window import MainWindow

FONTS = Path(__file__).parents[1] / "fonts"


@pytest.fixture(scope="session")
def themed(qapp, tmp_path_factory):
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("preferences"))
    )
    # Tests of layout need the same letters on every machine, and offscreen Windows has no fonts at all.
    for file in sorted(FONTS.glob("*.ttf")):
        assert QFontDatabase.addApplicationFont(str(file)) >= 0
    qapp.setFont(QFont("DejaVu Sans"))
    apply_theme()


@pytest.fixture
def app(qtbot, themed, tmp_path, monkeypatch):
    """The real window, with preferences of its own."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences"))
    monkeypatch.setenv("SECATEUR_STATE", str(tmp_path / "state"))
    window = MainWindow()
    window.resize(1600, 940)
    with qtbot.waitActive(window):
        window.show()
        window.activateWindow()
    yield Driver(window, qtbot)
    window.document.forget_autosave()  # whose timer would start a job in the next test
    assert window.jobs.stop(patience=30)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("secateur")]
    window.hide()
    window.deleteLater()
