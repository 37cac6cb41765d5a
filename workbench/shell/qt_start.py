"""Starting Qt, or saying what to install or run when it cannot start."""

import os
import sys
from typing import TYPE_CHECKING

from learners.support import Refusal

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_HAS_OWN_DESKTOP = sys.platform in ("win32", "darwin")
_ON_LINUX = (
    "On Debian or Ubuntu, install Qt's system libraries with:\n"
    "  sudo apt install libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-image0 libxcb-render-util0"
)
_INSTALL = "Try installing Secateur again." if _HAS_OWN_DESKTOP else _ON_LINUX
_WITHOUT = "These commands need no window: secateur fit DATA --target COL, and the others in secateur --help."


def start_qt(offscreen: bool = False) -> "QApplication":
    needs_display = not _HAS_OWN_DESKTOP
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if needs_display and not has_display and not offscreen:
        raise Refusal(
            f"There is no display to open a window on. Use a desktop session or ssh -X.\n{_WITHOUT}"
        )
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise Refusal(f"Qt could not be loaded: {error}\n{_INSTALL}\n{_WITHOUT}") from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running

    complaints: list[str] = []

    def explain_failure(kind: QtMsgType, _context: object, message: str) -> None:
        if kind != QtMsgType.QtFatalMsg:
            complaints.append(message)
            return
        # Qt aborts the process as soon as this returns, so there is no raising from here.
        cause = complaints[0] if complaints else message.splitlines()[0]
        check = "Check that the display is running and that DISPLAY names it.\n" if needs_display else ""
        advice = f"{check}{_INSTALL}\n{_WITHOUT}"
        message = f"secateur: Qt could not open a window: {cause.strip()}\n{advice}"
        print(message, file=sys.__stderr__, flush=True)  # past the launcher, which has no time to show it
        os._exit(2)

    previous = qInstallMessageHandler(explain_failure)
    application = QApplication(
        ["secateur", *(["-platform", "offscreen"] if offscreen and needs_display else [])]
    )
    if not offscreen:  # drawing offscreen, Qt only grumbles that there is no window manager
        qInstallMessageHandler(previous)
    application.setApplicationName("Secateur")
    return application
