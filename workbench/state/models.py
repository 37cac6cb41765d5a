"""All that the window knows about the open study. Widgets read it, and change it only through its methods."""

from pathlib import Path

from PySide6.QtCore import QObject

from learners.data import Pasted
from learners.study import Study, TreeState
from workbench.state.editor import Editor
from workbench.state.jobs import Jobs
from workbench.state.preview import EditPreview
from workbench.state.results import RunResults
from workbench.state.segmenting import Segmenting
from workbench.state.selection import Selection
from workbench.state.trying import Trying


class Models:
    def __init__(self, study: Study, jobs: Jobs, owner: QObject, with_folds: bool = True) -> None:
        self.jobs = jobs
        self.source: Path | Pasted | None = None  # of the open table, unless it came from a study
        self.editor = Editor(study, jobs, owner)
        self.selection = Selection(self.editor)
        self.preview = EditPreview(self.editor, self.selection)
        self.trying = Trying(self.editor)
        self.segmenting = Segmenting(self.editor, self.trying)
        self.results = RunResults(self.editor, with_folds)

    @property
    def study(self) -> Study:
        return self.editor.study

    @property
    def state(self) -> TreeState | None:
        """None until a tree has been grown."""
        return self.study.history.current
