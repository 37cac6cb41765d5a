"""The first screen: open a file, or pick a sample."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from workbench.commands.opening import Request
from workbench.controls.assets import SAMPLES, icon_path
from workbench.controls.widgets import ActionButton, ElidedLabel, button, column, framed, label, row, rule
from workbench.state.document import abandoned_autosaves, recent_files

_MOST_LISTED = 3


class Welcome(QWidget):
    def __init__(self, open_action: QAction, open_request: Callable[[Request], object]) -> None:
        super().__init__()
        self._open = open_request
        icon = label()
        icon.setPixmap(QIcon(icon_path("secateur")).pixmap(60, 60))
        slogan = label("Grow a decision tree, and see what every cut costs before you make it.", "muted")
        opener = ActionButton(open_action, "primary")
        opener.setMinimumSize(130, 34)
        self.samples = {
            one.title: self._entry(one.title, one.description, Request(one.path, target=one.target))
            for one in SAMPLES
        }
        self.recoveries = [self._recovery(path) for path in abandoned_autosaves()[:_MOST_LISTED]]
        recent = [
            self._entry(path.name, str(path.parent), Request(path))
            for path in recent_files()[: _MOST_LISTED - len(self.recoveries)]
        ]
        contents = column(
            row(icon, column(label("Secateur", "title"), slogan, spacing=0), None, spacing=16),
            rule(),
            label("Your own data", "heading"),
            row(opener, label("or drop a table or a saved study here.", "muted"), None, spacing=12),
            column(*self.recoveries, *recent),
            rule(),
            label("Or try a sample", "heading"),
            column(*self.samples.values()),
            spacing=12,
            margins=(32, 24, 32, 26),
        )
        self.setLayout(column(None, row(None, framed(contents, "card"), None), None))

    def _entry(self, title: str, description: str, request: Request) -> QPushButton:
        made = button("", lambda: self._open(request))
        name = ElidedLabel()
        about = ElidedLabel("muted")
        name.setText(title)
        about.setText(description)
        about.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        made.setAccessibleName(title)
        made.setCursor(Qt.CursorShape.PointingHandCursor)
        inside = row(name, about, margins=(12, 0, 12, 0))
        inside.setStretch(1, 1)
        made.setLayout(inside)
        made.setMinimumHeight(34)
        return made

    def _recovery(self, path: Path) -> QFrame:
        def discard() -> None:
            path.unlink(missing_ok=True)
            notice.hide()

        when = time.strftime("%d %B, %H:%M", time.localtime(path.stat().st_mtime))
        recover = button("Recover", lambda: self._open(Request(path, recover=True)), "primary")
        notice = framed(
            row(
                label(f"Unsaved work from {when}"),
                None,
                recover,
                button("Discard", discard),
                margins=(12, 6, 6, 6),
            ),
            "notice",
        )
        return notice
