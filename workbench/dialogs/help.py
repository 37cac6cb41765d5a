"""The Help menu's dialogs."""

from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, version

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QMessageBox, QWidget

from workbench.controls.assets import RESOURCES
from workbench.controls.widgets import Dialog, column, label, row, show_message

_ON_THE_TREE = (
    ("Click", "Preview the cut"),
    ("Double-click, Enter", "Cut or restore"),
    ("Space", "Fold or unfold, without pruning"),
    ("Arrow keys, Home", "Move between nodes"),
    ("Esc", "Select nothing"),
    ("Right-click, Menu key", "More for this node"),
    ("Drag, wheel", "Pan, zoom"),
)


def _table(title: str, entries: list[tuple[str, str]], keys_width: int) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(4)
    grid.addWidget(label(title, "heading"), 0, 0, 1, 2)
    for line, (keys, effect) in enumerate(entries, start=1):
        grid.addWidget(label(keys, "muted"), line, 0)
        grid.addWidget(label(effect), line, 1)
    grid.setColumnMinimumWidth(0, keys_width)
    grid.setColumnStretch(1, 1)
    return grid


def show_shortcuts(parent: QWidget, commands: Mapping[str, list[tuple[str, str]]]) -> None:
    """`commands` gives, by menu, the keys and the text of each command that has keys."""

    def table_of(menu: str, keys_width: int = 90) -> QGridLayout:
        native = QKeySequence.SequenceFormat.NativeText
        entries = [
            (QKeySequence.listFromString(keys)[0].toString(native), text.replace("&", ""))
            for keys, text in commands[menu]
        ]
        return _table(menu.replace("&", ""), entries, keys_width)

    dialog = Dialog(parent, "Keyboard and mouse")
    dialog.buttons.addButton(QDialogButtonBox.StandardButton.Close)
    groups = (
        (_table("On the tree", list(_ON_THE_TREE), 145), table_of("&Node", 145)),
        (table_of("&File"), table_of("&Edit"), table_of("&Tree")),
        (table_of("&View"), table_of("&Help")),
    )
    tables = row(*(column(*group, None, spacing=14) for group in groups), spacing=32)
    dialog.setLayout(column(tables, dialog.buttons, margins=(18, 14, 18, 14)))
    dialog.open()


def show_about(parent: QWidget) -> None:
    try:
        title = f"Secateur {version('secateur')}"
    except PackageNotFoundError:  # run from a checkout
        title = "Secateur"
    table = (RESOURCES / "samples" / "README.md").read_text(encoding="utf-8").splitlines()
    cells = [line.replace("`", "").split("|") for line in table if line.startswith("| `")]
    credits = "\n\n".join(f"{cell[1].strip()}: {cell[3].strip()}" for cell in cells)
    show_message(
        parent, f"{title}, under the MIT licence.\n\nSample data\n\n{credits}", QMessageBox.Icon.Information
    )
