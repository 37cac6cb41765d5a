"""Refusals and notes, progress, threads, files and compiling: what every other package builds on."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.support.arrays import Floats, Ints, Mask
    from learners.support.errors import Cancelled, ChangedOnDisk, Refusal
    from learners.support.lazy import cached_property, lazy_imports
    from learners.support.notes import Option, in_words
    from learners.support.paths import STUDY_SUFFIX, is_study, resolved, same_file
    from learners.support.processes import NO_CONSOLE
    from learners.support.progress import Progress, part, unwatched
    from learners.support.saving import refuse_to_overwrite, remove_abandoned_drafts, write_file
    from learners.support.settings import Choice, Setting, count_or_share, settings_of
    from learners.support.wording import (
        COST,
        ERROR,
        MSE,
        amount,
        counted,
        duration,
        figure,
        listed,
        name_shown,
        rate,
        score,
        shown,
        titled,
    )
else:
    __getattr__, __all__ = lazy_imports(__name__)
