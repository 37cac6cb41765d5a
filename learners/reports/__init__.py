"""Figures put into words and tables."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.reports.abbreviating import abbreviated
    from learners.reports.advice import advice_for, moves_in_words, no_better_than_none, rounding_cost
    from learners.reports.drift import trial_in_words
    from learners.reports.ensembles import overlooked_in_words, what_the_tree_gives_up
    from learners.reports.figures import (
        Line,
        baseline_error,
        change_in_words,
        r_squared,
        rare_class_warning,
        table_lines,
    )
    from learners.reports.headline import KeyFigure, growing_in_words, key_figures, rows_left
    from learners.reports.html import report_html
    from learners.reports.resampling import (
        estimate_in_words,
        fold_records,
        method_in_words,
        stability_in_words,
        with_margin,
    )
    from learners.reports.seal import seal_warning
    from learners.reports.segments import (
        Field,
        cell_text,
        known,
        rate_name,
        rate_text,
        segment_fields,
        segment_records,
        segments_summary,
        side_in_words,
    )
    from learners.reports.workbook import workbook_bytes
else:
    __getattr__, __all__ = lazy_imports(__name__)
