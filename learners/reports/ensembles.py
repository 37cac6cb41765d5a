"""What ensembles show about a tree, in words."""

import numpy as np

from learners.analysis.ensembles import Importances
from learners.evaluation.metrics import is_weighted
from learners.evaluation.significance import LEVEL
from learners.export.phrases import readable_name
from learners.reports.resampling import with_margin
from learners.study.state import TreeState
from learners.support import wording
from learners.support.wording import counted, listed
from learners.workflow import Comparison


def what_the_tree_gives_up(leaves: int, comparison: Comparison) -> str:
    tree, ensembles = comparison.first, comparison.others
    measure = tree.plan.problem.target.measure
    named = [
        (f"Your {counted(leaves, 'leaf')}", tree),
        *((ensemble.procedure.label.lower(), ensemble) for ensemble in ensembles),
    ]
    figures = "; ".join(
        f"{name}: {with_margin(found.error, found.interval, measure)}" for name, found in named
    )
    if is_weighted(tree.plan.problem):
        figures += " (all weighted)"
    if not ensembles:
        return f"{figures}."
    best = int(np.argmin([ensemble.error for ensemble in ensembles]))
    gap = wording.shown(tree.error, measure) - wording.shown(ensembles[best].error, measure)
    verdict = comparison.verdicts[best]
    if gap <= 0:
        return f"{figures}. The readable tree gives up nothing here."
    size = (
        f"{100 * gap:.1f} points"
        if measure == wording.ERROR
        else f"{wording.figure(gap, 2)} in {wording.name_shown(measure)}"
    )
    certainty = "more than chance would explain" if verdict.p_value <= LEVEL else "which could be chance"
    return f"{figures}. The tree gives up {size} to {named[best + 1][0]}, {certainty}."


def overlooked_in_words(state: TreeState, found: Importances) -> str:
    names = listed([readable_name(state.dataset.schema[column]) for column in found.overlooked], most=8)
    return (
        f"The forest relies on {names}, which your tree ignores."
        if names
        else "Your tree uses every column that the forest clearly relies on."
    )
