"""Opening the window on a study from Python.

The window has a process of its own, so Qt never enters the caller's, and no fault in it can end a kernel.
The study goes there and back as files in a private folder, each of which lasts only until it is read.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import learners
from learners.support import NO_CONSOLE, Refusal

if TYPE_CHECKING:
    from learners.study import Study

GIVEN, EDITED, ANOTHER = "given.secateur", "edited.secateur", "another.secateur"
CLOSE = "close"  # a file by which the caller asks the window to close
_WINDOW = ["-m", "workbench.shell.guest"]


def show(study: Any, target: str | None = None) -> "Study":
    """Open the window, wait until it is closed, and return the study as it was left.

    Interrupting the caller closes the window too, and keeps the work.

    Parameters
    ----------
    study : Study, DataFrame or Dataset
        A Study takes the edits itself, as it does from its own methods.
    target : str, optional
        The column to grow a tree for first.
    """
    given = _as_study(study)
    if target is not None:
        given.grow(target)
    with TemporaryDirectory(prefix="secateur-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        given.save(folder / GIVEN)
        status, complaints = _run_window(folder)
        if (folder / EDITED).exists():
            return given.take_over(learners.Study.open(folder / EDITED))
        if (folder / ANOTHER).exists():
            return learners.Study.open(folder / ANOTHER)
    if status:
        cause = "\n".join(complaints.strip().splitlines()[-8:]) or f"Its exit status was {status}."
        raise Refusal(
            f"The window stopped, and the study is as it was. {cause}\n"
            "If there were edits, run secateur, whose first screen offers to recover them."
        )
    return given


def _as_study(given: Any) -> "Study":
    import pandas as pd

    from learners.data import Dataset

    if isinstance(given, learners.Study):
        return given
    if not isinstance(given, pd.DataFrame | Dataset):
        raise Refusal(f"show takes a Study, a DataFrame or a Dataset, not {type(given).__name__}.")
    return learners.Study(given if isinstance(given, Dataset) else learners.from_frame(given))


def _run_window(folder: Path) -> tuple[int, str]:
    home = str(Path(__file__).parents[2])  # which the caller may have put on its path by hand
    search_path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home]))
    window = subprocess.Popen(
        [sys.executable, "-P", *_WINDOW, str(folder), str(os.getpid())],
        env=os.environ | {"PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        # Out of reach of the interrupt that Jupyter or a terminal sends to the caller's whole group.
        start_new_session=True,
        creationflags=NO_CONSOLE,
    )
    try:
        complaints = window.communicate()[1]
    except KeyboardInterrupt:
        (folder / CLOSE).touch()
        complaints = window.communicate()[1]
    return window.returncode, complaints
