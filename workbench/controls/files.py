"""Choosing files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from learners.support import Refusal
from workbench.controls.widgets import show_message

_TABLES = "*.csv *.tsv *.txt *.xlsx *.xls *.xlsb *.ods *.parquet *.arff *.gz *.zip"
_TABLES += " *.tab *.sav *.zsav *.por *.dta *.sas7bdat *.xpt"
TABLES = f"Tables ({_TABLES});;All files (*)"
ANYTHING = f"Tables and studies (*.secateur {_TABLES});;All files (*)"


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "secateur", "secateur")


def _dialog(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(preferences().value("folder", "")), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def take() -> None:
        path = Path(dialog.selectedFiles()[0])
        preferences().setValue("folder", str(path.parent))
        chosen(path)

    dialog.accepted.connect(take)
    return dialog


def choose_to_open(parent: QWidget, title: str, kinds: str, chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, kinds, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_to_save(parent: QWidget, title: str, name: str, chosen: Callable[[Path], object]) -> None:
    suffix = Path(name).suffix
    dialog = _dialog(parent, title, f"*{suffix};;All files (*)", chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(name)
    dialog.open()


def choose_output(parent: QWidget, title: str, name: str, chosen: Callable[[Path], object]) -> None:
    """Like `choose_to_save`, but the open study and its table cannot be chosen."""
    window: Any = parent
    while window.parentWidget() is not None:
        window = window.parentWidget()

    def take(path: Path) -> None:
        try:
            window.document.refuse_to_replace(path)
        except Refusal as refusal:
            show_message(parent, str(refusal))
        else:
            chosen(path)

    choose_to_save(parent, title, name, take)
