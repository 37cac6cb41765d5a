"""secateur-window: the workbench with no console, for shortcuts and for opening files."""

import io
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout

from learners.support import Refusal
from workbench import cli
from workbench.cli.output import prepare_streams, tell


def main() -> int:
    """Whatever the command would have printed before giving up is shown in a box instead."""
    prepare_streams()
    said = io.StringIO()
    try:
        with redirect_stdout(said), redirect_stderr(said):
            status = cli.main()
    except SystemExit as leaving:  # after --help, or a mistaken option
        _show(said.getvalue())
        return int(leaving.code or 0)
    except Exception:
        _show(traceback.format_exc())
        return 1
    if status:
        _show(said.getvalue())
    return status


def _show(text: str) -> None:
    from workbench.shell.qt_start import start_qt

    tell(text.rstrip())
    try:
        start_qt()
    except Refusal:
        if sys.platform == "win32":
            import ctypes

            ctypes.windll.user32.MessageBoxW(None, text, "Secateur", 0)
        return

    from workbench.controls.widgets import show_message

    show_message(None, text.removeprefix("secateur: ").strip()).exec()
