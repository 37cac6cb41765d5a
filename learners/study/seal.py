"""How far the test rows can still be trusted."""

from functools import lru_cache

import numpy as np

from learners.evaluation.partition import Partition
from learners.study.study import Study
from learners.wording import counted


@lru_cache(maxsize=1)  # the window asks after every cut
def _overlap(partition: Partition, others: frozenset[Partition], rows: int) -> int:
    """Among the table's own `rows`, since separate files come and go."""
    seen = np.zeros(rows + 1, np.bool_)
    for other in others:
        seen[np.minimum(other.unsealed, rows)] = True
    return int(np.count_nonzero(seen[partition.test[partition.test < rows]]))


def _used_before(study: Study) -> str:
    """Another seed or share draws other test rows, and earlier choices were made with those in view."""
    step = study.step
    earlier = frozenset(
        other.grown.partition
        for other in (*study.history.steps[: study.history.position], *study.candidates.values())
        if other.edited and other.own_rows == step.own_rows
    )
    count = _overlap(step.grown.partition, earlier - {step.grown.partition}, step.own_rows)
    if not count:
        return ""
    return (
        f"The split has changed: {count:,} of the test rows helped to shape an earlier tree, "
        "so they are not untouched."
    )


def seal_warning(study: Study) -> str:
    """Why the test error cannot be taken at its word. Empty if it can, or if there are no test rows."""
    step, revealed = study.step, f"The test rows were revealed {counted(len(study.reveals), 'time')}"
    if step.grown.test is None:
        return ""
    if any(
        not np.array_equal(seen.grown.partition.test, step.grown.partition.test) for seen in study.reveals
    ):
        return f"{revealed}, and the split has changed since, so these are not untouched rows."
    if study.reveals and not study.test_revealed:
        return f"{revealed}, and the tree has changed since. Each look makes the next more flattering."
    if len(study.reveals) > 1:
        return f"{revealed}. Choosing among trees by their test error makes it flattering."
    return _used_before(study)


def seal_in_words(study: Study) -> str:
    """Empty if there are no test rows."""
    if (warning := seal_warning(study)) or study.step.grown.test is None:
        return warning
    if study.reveals:
        return "The test rows were revealed once, for this tree, so its test error is honest."
    return "The test rows are sealed: nothing has been worked out from them."
