"""The document: data, partition, tree, cuts and history."""

from typing import TYPE_CHECKING

from learners.support.lazy import lazy_imports

if TYPE_CHECKING:
    from learners.study.chores import (
        Chore,
        count_by,
        derive,
        keep_node,
        keep_rows,
        label,
        mark_missing,
        order,
        rederive,
        remove_column,
        unmark_missing,
    )
    from learners.study.choring import Change, chore_reach, done
    from learners.study.decisions import recosted, with_line
    from learners.study.directing import direction_about, direction_in_words, direction_of, with_direction
    from learners.study.draft import Draft
    from learners.study.edits import (
        at_step,
        next_larger,
        raised,
        refitted,
        regrown,
        root_alone,
        rounded,
        sized,
        toggled,
        with_label,
        with_remark,
    )
    from learners.study.ensembles import FittedEnsemble, fit_ensemble
    from learners.study.held_out import with_held_out
    from learners.study.problems import is_regression, nameable_classes
    from learners.study.redoing import raw_with_kind
    from learners.study.refresh import Refresh, refreshed
    from learners.study.setup import BALANCED, TASKS, Setup
    from learners.study.splitting import (
        BELOW,
        bands_for,
        can_keep,
        ranked_at,
        split_for,
        starting_split,
        with_split,
    )
    from learners.study.state import TreeState, first_state
    from learners.study.study import Study
    from learners.study.typed import typed_row
else:
    __getattr__, __all__ = lazy_imports(__name__)
