"""One file a format, all over one description of the leaves' conditions."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.export.branches import Branch
    from learners.export.formats import FORMATS, Format, FormatOption
    from learners.export.model import Model
    from learners.export.phrases import (
        class_choices,
        column_choice,
        kind_in_words,
        level_choices,
        one_line,
        readable_cell,
        readable_classes,
        readable_levels,
        readable_name,
        readable_name_of,
        readable_target,
    )
    from learners.export.rules import rules_text
    from learners.export.spreadsheet import csv_bytes, marked_for_excel, tabbed_text
else:
    __getattr__, __all__ = lazy_imports(__name__)
