"""What is worked out from a TreeState: curves, node statistics and comparisons."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.analysis.branches import branch_into
    from learners.analysis.breaking import break_reasons, breaks_by_leaf, breaks_in_words
    from learners.analysis.columns import (
        FormulaSample,
        Survey,
        formula_sample,
        sealed_rows,
        survey,
        values_to_label,
    )
    from learners.analysis.comparing import differences
    from learners.analysis.curves import Curves, cost_curve, curves_of, grown_in_full, post_pruned
    from learners.analysis.diagnosis import Diagnosis, diagnose, fold_state
    from learners.analysis.drift import Trial, try_on
    from learners.analysis.ensembles import (
        EnsembleComparison,
        Importances,
        compare_with_ensembles,
        importances,
        member_state,
    )
    from learners.analysis.events import has_same_classes, possible_events
    from learners.analysis.layout import squeezed, tidy_positions
    from learners.analysis.line import decided_line, line_by_costs, line_by_rate, line_by_share, sides
    from learners.analysis.metrics_by_size import FoldBand, MetricCurves, metric_curves
    from learners.analysis.nodes import Histogram, answers_at, histogram_at, node_errors, path_in_words
    from learners.analysis.preparing import prepared
    from learners.analysis.profiles import Profile
    from learners.analysis.rates import error_changes, node_rates, rate_range
    from learners.analysis.regrouping import branch_by_bar, cuts_of, stops_of, with_category_in, with_cuts
    from learners.analysis.row_maps import RowMap, UnusualRows, map_groups, row_map, unusual_rows
    from learners.analysis.rows import rows_at, rows_confused, rows_csv
    from learners.analysis.scores import ScoreSheet, rates_by_class, score_sheet
    from learners.analysis.segments import ROLES, Extra, Segments, segments_of
    from learners.analysis.split_review import (
        branch_lines,
        branch_names,
        cautions,
        cautions_below,
        rate_at,
        rate_subject,
    )
    from learners.analysis.tracing import columns_by_use, matching_nodes, prediction_in_words
    from learners.analysis.typed_cuts import cuts_from
    from learners.analysis.verdicts import compare_trees
else:
    __getattr__, __all__ = lazy_imports(__name__)
