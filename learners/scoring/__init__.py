"""Applying a finished tree to new rows: frames, files, and trees loaded from JSON."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.scoring.files import ScoreReport, score_file
    from learners.scoring.guarding import refuse_to_replace_work
    from learners.scoring.loading import read_model
    from learners.scoring.own_rows import OwnRows
else:
    __getattr__, __all__ = lazy_imports(__name__)
